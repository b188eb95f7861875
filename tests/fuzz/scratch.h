// The one folder in which a fuzz target may make files.
#pragma once

#include <stddef.h>

// Makes a temporary folder the working one, until the program ends and it is removed. Its parent is as
// private.
void scratch_enter(void);

void scratch_write(const char *name, const void *data, size_t size);
