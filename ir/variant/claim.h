// Claims: inequalities that the interior of a symbolic variant is to take for granted. One that limits a
// thread's index becomes a border of the domain (image/domain.h), from which each launch works out its own
// interior. Any other can only become a condition that a launch's interior must meet.
#pragma once

#include "ir/passes/symbolic/domain.h"

typedef struct Decider {
    Ranges ranges; // of the interior's body
    Mirror mirror;
    Box busy, box; // the example's, as in Interior; the second is narrowed so far
    bool takes_borders, takes_conditions, keeps_blocks;
} Decider;

enum { CLAIM_MOST_PARTS = 2 };

// What the domain must gain for one instruction to be decided. Nothing changes until it is committed.
typedef struct Claim {
    Decider *decider;
    IrValue *at;
    Box box;
    bool has_failed;
    int border_count, condition_count;
    DomainBorder borders[CLAIM_MOST_PARTS];
    DomainCondition conditions[CLAIM_MOST_PARTS];
} Claim;

static inline Claim claim_begin(Decider *decider, IrValue *at) {
    return (Claim){decider, at, .box = decider->box};
}

// Adds the part `sum of terms >= least`, whose atoms may be any values; the list ends with a zero factor.
// Only a part that `is_vital` may become a condition, since that keeps whole launches from the variant.
void claim_add(Claim *claim, const Term *terms, int least, bool is_vital);
#define CLAIM_ADD(claim, least, is_vital, ...) claim_add(claim, (Term[]){__VA_ARGS__, {0}}, least, is_vital)

// Returns false if some part does not hold in enough of the example's threads.
bool claim_commit(const Claim *claim);
