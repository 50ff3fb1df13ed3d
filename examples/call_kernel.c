/* Calls the kernel library, and prints 0.693147 1.38629 2.07944. With opfuzz installed in $PREFIX:
 *
 *   export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
 *   cc call_kernel.c $(pkg-config --cflags --libs opfuzz) -Wl,-rpath,"$PREFIX/lib" && ./a.out */
#include <opfuzz/ops.h>
#include <stdio.h>

int main(void) {
    float x[] = {1, 2, 3}, y = 1, z[3];
    const int64_t shape[] = {3}, strides[] = {1};
    opfuzz_status status = opfuzz_xlog1py(&(opfuzz_tensor){x, OPFUZZ_FLOAT32, 1, shape, strides},
                                          &(opfuzz_tensor){&y, OPFUZZ_FLOAT32, 0, NULL, NULL},
                                          &(opfuzz_tensor){z, OPFUZZ_FLOAT32, 1, shape, strides});
    if (status != OPFUZZ_OK) {
        fprintf(stderr, "%s\n", opfuzz_last_error());
        return 1;
    }
    printf("%g %g %g\n", z[0], z[1], z[2]);
    return 0;
}
