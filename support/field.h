// Runs of fields, of which keys and stored builds are made. A field is its length, its bytes, and zeros up to
// a multiple of eight, of which there is at least one: so strings and images are used where they lie.
#pragma once

#include "support/file.h"

#include <stdint.h>

void field_add(Text *text, const void *data, uint64_t size);
void field_add_string(Text *text, const char *string); // NULL is ""
void field_add_number(Text *text, uint64_t number);

// NULL data once the bytes run out, or hold no field.
Bytes field_take(Bytes *rest);

// Takes a field that must have this size.
bool field_copy(Bytes *rest, void *to, size_t size);
