// How `kcc run` stops. It owns nothing that outlives the process, so it just exits.
#pragma once

#include <kcc.h>

#include "support/arena.h"

// Exits with status 1.
_Noreturn void report_failure(const char *format, ...) PRINTF_LIKE(1, 2);

// Exits with status 2, after printing the signature if there is one.
_Noreturn void report_misuse(const kcc_signature *signature, const char *format, ...) PRINTF_LIKE(2, 3);

// Exits with libkcc's message unless the status is KCC_OK. A refused argument counts as misuse.
void report_status(const kcc_signature *signature, kcc_status status);
