/* The screen is plain C without branches, which the compiler vectorises. No operation is fused or reordered, so every
 * instruction set gives the same bits. */
#ifndef OPFUZZ_ORACLES_CORE_VECTORISE_H
#define OPFUZZ_ORACLES_CORE_VECTORISE_H

/* Compiles a function for AVX2 and AVX-512 as well, chosen when the program loads. */
#if defined(__x86_64__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* For whatever a vectorised loop calls. */
#define LANEWISE static inline __attribute__((always_inline, unused))

/* Elements handled at a time. */
enum { PIECE = 256 };

#endif
