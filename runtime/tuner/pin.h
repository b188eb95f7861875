// Launches that the program has pinned to one candidate, to test or to study it.
#pragma once

#include "runtime/tuner/variant.h"

#define PINNED_PLAN UINT32_MAX // for a candidate's number, if the program has given a plan

// The variant of the latest pinned launch. A zeroed one is empty.
typedef struct Pin {
    Arena arena;
    LaunchSignature signature;
    ImageFacts facts;
    ImageSlotFact *slots;
    uint32_t candidate;
    ImagePlan plan; // that was asked for, with PINNED_PLAN
    Variant variant;
    Fit fit; // has no variant unless that is ready
} Pin;

// Whether it holds this candidate, and that can run the launch. If so, the pin is now about that launch.
bool pin_serves(Pin *pin, const Instance *instance, const LaunchSignature *launched, const ImagePlan *plan,
                uint32_t candidate);

// Makes the pin hold this candidate for this launch, compiling it in the process. `plan` is NULL, or what the
// number stands for.
kcc_status pin_update(Pin *pin, const Instance *instance, const LaunchSignature *launched,
                      const ImagePlan *plan, uint32_t candidate);

void pin_clear(Pin *pin);
