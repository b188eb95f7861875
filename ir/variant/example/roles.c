// One walk finds what each integer is computed from, and the roles follow from where the slots then turn up.
// A slot that fits several takes the last of them in the order of Role.
#include "ir/variant/example/roles.h"

#include "image/rules.h"
#include "ir/edit.h"

enum { SMALL_FACTOR = 4 }; // a position times this still slides, as in a window that skips

static Inputs inputs_of(const Roles *roles, const IrValue *value) {
    if (value->op == IR_PARAMETER && value->as.parameter.index < SLOT_SET_SIZE)
        return (Inputs){.slots = (SlotSet)1 << value->as.parameter.index};
    if (value->op != IR_LAUNCH) return value->block ? roles->inputs[value->id] : (Inputs){0};
    IrLaunchKind kind = value->as.launch.kind;
    bool thread = kind == IR_THREAD_IDX || kind == IR_GLOBAL_IDX;
    return (Inputs){
        .thread = thread, .block = kind == IR_BLOCK_IDX || kind == IR_GLOBAL_IDX, .adds_position = thread};
}

static void inputs_add(Inputs *sum, Inputs more) {
    sum->slots |= more.slots;
    sum->thread |= more.thread;
    sum->block |= more.block;
    sum->adds_position |= more.adds_position;
    sum->adds_counters |= more.adds_counters;
}

static Inputs inputs_find(const Roles *roles, const IrValue *value) {
    Inputs inputs = {0};
    if (!ir_is(value, OP_INTEGER) && value->op != IR_PHI && value->op != IR_SELECT) return inputs;
    for (uint32_t i = value->op == IR_SELECT; i < value->operand_count; i++)
        inputs_add(&inputs, inputs_of(roles, value->operands[i]));
    if (value->op == IR_MUL || value->op == IR_SHL || ir_is(value, OP_QUOTIENT)) {
        const IrValue *factor = value->operands[1];
        inputs.adds_counters = 0;
        inputs.adds_position &= ir_is_constant(factor) && factor->as.bits <= SMALL_FACTOR;
    }
    for (uint32_t i = 0; value->op == IR_PHI && i < roles->loops.all.count && i < 64; i++) {
        const Counter *counter = &roles->counters[i];
        if (counter->phi == value && (ir_is_integer(counter->step, 1) || ir_is_integer(counter->step, -1)))
            inputs.adds_counters |= 1ULL << i;
    }
    return inputs;
}

static void role_give(Roles *roles, SlotSet slots, Role role) {
    for (uint32_t i = 0; i < roles->general->slots.count && i < SLOT_SET_SIZE; i++)
        if (slots >> i & 1 && roles->of[i] && roles->of[i] < role) roles->of[i] = role;
}

Limit limit_match(const IrValue *value) {
    IrValue *const *operands = value->operands;
    if (value->op == IR_CHECK || value->op == IR_SLT || value->op == IR_ULT)
        return (Limit){operands[0], operands[1]};
    if (value->op != IR_SLE && value->op != IR_ULE) return (Limit){0};
    // `i <= n - 1` or `i >= n`. A bare `i <= k` is as often half of `i > k`.
    bool is_last = slot_match(operands[1]) >= 0 && without_resize(operands[1])->op != IR_PARAMETER;
    return (Limit){operands[!is_last], operands[is_last]};
}

int slot_match(const IrValue *value) {
    value = without_resize(value);
    if (value->op == IR_SUB || (value->op == IR_ADD && ir_is_constant(value->operands[1])))
        value = without_resize(value->operands[0]);
    return value->op == IR_PARAMETER ? (int)value->as.parameter.index : -1;
}

static void slot_give(Roles *roles, const IrValue *value, Role role) {
    int slot = slot_match(value);
    if (slot >= 0 && slot < SLOT_SET_SIZE) role_give(roles, 1ULL << slot, role);
}

ExpressionInputs inputs_pack(Arena *arena, const ImageKernel *general, const int64_t *slots,
                             const uint32_t block[3]) {
    const ImageSlot *last = general->slots.count ? &vec_last(&general->slots) : &(ImageSlot){0};
    char *packed = arena_array(arena, char, last->offset + last->size);
    vec_each (slot, &general->slots)
        if (slot_holds_integer(general, slot))
            memcpy(packed + slot->offset, &slots[slot - general->slots.items], slot->size);
    return (ExpressionInputs){general->slots.items, packed, {block[0], block[1], block[2]}, {1, 1, 1}};
}

void guards_evaluate(Arena *arena, const ImageKernel *general, const int64_t *slots, const uint32_t block[3],
                     int64_t threads[3]) {
    int64_t values[IMAGE_MAX_GUARD_EXPRESSIONS] = {0};
    ExpressionInputs inputs = inputs_pack(arena, general, slots, block);
    expressions_evaluate(&general->guards.expressions, &inputs, values);
    for (int axis = 0; axis < 3; axis++) {
        int64_t value = values[general->guards.axes[axis].threads];
        threads[axis] = value > 0 && value < INT64_MAX / IMAGE_MAX_BLOCK_THREADS ? value : 0;
    }
}

// Under a minimum only a smaller value shows, and under a maximum only a larger one.
static void counts_find(Arena *arena, Roles *roles) {
    enum { BASE = 64, STEP = 16 };
    const uint32_t block[] = {8, 8, 8};
    uint32_t count = roles->general->slots.count;
    int64_t *slots = arena_array(arena, int64_t, count), base[3], less[3], more[3];
    for (uint32_t i = 0; i < count; i++) slots[i] = roles->of[i] == ROLE_OTHER ? BASE / STEP : BASE;
    guards_evaluate(arena, roles->general, slots, block, base);
    for (uint32_t i = 0; i < count && i < SLOT_SET_SIZE; i++) {
        int64_t own = slots[i];
        slots[i] = own / 2;
        guards_evaluate(arena, roles->general, slots, block, less);
        slots[i] = own + STEP;
        guards_evaluate(arena, roles->general, slots, block, more);
        slots[i] = own;
        for (int axis = 0; axis < 3; axis++)
            if (less[axis] < base[axis] || more[axis] > base[axis]) role_give(roles, 1ULL << i, ROLE_COUNT);
    }
}

// By the loop's place in Loops.all.
typedef struct Sums {
    uint64_t with_position; // x + i
    uint64_t with_any;      // that, x * step + i, or a[x][i]
} Sums;

static void uses_note(Roles *roles, const IrValue *value, Sums *sums) {
    Inputs own = roles->inputs[value->id];
    if (own.adds_position) sums->with_position |= own.adds_counters;
    if (own.thread || own.block) sums->with_any |= own.adds_counters;
    for (uint32_t i = 1; value->op == IR_ELEMENT && i + 2 < value->operand_count; i += 2)
        if (inputs_of(roles, value->operands[i]).block)
            sums->with_any |= inputs_of(roles, value->operands[value->operand_count - 2]).adds_counters;
    ir_each_operand (operand, value) {
        if (is_launch_value(*operand, IR_BLOCK_IDX) || is_launch_value(*operand, IR_GLOBAL_IDX))
            roles->spans_grid[without_resize(*operand)->as.launch.axis] = true;
        if (value->op == IR_MUL || ir_is(value, OP_QUOTIENT | OP_REMAINDER))
            slot_give(roles, *operand, ROLE_LENGTH);
    }
    Limit limit = limit_match(value);
    if (limit.index && inputs_of(roles, limit.index).block) slot_give(roles, limit.limit, ROLE_LIMIT);
}

// The slots that decide how often a loop runs. Those that place a thread, as in `y * width`, do not.
static SlotSet loop_slots(const Roles *roles, uint32_t index) {
    const Counter *counter = &roles->counters[index];
    if (!counter->phi) return 0;
    Inputs start = inputs_of(roles, counter->start), bound = inputs_of(roles, counter->bound);
    SlotSet slots = start.block ? start.slots & bound.slots : start.slots | bound.slots;
    for (uint32_t i = 0; i < roles->general->slots.count && i < SLOT_SET_SIZE; i++)
        if (roles->of[i] == ROLE_COUNT || roles->of[i] == ROLE_LIMIT) slots &= ~(1ULL << i);
    return slots;
}

bool roles_bound_loop(const Roles *roles, Role role, uint32_t index) {
    for (SlotSet slots = loop_slots(roles, index); slots; slots &= slots - 1)
        if (roles->of[__builtin_ctzll(slots)] == role) return true;
    return false;
}

static bool has_bit(uint64_t bits, uint32_t index) { return index < 64 && bits >> index & 1; }

// A window slides with the thread, or else is the two innermost loops of a patch that is the thread's own.
static void loops_classify(Roles *roles, const Sums *sums) {
    const Loops *loops = &roles->loops;
    for (uint32_t i = 0; i < loops->all.count; i++) {
        SlotSet slots = loop_slots(roles, i);
        bool is_innermost = loops->all.items[i]->height == 1;
        const Loop *parent = loops->all.items[i]->parent;
        uint32_t outer = i;
        while (parent && loops->all.items[outer] != parent) outer++;
        SlotSet outer_slots = parent ? loop_slots(roles, outer) : 0;
        role_give(roles, slots, ROLE_LENGTH);
        if (slots && has_bit(sums->with_position, i)) {
            role_give(roles, slots, ROLE_WINDOW);
            roles->has_sliding_window = true;
        } else if (slots && outer_slots && is_innermost && has_bit(sums->with_any, i) &&
                   has_bit(sums->with_any, outer)) {
            role_give(roles, slots | outer_slots, ROLE_WINDOW);
        } else {
            roles->has_nested_lengths |= slots && outer_slots;
            if (is_innermost && parent && has_bit(sums->with_any, i) && !has_bit(sums->with_any, outer))
                role_give(roles, slots, ROLE_ROW);
        }
    }
}

// Looser than loop_counter, since a guess needs no proof: any exit may test the counter, as in `ok && i < n`.
// Portable IR still computes a bound such as `n - 1` inside the loop.
static Counter counter_find(IrFunction *kernel, const Loops *loops, const Loop *loop) {
    vec_each (block, &loop->blocks) {
        if (!loop_leaves_from(loops, loop, *block)) continue;
        const IrValue *test = (*block)->last->operands[0];
        for (int side = 0; ir_is(test, OP_COMPARISON) && side < 2; side++) {
            IrValue *phi = (IrValue *)without_resize(test->operands[side]), *bound = test->operands[!side];
            IrValue *step = loop_step_of(kernel, loops, loop, phi);
            if (!step || phi->type == IR_PTR || !loop_hoist(loops, loop, bound)) continue;
            bool stays = loop_contains(loops, loop, (*block)->successors[0]);
            return (Counter){phi,
                             *ir_incoming(phi, loop->preheader),
                             step,
                             bound,
                             stays ? test->op : ir_comparison_inverse(test->op),
                             side == stays};
        }
    }
    return (Counter){0};
}

Roles roles_find(Arena *arena, IrFunction *kernel, const ImageKernel *general) {
    Roles roles = {kernel, general, loops_find(arena, kernel),
                   .of = arena_array(arena, Role, general->slots.count)};
    roles.counters = arena_array(arena, Counter, roles.loops.all.count);
    for (uint32_t i = 0; i < roles.loops.all.count; i++)
        roles.counters[i] = counter_find(kernel, &roles.loops, roles.loops.all.items[i]);
    for (uint32_t i = 0; i < general->slots.count; i++) {
        const ImageSlot *slot = &general->slots.items[i];
        if (slot_holds_integer(general, slot) && slot->kind != IMAGE_SLOT_STRIDE)
            roles.of[i] = slot->kind == IMAGE_SLOT_EXTENT ? ROLE_LENGTH : ROLE_OTHER;
    }
    roles.inputs = arena_array(arena, Inputs, kernel->value_count);
    Sums sums = {0};
    ir_each_instruction (value, kernel) {
        roles.inputs[value->id] = inputs_find(&roles, value);
        uses_note(&roles, value, &sums);
    }
    counts_find(arena, &roles);
    loops_classify(&roles, &sums);
    return roles;
}
