// The limits that keep a compilation's time, memory and stack bounded, whatever the source. LIMIT_NAME is a
// limit's value, and OVER_LIMIT(NAME) the message for exceeding it.
#pragma once

enum {
#define LIMIT(id, most, what) LIMIT_##id = (most),
#include "support/limits.def"
#undef LIMIT
};

#define LIMIT(id, most, what) extern const char limit_message_##id[];
#include "support/limits.def"
#undef LIMIT

#define OVER_LIMIT(id) limit_message_##id
