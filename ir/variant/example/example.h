// Launches that a kernel is likely to get, guessed from its code alone. Variants are ranked on them when
// there is no real launch to go by. A wrong guess costs only speed: a variant's manifest says what it has
// assumed.
#pragma once

#include "image/facts.h"
#include "ir/ir.h"

typedef enum ExampleKind {
    EXAMPLE_RAGGED,       // no integer is divisible by anything
    EXAMPLE_ROUND_INSIDE, // but for the counts of threads, they are: as with a batch of any size
    EXAMPLE_ROUND,
    EXAMPLE_WINDOW, // ragged, with a common width for the window or the short row that each thread reads
    EXAMPLE_BLOCK,  // ragged, with another common block
    EXAMPLE_FEW,    // ragged, with too few threads to fill a GPU, and long loops in each
} ExampleKind;

typedef struct Example {
    ExampleKind kind;
    ImageFacts facts;
    bool has_open_window; // such a width varies in it
} Example;

typedef Vec(Example) Examples;

// `kernel` is portable IR, which this rearranges, and `general` describes its finished general variant. The
// first example is the ragged one.
Examples examples_guess(Arena *arena, IrFunction *kernel, const ImageKernel *general);
