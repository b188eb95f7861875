#include "ir/passes/symbolic/domain.h"

#include "image/rules.h"

#include <assert.h>

enum { MOST_CONDITIONS = 128 };

Domain *domain_create(Arena *arena, const ImageFacts *example) {
    Domain *domain = arena_new(arena, Domain);
    *domain =
        (Domain){arena, .example = example->slots, .tiling = tiling_start(example->grid, example->block),
                 .whole = box_of_grid(example->grid, example->block)};
    return domain;
}

uint32_t domain_node(Domain *domain, DomainNode node) {
    int64_t key[] = {node.kind,        node.op,          node.bits, node.operands[0],
                     node.operands[1], node.operands[2], node.value};
    MapEntry *entry = map_enter(domain->arena, &domain->nodes, key, sizeof key);
    if (entry->value) return *(uint32_t *)entry->value;
    uint32_t index = domain->image.nodes.count;
    entry->value = arena_copy(domain->arena, &index, sizeof index);
    vec_push(domain->arena, &domain->image.nodes, node);
    vec_push(domain->arena, &domain->values, (Interval){0});
    domain_evaluate(&domain->image, &(DomainInputs){domain->example, &domain->tiling, domain->whole}, index,
                    index + 1, domain->values.items);
    return index;
}

uint32_t domain_literal(Domain *domain, int64_t value) {
    return domain_node(domain, (DomainNode){DOMAIN_LITERAL, .bits = 64, .value = value});
}

static bool node_is_literal(const Domain *domain, uint32_t node, int64_t value) {
    return domain->image.nodes.items[node].kind == DOMAIN_LITERAL &&
           domain->image.nodes.items[node].value == value;
}

uint32_t domain_operation(Domain *domain, IntegerOp op, uint32_t a, uint32_t b) {
    bool has_identity = op == INTEGER_ADD || op == INTEGER_MUL;
    if (has_identity && node_is_literal(domain, a, op == INTEGER_MUL)) return b;
    if (has_identity && node_is_literal(domain, b, op == INTEGER_MUL)) return a;
    return domain_node(domain, (DomainNode){DOMAIN_OPERATION, op, 64, {a, b}, 64});
}

uint32_t domain_tiling(Domain *domain, int axis, TilingNumber number) {
    return domain_node(domain,
                       (DomainNode){DOMAIN_TILING, .bits = 64, .value = domain_tiling_value(axis, number)});
}

Interval *domain_example_within(const Domain *domain, Arena *arena, const Box *box) {
    Interval *values = arena_array(arena, Interval, domain->image.nodes.count);
    domain_evaluate(&domain->image, &(DomainInputs){domain->example, &domain->tiling, *box}, 0,
                    domain->image.nodes.count, values);
    return values;
}

bool domain_has_room(const Domain *domain) {
    return domain->image.conditions.count + domain->image.borders.count < MOST_CONDITIONS;
}

void domain_require(Domain *domain, DomainCondition condition) {
    assert(!domain->is_closed);
    MapEntry *entry = map_enter(domain->arena, &domain->conditions, &condition, sizeof condition);
    if (!entry->value) vec_push(domain->arena, &domain->image.conditions, condition);
    entry->value = domain;
}

static void derived_slot_add(Arena *arena, ImageKernel *kernel, int32_t least, int32_t most) {
    const ImageSlot *last = kernel->slots.count ? &vec_last(&kernel->slots) : &(ImageSlot){0};
    uint32_t offset = (uint32_t)size_round_up(last->offset + last->size, sizeof(int32_t));
    vec_push(arena, &kernel->slots,
             (ImageSlot){IMAGE_SLOT_DERIVED, .offset = offset, .size = sizeof(int32_t), .least = least,
                         .most = most});
}

IrValue *domain_parameter(Domain *domain, IrFunction *kernel, uint32_t node, Interval limits) {
    ImageKernel *described = ir_kernel_of(kernel);
    for (uint32_t i = 0; i < domain->image.derived.count; i++)
        if (domain->image.derived.items[i] == node)
            return kernel->parameters.items[kernel_given_slots(described) + i];
    if (domain->image.derived.count == IMAGE_MAX_DERIVED) return NULL;
    vec_push(domain->arena, &domain->image.derived, node);
    derived_slot_add(domain->arena, described, (int32_t)limits.low, (int32_t)limits.high);
    return ir_parameter_new(kernel, IR_I32);
}

static void parameters_sweep(Domain *domain, Arena *scratch, IrFunction *kernel) {
    ImageKernel *described = ir_kernel_of(kernel);
    bool *is_used = arena_array(scratch, bool, kernel->value_count);
    ir_each_instruction (value, kernel)
        ir_each_operand (operand, value) is_used[(*operand)->id] = true;
    for (uint32_t axis = 0; axis < 3 && kernel->logical_block_parameter; axis++) // the first that are derived
        is_used[kernel->parameters.items[kernel->logical_block_parameter - 1 + axis]->id] = true;
    uint32_t given = kernel_given_slots(described), kept = given;
    for (uint32_t i = given; i < kernel->parameters.count; i++) {
        IrValue *parameter = kernel->parameters.items[i];
        if (!is_used[parameter->id]) continue;
        domain->image.derived.items[kept - given] = domain->image.derived.items[i - given];
        described->slots.items[kept].least = described->slots.items[i].least;
        described->slots.items[kept].most = described->slots.items[i].most;
        parameter->as.parameter.index = kept;
        kernel->parameters.items[kept++] = parameter;
    }
    kernel->parameters.count = described->slots.count = kept;
    domain->image.derived.count = kept - given;
}

// Calls `visit` on each place outside the nodes that names one.
static void roots_visit(ImageDomain *image, uint32_t *numbers,
                        void (*visit)(uint32_t *root, uint32_t *numbers)) {
    vec_each (condition, &image->conditions) visit(&condition->node, numbers);
    vec_each (derived, &image->derived) visit(derived, numbers);
    vec_each (border, &image->borders) {
        visit(&border->factor, numbers);
        visit(&border->rest, numbers);
    }
}

static void node_mark(uint32_t *node, uint32_t *numbers) { numbers[*node] = 1; }
static void node_renumber(uint32_t *node, uint32_t *numbers) { *node = numbers[*node]; }

static void nodes_sweep(ImageDomain *image, Arena *scratch) {
    uint32_t *numbers = arena_array(scratch, uint32_t, image->nodes.count), kept = 0;
    DomainNode *nodes = image->nodes.items;
    roots_visit(image, numbers, node_mark);
    for (uint32_t i = image->nodes.count; i-- > 0;)
        for (int j = 0; numbers[i] && j < domain_operand_count(&nodes[i]); j++)
            node_mark(&nodes[i].operands[j], numbers);
    for (uint32_t i = 0; i < image->nodes.count; i++) {
        if (!numbers[i]) continue;
        for (int j = 0; j < domain_operand_count(&nodes[i]); j++)
            node_renumber(&nodes[i].operands[j], numbers);
        nodes[numbers[i] = kept++] = nodes[i];
    }
    image->nodes.count = kept;
    roots_visit(image, numbers, node_renumber);
}

bool domain_finish(Domain *domain, Arena *scratch, IrFunction *kernel) {
    parameters_sweep(domain, scratch, kernel);
    nodes_sweep(&domain->image, scratch);
    return domain->image.nodes.count <= DOMAIN_MAX_NODES;
}
