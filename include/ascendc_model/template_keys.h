/* Tiling keys that stand for a kernel's template arguments: their declaration, their encoding, and a walk over them. */
#ifndef ASCENDC_MODEL_TEMPLATE_KEYS_H
#define ASCENDC_MODEL_TEMPLATE_KEYS_H

#include <ascendc_model/runtime/numbers.h>

enum { ASCENDC_TPL_1_BW = 1, ASCENDC_TPL_2_BW = 2, ASCENDC_TPL_4_BW = 4, ASCENDC_TPL_8_BW = 8 };
enum { ASCENDC_TPL_UI_RANGE, ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_MIX };
enum { ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_MIX_AIV_1_0 = 4 };
enum {
    C_DT_FLOAT,
    C_DT_FLOAT16,
    C_DT_INT8,
    C_DT_INT32,
    C_DT_UINT8,
    C_DT_INT16 = 6,
    C_DT_UINT16,
    C_DT_UINT32,
    C_DT_INT64,
    C_DT_UINT64,
    C_DT_DOUBLE,
    C_DT_BOOL,
    C_DT_BF16 = 27,
    C_DT_INT4 = 29,
    C_DT_HIFLOAT8 = 34,
    C_DT_FLOAT8_E5M2,
    C_DT_FLOAT8_E4M3FN,
    C_DT_FLOAT8_E8M0,
    C_DT_FLOAT4_E2M1 = 40,
    C_DT_FLOAT4_E1M2
};

namespace AscendC::model {

/* The C++ type of each dtype's number. */
template <int dtype>
using TypeOf =
    std::tuple_element_t<dtype <= C_DT_BOOL   ? dtype
                         : dtype == C_DT_BF16 ? 13
                         : dtype == C_DT_INT4 ? 14
                                              : dtype - 19,
                         std::tuple<float, half, int8_t, int32_t, uint8_t, void, int16_t, uint16_t, uint32_t, int64_t,
                                    uint64_t, double, bool, bfloat16_t, int4x2_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t,
                                    fp8_e8m0_t, void, void, fp4x2_e2m1_t, fp4x2_e1m2_t>>;

/* A template parameter, with the values that it may take. */
struct KeyParameter {
    const char *name = "";
    int bits = 0;
    bool by_position = false; /* the key holds the value's position in the list, and not the value */
    int count = 0;
    uint64_t values[256] = {};

    constexpr KeyParameter() = default;
    constexpr KeyParameter(const char *parameter, int width, bool has_mode, std::initializer_list<Number> given)
        : name(parameter), bits(width), by_position(has_mode) {
        const Number *next = given.begin();
        if (has_mode && (next++)->value != ASCENDC_TPL_UI_LIST) {
            for (int64_t ranges = (next++)->value; ranges > 0; ranges--, next += 2) {
                for (int64_t value = next[0].value; value <= next[1].value; value++) {
                    values[count++] = value;
                }
            }
        }
        for (; next != given.end(); next++) {
            if (next->value >= 0) { /* not ASCENDC_TPL_INPUT */
                values[count++] = next->value;
            }
        }
    }

    constexpr uint64_t code(uint64_t value) const {
        int position = 0;
        while (position < count && values[position] != value) {
            position++;
        }
        return by_position ? position : value;
    }
};

/* All of a kernel's parameters, or one selection from their values. */
struct KeyParameters {
    static constexpr int most = 16;
    int count = 0;
    KeyParameter list[most];

    constexpr KeyParameters(std::initializer_list<KeyParameter> given) {
        for (const KeyParameter &parameter : given) {
            if (parameter.count > 0) {
                list[count++] = parameter;
            }
        }
    }

    constexpr uint64_t encode(std::initializer_list<Number> values) const {
        uint64_t key = 0;
        for (int i = 0, shift = 0; i < count && i < static_cast<int>(values.size()); shift += list[i++].bits) {
            key |= list[i].code(values.begin()[i].value) << shift;
        }
        return key;
    }

    constexpr int combinations() const {
        int product = 1;
        for (int i = 0; i < count; i++) {
            product *= list[i].count;
        }
        return product;
    }

    constexpr uint64_t value(int combination, int parameter) const {
        for (int i = 0; i < parameter; i++) {
            combination /= list[i].count;
        }
        return list[parameter].values[combination % list[parameter].count];
    }
};

template <size_t N> struct KeySelections {
    const KeyParameters &declared;
    const KeyParameters (&selected)[N];

    constexpr int combinations() const {
        int sum = 0;
        for (const KeyParameters &selection : selected) {
            sum += selection.combinations();
        }
        return sum;
    }

    constexpr uint64_t value(int combination, int parameter) const {
        const KeyParameters *selection = selected;
        for (; combination >= selection->combinations(); selection++) {
            combination -= selection->combinations();
        }
        return selection->value(combination, parameter);
    }
};
template <size_t N> KeySelections(const KeyParameters &, const KeyParameters (&)[N]) -> KeySelections<N>;

/* One template argument. It converts to a parameter of any integer or enum type. */
template <uint64_t given> struct KeyValue {
    static constexpr uint64_t value = given;
    template <class T> constexpr operator T() const {
        return static_cast<T>(given);
    }
};

template <const auto &keys, int combination, class Use, size_t... parameter>
bool use_if_key(uint64_t key, Use &use, std::index_sequence<parameter...>) {
    constexpr uint64_t own = keys.declared.encode({keys.value(combination, parameter)...});
    return key == own && (use(KeyValue<keys.value(combination, parameter)>{}...), true);
}

/* Calls `use` with the template arguments that the key stands for. Returns whether any selection has them. */
template <const auto &keys, class Use, size_t... combination>
bool use_key(uint64_t key, Use use, std::index_sequence<combination...>) {
    bool found = false;
    (void)std::initializer_list<bool>{
        (found = found || use_if_key<keys, combination>(key, use, std::make_index_sequence<keys.declared.count>{}))...};
    return found;
}

} // namespace AscendC::model

#define ASCENDC_MODEL_PARAMETER(name, bits, has_mode, ...)                                                             \
    AscendC::model::KeyParameter(#name, bits, has_mode, {__VA_ARGS__})
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCENDC_MODEL_PARAMETER(name, bits, true, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDC_MODEL_PARAMETER(name, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCENDC_MODEL_PARAMETER(name, 1, false, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCENDC_MODEL_PARAMETER(name, 8, false, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_INPUT(index) (-1)
#define ASCENDC_TPL_OUTPUT(index) (-1)
/* These three are no template arguments. */
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) AscendC::model::KeyParameter()
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) AscendC::model::KeyParameter()
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) AscendC::model::KeyParameter()

#define ASCENDC_TPL_ARGS_DECL(name, ...)                                                                               \
    namespace {                                                                                                        \
    constexpr AscendC::model::KeyParameters ascendc_parameters{__VA_ARGS__};                                           \
    }
#define ASCENDC_TPL_ARGS_SEL(...)                                                                                      \
    AscendC::model::KeyParameters {                                                                                    \
        __VA_ARGS__                                                                                                    \
    }
/* It may come before the declaration. */
#define ASCENDC_TPL_SEL(...)                                                                                           \
    namespace {                                                                                                        \
    extern const AscendC::model::KeyParameters ascendc_parameters;                                                     \
    }                                                                                                                  \
    static constexpr AscendC::model::KeyParameters ascendc_selections[] = {__VA_ARGS__};                               \
    [[maybe_unused]] static constexpr AscendC::model::KeySelections ascendc_keys{ascendc_parameters,                   \
                                                                                 ascendc_selections};
#define GET_TPL_TILING_KEY(...) ascendc_parameters.encode({__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
