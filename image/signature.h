// A kernel's signature as its source spells it, for messages and comments.
#pragma once

#include "image/manifest.h"

// Appends "add(const float a[N], float *c, int n)".
void signature_write(Text *text, const ImageKernel *kernel);
