/* All that a kernel includes. It has no guard: a kernel needs the dtypes as macros, for #if, and host code as
 * enumerators, so whichever of this and host.h came last decides. */
#include <ascendc_model/api.h>

using AscendC::bfloat16_t, AscendC::half;

/* Headers that both sides share tell them apart by this, so host code must not see it. */
#if __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#else
#define __CCE_AICORE__ 220
#endif

/* A kernel's assert may carry a message. */
#undef assert
#define assert(...) ASCENDC_MODEL_ASSERT(__VA_ARGS__, )

#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_BF16 27
#define DT_INT4 29
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
