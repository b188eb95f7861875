// The record of a tuning run, for `kcc --tuned`.
#pragma once

#include "image/tuning_record.h"

#include <kcc.h>

// Appends to the file that KCC_TUNE_RECORD names, if any. Call it under error_guard.
kcc_status record_choice(Arena *scratch, const ImageChoice *choice);
