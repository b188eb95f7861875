#include "tests/ir/machine.h"

#include "ir/edit.h"

#include <math.h>
#include <string.h>

enum { ALIGNMENT = 16, OBJECT_SPACING = 64, FUEL_AFTER = 100 };

typedef struct Thread {
    Arena *arena;
    Machine *machine;
    int64_t fuel, locals_end;
    Outcome outcome;
} Thread;

// The tables of one call, by id.
typedef struct Frame {
    int64_t *values;
    int64_t *incoming; // what each phi is about to take
    uint8_t (*tuples)[16];
} Frame;

static Frame frame_new(Arena *arena, const IrFunction *function) {
    uint32_t count = function->value_count;
    return (Frame){arena_array(arena, int64_t, count), arena_array(arena, int64_t, count),
                   arena_allocate(arena, count, sizeof(uint8_t[16]))};
}

static uint32_t block_height(const Machine *machine) { return machine->block_height ?: 1; }

static int64_t launch_value(const Machine *machine, IrLaunchKind kind, uint32_t axis) {
    const int64_t blocks[] = {machine->block_size, block_height(machine), 1},
                  threads[] = {machine->thread, machine->row, 0};
    int64_t grid = axis ? 1 : machine->grid_size, block = axis ? 0 : machine->block;
    switch (kind) {
    case IR_THREAD_IDX: return threads[axis];
    case IR_BLOCK_IDX: return block;
    case IR_BLOCK_DIM: return blocks[axis];
    case IR_GRID_DIM: return grid;
    case IR_GLOBAL_IDX: return block * blocks[axis] + threads[axis];
    default: return blocks[axis] * grid;
    }
}

static int64_t global_address(const IrModule *module, const IrGlobal *global) {
    int64_t index = 0;
    while (module->globals.items[index] != global) index++;
    if (global->space == IR_SPACE_SHARED) return MACHINE_MEMORY - (index + 1) * OBJECT_SPACING;
    return MACHINE_GLOBALS + index * OBJECT_SPACING;
}

int64_t machine_value(const Machine *machine, const IrValue *value) {
    switch (value->op) {
    case IR_CONSTANT: return value->type == IR_F32 ? (int32_t)value->as.bits : value->as.bits;
    case IR_PARAMETER: return machine->arguments[value->as.parameter.index];
    case IR_GLOBAL: return global_address(machine->function->module, value->as.global);
    case IR_LAUNCH: return launch_value(machine, value->as.launch.kind, value->as.launch.axis);
    default: return machine->values[value->id];
    }
}

static bool flags_hold(const IrValue *value, int64_t a, int64_t b, int64_t result) {
    unsigned bits = ir_type_bits(value->type);
    if (value->flags & IR_SMALL && (result < small_interval.low || result > small_interval.high))
        return false;
    if (value->flags & (IR_NO_SIGNED_WRAP | IR_SMALL))
        return result == (value->op == IR_ADD   ? (Wide)a + b
                          : value->op == IR_SUB ? (Wide)a - b
                          : value->op == IR_MUL ? (Wide)a * b
                          : value->op == IR_SHL ? a * ((Wide)1 << (b & 63))
                                                : a);
    if (!(value->flags & IR_DEFINED)) return true;
    return ir_is(value, OP_DIVISION) ? b != 0 && b != -1 : (uint64_t)b < bits;
}

static uint8_t *bytes_at(Machine *machine, const IrValue *access, int64_t size) {
    int64_t address = machine_value(machine, access->operands[0]);
    if (address >= 0 && address <= MACHINE_MEMORY - size &&
        address % (access->op == IR_ATOMIC ? size : access->as.memory.alignment) == 0)
        return machine->memory + address;
    machine->error = "an address is wild or misaligned";
    return machine->memory;
}

static int64_t bytes_read(const uint8_t *bytes, IrType type) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, ir_type_size(type));
    return integer_wrap(bits, ir_type_bits(type));
}

static void values_store(Machine *machine, const IrValue *store) {
    unsigned size = ir_type_size(store->operands[1]->type);
    uint8_t *bytes = bytes_at(machine, store, size * (store->operand_count - 1));
    for (uint32_t i = 1; i < store->operand_count; i++, bytes += size)
        memcpy(bytes, &(int64_t){machine_value(machine, store->operands[i])}, size);
}

static int64_t element_address(const Machine *machine, const IrValue *element) {
    uint64_t steps = 0;
    for (uint32_t i = 1; i < element->operand_count; i += 2)
        steps += (uint64_t)machine_value(machine, element->operands[i]) *
                 machine_value(machine, element->operands[i + 1]);
    return (int64_t)(machine_value(machine, element->operands[0]) + steps * element->as.scale);
}

static int64_t operation_lack(Machine *machine) {
    machine->error = "the machine lacks an operation";
    return 0;
}

static double real_of(int64_t bits, IrType type) {
    union {
        int64_t bits;
        float single;
        double twice;
    } number = {bits};
    return type == IR_F32 ? number.single : number.twice;
}

static int64_t real_bits(double number, IrType type) {
    return bytes_read(type == IR_F32 ? (const uint8_t *)&(float){(float)number} : (const uint8_t *)&number,
                      type);
}

// Every NaN is the same one.
static int64_t float_run(Machine *machine, const IrValue *value, int64_t a, int64_t b) {
    double x = real_of(a, value->operands[0]->type), y = real_of(b, value->operands[0]->type);
    if (value->op == IR_FADD)
        x += y;
    else if (value->op == IR_FMUL)
        x *= y;
    else if (value->op == IR_BUILTIN && value->as.builtin == BUILTIN_SQRTF)
        x = sqrt(x);
    else if (value->op != IR_FCONVERT)
        return operation_lack(machine);
    return real_bits(isnan(x) ? NAN : x, value->type);
}

static int64_t atomic_run(Machine *machine, const IrValue *atomic, int64_t operand) {
    IrAtomicOp op = atomic->as.atomic.op;
    if (op != IR_ATOMIC_LOAD && op != IR_ATOMIC_ADD) return operation_lack(machine);
    uint8_t *bytes = bytes_at(machine, atomic, ir_type_size(atomic->type));
    int64_t old = bytes_read(bytes, atomic->type);
    memcpy(bytes, &(uint64_t){(uint64_t)old + (uint64_t)operand}, ir_type_size(atomic->type));
    return old;
}

static int64_t local_make(Thread *thread, const IrValue *local) {
    int64_t address = thread->locals_end;
    thread->locals_end += (int64_t)size_round_up(local->as.memory.size, ALIGNMENT);
    if (thread->locals_end > MACHINE_SHARED) return operation_lack(thread->machine);
    memset(thread->machine->memory + address, 0, local->as.memory.size);
    return address;
}

static int64_t check_run(Thread *thread, const IrValue *check, int64_t a, int64_t b) {
    Machine *machine = thread->machine;
    bool has_index = check->op == IR_CHECK;
    if (has_index ? (uint64_t)a < (uint64_t)b : a) return -1;
    thread->outcome = OUTCOME_FAULTED;
    Fault fault = {check->position.line, has_index ? a : 0, has_index ? b : 0, {0}};
    uint32_t own = 1 + has_index; // after these, a coarsened check names its logical thread
    for (uint32_t axis = 0; axis < 2; axis++)
        fault.thread[axis] = check->operand_count > own ? machine_value(machine, check->operands[own + axis])
                                                        : launch_value(machine, IR_GLOBAL_IDX, axis);
    vec_push(thread->arena, &machine->faults, fault);
    return 0;
}

static int64_t function_run(Thread *thread, const IrFunction *function, const Frame *frame);

static int64_t call_run(Thread *thread, const IrValue *call) {
    Machine *machine = thread->machine;
    int64_t *arguments = arena_array(thread->arena, int64_t, call->operand_count), *values = machine->values;
    for (uint32_t i = 0; i < call->operand_count; i++)
        arguments[i] = machine_value(machine, call->operands[i]);
    const int64_t *outer = machine->arguments;
    Frame frame = frame_new(thread->arena, call->as.callee);
    machine->arguments = arguments;
    int64_t result = function_run(thread, call->as.callee, &frame);
    machine->arguments = outer;
    machine->values = values;
    return result;
}

static int64_t instruction_run(Thread *thread, const Frame *frame, const IrValue *value) {
    Machine *machine = thread->machine;
    int64_t a = value->operand_count > 0 ? machine_value(machine, value->operands[0]) : 0;
    int64_t b = value->operand_count > 1 ? machine_value(machine, value->operands[1]) : 0, result = 0;
    if (ir_is(value, OP_INTEGER)) {
        result = integer_evaluate((IntegerOp)value->op, ir_type_bits(value->operands[0]->type),
                                  ir_type_bits(value->type), a, b);
        if (!flags_hold(value, a, b, result)) machine->error = "an instruction's flag does not hold";
        return result;
    }
    switch (value->op) {
    case IR_PHI: return frame->incoming[value->id];
    case IR_SELECT: return machine_value(machine, value->operands[a ? 1 : 2]);
    case IR_ELEMENT: return element_address(machine, value);
    case IR_LOCAL: return local_make(thread, value);
    case IR_SHARED: return MACHINE_SHARED + value->as.memory.id * OBJECT_SPACING;
    case IR_SHARED_AT: return MACHINE_SHARED + a;
    case IR_LOAD: return bytes_read(bytes_at(machine, value, ir_type_size(value->type)), value->type);
    case IR_LOAD_MANY:
        result = value->as.memory.size * ir_type_size(value->as.memory.type);
        memcpy(frame->tuples[value->id], bytes_at(machine, value, result), (size_t)result);
        return 0;
    case IR_EXTRACT:
        return bytes_read(frame->tuples[value->operands[0]->id] + value->as.index * ir_type_size(value->type),
                          value->type);
    case IR_STORE:
    case IR_STORE_MANY: values_store(machine, value); return 0;
    case IR_ZERO: memset(bytes_at(machine, value, value->as.memory.size), 0, value->as.memory.size); return 0;
    case IR_ATOMIC: return atomic_run(machine, value, b);
    case IR_CHECK:
    case IR_ASSERT: return check_run(thread, value, a, b);
    case IR_CALL: return call_run(thread, value);
    case IR_BUILTIN: return value->as.builtin == BUILTIN_SYNC_THREADS ? 0 : float_run(machine, value, a, b);
    case IR_PRINTF: machine->prints++; return 0;
    case IR_POLL:
    case IR_EXPECT_EXTENT: return 0;
    case IR_BITCAST:
    case IR_BRANCH:
    case IR_RETURN: return a;
    case IR_JUMP: return -1;
    default: return ir_is(value, OP_FLOAT) ? float_run(machine, value, a, b) : operation_lack(machine);
    }
}

static int64_t function_run(Thread *thread, const IrFunction *function, const Frame *frame) {
    Machine *machine = thread->machine;
    machine->values = frame->values;
    for (IrBlock *block = function->blocks.items[0], *next;; block = next) {
        ir_each (value, block) {
            frame->values[value->id] = instruction_run(thread, frame, value);
            if (machine->observe && !machine->error) machine->error = machine->observe(machine, value);
            if (machine->error)
                thread->outcome = OUTCOME_BROKEN;
            else if (thread->outcome == OUTCOME_RETURNED && --thread->fuel < 0)
                thread->outcome = OUTCOME_ENDLESS;
            if (thread->outcome != OUTCOME_RETURNED) return 0;
        }
        if (block->last->op == IR_RETURN) return frame->values[block->last->id];
        next = block->successors[!frame->values[block->last->id]];
        ir_each_phi (phi, next) frame->incoming[phi->id] = machine_value(machine, *ir_incoming(phi, block));
    }
}

Outcome machine_launch(Arena *arena, Machine *machine) {
    const IrModule *module = machine->function->module;
    vec_each (global, &module->globals)
        if ((*global)->data)
            memcpy(machine->memory + global_address(module, *global), (*global)->data, (*global)->size);
    Frame frame = frame_new(arena, machine->function);
    for (machine->block = 0; machine->block < machine->grid_size; machine->block++)
        for (machine->row = 0; machine->row < block_height(machine); machine->row++)
            for (machine->thread = 0; machine->thread < machine->block_size; machine->thread++) {
                Thread thread = {arena, machine, machine->fuel, MACHINE_LOCALS, OUTCOME_RETURNED};
                machine->result = function_run(&thread, machine->function, &frame);
                if (thread.outcome == OUTCOME_ENDLESS || thread.outcome == OUTCOME_BROKEN)
                    return thread.outcome;
            }
    return machine->faults.count ? OUTCOME_FAULTED : OUTCOME_RETURNED;
}

static bool fault_is_among(const Fault *wanted, const Machine *machine) {
    vec_each (fault, &machine->faults)
        if (memcmp(fault, wanted, sizeof *fault) == 0) return true;
    return false;
}

// A launch that faults may report any thread's first fault. Its outputs are unspecified, but not what it
// printed.
const char *machines_compare(Arena *arena, Machine *before, Machine *after, bool *is_judged) {
    Outcome expected = machine_launch(arena, before);
    *is_judged = expected == OUTCOME_RETURNED || expected == OUTCOME_FAULTED;
    if (!*is_judged) return NULL;
    after->fuel = before->fuel * FUEL_AFTER;
    Outcome found = machine_launch(arena, after);
    if (found == OUTCOME_BROKEN) return after->error;
    if (found == OUTCOME_ENDLESS) return "it does not end";
    if (found != expected) return "only one of them faults";
    vec_each (fault, &after->faults)
        if (!fault_is_among(fault, before)) return "a fault is not the first that its thread had";
    if (before->prints != after->prints) return "the output differs";
    if (found == OUTCOME_FAULTED) return NULL;
    if (before->result != after->result) return "the result differs";
    return memcmp(before->memory, after->memory, MACHINE_LOCALS) != 0 ? "memory differs" : NULL;
}
