// Both conversions scale by powers of two, which is exact.
#include "support/float16.h"

#include <math.h>

uint16_t float16_narrow(double value, int fraction_bits) {
    int bias = (1 << (14 - fraction_bits)) - 1;
    unsigned sign = signbit(value) ? 0x8000 : 0, infinity = 0x7fffU >> fraction_bits << fraction_bits;
    if (isnan(value)) return (uint16_t)(sign | infinity | 1U << (fraction_bits - 1));
    int exponent = value == 0 ? 1 - bias : ilogb(value);
    if (exponent > bias) return (uint16_t)(sign | infinity);
    if (exponent < 1 - bias) exponent = 1 - bias;
    // The leading bit, and a carry out of the fraction, each add one to the exponent's field.
    unsigned significand = (unsigned)roundeven(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)(sign | (((unsigned)(exponent + bias - 1) << fraction_bits) + significand));
}

double float16_widen(uint16_t bits, int fraction_bits) {
    int bias = (1 << (14 - fraction_bits)) - 1, leading = 1 << fraction_bits;
    int field = (bits & 0x7fff) >> fraction_bits, fraction = bits & (leading - 1);
    double size = field == 2 * bias + 1 ? (fraction ? NAN : INFINITY)
                  : field == 0          ? ldexp(fraction, 1 - bias - fraction_bits)
                                        : ldexp(leading + fraction, field - bias - fraction_bits);
    return bits & 0x8000 ? -size : size;
}
