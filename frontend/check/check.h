// From the syntax tree to the checked program, with all the diagnostics that need types or scopes.
#pragma once

#include "frontend/check/tree.h"
#include "frontend/preprocessor/preprocessor.h"

// The program is fit to lower only if there were no errors.
Program check_unit(Names *names, const SyntaxUnit *unit, const PreprocessorOptions *options,
                   Diagnostics *diagnostics);
