// Finds a specialized kernel's features, from the access, range and uniformity analyses.
#pragma once

#include "ir/variant/cost/featurization.h"
#include "ir/variant/interior.h"

// The result lives in the module's arena. Like a pass, this empties the scratch memory.
Features features_find(const Pass *pass, const Legality *legality, const Interior *interior);

// Appends a line on memory, for people.
void features_explain(Text *text, const Features *features);

// From body_features.c. It leaves the pass's function unfit to run.
BodyFeatures body_features_find(const Pass *pass, const Legality *legality);
