/* The host side's dtypes, formats and shapes. */
#ifndef ASCENDC_MODEL_HOST_TYPES_H
#define ASCENDC_MODEL_HOST_TYPES_H

#include <ascendc_model/runtime/standard.h>

#include <string>

namespace ge {

using graphStatus = uint32_t;
using char_t = char;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xffffffff, GRAPH_PARAM_INVALID = 50331649;

enum DataType {
    DT_FLOAT,
    DT_FLOAT16,
    DT_INT8,
    DT_INT32,
    DT_UINT8,
    DT_INT16 = 6,
    DT_UINT16,
    DT_UINT32,
    DT_INT64,
    DT_UINT64,
    DT_DOUBLE,
    DT_BOOL,
    DT_STRING,
    DT_COMPLEX64 = 16,
    DT_COMPLEX128,
    DT_BF16 = 27,
    DT_UNDEFINED,
    DT_INT4,
    DT_UINT1,
    DT_COMPLEX32 = 33,
    DT_HIFLOAT8,
    DT_FLOAT8_E5M2,
    DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E8M0,
    DT_FLOAT4_E2M1 = 40,
    DT_FLOAT4_E1M2,
    DT_MAX
};

enum Format {
    FORMAT_NCHW,
    FORMAT_NHWC,
    FORMAT_ND,
    FORMAT_NC1HWC0,
    FORMAT_FRACTAL_Z,
    FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29,
    FORMAT_NCDHW,
    FORMAT_NDC1HWC0 = 32,
    FORMAT_RESERVED = 40,
    FORMAT_NCL = 47
};

/* A size under a byte is this plus its bits. */
constexpr int kDataTypeSizeBitOffset = 1000;

inline int GetSizeByDataType(DataType dtype) {
    switch (dtype) {
    case DT_INT8:
    case DT_UINT8:
    case DT_BOOL:
    case DT_HIFLOAT8:
    case DT_FLOAT8_E5M2:
    case DT_FLOAT8_E4M3FN:
    case DT_FLOAT8_E8M0:
        return 1;
    case DT_FLOAT16:
    case DT_BF16:
    case DT_INT16:
    case DT_UINT16:
        return 2;
    case DT_FLOAT:
    case DT_INT32:
    case DT_UINT32:
    case DT_COMPLEX32:
        return 4;
    case DT_DOUBLE:
    case DT_INT64:
    case DT_UINT64:
    case DT_COMPLEX64:
        return 8;
    case DT_INT4:
    case DT_FLOAT4_E2M1:
    case DT_FLOAT4_E1M2:
        return kDataTypeSizeBitOffset + 4;
    default:
        return -1;
    }
}

inline int32_t GetPrimaryFormat(int32_t format) {
    return format & 0xff;
}

struct TypeUtils {
    static bool GetDataTypeLength(DataType dtype, uint32_t &length) {
        length = GetSizeByDataType(dtype);
        return GetSizeByDataType(dtype) > 0;
    }
    static std::string DataTypeToSerialString(DataType dtype) {
        return "dtype " + std::to_string(dtype);
    }
    static std::string FormatToSerialString(Format format) {
        return "format " + std::to_string(format);
    }
};

class Shape {
  public:
    Shape() = default;
    explicit Shape(std::vector<int64_t> extents) : dims(std::move(extents)) {}
    size_t GetDimNum() const {
        return dims.size();
    }
    int64_t GetDim(size_t axis) const {
        return axis < dims.size() ? dims[axis] : 0;
    }
    const std::vector<int64_t> &GetDims() const {
        return dims;
    }

  private:
    std::vector<int64_t> dims;
};

} // namespace ge

namespace gert {

class Shape {
  public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> extents) {
        for (int64_t extent : extents) {
            AppendDim(extent);
        }
    }

    size_t GetDimNum() const {
        return rank;
    }
    void SetDimNum(size_t count) {
        rank = count;
    }
    bool IsScalar() const {
        return rank == 0;
    }
    void SetScalar() {
        rank = 0;
    }
    int64_t GetDim(size_t axis) const {
        return axis < kMaxDimNum ? dims[axis] : kInvalidDimValue;
    }
    void SetDim(size_t axis, int64_t extent) {
        if (axis < kMaxDimNum) {
            dims[axis] = extent;
            rank = axis < rank ? rank : axis + 1;
        }
    }
    Shape &AppendDim(int64_t extent) {
        SetDim(rank, extent);
        return *this;
    }
    const int64_t &operator[](size_t axis) const {
        return dims[axis];
    }
    int64_t &operator[](size_t axis) {
        return dims[axis];
    }

    int64_t GetShapeSize() const {
        int64_t size = 1;
        for (size_t axis = 0; axis < rank; axis++) {
            if (__builtin_mul_overflow(size, dims[axis], &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }

    bool operator==(const Shape &other) const {
        return rank == other.rank && memcmp(dims, other.dims, rank * sizeof *dims) == 0;
    }
    bool operator!=(const Shape &other) const {
        return !(*this == other);
    }

  private:
    size_t rank = 0;
    int64_t dims[kMaxDimNum] = {};
};

struct Stride : private Shape {
    using Shape::Shape, Shape::GetDimNum, Shape::SetDimNum, Shape::operator[];

    int64_t GetStride(size_t axis) const {
        return GetDim(axis);
    }
    void SetStride(size_t axis, int64_t stride) {
        SetDim(axis, stride);
    }
};

/* Every tensor is dense and in the format ND, so its storage has its own shape. */
struct StorageShape {
    Shape shape;

    const Shape &GetStorageShape() const {
        return shape;
    }
    const Shape &GetOriginShape() const {
        return shape;
    }
    const Shape &GetShape() const {
        return shape;
    }
};

struct StorageFormat {
    ge::Format GetStorageFormat() const {
        return ge::FORMAT_ND;
    }
    ge::Format GetOriginFormat() const {
        return ge::FORMAT_ND;
    }
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType dtype = ge::DT_UNDEFINED;

    ge::DataType GetDataType() const {
        return dtype;
    }
    const StorageFormat &GetFormat() const {
        return *this;
    }
};

struct Tensor : CompileTimeTensorDesc, StorageShape {
    const void *data = nullptr;
    size_t bytes = 0;

    const StorageShape &GetShape() const {
        return *this;
    }
    int64_t GetShapeSize() const {
        return shape.GetShapeSize();
    }
    size_t GetSize() const {
        return bytes;
    }
    const void *GetAddr() const {
        return data;
    }
    template <class T> const T *GetData() const {
        return static_cast<const T *>(data);
    }
};

} // namespace gert

#endif
