// A struct that features.kc shares with its host.
#pragma once

typedef struct Line {
    float slope, offset;
} Line;
