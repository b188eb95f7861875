// The file that tuning runs recorded.
#pragma once

#include "cli/common/command.h"
#include "image/tuning_record.h"

typedef struct RecordedChoice {
    ImageChoice choice;
    unsigned line;
    size_t start, end; // in the record's text
} RecordedChoice;

typedef struct Record {
    Text text;
    Vec(RecordedChoice) choices; // the last one for each signature
    Map signatures;
} Record;

// Returns an exit status, having printed any error.
int record_load(Command *command, const char *path, Record *record);

// The record's choice for the same launches, or NULL.
RecordedChoice *record_find(Arena *arena, const Record *record, const ImageChoice *choice);
