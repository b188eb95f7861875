// A source of many kernels is built as several images at once, each with some of the kernels and a manifest
// of its own. They are stored together, as a sequence of length-prefixed fields, which only libkcc can load.
#pragma once

#include "support/field.h"

void parts_begin(Text *parts); // field_add then adds each image

// The fields that hold the images; NULL data if these bytes are one ordinary image.
Bytes parts_open(Bytes bytes);
