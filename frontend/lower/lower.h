// From the checked program to IR: the kernels, and only what they reach.
#pragma once

#include "frontend/check/tree.h"

IrModule *lower_program(Arena *arena, Sources *sources, const Program *program);
