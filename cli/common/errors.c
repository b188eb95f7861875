#include "cli/common/errors.h"

#include <stdio.h>
#include <stdlib.h>

void error_print(const char *format, va_list arguments) {
    (void)fputs("kcc: error: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputs("\n", stderr);
}

int command_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int command_misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
    (void)fputs("See 'kcc --help'.\n", stderr);
    return EXIT_USAGE;
}
