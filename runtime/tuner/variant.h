// One candidate for one signature: what to ask of the compiler, and its code on the device.
#pragma once

#include "runtime/tuner/signature.h"

// One with no function stands for the general variant.
typedef struct Variant {
    Unit *unit;
    const Function *function; // in the unit's arena, since queued commands point to it
} Variant;

// The request for a variant of the instance, which is named as in CompilerVariant. With no `signature`, what
// all such requests have in common.
CompilerRequest variant_request(Arena *arena, const Instance *instance, const LaunchSignature *signature,
                                const ImagePlan *plan, uint32_t candidate);

// A plan from a record may be none that the compiler ranks. It then counts as one more candidate, the last.
bool variant_is_unranked(Variant variant);
int variant_candidate_count(Variant variant);

// Loads a build, which it takes over. Fails if the code cannot stand in for launches of this geometry.
kcc_status variant_load(const Instance *instance, const Geometry *geometry, Build *build, Variant *variant);

// Waits for the variant's launches and unloads it, unless a graph still holds it.
void variant_release(Variant *variant);

// Queues the launch with the variant's code and geometry. The launch is left as it was.
kcc_status variant_submit(Variant variant, Launch *launch);

// A launch of this geometry as the hardware sees it, with the general function or a variant's.
Dispatch geometry_dispatch(const Geometry *geometry, const Function *function);

// What variant_submit launches, for a variant that has a function.
kcc_status variant_dispatch(Variant variant, Launch *launch, Dispatch *dispatch);
