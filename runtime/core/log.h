// What the library says on standard error when KCC_LOG asks.
#pragma once

#include "support/arena.h"

bool log_is_on(void);
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
