/* The peer of a sweep: a plain loop that compares tanhf with binary64 tanh, from one float to another. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t bits_of(const char *text) {
    float value = strtof(text, NULL);
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: tanh-loop LOW HIGH, both above zero\n", stderr);
        return 2;
    }
    double worst = 0;
    for (uint32_t bits = bits_of(argv[1]), last = bits_of(argv[2]); bits <= last; bits++) {
        float x = 0;
        memcpy(&x, &bits, sizeof x);
        double exact = tanh((double)x);
        double error = ldexp(fabs(tanhf(x) - exact), 23 - ilogb(fmax(exact, 0x1p-126)));
        worst = error > worst ? error : worst;
    }
    printf("%.6f\n", worst);
    return 0;
}
