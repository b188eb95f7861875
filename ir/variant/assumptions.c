#include "ir/variant/assumptions.h"

#include "image/rules.h"
#include "ir/analysis/slices.h"
#include "ir/passes/symbolic/domain.h"

enum { LARGEST_FOLDED = 64, USUAL_VECTOR = 4, LONG_ROW = 64 };

// What the kernel does with each value, by id.
typedef struct Roles {
    bool *indexes; // it leads to an address, a check or a comparison
    bool *addresses;
    bool *strides, *divides, *bounds_loop; // only for functions of the parameters
} Roles;

static void value_mark(Arena *scratch, bool *marks, IrValue *value) {
    marks[value->id] = true;
    slice_mark(scratch, marks, value);
}

static void factors_mark(Arena *scratch, const Roles *roles, IrValue *value) {
    if (ir_is(value, OP_DIVISION) && is_function_of_parameters(value->operands[1])) {
        value_mark(scratch, roles->divides, value->operands[1]);
        if (roles->addresses[value->id] && !is_function_of_parameters(value->operands[0]))
            value_mark(scratch, roles->strides, value->operands[1]);
    }
    if (value->op != IR_MUL || !roles->addresses[value->id] || is_function_of_parameters(value)) return;
    ir_each_operand (operand, value)
        if (is_function_of_parameters(*operand)) value_mark(scratch, roles->strides, *operand);
}

static void loop_mark(Arena *scratch, IrFunction *kernel, const Roles *roles, const Loops *loops,
                      const Loop *loop) {
    Counter counter = loop_counter(kernel, loops, loop);
    if (counter.phi) {
        value_mark(scratch, roles->bounds_loop, counter.start);
        value_mark(scratch, roles->bounds_loop, counter.bound);
    }
    ir_each_phi (phi, loop->header) {
        IrValue *step = loop_step_of(kernel, loops, loop, phi);
        if (step && !ir_is_constant(step) && roles->addresses[phi->id] && is_function_of_parameters(step))
            value_mark(scratch, roles->strides, step);
    }
}

static Roles roles_find(Arena *scratch, IrFunction *kernel) {
    Loops loops = loops_find(scratch, kernel);
    uint32_t count = kernel->value_count;
    Roles roles = {indices_mark(scratch, kernel), arena_array(scratch, bool, count),
                   arena_array(scratch, bool, count), arena_array(scratch, bool, count),
                   arena_array(scratch, bool, count)};
    ir_each_instruction (value, kernel)
        if (value->op == IR_ELEMENT) slice_mark(scratch, roles.addresses, value);
    ir_each_instruction (value, kernel) factors_mark(scratch, &roles, value);
    vec_each (loop, &loops.all) loop_mark(scratch, kernel, &roles, &loops, *loop);
    return roles;
}

// Whether the value could be what an axis's threads were counted from.
static bool is_thread_count(const ImageFacts *example, int64_t value) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t threads = (int64_t)example->grid[axis] * example->block[axis];
        if (threads > 1 && value <= threads && value > threads - example->block[axis]) return true;
    }
    return false;
}

// A radius, a number of channels or a flag.
static bool is_worth_folding(const Roles *roles, const IrValue *parameter, const ImageFacts *example,
                             int64_t value) {
    uint32_t id = parameter->id;
    return ir_type_bits(parameter->type) <= 8 ||
           ((roles->bounds_loop[id] || roles->strides[id] || roles->divides[id]) &&
            value >= -LARGEST_FOLDED && value <= LARGEST_FOLDED && !is_thread_count(example, value));
}

// A stride must be long enough to show that the rows of a tile do not overlap.
static void slot_limit(ImageSlot *slot, int64_t example, bool is_positive, bool is_stride) {
    if (!interval_contains(small_interval, (Interval){example, example})) return;
    slot->least = example < 0 ? (int32_t)small_interval.low : example > 0 && is_positive;
    if (is_stride && example >= 4) slot->least = (int32_t)wide_min(example / 4, LONG_ROW);
    slot->most = (int32_t)small_interval.high;
}

static ImageSlotFact integer_assume(const Roles *roles, const IrValue *parameter, ImageSlot *slot,
                                    const ImageFacts *example, const ImagePlan *plan) {
    const ImageSlotFact *fact = &example->slots[parameter->as.parameter.index];
    if (fact->known && (!plan->any_size || is_worth_folding(roles, parameter, example, fact->value)))
        return *fact;
    if (!fact->known && !fact->varies) return (ImageSlotFact){0};
    uint32_t id = parameter->id;
    if (roles->indexes[id] && ir_type_bits(parameter->type) >= 32)
        slot_limit(slot, fact->value, roles->divides[id] || slot->kind == IMAGE_SLOT_EXTENT,
                   roles->strides[id]);
    uint32_t useful = plan->tile[0] > USUAL_VECTOR ? integer_alignment(plan->tile[0]) : USUAL_VECTOR;
    uint32_t alignment = integer_alignment(fact->value | (fact->known ? 0 : fact->alignment ?: 1) | useful);
    return (ImageSlotFact){.alignment = roles->strides[id] && alignment >= USUAL_VECTOR ? alignment : 0};
}

// An axis is hidden if the kernel reads only globalIdx and globalDim along it. A plan with a block of its own
// then serves every block there.
static void geometry_assume(const IrFunction *kernel, ImageFacts *assumed, const ImagePlan *plan,
                            bool keeps_blocks) {
    bool is_read[3] = {0}, is_visible[3] = {0};
    ir_each_instruction (value, kernel)
        ir_each_operand (operand, value) {
            if ((*operand)->op != IR_LAUNCH) continue;
            IrLaunchKind kind = (*operand)->as.launch.kind;
            is_read[(*operand)->as.launch.axis] = true;
            is_visible[(*operand)->as.launch.axis] |= kind != IR_GLOBAL_IDX && kind != IR_GLOBAL_DIM;
        }
    bool regroups = plan->tile[0] && (plan->block[0] || plan->stage) && !keeps_blocks;
    for (int axis = 0; axis < 3; axis++) {
        bool is_unused = !is_read[axis] && assumed->grid[axis] == 1 && assumed->block[axis] == 1;
        if (is_unused || (!plan->any_size && !assumed->grid_varies)) continue;
        assumed->grid[axis] = 0;
        if (regroups && !is_visible[axis]) assumed->block[axis] = 0;
    }
    assumed->grid_varies = false;
}

ImageFacts assumptions_choose(const Pass *pass, const ImageFacts *example, const ImagePlan *plan,
                              bool keeps_blocks) {
    IrFunction *kernel = pass->function;
    ImageKernel *described = ir_kernel_of(kernel);
    Roles roles = roles_find(pass->scratch, kernel);
    ImageSlotFact *slots = arena_array(kernel->module->arena, ImageSlotFact, example->slot_count);
    for (uint32_t i = 0; i < example->slot_count; i++) {
        ImageSlot *slot = &described->slots.items[i];
        slots[i] = slot_holds_integer(described, slot)
                       ? integer_assume(&roles, kernel->parameters.items[i], slot, example, plan)
                       : example->slots[i];
    }
    ImageFacts assumed = *example;
    assumed.slots = slots;
    geometry_assume(kernel, &assumed, plan, keeps_blocks);
    return assumed;
}
