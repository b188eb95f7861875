#include "runtime/core/log.h"

#include "runtime/core/environment.h"

#include <stdio.h>
#include <string.h>

bool log_is_on(void) {
    const char *setting = environment_get("KCC_LOG");
    return setting && strcmp(setting, "0") != 0;
}

void log_line(const char *format, ...) {
    if (!log_is_on()) return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kcc: %s\n", line);
}
