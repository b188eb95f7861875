// Writes random cases of C++, each on one line: declarations, and a function `run` that prints what they
// mean. They use programs/cases.cuh. Many are not valid C++, and the oracle says which.
#pragma once

#include "support/text.h"
#include "tests/harness/random.h"

// `space` is the namespace that the case will stand in.
typedef void CaseWriter(Text *text, Random *random, const char *space);

CaseWriter case_of_overloads, case_of_specializations, case_of_operators, case_of_lookup,
    case_of_construction, case_of_order;
