// NVIDIA's tools evaluate an approximate instruction exactly on a path where they know its operand.
#include "tests/compiler/fixture.h"

static bool is_made_opaque(const char *condition) {
    const char *source = test_format("[kernel] void k(const float *in, float *out) {\n"
                                     "    if (%s) *out = fast_expf(*in);\n}",
                                     condition);
    CompilerRequest request = {.text = source, .target = 90, .emit = COMPILER_EMIT_LLVM};
    return strstr(request_expect(request, COMPILER_OK), "%dynamic_smem_size");
}

Test(opaque, hides_a_float_that_a_condition_gives_away) {
    static const char *const telling[] = {"*in == 3",
                                          "*in <= 3 && *in >= 3",
                                          "-*in >= -3 && *in >= 3.0",
                                          "(__builtin_bit_cast(int, *in) ^ 0x40400000) == 0",
                                          "__builtin_bit_cast(unsigned, *in) - 0x40400000 < 1",
                                          "*(const int *)in == 0x40400000"},
                             *const silent[] = {"true", "*in == 0", "*in > 3 && in[1] > 3",
                                                "*in > in[1] && *in < in[2]"};
    for (size_t i = 0; i < COUNT_OF(telling); i++) cr_expect(is_made_opaque(telling[i]), "%s", telling[i]);
    for (size_t i = 0; i < COUNT_OF(silent); i++) cr_expect(!is_made_opaque(silent[i]), "%s", silent[i]);
}
