// What a kernel may do to memory, in any launch. `const` does not tell that, since CUDA sources seldom say
// it.
#pragma once

#include "support/vec.h"

// What is done through one parameter.
enum {
    IMAGE_READS = 1 << 0,
    IMAGE_WRITES = 1 << 1,
    IMAGE_INEXACT = 1 << 2, // its floats may be rounded differently in each run, or by each variant
    IMAGE_ALL_ACCESSES = IMAGE_READS | IMAGE_WRITES | IMAGE_INEXACT,
};

// Why a launch cannot be repeated on a copy of what its parameters point to. Manifests store these numbers.
typedef enum ImageObstacle {
    IMAGE_NO_OBSTACLE,
    IMAGE_WRITES_ANYWHERE,
    IMAGE_WRITES_VARIABLES,
    IMAGE_IS_WATCHED, // volatile accesses to device memory, or atomics of system scope
    IMAGE_READS_CLOCKS,
    IMAGE_HAS_MEMORY_PTX,
    IMAGE_OBSTACLE_COUNT
} ImageObstacle;

typedef struct ImageEffects {
    bool is_known;       // not in manifest 2, nor before the passes have finished
    bool is_unordered;   // it uses the result of an atomic, so it may place its outputs in any order
    bool reads_anywhere; // through a pointer that cannot be traced to a parameter
    ImageObstacle obstacle;
    Vec(uint8_t) accesses; // for each parameter
} ImageEffects;

static inline bool effects_may_write(const ImageEffects *effects, uint32_t parameter) {
    return !effects->is_known || effects->accesses.items[parameter] & IMAGE_WRITES;
}
