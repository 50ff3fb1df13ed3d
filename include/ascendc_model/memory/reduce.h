/* The memory API's reductions: of pairs, of blocks, of repeats, and of everything. They leave a work buffer as it is.
 */
#ifndef ASCENDC_MODEL_MEMORY_REDUCE_H
#define ASCENDC_MODEL_MEMORY_REDUCE_H

#include <ascendc_model/memory/arithmetic.h>

namespace AscendC {

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

namespace model {

/* One repeat, with a neutral value in each lane that takes no part. */
template <class T> Vector load_for(ReduceType type, const Walk &walk, const LocalTensor<T> &src, int64_t repeat) {
    Vector vector = {};
    load(walk, operand(src, 1), repeat, vector);
    T nothing = neutral<T>(type);
    for (int i = 0, used = walk.used(repeat); i < walk.lanes; i++) {
        if (i >= used || !walk.is_on(i)) {
            set_lane(vector.bytes, i, nothing);
        }
    }
    return vector;
}

/* An index is stored as the bits of an element. */
template <class T> void write_reduced(const Place &dst, int64_t position, Reduced<T> found, ReduceOrder order) {
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
        return write_element(dst, position, static_cast<uint32_t>(found.index));
    }
    if (order == ReduceOrder::ORDER_ONLY_VALUE) {
        return write_element(dst, position, found.value);
    }
    bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
    write_element(dst, 2 * position + index_first, found.value);
    write_element(dst, 2 * position + !index_first, static_cast<BitsOf<T>>(found.index));
}

template <class T> constexpr int64_t result_bytes(ReduceOrder order) {
    return order == ReduceOrder::ORDER_ONLY_INDEX   ? 4
           : order == ReduceOrder::ORDER_ONLY_VALUE ? sizeof(T)
                                                    : 2 * sizeof(T);
}

/* Reduces each `group` lanes. The result's stride counts in what one repeat gives. */
template <class T>
void reduce_groups(ReduceType type, const Walk &walk, const Place &dst, const LocalTensor<T> &src, int group,
                   ReduceOrder order) {
    int groups = walk.lanes / group;
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        int64_t unit = groups * result_bytes<T>(order);
        check_alignment("dst", dst.at, unit < block_bytes ? unit : block_bytes);
        int64_t step = repeat > 0 ? in_range("dstRepStride", walk.strides[0].repeat.value, 0, 65535) : 0;
        Vector vector = load_for(type, walk, src, repeat);
        for (int i = 0, used = walk.used(repeat); i < groups; i++) {
            bool takes_part = false;
            for (int lane = i * group; lane < (i + 1) * group && lane < used; lane++) {
                takes_part = takes_part || walk.is_on(lane);
            }
            if (takes_part || has_registers) {
                write_reduced(dst, repeat * step * groups + i, reduce<T>(type, vector.bytes, int64_t{i} * group, group),
                              order);
            }
        }
    }
}

template <class T>
void reduce_all(ReduceType type, const Walk &walk, const Place &dst, const LocalTensor<T> &src, bool with_index) {
    if (walk.repeats == 0) {
        return;
    }
    check_alignment("dst", dst.at, (with_index ? 2 : 1) * sizeof(T));
    std::vector<T> values;
    std::vector<int64_t> indices;
    for (int64_t repeat = 0; repeat < walk.repeats; repeat++) {
        Reduced<T> part = reduce<T>(type, load_for(type, walk, src, repeat).bytes, 0, walk.lanes);
        values.push_back(part.value);
        indices.push_back(repeat * walk.lanes + part.index);
    }
    Reduced<T> all = reduce<T>(type, reinterpret_cast<const uint8_t *>(values.data()), 0, walk.repeats);
    all.index = indices[all.index];
    core().last_sum = static_cast<double>(widen(all.value));
    write_reduced(dst, 0, all, with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);
}

template <class T> constexpr int block_lanes = block_bytes / sizeof(T);

} // namespace model

#define ASCENDC_MODEL_GROUP_REDUCTION(Name, types, mask_and_repeats, type, group)                                      \
    template <ASCENDC_MODEL_LIST types, bool isSetMask = true>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, ASCENDC_MODEL_LIST mask_and_repeats,               \
              model::Number dstRepStride, model::Number srcBlkStride, model::Number srcRepStride,                      \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                                    \
        model::Walk walk =                                                                                             \
            model::repeated(#Name, mask, repeatTime, model::lanes_of<T>(), isSetMask,                                  \
                            model::Strides{1, dstRepStride.value}, {srcBlkStride.value, srcRepStride.value});          \
        bool has_index = (type) != ReduceType::SUM && (group) == model::lanes_of<T>();                                 \
        model::reduce_groups(type, walk, dst.place, src, group, has_index ? order : ReduceOrder::ORDER_ONLY_VALUE);    \
    }
#define ASCENDC_MODEL_MASK_FIRST (model::Mask mask, model::Number repeatTime)
#define ASCENDC_MODEL_MASK_SECOND (model::Number repeatTime, model::Mask mask)
#define ASCENDC_MODEL_ANY_REDUCTION (ReduceType type, class T, class U = T)

ASCENDC_MODEL_GROUP_REDUCTION(ReducePairElem, ASCENDC_MODEL_ANY_REDUCTION, ASCENDC_MODEL_MASK_FIRST, type, 2)
ASCENDC_MODEL_GROUP_REDUCTION(ReduceDataBlock, ASCENDC_MODEL_ANY_REDUCTION, ASCENDC_MODEL_MASK_FIRST, type,
                              model::block_lanes<T>)
ASCENDC_MODEL_GROUP_REDUCTION(ReduceRepeat, ASCENDC_MODEL_ANY_REDUCTION, ASCENDC_MODEL_MASK_FIRST, type,
                              model::lanes_of<T>())

/* The older names of those three. */
ASCENDC_MODEL_GROUP_REDUCTION(PairReduceSum, (class T), ASCENDC_MODEL_MASK_SECOND, ReduceType::SUM, 2)
ASCENDC_MODEL_GROUP_REDUCTION(BlockReduceSum, (class T), ASCENDC_MODEL_MASK_SECOND, ReduceType::SUM,
                              model::block_lanes<T>)
ASCENDC_MODEL_GROUP_REDUCTION(BlockReduceMax, (class T), ASCENDC_MODEL_MASK_SECOND, ReduceType::MAX,
                              model::block_lanes<T>)
ASCENDC_MODEL_GROUP_REDUCTION(BlockReduceMin, (class T), ASCENDC_MODEL_MASK_SECOND, ReduceType::MIN,
                              model::block_lanes<T>)
ASCENDC_MODEL_GROUP_REDUCTION(WholeReduceSum, (class T), ASCENDC_MODEL_MASK_FIRST, ReduceType::SUM,
                              model::lanes_of<T>())
ASCENDC_MODEL_GROUP_REDUCTION(WholeReduceMax, (class T), ASCENDC_MODEL_MASK_FIRST, ReduceType::MAX,
                              model::lanes_of<T>())
ASCENDC_MODEL_GROUP_REDUCTION(WholeReduceMin, (class T), ASCENDC_MODEL_MASK_FIRST, ReduceType::MIN,
                              model::lanes_of<T>())

#define ASCENDC_MODEL_FULL_REDUCTION(Name, type)                                                                       \
    template <class T, bool isSetMask = true>                                                                          \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &, model::Number count,       \
              bool calIndex = false) {                                                                                 \
        model::reduce_all(ReduceType::type, model::counted(#Name, count, model::lanes_of<T>(), isSetMask), dst.place,  \
                          src, calIndex);                                                                              \
    }                                                                                                                  \
    template <class T>                                                                                                 \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &, model::Mask mask,          \
              model::Number repeatTime, model::Number srcRepStride, bool calIndex = false) {                           \
        model::reduce_all(ReduceType::type,                                                                            \
                          model::repeated(#Name, mask, repeatTime, model::lanes_of<T>(), true, model::Strides{},       \
                                          {1, srcRepStride.value}, {}, INT32_MAX),                                     \
                          dst.place, src, calIndex);                                                                   \
    }
ASCENDC_MODEL_FULL_REDUCTION(ReduceSum, SUM)
ASCENDC_MODEL_FULL_REDUCTION(ReduceMax, MAX)
ASCENDC_MODEL_FULL_REDUCTION(ReduceMin, MIN)

template <class T> T GetReduceRepeatSumSpr() {
    return model::narrow<T>(model::core().last_sum);
}
template <class T> T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

} // namespace AscendC

#endif
