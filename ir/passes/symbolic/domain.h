// Builds the domain of a symbolic variant (image/domain.h): one whose sizes stay run-time values.
//
// A pass that wants to rely on something mirrors the values concerned as nodes, and evaluates them on the
// example launch. If it holds there, the pass adds it as a condition, and may then take it for granted: a
// launch that breaks it never runs the variant. Nodes ignore branches, so a condition holds on every path.
#pragma once

#include "ir/passes/pass.h"

struct Domain {
    Arena *arena;
    ImageDomain image;
    const ImageSlotFact *example;
    Tiling tiling;        // of the example
    Box whole;            // its threads
    Vec(Interval) values; // of the nodes, for all those threads
    Map nodes, conditions;
    // No more conditions are wanted: the indices have their forms, or the launch values have become the
    // hardware's and cannot be mirrored.
    bool is_closed;
};

Domain *domain_create(Arena *arena, const ImageFacts *example);

// These give a node's index. Equal nodes share one. The last two compute in 64 bits.
uint32_t domain_node(Domain *domain, DomainNode node);
uint32_t domain_literal(Domain *domain, int64_t value);
uint32_t domain_operation(Domain *domain, IntegerOp op, uint32_t a, uint32_t b);
uint32_t domain_tiling(Domain *domain, int axis, TilingNumber number);

static inline Interval domain_example(const Domain *domain, uint32_t node) {
    return domain->values.items[node];
}

// The nodes' values for only some of the example's threads.
Interval *domain_example_within(const Domain *domain, Arena *arena, const Box *box);

// Each condition costs time at launch, so there is room for only so many.
bool domain_has_room(const Domain *domain);
void domain_require(Domain *domain, DomainCondition condition);

// The kernel's derived parameter for a node: an i32 within `limits`. A launch in which the node has no single
// value is refused. NULL if there are too many.
IrValue *domain_parameter(Domain *domain, IrFunction *kernel, uint32_t node, Interval limits);

// Drops the derived parameters and the nodes that nothing uses. Returns false if too many remain.
bool domain_finish(Domain *domain, Arena *scratch, IrFunction *kernel);

// From mirror.c.

// Start one as `Mirror mirror = {domain, &ranges}`.
typedef struct Mirror {
    Domain *domain;
    const Ranges *ranges;
    Map nodes;
} Mirror;

// A node that bounds the value, or the form, as the code in `block` sees it.
uint32_t mirror_value(Mirror *mirror, IrValue *value, const IrBlock *block);
uint32_t mirror_form(Mirror *mirror, const Linear *form, const IrBlock *block);

// Whether a value is computed from the kernel's integer parameters alone.
bool is_function_of_parameters(const IrValue *value);
