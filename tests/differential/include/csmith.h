// Stands for csmith's runtime: each variable is emitted, not only their checksum. safe_math.h is csmith's
// own.
#pragma once

#include "emit.h"

#include <float.h>
#include <limits.h>

#define STATIC static inline
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include "safe_math.h"

#define platform_main_begin()
#define platform_main_end(checksum, verbose)
#define crc32_gentab()
#define transparent_crc(value, name, verbose) emit(value)
