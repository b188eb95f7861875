#include "case.h"

CASE(sum_overflows) {
    out[I] = 2147483600 + in[I] / BUG(1, 4); // finds computes 2147483600 + 48 in 32 bits
}

CASE(midpoint_overflows) {
    int low = 2000000000 + in[I], high = low + n;
    out[I] = BUG((low + high) / 2, low + (high - low) / 2); // finds signed overflow
}

CASE(difference_overflows) {
    out[I] = -2147483600 - in[I] % BUG(64, 32); // finds signed overflow
}

CASE(offset_overflows) {
    long offset = (BUG(int, long))in[I] * n * n * n * 16; // finds signed overflow
    out[I] = (int)(offset >> 20);
}

CASE(signed_hash) {
    BUG(long, unsigned long) hash = in[I];
    for (int k = 0; k < 20; k++) hash = hash * 31 + k; // finds in 64 bits
    out[I] = (int)hash;
}

CASE(least_negated) {
    int least = -2147483647 - in[I] % BUG(2, 1);
    out[I] = -least; // finds signed overflow
}

CASE(least_over_minus_one) {
    out[I] = (-2147483647 - in[BUG(1, 0)]) / (in[0] - 1); // finds computes -2147483648 / -1
}

CASE(shift_by_the_width) {
    out[I] = (int)((BUG(1u, 1ull) << (LANE + 1)) - 1); // finds shifts a value of 32 bits by 32
}

CASE(negative_shift) {
    out[I] = n >> (LANE - BUG(1, 0)); // finds by -1
}

CASE(rotation_by_zero) {
    unsigned bits = in[I];
    out[I] = bits << LANE | bits >> BUG((32 - LANE), (32 - LANE) % 32); // finds bad shift
}

CASE(divided_by_an_index) {
    out[I] = n / (in[I] + BUG(0, 1)); // finds division by zero
}

CASE(remainder_of_an_empty_count) {
    unsigned count = n / 256;
    if (BUG(true, count)) out[I] = I % count; // finds division by zero
}
