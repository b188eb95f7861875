// How users name a variable, a kernel, and an instance of one: `scale`, `ops::scale<float, 4>` or
// `scale=float,4`.
#pragma once

#include "support/arena.h"

// Without any arguments. An overloaded kernel's parameters are part of its name.
size_t kernel_name_length(const char *text);

// The "float, 4" of an instance's name; NULL if it is none.
const char *kernel_name_arguments(Arena *arena, const char *text);

uint32_t kernel_arguments_count(const char *arguments);

// Whether the text's first `length` bytes are the name, alone or after its namespaces, which may be NULL.
bool qualified_name_matches(const char *namespaces, const char *name, const char *text, size_t length);

// The identifier that stands for a name such as `a::Box<int *>::count`. Only its spaces are lost.
const char *variable_name_mangle(Arena *arena, const char *name);
