// Gives each lane its own copy of a local array. The copies are interleaved cell by cell, so lanes that use
// one index make one vector access. That needs all accesses to be of one size, and the address to go nowhere
// else.
#include "codegen/cpu/gang/prepare.h"
#include "ir/edit.h"

enum { MAX_ARRAY_BYTES = 1024, MAX_ZEROED_CELLS = 64 };

static bool use_suits(const IrValue *user, uint32_t operand, uint32_t *cell) {
    if (operand) return false;
    if (user->op == IR_ELEMENT || user->op == IR_ZERO) return true;
    if (user->op != IR_LOAD && user->op != IR_STORE) return false;
    uint32_t size = ir_type_size(ir_access_type(user));
    if (!*cell) *cell = size;
    return *cell == size;
}

static bool steps_by_cells(const IrValue *value, uint32_t cell) {
    if (value->op == IR_ZERO)
        return value->as.memory.size % cell == 0 && value->as.memory.size / cell <= MAX_ZEROED_CELLS;
    int64_t offset = 0;
    return value->op != IR_ELEMENT || value->as.scale % cell == 0 ||
           (ir_element_offset(value, &offset) && offset % cell == 0);
}

// Returns the size of each local's cells by its id, or NULL.
static uint32_t *cells_find(const IrFunction *kernel) {
    uint32_t *cells = arena_array(kernel->module->arena, uint32_t, kernel->value_count);
    ir_each_instruction (value, kernel)
        for (uint32_t i = 0; i < value->operand_count; i++) {
            const IrValue *root = ir_address_root(value->operands[i]);
            if (root->op == IR_LOCAL && !use_suits(value, i, &cells[root->id])) return NULL;
        }
    ir_each_instruction (value, kernel) {
        const IrValue *root = ir_address_root(value->op == IR_ZERO ? value->operands[0] : value);
        if (root->op == IR_LOCAL && (!cells[root->id] || root->as.memory.size > MAX_ARRAY_BYTES ||
                                     !steps_by_cells(value, cells[root->id])))
            return NULL;
    }
    return cells;
}

// Counts the threads along the first `axes` axes.
static IrValue *rank_build(IrBuilder *builder, IrFunction *kernel, uint32_t axes) {
    IrValue *rank = ir_launch(kernel, IR_THREAD_IDX, --axes);
    while (axes--)
        rank = ir_binary(builder, IR_ADD, ir_launch(kernel, IR_THREAD_IDX, axes),
                         ir_binary(builder, IR_MUL, rank, ir_launch(kernel, IR_BLOCK_DIM, axes)));
    return rank;
}

static void access_interleave(IrFunction *kernel, IrValue *access, uint32_t cell, uint32_t lanes,
                              bool spans_rows) {
    IrBuilder builder = ir_builder_before(kernel, access);
    IrValue *lane = ir_binary(&builder, IR_AND, rank_build(&builder, kernel, spans_rows ? 3 : 1),
                              ir_constant(kernel, IR_I32, lanes - 1));
    IrValue *address = access->operands[0] =
        ir_element(&builder, access->operands[0], ir_resize(&builder, lane, IR_I64, false), cell);
    access->as.memory.alignment = cell;
    if (access->op != IR_ZERO) return;
    IrValue *zero = ir_constant(kernel, ir_integer_type(8 * cell), 0);
    for (uint32_t done = 0; done < access->as.memory.size; done += cell)
        ir_store(&builder, ir_offset(&builder, address, (int64_t)done * lanes), zero, cell);
    ir_remove(access);
}

bool locals_interleave(IrFunction *kernel, uint32_t lanes, bool spans_rows) {
    const uint32_t *cells = cells_find(kernel);
    if (!cells) return false;
    ir_each_instruction (value, kernel) {
        const IrValue *root = ir_address_root(value->operand_count ? value->operands[0] : value);
        if (root->op != IR_LOCAL) continue;
        uint32_t cell = cells[root->id];
        if (value->op == IR_LOCAL) {
            value->as.memory.size *= lanes;
            value->as.memory.alignment = cell * lanes;
        } else if (value->op == IR_ELEMENT) {
            value->as.scale = (int64_t)((uint64_t)value->as.scale * lanes);
        } else {
            access_interleave(kernel, value, cell, lanes, spans_rows);
        }
    }
    return true;
}
