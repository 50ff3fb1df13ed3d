/* What a tiling function is given, and the list in which IMPL_OP_OPTILING registers it. */
#ifndef ASCENDC_MODEL_HOST_CONTEXT_H
#define ASCENDC_MODEL_HOST_CONTEXT_H

#include <ascendc_model/host/attributes.h>
#include <ascendc_model/host/platform.h>

#include <list>

namespace gert {

class TilingData {
  public:
    void *GetData() {
        return bytes;
    }
    const void *GetData() const {
        return bytes;
    }
    size_t GetCapacity() const {
        return sizeof bytes;
    }
    size_t GetDataSize() const {
        return size;
    }
    void SetDataSize(size_t used) {
        size = used;
    }
    template <class T> ge::graphStatus Append(const T &value) {
        if (size + sizeof value > sizeof bytes) {
            return ge::GRAPH_FAILED;
        }
        memcpy(bytes + size, &value, sizeof value);
        size += sizeof value;
        return ge::GRAPH_SUCCESS;
    }

  private:
    alignas(32) uint8_t bytes[16384] = {};
    size_t size = 0;
};

/* An absent optional input has the dtype DT_UNDEFINED. */
struct ComputeNodeInfo {
    const char *name = "";
    std::vector<Tensor> inputs, outputs;
    RuntimeAttrs attributes;

    const char *GetNodeName() const {
        return name;
    }
    const char *GetNodeType() const {
        return name;
    }
    const ComputeNodeInfo *GetComputeNodeInfo() const {
        return this;
    }
    const RuntimeAttrs *GetAttrs() const {
        return &attributes;
    }
    size_t GetIrInputsNum() const {
        return inputs.size();
    }
    size_t GetOutputsNum() const {
        return outputs.size();
    }
    size_t GetComputeNodeInputNum() const {
        return GetInputsNum();
    }
    size_t GetComputeNodeOutputNum() const {
        return outputs.size();
    }
    size_t GetInputsNum() const {
        size_t count = 0;
        for (const Tensor &input : inputs) {
            count += input.dtype != ge::DT_UNDEFINED;
        }
        return count;
    }

    /* The plain forms count only the inputs that are present. */
    const Tensor *GetInputTensor(size_t index) const {
        for (const Tensor &input : inputs) {
            if (input.dtype != ge::DT_UNDEFINED && index-- == 0) {
                return &input;
            }
        }
        return nullptr;
    }
    const Tensor *GetOptionalInputTensor(size_t index) const {
        return index < inputs.size() && inputs[index].dtype != ge::DT_UNDEFINED ? &inputs[index] : nullptr;
    }
    const Tensor *GetRequiredInputTensor(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const StorageShape *GetInputShape(size_t index) const {
        return GetInputTensor(index);
    }
    const StorageShape *GetOptionalInputShape(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const StorageShape *GetRequiredInputShape(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const StorageShape *GetOutputShape(size_t index) const {
        return index < outputs.size() ? &outputs[index] : nullptr;
    }
    /* A dense tensor has no strides. */
    bool InputIsView(size_t) const {
        return false;
    }
    const Stride *GetInputStride(size_t) const {
        return nullptr;
    }
    const CompileTimeTensorDesc *GetInputDesc(size_t index) const {
        return GetInputTensor(index);
    }
    const CompileTimeTensorDesc *GetOptionalInputDesc(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const CompileTimeTensorDesc *GetRequiredInputDesc(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const CompileTimeTensorDesc *GetOutputDesc(size_t index) const {
        return index < outputs.size() ? &outputs[index] : nullptr;
    }
};

struct TilingParseContext : ComputeNodeInfo {
    std::shared_ptr<void> compile_info;

    fe::PlatFormInfos *GetPlatformInfo() const {
        return &AscendC::model::current_platform;
    }
    template <class T> T *GetCompiledInfo() const {
        return static_cast<T *>(compile_info.get());
    }
    const char *GetCompiledJson() const {
        return "{}";
    }
};

struct TilingContext : TilingParseContext {
    uint64_t key = 0;
    uint32_t blocks = 0;
    bool needs_cleared_outputs = false;
    size_t workspace_sizes[16] = {};
    TilingData data;

    const void *GetCompileInfo() const {
        return compile_info.get();
    }
    template <class T> const T *GetCompileInfo() const {
        return GetCompiledInfo<T>();
    }
    int32_t GetDeterministic() const {
        return 0;
    }
    int32_t GetDeterministicLevel() const {
        return 0;
    }
    size_t *GetWorkspaceSizes(size_t count) {
        return count <= 16 ? workspace_sizes : nullptr;
    }
    TilingData *GetRawTilingData() {
        return &data;
    }
    template <class T> T *GetTilingData() {
        data.SetDataSize(sizeof(T));
        return sizeof(T) <= data.GetCapacity() ? static_cast<T *>(data.GetData()) : nullptr;
    }

    uint64_t GetTilingKey() const {
        return key;
    }
    uint32_t GetBlockDim() const {
        return blocks;
    }
    ge::graphStatus SetTilingKey(uint64_t value) {
        return key = value, ge::GRAPH_SUCCESS;
    }
    ge::graphStatus SetBlockDim(uint32_t count) {
        return blocks = count, ge::GRAPH_SUCCESS;
    }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) {
        return SetBlockDim(count);
    }
    ge::graphStatus SetNeedAtomic(bool needed) {
        return needs_cleared_outputs = needed, ge::GRAPH_SUCCESS;
    }
    /* These two change how a device schedules and caches, and no result. */
    ge::graphStatus SetScheduleMode(uint32_t) {
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus SetLocalMemorySize(uint32_t) {
        return ge::GRAPH_SUCCESS;
    }
};

struct Registration {
    const char *name;
    ge::graphStatus (*tiling)(TilingContext *) = nullptr;
    ge::graphStatus (*parse)(TilingParseContext *) = nullptr;
    std::shared_ptr<void> (*make_compile_info)() = nullptr;

    static std::list<Registration> &all() {
        static std::list<Registration> registrations;
        return registrations;
    }

    Registration &Tiling(ge::graphStatus (*function)(TilingContext *), size_t = 0) {
        return tiling = function, *this;
    }
    template <class CompileInfo> Registration &TilingParse(ge::graphStatus (*function)(TilingParseContext *)) {
        parse = function;
        make_compile_info = [] { return std::shared_ptr<void>(std::make_shared<CompileInfo>()); };
        return *this;
    }
    /* A tiling function may read every input's data here. */
    Registration &TilingInputsDataDependency(std::initializer_list<int32_t>) {
        return *this;
    }
    Registration &InputsDataDependency(std::initializer_list<int32_t>) {
        return *this;
    }
};

} // namespace gert

#define IMPL_OP_OPTILING(name)                                                                                         \
    [[maybe_unused]] static gert::Registration &ascendc_registration_##name =                                          \
        gert::Registration::all().emplace_back(gert::Registration{#name})

#endif
