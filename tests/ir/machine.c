#include "tests/ir/machine.h"

#include "ir/edit.h"

#include <string.h>

enum { LOCAL_ALIGNMENT = 16 };

typedef struct Thread {
    Machine *machine;
    int64_t *incoming;     // by id: what each phi is about to take
    uint8_t (*tuples)[16]; // by id
    int64_t locals_end;
} Thread;

static int64_t launch_value(const Machine *machine, IrLaunchKind kind, uint32_t axis) {
    int64_t block = axis ? 1 : machine->block_size, grid = axis ? 1 : machine->grid_size;
    switch (kind) {
    case IR_THREAD_IDX: return axis ? 0 : machine->thread;
    case IR_BLOCK_IDX: return axis ? 0 : machine->block;
    case IR_BLOCK_DIM: return block;
    case IR_GRID_DIM: return grid;
    case IR_GLOBAL_IDX: return axis ? 0 : machine->block * block + machine->thread;
    default: return block * grid;
    }
}

int64_t machine_value(const Machine *machine, const IrValue *value) {
    switch (value->op) {
    case IR_CONSTANT: return value->as.bits;
    case IR_PARAMETER: return machine->arguments[value->as.parameter.index];
    case IR_LAUNCH: return launch_value(machine, value->as.launch.kind, value->as.launch.axis);
    default: return machine->values[value->id];
    }
}

static bool flags_hold(const IrValue *value, int64_t a, int64_t b, int64_t result) {
    unsigned bits = ir_type_bits(value->type);
    if (value->flags & IR_NO_SIGNED_WRAP)
        return result == (value->op == IR_ADD   ? (__int128)a + b
                          : value->op == IR_SUB ? (__int128)a - b
                                                : (__int128)a * b);
    if (!(value->flags & IR_DEFINED)) return true;
    return ir_is(value, OP_DIVISION) ? b != 0 && b != -1 : (uint64_t)b < bits;
}

static uint8_t *bytes_at(Machine *machine, const IrValue *access, int64_t size) {
    int64_t address = machine_value(machine, access->operands[0]);
    if (address >= 0 && address <= MACHINE_MEMORY - size && address % access->as.memory.alignment == 0)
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

static int64_t instruction_run(Thread *thread, const IrValue *value) {
    Machine *machine = thread->machine;
    int64_t a = value->operand_count > 0 ? machine_value(machine, value->operands[0]) : 0;
    int64_t b = value->operand_count > 1 ? machine_value(machine, value->operands[1]) : 0, result = 0;
    switch (value->op) {
    case IR_ADD ... IR_TRUNC:
        result = integer_evaluate((IntegerOp)value->op, ir_type_bits(value->operands[0]->type),
                                  ir_type_bits(value->type), a, b);
        if (!flags_hold(value, a, b, result)) machine->error = "an instruction's flag does not hold";
        return result;
    case IR_PHI: return thread->incoming[value->id];
    case IR_SELECT: return machine_value(machine, value->operands[a ? 1 : 2]);
    case IR_ELEMENT: return element_address(machine, value);
    case IR_LOCAL: return (thread->locals_end += LOCAL_ALIGNMENT) - LOCAL_ALIGNMENT;
    case IR_LOAD: return bytes_read(bytes_at(machine, value, ir_type_size(value->type)), value->type);
    case IR_LOAD_MANY:
        result = value->as.memory.size * ir_type_size(value->as.memory.type);
        memcpy(thread->tuples[value->id], bytes_at(machine, value, result), (size_t)result);
        return 0;
    case IR_EXTRACT:
        return bytes_read(thread->tuples[value->operands[0]->id] +
                              value->as.index * ir_type_size(value->type),
                          value->type);
    case IR_STORE:
    case IR_STORE_MANY: values_store(machine, value); return 0;
    case IR_CHECK: return -((uint64_t)a < (uint64_t)b);
    case IR_ASSERT:
    case IR_BRANCH: return a;
    case IR_JUMP: return -1;
    case IR_RETURN: return 0;
    default: machine->error = "the machine lacks an operation"; return 0;
    }
}

static Outcome thread_run(Thread *thread) {
    Machine *machine = thread->machine;
    int64_t fuel = machine->fuel;
    thread->locals_end = MACHINE_LOCALS;
    for (IrBlock *block = machine->function->blocks.items[0], *next; fuel > 0; block = next) {
        ir_each (value, block) {
            int64_t result = machine->values[value->id] = instruction_run(thread, value);
            if (machine->observe && !machine->error) machine->error = machine->observe(machine, value);
            if (machine->error) return OUTCOME_BROKEN;
            if (!result && ir_effects(value) & IR_FAULTS) return OUTCOME_FAULTED;
            fuel--;
        }
        if (block->last->op == IR_RETURN) return OUTCOME_RETURNED;
        next = block->successors[!machine->values[block->last->id]];
        ir_each_phi (phi, next) thread->incoming[phi->id] = machine_value(machine, *ir_incoming(phi, block));
    }
    return OUTCOME_ENDLESS;
}

Outcome machine_launch(Arena *arena, Machine *machine) {
    uint32_t count = machine->function->value_count;
    Thread thread = {machine, arena_array(arena, int64_t, count),
                     arena_allocate(arena, count, sizeof *thread.tuples), 0};
    machine->values = arena_array(arena, int64_t, count);
    Outcome worst = OUTCOME_RETURNED;
    for (machine->block = 0; machine->block < machine->grid_size; machine->block++)
        for (machine->thread = 0; machine->thread < machine->block_size; machine->thread++) {
            Outcome outcome = thread_run(&thread);
            if (outcome >= OUTCOME_ENDLESS) return outcome;
            if (outcome > worst) worst = outcome;
        }
    return worst;
}
