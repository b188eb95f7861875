// How the facts of one instance's launches relate to each other. In those of a single launch, every integer
// is known.
#pragma once

#include "image/manifest.h"

ImageFacts facts_copy(Arena *arena, const ImageFacts *facts);

// Whether the launch has the block, the grid and the integers that `facts` state. Pointers are not compared.
bool facts_cover(const ImageFacts *facts, const ImageFacts *launch);

// Whether `facts` know the grid and each integer, wherever `other` does.
bool facts_know_as_much(const ImageFacts *facts, const ImageFacts *other);

bool facts_know_a_size(const ImageFacts *facts);

// Whether they state the same, whatever their examples.
bool facts_equal(const ImageFacts *facts, const ImageFacts *other);

// Makes `facts`, whose slots are `slots`, cover the launch too, and takes it as their example.
void facts_widen(ImageFacts *facts, ImageSlotFact *slots, const ImageFacts *launch);

// Whether two launches have the same block, alignments and overlaps.
bool facts_share_layout(const ImageFacts *launch, const ImageFacts *other);

// The largest factor by which an axis of the grid or an extent differs between two examples.
double facts_distance(const ImageKernel *kernel, const ImageFacts *facts, const ImageFacts *other);
