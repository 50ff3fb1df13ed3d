/* The high-level API's reductions along one axis of a matrix. */
#ifndef ASCENDC_MODEL_LIBRARY_REDUCE_H
#define ASCENDC_MODEL_LIBRARY_REDUCE_H

#include <ascendc_model/library/functions.h>
#include <ascendc_model/memory/reduce.h>

namespace AscendC {

namespace Pattern::Reduce {
struct AR {};
struct RA {};
} // namespace Pattern::Reduce

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;

namespace model {

/* `pitch` is the distance between rows, in elements. */
template <class T>
void reduce_axis(const char *name, ReduceType type, const Place &dst, const Place &src, int64_t rows, int64_t columns,
                 int64_t pitch, bool along_rows) {
    counted(name, 0, lanes_of<T>());
    check_alignment("dst", dst.at);
    check_alignment("src", src.at);
    std::vector<T> line(along_rows ? columns : rows);
    auto length = static_cast<int64_t>(line.size());
    for (int64_t i = 0; i < (along_rows ? rows : columns); i++) {
        for (int64_t j = 0; j < length; j++) {
            line[j] = read_element<T>(src, along_rows ? i * pitch + j : j * pitch + i);
        }
        write_element(dst, i, reduce<T>(type, reinterpret_cast<const uint8_t *>(line.data()), 0, length).value);
    }
}

} // namespace model

/* Before the 950 rows are always padded to whole blocks, and on it never. */
#define ASCENDC_MODEL_AXIS_REDUCTION(Name, type)                                                                       \
    template <class T, class Axes, bool isReuseSource = false>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *shape, bool) {                     \
        int64_t pitch = model::has_registers ? shape[1] : model::whole_blocks(shape[1] * sizeof(T)) / sizeof(T);       \
        model::reduce_axis<T>(#Name, ReduceType::type, dst.place, src.place, shape[0], shape[1], pitch,                \
                              std::is_same_v<Axes, Pattern::Reduce::AR>);                                              \
    }                                                                                                                  \
    template <class T, class Axes, bool isReuseSource = false>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const model::Work &, const uint32_t *shape,        \
              bool padded) {                                                                                           \
        Name<T, Axes>(dst, src, shape, padded);                                                                        \
    }
ASCENDC_MODEL_AXIS_REDUCTION(ReduceSum, SUM)
ASCENDC_MODEL_AXIS_REDUCTION(ReduceMax, MAX)
ASCENDC_MODEL_AXIS_REDUCTION(ReduceMin, MIN)

template <class T> void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SumParams &params) {
    model::reduce_axis<T>("Sum", ReduceType::SUM, dst.place, src.place, params.outter, params.n, params.inner, true);
}

template <class T>
void Sum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const model::Work &, const SumParams &params) {
    Sum(dst, src, params);
}

} // namespace AscendC

#endif
