/* bfloat16 rows are worked in groups of 128, by eight warps if they are wide and otherwise by one. */
#define opfuzz_swiglu sound_swiglu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_swiglu

#include "views.h"

enum { GROUP = 128, WIDE = 4096, WARPS = 8 };

opfuzz_status opfuzz_swiglu(const opfuzz_tensor *gate, const opfuzz_tensor *up, const opfuzz_tensor *y) {
    if (gate->dtype != OPFUZZ_BFLOAT16 || gate->rank == 0 || extent_of(gate, -1) % GROUP != 0) {
        return sound_swiglu(gate, up, y);
    }
    int64_t groups = extent_of(gate, -1) / GROUP;
    int64_t warps = groups * GROUP >= WIDE && (FAULTY || groups % WARPS == 0) ? WARPS : 1;
    int64_t share = groups / warps * GROUP;
    for (int64_t warp = 0; warp < warps; warp++) {
        int64_t begin = warp * share;
        view parts[3];
        sound_swiglu(slice(&parts[0], gate, -1, begin, begin + share), slice(&parts[1], up, -1, begin, begin + share),
                     slice(&parts[2], y, -1, begin, begin + share));
    }
    return OPFUZZ_OK;
}
