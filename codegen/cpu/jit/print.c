// printf for kernels on the cpu. A format that does not fit its values earns only a warning, or is not even
// known until now, and the C library would follow whatever it took for a pointer.
#include "codegen/cpu/jit/jit.h"
#include "codegen/cpu/jit/library.h"

#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool format_is_safe(const char *format, const char *kinds) {
    size_t given = strlen(kinds);
    int types[given + 1];
    memset(types, 0, sizeof types);
    size_t wanted = parse_printf_format(format, given, types);
    bool is_in_step = true, has_strings = false;
    for (size_t i = 0; i < wanted; i++) {
        if (wanted > given || types[i] & PA_FLAG_PTR) return false;
        int type = types[i] & ~PA_FLAG_MASK;
        bool is_string = type == PA_STRING || type == PA_WSTRING;
        has_strings |= is_string;
        is_in_step &= is_string ? kinds[i] == JIT_PRINT_POINTER
                                : types[i] != (PA_DOUBLE | PA_FLAG_LONG_DOUBLE) &&
                                      (type == PA_DOUBLE) == (kinds[i] == JIT_PRINT_REAL);
    }
    return is_in_step || !has_strings;
}

// An unsafe format is printed as it stands.
static int print(const char *kinds, const char *format, ...) {
    if (!format) return -1;
    if (!format_is_safe(format, kinds)) return printf("%s", format);
    va_list values;
    va_start(values, format);
    int length = vprintf(format, values);
    va_end(values);
    return length;
}

const LibraryFunction library_print[] = {LIBRARY_FUNCTION(JIT_PRINT, print), {0}};
