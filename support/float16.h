// half and bfloat16 on a host whose compiler may have neither. They differ only in their fraction bits.
#pragma once

#include <stdint.h>

enum { HALF_FRACTION_BITS = 10, BFLOAT16_FRACTION_BITS = 7 };

// Rounds to the nearest, ties to even.
uint16_t float16_narrow(double value, int fraction_bits);
double float16_widen(uint16_t bits, int fraction_bits);
