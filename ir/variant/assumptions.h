// Which facts of the example launch a symbolic variant assumes. Each one buys faster code and costs launches,
// so a plan for any size takes only those that matter much and seldom change. This decides only speed and
// reach: whatever is assumed is tested before each launch (image/arrangement.h).
#pragma once

#include "ir/passes/pass.h"

// Also gives limits to the slots of the kernel's sizes. The kernel's indices must have been fused.
ImageFacts assumptions_choose(const Pass *pass, const ImageFacts *example, const ImagePlan *plan,
                              bool keeps_blocks);
