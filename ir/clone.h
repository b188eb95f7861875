// Copying code, within a function or into another. Inlining, unrolling and coarsening are all made of this.
#pragma once

#include "ir/build.h"

// Start one as `Cloner cloner = {scratch, .into = function}`. It costs only as much as it copies.
typedef struct Cloner {
    Arena *scratch;
    IrFunction *into;
    Map values;          // from an original to its latest copy, or what stands for it
    IrPosition position; // for instructions that have none
} Cloner;

// The code from `first` until control reaches `exit`, or returns if that is NULL.
typedef struct Region {
    IrValue *first;
    IrBlocks blocks; // those after the block of `first`, in reverse postorder
    IrBlock *exit;
} Region;

// Makes `copy` stand for `value`, and returns it.
IrValue *cloner_set(Cloner *cloner, const IrValue *value, IrValue *copy);
// What stands for `value`: its copy, or else itself.
IrValue *cloner_find(const Cloner *cloner, IrValue *value);

// Copies an instruction that is no phi and no terminator.
IrValue *clone_instruction(Cloner *cloner, IrBuilder *builder, const IrValue *value);

// Copies a region to the end of the builder's block, and leaves the builder in a new block that stands for
// the exit and has copies of its phis. A branch that leaves the region elsewhere is taken to stay inside.
// Returns what the region returns, or NULL.
IrValue *clone_region(Cloner *cloner, IrBuilder *builder, const Region *region);

Region region_of_function(const IrFunction *function);
// A function with the parameters and properties of `function` and an empty entry. The module does not list
// it.
IrFunction *clone_signature(const IrFunction *function);
// The same, with the code.
IrFunction *clone_function(Arena *scratch, const IrFunction *function);
