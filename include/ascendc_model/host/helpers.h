/* The small helpers that tiling functions take from the SDK: checks, logging, rounded division and bounded copies. */
#ifndef ASCENDC_MODEL_HOST_HELPERS_H
#define ASCENDC_MODEL_HOST_HELPERS_H

#include <ascendc_model/host/context.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

/* An error is printed as it is written, with its place, and its arguments are not evaluated. The rest is dropped. */
#define ASCENDC_MODEL_LOG(...) static_cast<void>(fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__))
#define OP_LOGD(...) static_cast<void>(0)
#define OP_LOGI OP_LOGD
#define OP_LOGW OP_LOGD
#define OP_LOGE ASCENDC_MODEL_LOG
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGD
#define D_OP_LOGW OP_LOGD
#define D_OP_LOGE OP_LOGE
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_FOR_INVALID_DTYPE OP_LOGE
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_VALUE OP_LOGE
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPE OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPEDIM OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPESIZE OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_FORMAT OP_LOGE
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE
#define OP_LOGE_FOR_INVALID_LISTSIZE OP_LOGE
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE
#define OP_LOGE_WITH_INVALID_INPUT OP_LOGE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE

#define OP_CHECK_IF(condition, log, action)                                                                            \
    do {                                                                                                               \
        if (condition) {                                                                                               \
            log;                                                                                                       \
            action;                                                                                                    \
        }                                                                                                              \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                                                                   \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(pointer is null), return ge::GRAPH_FAILED)

#define OPBASE_API
namespace optiling {}

using errno_t = int;
#define EOK 0

inline errno_t memset_s(void *to, size_t capacity, int byte, size_t count) {
    return to != nullptr && count <= capacity ? (memset(to, byte, count), EOK) : ERANGE;
}

inline errno_t memcpy_s(void *to, size_t capacity, const void *from, size_t count) {
    return to != nullptr && from != nullptr && count <= capacity ? (memcpy(to, from, count), EOK) : ERANGE;
}

namespace Ops::Base {

/* Tiling functions count on what these give for a divisor of 0. Kernels have their own of the same names, which the
 * empty pack keeps apart from these, both in one file and when files are linked. */
template <class T, class... None> constexpr T FloorDiv(T value, T divisor, None...) {
    return divisor == 0 ? value : value / divisor;
}
template <class T, class... None> constexpr T FloorAlign(T value, T unit, None...) {
    return FloorDiv(value, unit) * unit;
}
template <class T, class... None> constexpr T CeilDiv(T value, T divisor, None...) {
    return FloorDiv(value, divisor) + (divisor != 0 && value % divisor != 0 && (value > 0) == (divisor > 0));
}
template <class T, class... None> constexpr T CeilAlign(T value, T unit, None...) {
    return CeilDiv(value, unit) * unit;
}

inline uint32_t GetAivCoreNum(const gert::TilingParseContext *context) {
    return context->GetPlatformInfo()->cores;
}
inline uint32_t GetUbSize(const gert::TilingParseContext *) {
    return AscendC::model::unified_buffer_bytes;
}
inline uint32_t GetUbBlockSize(const gert::TilingParseContext *) {
    return AscendC::model::block_bytes;
}
inline uint32_t GetVRegSize(const gert::TilingParseContext *) {
    return AscendC::model::vector_bytes;
}
inline uint32_t GetCacheLineSize(const gert::TilingParseContext *) {
    return 256;
}
inline uint32_t GetNddmaDcacheSize(const gert::TilingParseContext *) {
    return 8192;
}
inline uint32_t GetSimtMaxThreadNum(const gert::TilingParseContext *) {
    return 2048;
}
inline uint32_t GetWorkspaceSize(const gert::TilingParseContext *) {
    return AscendC::model::system_workspace_bytes;
}

inline std::string ToString(ge::DataType dtype) {
    return ge::TypeUtils::DataTypeToSerialString(dtype);
}
inline std::string ToString(ge::Format format) {
    return ge::TypeUtils::FormatToSerialString(format);
}
inline std::string ToString(const gert::Shape &shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); axis++) {
        text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
    }
    return "[" + text + "]";
}

} // namespace Ops::Base

#endif
