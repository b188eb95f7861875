// A plan says how a variant runs the threads of a launch. It is a value: with the launch's facts it decides
// the variant's code, whatever else the compiler would have tried.
#pragma once

#include "support/reader.h"

// A zeroed plan only specializes the kernel to the facts. The product of any two numbers fits 32 bits.
// ir/variant/plan.h says which plans are legal for a kernel.
typedef struct ImagePlan {
    uint32_t tile[2]; // the logical threads that a hardware one runs; zeros keep the launch's shape
    // A tile's threads lie far apart along x, so that neighbouring hardware threads read adjacent elements.
    bool spreads;
    uint32_t block[2];       // the hardware block that is wanted; zeros for the launch's
    uint32_t blocks_in_turn; // the logical blocks that a hardware one runs; zero for one
    uint32_t unroll;         // zero leaves loops to LLVM
    // The most elements of each reduction that a block gathers in shared memory. The grid then only fills the
    // device, and each hardware block runs many blocks' tiles in turn.
    uint32_t privatize;
    // The iterations of a long loop that are fetched at once, by threads that do nothing else. A hardware
    // block then has STAGING_LANES logical threads along x, and STAGING_PRODUCERS more along z.
    uint32_t stage;
    bool any_size; // the variant assumes as little as it can, rather than all that is known
} ImagePlan;

enum { PLAN_PRIVATE_BYTES = 48 * 1024 }; // that a block may take to privatize, on any device
enum { STAGING_LANES = 32, STAGING_PRODUCERS = 128 };

enum { QUICK_RANK = 3 }; // its plan compiles quickly, if none before it does

// Each plan that the compiler ranks gives two candidates: one for any size, and then an exact one.
static inline uint32_t candidate_number(uint32_t rank, bool any_size) { return 2 * rank + !any_size; }
static inline uint32_t candidate_rank(uint32_t candidate) { return candidate / 2; }
static inline bool candidate_is_any_size(uint32_t candidate) { return candidate % 2 == 0; }

bool plan_equals(const ImagePlan *a, const ImagePlan *b);
// The plan without its tile, and the clauses that need one.
ImagePlan plan_untiled(ImagePlan plan);

// The one text form, for tuning records, manifests, cache keys and people:
//   specialized
//   tile 4x1 spread, 8 blocks in turn, unroll 4
//   tile 4x8, block 32x4, any size
const char *plan_print(Arena *arena, const ImagePlan *plan);
// Reads all of `text`, and leaves any error with the reader.
ImagePlan plan_parse(Reader *reader, const char *text);

// In a stored format a plan is in quotes, so that a plan that is cut short cannot pass for another.
void plan_write(Text *text, const ImagePlan *plan);
ImagePlan plan_read(Reader *reader);
