// The error messages and exit statuses of all subcommands.
#pragma once

#include "support/arena.h"

enum { EXIT_USAGE = 2 };

// Each prints "kcc: error: " and the message, and returns the exit status.
int command_fail(const char *format, ...) PRINTF_LIKE(1, 2);
int command_misuse(const char *format, ...) PRINTF_LIKE(1, 2);
void error_print(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
