/* The screen's log1p and sigmoid in binary64, without branches. Below, r = 2^-53 is the error of one rounding. */
#ifndef OPFUZZ_ORACLES_CORE_ELEMENTARY_H
#define OPFUZZ_ORACLES_CORE_ELEMENTARY_H

#include "oracles/core/ieee.h"

/* The relative error that the screen allows its estimates: 512 r. Each function here is good to 48 r, and the few
 * products and sums that follow it add r each. */
#define SCREEN_ERROR 0x1p-44

/* Past 600 no rounded result changes, but no precision would tell the sigmoid from 0 or 1 in good time. */
LANEWISE double limit_sigmoid_argument(double t) {
    return greater(lesser(t, 600), -600);
}

/* k ln 2 + ln(1 + f), as screen_log1p derives it. */
LANEWISE double screen_log_reduced(double k, double f) {
    const double ln_two = 0x1.62e42fefa39efp-1;
    double s = f / (2 + f);
    double s2 = s * s;
    double s4 = s2 * s2;
    double head = (1.0 / 3 + s2 * (1.0 / 5)) + s4 * (1.0 / 7 + s2 * (1.0 / 9));
    double tail = (1.0 / 11 + s2 * (1.0 / 13)) + s4 * (1.0 / 15 + s2 * (1.0 / 17));
    return k * ln_two + 2 * s * (1 + s2 * (head + s4 * s4 * tail));
}

/* For a binary32 y above -1. Write 1 + y = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Where k = 0, f is y
 * itself. Elsewhere 1 + y is exact up to 2^53, and beyond that its rounding moves the logarithm by less than r.
 * Then ln(1 + f) = 2 atanh(s) with s = f / (2 + f) and |s| < 0.1716. Cutting the series after s^17 costs under 9 r,
 * and its roundings under 5 r. k ln 2 carries 2 r and is at least twice ln(1 + f), so the sum is good to 20 r. */
LANEWISE double screen_log1p(double y) {
    const double sqrt_two = 0x1.6a09e667f3bcdp0;
    uint64_t biased_k = bits_of_double((1 + y) * sqrt_two) >> 52 & 0x7ff;
    double k = double_of_bits(bits_of_double(0x1p52) | biased_k) - (0x1p52 + 1023);
    double f = k == 0 ? y : (1 + y) * double_of_bits((2046 - biased_k) << 52) - 1;
    return screen_log_reduced(k, f);
}

/* 1 / (1 + e^-t). Write -t = k ln 2 + x with |x| < 0.3467. The high part of ln 2 has 32 bits and |k| < 2^10, so x is
 * off by less than r. Cutting the series of e^x after x^12 costs under 3 r, and its roundings under 16 r. The sum and
 * the quotient magnify nothing, and add 2 r. */
LANEWISE double screen_sigmoid(double t) {
    const double log2_e = 0x1.71547652b82fep0;
    const double ln_two_high = 0x1.62e42feep-1;
    const double ln_two_low = 0x1.a39ef35793c76p-33;
    const double shifter = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    double argument = -limit_sigmoid_argument(t);
    double shifted = argument * log2_e + shifter;
    double k = shifted - shifter;
    double x = (argument - k * ln_two_high) - k * ln_two_low;
    double x2 = x * x;
    double x4 = x2 * x2;
    double first = (1 + x) + x2 * (1.0 / 2 + x * (1.0 / 6));
    double second = (1.0 / 24 + x * (1.0 / 120)) + x2 * (1.0 / 720 + x * (1.0 / 5040));
    double third = (1.0 / 40320 + x * (1.0 / 362880)) + x2 * (1.0 / 3628800 + x * (1.0 / 39916800));
    double series = first + x4 * (second + x4 * (third + x4 * (1.0 / 479001600)));
    return 1 / (1 + series * double_of_bits((bits_of_double(shifted) + 1023) << 52));
}

#endif
