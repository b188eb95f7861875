// Random phrases of the language, from a loose grammar that ignores most of the rules on types.
#pragma once

#include "support/text.h"
#include "support/vec.h"
#include "tests/harness/random.h"

typedef struct Phrases {
    Text *text;
    Random *random;
    bool cuda;
    Vec(const char *) names; // that are probably in scope
} Phrases;

// Appends the pattern, in which `@` and a letter stand for a phrase of that kind; phrases.def lists the
// kinds.
void phrases_write(Phrases *phrases, const char *pattern, int depth);
