/* The 950's SIMT functions, as far as threads that never wait for each other: they run one after another. */
#ifndef ASCENDC_MODEL_SIMT_THREADS_H
#define ASCENDC_MODEL_SIMT_THREADS_H

#include <ascendc_model/reg/registers.h>
#include <ascendc_model/scalar.h>

#define __simt_vf__
#define __simt_callee__
#define LAUNCH_BOUND(threads)
#define __launch_bounds__(threads)

struct dim3 {
    uint32_t x, y, z;

    constexpr dim3(AscendC::model::Number across = 1, AscendC::model::Number down = 1, AscendC::model::Number deep = 1)
        : x(static_cast<uint32_t>(across.value)), y(static_cast<uint32_t>(down.value)),
          z(static_cast<uint32_t>(deep.value)) {}
    constexpr explicit dim3(int across) : dim3(AscendC::model::Number(across)) {}
};

/* Kernels have variables of these names too, which must be able to hide them. */
namespace AscendC::model::threads {
inline dim3 threadIdx, blockDim, blockIdx, gridDim;
}

namespace AscendC {

template <auto function, class... Arguments> void asc_vf_call(dim3 size, Arguments &&...arguments) {
    using namespace model::threads;
    model::current_call = "asc_vf_call";
    uint32_t count =
        static_cast<uint32_t>(model::in_range("a count of threads", int64_t{size.x} * size.y * size.z, 1, 2048));
    /* Threads write through plain pointers, which cannot be undone. */
    model::global_memory().recorded = false;
    blockDim = size;
    blockIdx = dim3(GetBlockIdx(), 0, 0);
    gridDim = dim3(GetBlockNum(), 1, 1);
    for (uint32_t i = 0; i < count; i++) {
        threadIdx = dim3(i % size.x, i / size.x % size.y, i / size.x / size.y);
        function(arguments...);
    }
}

namespace Simt {

using Dim3 = dim3;

template <auto function, class... Arguments> void VF_CALL(Dim3 size, Arguments &&...arguments) {
    asc_vf_call<function>(size, arguments...);
}

template <int axis = 0> uint32_t GetThreadIdx() {
    return axis == 0   ? model::threads::threadIdx.x
           : axis == 1 ? model::threads::threadIdx.y
                       : model::threads::threadIdx.z;
}

template <int axis = 0> uint32_t GetThreadNum() {
    return axis == 0 ? model::threads::blockDim.x : axis == 1 ? model::threads::blockDim.y : model::threads::blockDim.z;
}

using AscendC::GetBlockIdx, AscendC::GetBlockNum;

} // namespace Simt
} // namespace AscendC

using AscendC::asc_vf_call;

#endif
