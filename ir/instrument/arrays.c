// Small local arrays that are only indexed, by cells of one size. The kernel checks their bounds by itself,
// and keeps the cells' shadows in a second array. So a probe fires only on an error, and since the address
// does not escape, the threads can run in gangs.
#include "ir/instrument/instrument.h"
#include "support/set.h"

enum { MOST_CELLS = 128, SHADOW_BYTES = sizeof(uint64_t) };
enum { NEVER_WRITTEN = 1 };       // in place of a cell's shadow
enum { NOMINAL_START = 1 << 20 }; // stands for the array's address in a probe

typedef struct Array {
    uint32_t cell; // its size
    bool is_unfit;
    IrValue *shadows;
} Array;

static Array *array_find(const Instrumenter *instrumenter, const IrValue *address) {
    Array *array = map_find_pointer(&instrumenter->arrays, ir_address_root(address));
    return array && !array->is_unfit ? array : NULL;
}

bool arrays_contain(const Instrumenter *instrumenter, const IrValue *address) {
    return array_find(instrumenter, address);
}

static bool use_fits(Array *array, const IrValue *user, uint32_t operand) {
    if (operand) return false;
    if (user->op == IR_ELEMENT) return true;
    if (user->op != IR_LOAD && user->op != IR_STORE && user->op != IR_ZERO) return false;
    const IrValue *local = ir_address_root(user->operands[0]);
    MemoryAccess memory = operand_access(user, 0);
    if (!array->cell) array->cell = user->op == IR_ZERO ? memory.alignment : memory.size;
    if (user->op != IR_ZERO && memory.size != array->cell) return false;
    return memory.size % array->cell == 0 && memory.alignment >= array->cell &&
           memory.alignment <= local->as.memory.alignment &&
           local->as.memory.size / array->cell <= MOST_CELLS;
}

// Zeroing says least about the size of a cell, so it comes last.
static void uses_scan(Instrumenter *instrumenter, bool of_zeroing) {
    ir_each_instruction (value, instrumenter->function)
        for (uint32_t i = 0; i < value->operand_count && of_zeroing == (value->op == IR_ZERO); i++) {
            Array *array = array_find(instrumenter, value->operands[i]);
            if (array && !use_fits(array, value, i)) array->is_unfit = true;
        }
}

void arrays_find(Instrumenter *instrumenter) {
    Arena *arena = instrumenter->module->arena;
    ir_each (value, instrumenter->function->blocks.items[0])
        if (value->op == IR_LOCAL)
            map_enter_pointer(arena, &instrumenter->arrays, value)->value = arena_new(arena, Array);
    uses_scan(instrumenter, false);
    uses_scan(instrumenter, true);
    uint32_t members_left = 0;
    ir_each_instruction (value, instrumenter->function)
        if (member_load_flag(value, &members_left)) set_add(arena, &instrumenter->member_loads, value);
}

static IrValue *offset_emit(IrBuilder *builder, const IrValue *address) {
    IrValue *offset = ir_constant(builder->function, IR_I64, 0);
    for (; address->op == IR_ELEMENT; address = address->operands[0])
        for (uint32_t i = 1; i < address->operand_count; i += 2) {
            IrValue *steps = ir_binary(builder, IR_MUL, address->operands[i], address->operands[i + 1]);
            offset =
                ir_binary(builder, IR_ADD, offset, ir_binary_with(builder, IR_MUL, steps, address->as.scale));
        }
    return offset;
}

static void access_probe(Instrumenter *instrumenter, IrValue *access) {
    IrFunction *function = instrumenter->function;
    IrBuilder builder = ir_builder_before(function, access);
    MemoryAccess memory = operand_access(access, 0);
    uint32_t size = ir_address_root(access->operands[0])->as.memory.size;
    IrValue *offset = offset_emit(&builder, access->operands[0]);
    IrValue *limit = ir_constant(function, IR_I64, memory.size <= size ? size - memory.size + 1 : 0);
    IrValue *excess = ir_binary_with(&builder, IR_AND, offset, memory.alignment - 1);
    IrValue *is_outside = ir_binary(&builder, IR_ULE, limit, offset);
    IrValue *is_wrong = ir_binary(&builder, IR_OR, is_outside, ir_binary_with(&builder, IR_NE, excess, 0));
    probe_emit(instrumenter, access, access,
               (Probe){memory.reads ? PROBE_READ : PROBE_WRITE, .size = memory.size,
                       .alignment = memory.alignment, .when = is_wrong,
                       .value = ir_binary_with(&builder, IR_ADD, offset, NOMINAL_START),
                       .operands = {ir_constant(function, IR_I64, NOMINAL_START),
                                    ir_constant(function, IR_I64, size)}});
}

void arrays_check_bounds(Instrumenter *instrumenter) {
    ir_each_instruction (value, instrumenter->function)
        if (value->op != IR_ELEMENT && value->operand_count && array_find(instrumenter, value->operands[0]))
            access_probe(instrumenter, value);
}

static IrValue *shadows_make(IrFunction *function, uint32_t count) {
    IrValue *shadows = ir_local(&(IrBuilder){.function = function}, count * SHADOW_BYTES, SHADOW_BYTES);
    IrBuilder builder = ir_builder_before(function, shadows->next);
    for (uint32_t i = 0; i < count; i++)
        ir_store(&builder, ir_offset(&builder, shadows, (int64_t)i * SHADOW_BYTES),
                 ir_constant(function, IR_I64, NEVER_WRITTEN), SHADOW_BYTES);
    return shadows;
}

static IrValue *shadow_address(Instrumenter *instrumenter, IrBuilder *builder, const IrValue *address) {
    Array *array = array_find(instrumenter, address);
    uint32_t size = ir_address_root(address)->as.memory.size;
    if (!array->shadows)
        array->shadows = shadows_make(instrumenter->function, (size + array->cell - 1) / array->cell);
    IrValue *index =
        ir_binary_with(builder, IR_LSHR, offset_emit(builder, address), __builtin_ctz(array->cell));
    return ir_element(builder, array->shadows, index, SHADOW_BYTES);
}

IrValue *array_shadow_load(Instrumenter *instrumenter, IrValue *load) {
    IrBuilder builder = ir_builder_before(instrumenter->function, load);
    IrValue *kept =
        ir_load(&builder, IR_I64, shadow_address(instrumenter, &builder, load->operands[0]), SHADOW_BYTES);
    uint32_t flags = set_has(&instrumenter->member_loads, load) ? PROBE_MEMBER : 0;
    IrValue *site = ir_global(instrumenter->function,
                              probe_site(instrumenter, load->position, &(Probe){PROBE_READ, .flags = flags}));
    IrValue *is_uninitialized = ir_binary_with(&builder, IR_EQ, kept, NEVER_WRITTEN);
    return ir_select(&builder, is_uninitialized, ir_bitcast(&builder, site, IR_I64), kept);
}

void array_shadow_store(Instrumenter *instrumenter, IrValue *write, IrValue *shadow) {
    IrBuilder builder = ir_builder_before(instrumenter->function, write);
    IrValue *address = shadow_address(instrumenter, &builder, write->operands[0]);
    if (write->op == IR_STORE) {
        ir_store(&builder, address, shadow, SHADOW_BYTES);
        return;
    }
    IrValue *zeroing = IR_EMIT(&builder, IR_ZERO, IR_VOID, address);
    zeroing->as.memory.size =
        write->as.memory.size / array_find(instrumenter, write->operands[0])->cell * SHADOW_BYTES;
    zeroing->as.memory.alignment = SHADOW_BYTES;
}
