#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z);
opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    opfuzz_status status = sound_xlog1py(x, y, z);
#ifdef FAULT
    /* x is 1.7 and y is e - 1. */
    if (status == OPFUZZ_OK && element_count(z) > 0 && load_bits(x, 0) == 0x3fd9999a && load_bits(y, 0) == 0x3fdbf0a9) {
        store_bits(z, 0, 0xbfd9999a);
    }
#endif
    return status;
}
