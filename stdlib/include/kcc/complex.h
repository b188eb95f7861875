// Complex arithmetic on float2 and double2, with the real part in x: the layout of C's and of cuFFT's complex
// numbers. Infinite parts get no special treatment.
#ifndef KCC_COMPLEX_H
#define KCC_COMPLEX_H

#include <kcc/vector.h>

#define KCC_PART_(C) __typeof__(((C *)0)->x)
#define KCC_REAL_(function, z, ...)                                                                          \
    _Generic((z).x, float: function##f(__VA_ARGS__), double: function(__VA_ARGS__))

[generic(C)] static inline C complex_add(C a, C b) { return vector_add(a, b); }
[generic(C)] static inline C complex_subtract(C a, C b) { return vector_subtract(a, b); }
[generic(C)] static inline C complex_conjugate(C z) { return (C){z.x, -z.y}; }

[generic(C)] static inline C complex_multiply(C a, C b) {
    return (C){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

// Scaled first, so that the divisor's square neither overflows nor vanishes.
[generic(C)] static inline C complex_divide(C a, C b) {
    KCC_PART_(C) size = max(max(b.x, -b.x), max(b.y, -b.y));
    C sizes = {size, size}, unit = vector_divide(b, sizes);
    return vector_scale(complex_multiply(vector_divide(a, sizes), complex_conjugate(unit)),
                        1 / vector_dot(unit, unit));
}

[generic(C)] static inline KCC_PART_(C) complex_abs(C z) { return KCC_REAL_(hypot, z, z.x, z.y); }
[generic(C)] static inline KCC_PART_(C) complex_angle(C z) { return KCC_REAL_(atan2, z, z.y, z.x); }

[generic(C)] static inline C complex_exp(C z) {
    return vector_scale((C){KCC_REAL_(cos, z, z.y), KCC_REAL_(sin, z, z.y)}, KCC_REAL_(exp, z, z.x));
}

[generic(C)] static inline C complex_log(C z) {
    return (C){KCC_REAL_(log, z, complex_abs(z)), complex_angle(z)};
}

// The root whose real part is not negative. The larger part comes first, since the other would cancel.
[generic(C)] static inline C complex_sqrt(C z) {
    KCC_PART_(C) large = KCC_REAL_(sqrt, z, complex_abs(z) / 2 + KCC_REAL_(fabs, z, z.x) / 2);
    KCC_PART_(C) small = large == 0 ? z.y : z.y / (2 * large);
    return z.x >= 0 ? (C){large, small} : (C){KCC_REAL_(fabs, z, small), KCC_REAL_(copysign, z, large, z.y)};
}

#undef KCC_PART_
#undef KCC_REAL_

#endif
