// The domain of a variant that is not tied to one launch: all that its code takes for granted of sizes and
// indices, in a form that each launch can be tested against.
//
// It is a list of nodes, which mirror the kernel's index arithmetic. They are evaluated on intervals, for a
// whole box of threads and all their iterations at once.
#pragma once

#include "image/facts.h"
#include "image/tiling.h"
#include "support/vec.h"

enum { DOMAIN_MAX_NODES = 512, IMAGE_SMALL_LIMIT = 1 << 30 };

// The sum of two small numbers fits an int.
static const Interval small_interval = {1 - IMAGE_SMALL_LIMIT, IMAGE_SMALL_LIMIT - 1};

// Operands are earlier nodes.
typedef struct DomainNode {
    enum {
        DOMAIN_UNKNOWN,
        DOMAIN_LITERAL,
        DOMAIN_SLOT,
        DOMAIN_THREAD, // globalIdx
        DOMAIN_TILING,
        DOMAIN_OPERATION,
        DOMAIN_EITHER,
        // A loop's counter, within the body. Its operands are its start, its bound and its step, and `op`
        // compares the lesser with the greater.
        DOMAIN_RISING,
        DOMAIN_FALLING,
        // `x / operand` is `x * multiplier >> shift`, for any x below 2^31. The multiplier is unsigned.
        DOMAIN_MULTIPLIER,
        DOMAIN_SHIFT,
    } kind;
    IntegerOp op;
    uint32_t bits; // of the result
    uint32_t operands[3];
    int64_t value; // the literal, the slot's index, the axis, domain_tiling_value, or the operands' bits
} DomainNode;

static inline int64_t domain_tiling_value(int axis, TilingNumber number) { return 3 * number + axis; }

typedef struct DomainCondition {
    enum {
        DOMAIN_IS_SMALL,         // in all threads
        DOMAIN_HOLDS_EVERYWHERE, // it is not negative in any thread
        DOMAIN_HOLDS_INSIDE,     // or in any of the interior's
    } kind;
    uint32_t node;
} DomainCondition;

// The interior holds only the threads for which `factor * (globalIdx / unit) + rest` cannot be negative.
typedef struct DomainBorder {
    uint32_t axis, unit;
    uint32_t factor, rest; // nodes
} DomainBorder;

// The nodes of the conditions and borders come before any for a number that only tiling_plan gives.
typedef struct ImageDomain {
    Vec(DomainNode) nodes;
    Vec(DomainCondition) conditions;
    Vec(DomainBorder) borders;
    Vec(uint32_t) derived; // the node of each derived slot
    TilingLayout layout;   // of its tiles
} ImageDomain;

typedef struct DomainInputs {
    const ImageSlotFact *slots;
    const Tiling *tiling;
    Box box;
} DomainInputs;

int domain_operand_count(const DomainNode *node);

// Evaluates the nodes from `first` to before `end`. `values` holds those of the earlier ones.
void domain_evaluate(const ImageDomain *domain, const DomainInputs *inputs, uint32_t first, uint32_t end,
                     Interval *values);

bool domain_condition_holds(DomainCondition condition, const Interval *values);

// The part of `span` that is on the inner side of the border. It may be empty.
Interval domain_border_apply(const DomainBorder *border, const Interval *values, Interval span);
