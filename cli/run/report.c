// Messages follow the compiler's form, and go to standard error.
#include "cli/run/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/errors.h"

void report_failure(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void report_misuse(const kcc_signature *signature, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
    if (signature) fprintf(stderr, "the kernel is %s\n", signature->text);
    exit(EXIT_USAGE);
}

void report_status(const kcc_signature *signature, kcc_status status) {
    if (status == KCC_OK) return;
    const char *message = kcc_last_error();
    if (status == KCC_ERROR_ARGUMENT)
        report_misuse(signature && !strstr(message, signature->text) ? signature : NULL, "%s", message);
    if (status != KCC_ERROR_COMPILE) report_failure("%s", message);
    size_t length = strlen(message); // diagnostics carry their own labels
    fprintf(stderr, "%s%s", message, length && message[length - 1] == '\n' ? "" : "\n");
    exit(EXIT_FAILURE);
}
