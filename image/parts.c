// The first field tells parts from PTX and from a cubin.
#include "image/parts.h"

#include <string.h>

static const char heading[] = "kcc-parts 1";

void parts_begin(Text *parts) { field_add_string(parts, heading); }

Bytes parts_open(Bytes bytes) {
    Bytes first = field_take(&bytes);
    return first.size == strlen(heading) && memcmp(first.data, heading, first.size) == 0 ? bytes : (Bytes){0};
}
