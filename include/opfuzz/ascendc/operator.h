/* Operator: a tiling function and then its kernel, as the framework runs them. */
#ifndef OPFUZZ_ASCENDC_OPERATOR_H
#define OPFUZZ_ASCENDC_OPERATOR_H

#include <opfuzz/ascendc/launch.h>

#include <ascendc_model/host/enumerators.h>

#include <algorithm>
#include <ascendc_model/host/context.h>
#include <ascendc_model/template_keys.h>

namespace opfuzz::ascendc {

/* The type that a template argument declared with ASCENDC_TPL_DATATYPE_DECL stands for. */
template <class Value> using TypeOf = AscendC::model::TypeOf<Value::value>;

namespace detail {

/* A function for each of many numbers, so that the search sees a new number as new coverage under any engine. */
inline volatile size_t last_feature;
template <size_t number> [[gnu::noinline]] void feature() {
    last_feature = number;
}

template <size_t... number> void count_feature(uint64_t value, std::index_sequence<number...>) {
    static constexpr void (*features[])() = {feature<number>...};
    features[value % sizeof...(number)]();
}

} // namespace detail

class Operator {
  public:
    /* `name` is the one in IMPL_OP_OPTILING. The attributes come in the order of the operator's definition. */
    Operator(const char *name, std::initializer_list<View> inputs, std::initializer_list<View> outputs,
             std::vector<gert::Attribute> attributes = {})
        : context(new gert::TilingContext) {
        context->name = name;
        context->attributes.values = std::move(attributes);
        describe(inputs, context->inputs);
        describe(outputs, context->outputs);
        AscendC::model::current_platform.cores = core_count(inputs);
    }

    /* The kernel takes the inputs, the outputs, the workspace and the tiling data. A call that the tiling function
     * refuses is OPFUZZ_UNSUPPORTED. */
    template <class... Parameters> opfuzz_status run(void (*kernel)(Parameters...)) {
        opfuzz_status status = tile();
        return status != OPFUZZ_OK || is_empty() ? status : start(kernel, std::index_sequence_for<Parameters...>{});
    }

    /* For a kernel that is a template. `keys` is ascendc_keys, which ASCENDC_TPL_SEL defines, and `choose` is given the
     * tiling key's template arguments: [](auto... key) { return kernel<key...>; } */
    template <const auto &keys, class Choose> opfuzz_status run(Choose choose) {
        opfuzz_status status = tile();
        auto use = [&](auto... arguments) { status = start_chosen(choose(arguments...)); };
        if (status == OPFUZZ_OK && !is_empty() &&
            !AscendC::model::use_key<keys>(context->key, use, std::make_index_sequence<keys.combinations()>{})) {
            AscendC::model::current_call = "the tiling function";
            AscendC::model::broken("unknown-tiling-key", "set the key %llu, which ASCENDC_TPL_SEL does not select",
                                   static_cast<unsigned long long>(context->key));
        }
        return status;
    }

  private:
    std::unique_ptr<gert::TilingContext> context;
    std::list<Packed> tensors;

    void describe(std::initializer_list<View> views, std::vector<gert::Tensor> &list) {
        for (const View &view : views) {
            const Packed &packed = tensors.emplace_back(view);
            gert::Tensor &tensor = list.emplace_back();
            tensor.dtype = view.tensor != nullptr ? static_cast<ge::DataType>(view.tensor->dtype) : ge::DT_UNDEFINED;
            tensor.data = packed.data();
            tensor.bytes = packed.size();
            for (int64_t extent : view.shape) {
                tensor.shape.AppendDim(extent);
            }
        }
    }

    [[noreturn]] void misused(const char *what) const {
        fprintf(stderr, "opfuzz::ascendc::Operator %s: %s\n", context->name, what);
        abort();
    }

    opfuzz_status tile() {
        for (const gert::Registration &entry : gert::Registration::all()) {
            if (strcmp(entry.name, context->name) != 0 || entry.tiling == nullptr) {
                continue;
            }
            context->compile_info = entry.make_compile_info != nullptr ? entry.make_compile_info() : nullptr;
            bool parsed = entry.parse == nullptr || entry.parse(context.get()) == ge::GRAPH_SUCCESS;
            return parsed && entry.tiling(context.get()) == ge::GRAPH_SUCCESS ? OPFUZZ_OK : OPFUZZ_UNSUPPORTED;
        }
        misused("no IMPL_OP_OPTILING registers a tiling function of this name");
    }

    /* The framework launches nothing for outputs without elements. */
    bool is_empty() const {
        return std::all_of(context->outputs.begin(), context->outputs.end(),
                           [](const gert::Tensor &output) { return output.GetShapeSize() == 0; });
    }

    template <class... Parameters> opfuzz_status start_chosen(void (*kernel)(Parameters...)) {
        return start(kernel, std::index_sequence_for<Parameters...>{});
    }

    template <class Kernel, size_t... index> opfuzz_status start(Kernel kernel, std::index_sequence<index...>) {
        if (sizeof...(index) != tensors.size() + 2) {
            misused("the kernel must take each input and output, the workspace and the tiling data");
        }
        /* Each key is a feature on one core, on a few and on many, so the corpus keeps several cases of a rare one. */
        uint64_t spread = (context->blocks > 1) + (context->blocks > 8);
        detail::count_feature(detail::mix(0, context->key) % 85 * 3 + spread, std::make_index_sequence<255>{});
        detail::Arguments all;
        std::vector<detail::Address> addresses;
        for (const Packed &packed : tensors) {
            if (context->needs_cleared_outputs && addresses.size() >= context->inputs.size() &&
                packed.data() != nullptr) {
                memset(packed.data(), 0, packed.size());
            }
            addresses.push_back(all.add(packed));
        }
        size_t asked = context->workspace_sizes[0], system = AscendC::model::system_workspace_bytes;
        Workspace workspace(asked >= system ? asked - system : asked);
        addresses.push_back(all.add(workspace));
        addresses.push_back(
            all.add_memory(context->data.GetData(), context->data.GetCapacity(), detail::Region::scratch));
        return all.run(context->blocks, context->key, [&] { kernel(addresses[index]...); });
    }
};

} // namespace opfuzz::ascendc

#endif
