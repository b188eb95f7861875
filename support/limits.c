#include "support/limits.h"

#define LIMIT(id, most, what) const char limit_message_##id[] = "this passes the limit of " #most " " what;
#include "support/limits.def"
#undef LIMIT
