#include "image/domain.h"

int domain_operand_count(const DomainNode *node) {
    switch (node->kind) {
    case DOMAIN_OPERATION: return integer_op_is(node->op, OP_RESIZE) ? 1 : 2;
    case DOMAIN_EITHER: return 2;
    case DOMAIN_RISING:
    case DOMAIN_FALLING: return 3;
    case DOMAIN_MULTIPLIER:
    case DOMAIN_SHIFT: return 1;
    default: return 0;
    }
}

static Interval point(Wide value) { return (Interval){value, value}; }

// The counter keeps between its start and its bound only if each step is toward the bound, and does not wrap.
static Interval counter_bound(const DomainNode *node, Interval start, Interval bound, Interval step) {
    Interval all = interval_of_bits(node->bits), ordered = all, inside = start;
    int gap = node->op == INTEGER_SLT || node->op == INTEGER_ULT;
    if (integer_op_is(node->op, OP_UNSIGNED)) ordered.low = 0;
    if (node->kind == DOMAIN_RISING)
        inside.high = wide_max(start.low, bound.high - gap);
    else
        inside.low = wide_min(start.high, bound.low + gap);
    Interval next = {inside.low + step.low, inside.high + step.high};
    bool approaches = node->kind == DOMAIN_RISING ? step.low >= 0 : step.high <= 0;
    return approaches && interval_contains(ordered, interval_join(interval_join(start, bound), next)) ? inside
                                                                                                      : all;
}

// Granlund and Montgomery, "Division by invariant integers using multiplication", theorem 4.2.
static Interval reciprocal_find(const DomainNode *node, Interval divisor) {
    if (!interval_is_point(divisor)) return interval_of_bits(node->bits);
    uint32_t size = (uint32_t)wide_min(wide_max(divisor.low, 1), INT32_MAX);
    int shift = 31 + (size == 1 ? 0 : 32 - __builtin_clz(size - 1));
    return point(node->kind == DOMAIN_SHIFT ? shift : (int32_t)((((uint64_t)1 << shift) + size - 1) / size));
}

static Interval node_evaluate(const DomainNode *node, const DomainInputs *inputs, const Interval *values) {
    const uint32_t *operands = node->operands;
    switch (node->kind) {
    case DOMAIN_UNKNOWN: break;
    case DOMAIN_LITERAL: return point(node->value);
    case DOMAIN_SLOT: return point(integer_wrap((uint64_t)inputs->slots[node->value].value, node->bits));
    case DOMAIN_THREAD: return inputs->box.axes[node->value];
    case DOMAIN_TILING: return point(inputs->tiling->numbers[node->value % 3][node->value / 3]);
    case DOMAIN_OPERATION:
        return interval_evaluate(node->op, (unsigned)node->value, node->bits, values[operands[0]],
                                 values[operands[domain_operand_count(node) - 1]]);
    case DOMAIN_EITHER: return interval_join(values[operands[0]], values[operands[1]]);
    case DOMAIN_RISING:
    case DOMAIN_FALLING:
        return counter_bound(node, values[operands[0]], values[operands[1]], values[operands[2]]);
    case DOMAIN_MULTIPLIER:
    case DOMAIN_SHIFT: return reciprocal_find(node, values[operands[0]]);
    }
    return interval_of_bits(node->bits);
}

void domain_evaluate(const ImageDomain *domain, const DomainInputs *inputs, uint32_t first, uint32_t end,
                     Interval *values) {
    for (uint32_t i = first; i < end; i++) values[i] = node_evaluate(&domain->nodes.items[i], inputs, values);
}

bool domain_condition_holds(DomainCondition condition, const Interval *values) {
    Interval value = values[condition.node];
    return condition.kind == DOMAIN_IS_SMALL ? interval_contains(small_interval, value) : value.low >= 0;
}

// Indices are not negative, so the least factor is the worst.
Interval domain_border_apply(const DomainBorder *border, const Interval *values, Interval span) {
    Wide factor = values[border->factor].low, rest = values[border->rest].low;
    if (factor > 0) span.low = wide_max(span.low, wide_ceiling(-rest, factor) * border->unit);
    if (factor < 0) span.high = wide_min(span.high, (wide_floor(rest, -factor) + 1) * border->unit - 1);
    if (!factor && rest < 0) span.high = span.low - 1;
    return span;
}
