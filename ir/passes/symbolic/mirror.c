// Mirrors integer values as nodes of the domain. What has no node of its own, such as a load, stands for its
// interval in the range analysis.
#include "image/rules.h"
#include "ir/analysis/slices.h"
#include "ir/passes/symbolic/domain.h"

enum { DEPTH_LIMIT = 48, PARAMETER_DEPTH = 6 };

static uint32_t value_mirror(Mirror *mirror, IrValue *value, const IrBlock *block, int depth);

static uint32_t either(Domain *domain, uint32_t a, uint32_t b) {
    return a == b ? a : domain_node(domain, (DomainNode){DOMAIN_EITHER, .bits = 64, .operands = {a, b}});
}

static uint32_t interval_mirror(Domain *domain, Interval interval, IrType type) {
    if (interval_contains(interval, interval_of_type(type)))
        return domain_node(domain, (DomainNode){DOMAIN_UNKNOWN, .bits = ir_type_bits(type)});
    return either(domain, domain_literal(domain, (int64_t)interval.low),
                  domain_literal(domain, (int64_t)interval.high));
}

// A kernel that reads blockIdx runs only with the block that it was specialized to.
static uint32_t launch_mirror(Mirror *mirror, IrValue *value) {
    Domain *domain = mirror->domain;
    int axis = (int)value->as.launch.axis;
    uint32_t thread = domain_node(domain, (DomainNode){DOMAIN_THREAD, .bits = 64, .value = axis});
    switch (value->as.launch.kind) {
    case IR_GLOBAL_IDX: return thread;
    case IR_BLOCK_IDX:
        return domain_operation(domain, INTEGER_UDIV, thread,
                                domain_literal(domain, mirror->ranges->function->block_size[axis]));
    case IR_GRID_DIM: return domain_tiling(domain, axis, TILING_GRID);
    case IR_GLOBAL_DIM: return domain_tiling(domain, axis, TILING_THREADS);
    default: return interval_mirror(domain, range_of(mirror->ranges, value)->interval, value->type);
    }
}

static uint32_t parameter_mirror(Mirror *mirror, const IrValue *parameter) {
    const ImageKernel *kernel = ir_kernel_of(mirror->ranges->function);
    uint32_t index = parameter->as.parameter.index, given = kernel_given_slots(kernel);
    if (index >= given) return mirror->domain->image.derived.items[index - given];
    bool is_integer = slot_holds_integer(kernel, &kernel->slots.items[index]); // and not the bits of a half
    return domain_node(mirror->domain, (DomainNode){is_integer ? DOMAIN_SLOT : DOMAIN_UNKNOWN,
                                                    .bits = ir_type_bits(parameter->type), .value = index});
}

static uint32_t operation_mirror(Mirror *mirror, IrValue *value, int depth) {
    if (value->op == IR_SEXT) return value_mirror(mirror, value->operands[0], value->block, depth);
    DomainNode node = {DOMAIN_OPERATION, (IntegerOp)value->op, ir_type_bits(value->type),
                       .value = ir_type_bits(value->operands[0]->type)};
    for (uint32_t i = 0; i < value->operand_count; i++)
        node.operands[i] = value_mirror(mirror, value->operands[i], value->block, depth);
    return domain_node(mirror->domain, node);
}

// In the header, and after the loop, the counter may also have taken its last step.
static uint32_t counter_mirror(Mirror *mirror, const Counter *counter, bool is_inside, int depth) {
    Domain *domain = mirror->domain;
    const IrBlock *before = loop_around(&mirror->ranges->loops, counter->phi->block)->preheader;
    DomainNode node = {counter->is_reversed ? DOMAIN_FALLING : DOMAIN_RISING, (IntegerOp)counter->op,
                       ir_type_bits(counter->phi->type), .value = 0};
    IrValue *operands[] = {counter->start, counter->bound, counter->step};
    for (int i = 0; i < 3; i++) node.operands[i] = value_mirror(mirror, operands[i], before, depth);
    uint32_t inside = domain_node(domain, node);
    if (is_inside) return inside;
    return either(domain, node.operands[0], domain_operation(domain, INTEGER_ADD, inside, node.operands[2]));
}

static const Loop *loop_of_phi(const Mirror *mirror, const IrValue *value) {
    const Loop *loop = value->op == IR_PHI ? loop_around(&mirror->ranges->loops, value->block) : NULL;
    return loop && loop->header == value->block ? loop : NULL;
}

static uint32_t choice_mirror(Mirror *mirror, IrValue *value, int depth) {
    uint32_t first = value->op == IR_SELECT, all = 0;
    for (uint32_t i = first; i < value->operand_count; i++) {
        const IrBlock *from = value->op == IR_PHI ? value->block->predecessors.items[i] : value->block;
        uint32_t own = value_mirror(mirror, value->operands[i], from, depth);
        all = i == first ? own : either(mirror->domain, all, own);
    }
    return all;
}

// Returns false for a value that has no node of its own.
static bool node_find(Mirror *mirror, IrValue *value, bool is_inside, int depth, uint32_t *node) {
    const Ranges *ranges = mirror->ranges;
    const Loop *loop = loop_of_phi(mirror, value);
    Counter counter = loop ? loop_counter(ranges->function, &ranges->loops, loop) : (Counter){0};
    if (ir_is_constant(value))
        *node = domain_literal(mirror->domain, value->as.bits);
    else if (value->op == IR_PARAMETER)
        *node = parameter_mirror(mirror, value);
    else if (value->op == IR_LAUNCH)
        *node = launch_mirror(mirror, value);
    else if (ir_is(value, OP_INTEGER) && value->type != IR_I1)
        *node = operation_mirror(mirror, value, depth);
    else if (counter.phi == value && ir_op_is(counter.op, OP_ORDERING))
        *node = counter_mirror(mirror, &counter, is_inside, depth);
    else if (value->op == IR_SELECT || (value->op == IR_PHI && !loop && !ranges->loops.is_irreducible))
        *node = choice_mirror(mirror, value, depth);
    else
        return false;
    return !interval_contains(domain_example(mirror->domain, *node), interval_of_type(value->type));
}

static uint32_t value_mirror(Mirror *mirror, IrValue *value, const IrBlock *block, int depth) {
    const Ranges *ranges = mirror->ranges;
    const Loop *loop = loop_of_phi(mirror, value);
    uint32_t key[] = {value->id, loop && block != loop->header && loop_contains(&ranges->loops, loop, block)},
             node;
    const uint32_t *known = map_find(&mirror->nodes, key, sizeof key);
    if (known) return *known;
    if (!depth || !node_find(mirror, value, key[1], depth - 1, &node))
        node = interval_mirror(mirror->domain, range_of(ranges, value)->interval, value->type);
    map_enter(ranges->arena, &mirror->nodes, key, sizeof key)->value =
        arena_copy(ranges->arena, &node, sizeof node);
    return node;
}

uint32_t mirror_value(Mirror *mirror, IrValue *value, const IrBlock *block) {
    return value_mirror(mirror, value, block, DEPTH_LIMIT);
}

uint32_t mirror_form(Mirror *mirror, const Linear *form, const IrBlock *block) {
    Domain *domain = mirror->domain;
    uint32_t sum = domain_literal(domain, form->constant);
    linear_each (term, form) {
        uint32_t atom = mirror_value(mirror, term->atom, block);
        sum = term->factor == -1 ? domain_operation(domain, INTEGER_SUB, sum, atom)
                                 : domain_operation(domain, INTEGER_ADD, sum,
                                                    domain_operation(domain, INTEGER_MUL, atom,
                                                                     domain_literal(domain, term->factor)));
    }
    return sum;
}

bool is_function_of_parameters(const IrValue *value) {
    return slice_ends_in(value, IR_PARAMETER, PARAMETER_DEPTH);
}
