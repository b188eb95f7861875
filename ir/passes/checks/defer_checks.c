// Reduces the cost of the checks on indices that a counted loop reads from memory, as in `x[columns[i]]`. A
// branch there would keep each load waiting for the one before. Instead a copy of the loop (versioning.h)
// clamps each such index into its array, and notes the largest. If that was too large, the copy's work is
// dropped and the checked loop runs, up to the first fault.
//
// It needs a loop that only reads, whose checks all run in every iteration, and whose loads all still have
// their checks. So it runs before any check is proved away.
//
// Where every index is in bounds the clamps change nothing. If one is not, running on past it has no visible
// effect, since the copy writes nothing, cannot fault, and reads only arrays, at indices that are clamped or
// were tested beforehand. It still ends, since its counter is never clamped.
#include "ir/passes/loops/versioning.h"

enum { SOURCE_FUEL = 64, GATHERS_IN_FLIGHT = 8 };

typedef enum Source { FROM_MEMORY = 1, FROM_EARLIER_ITERATIONS = 2 } Source;

typedef struct Checks {
    IrValues affine, clamped;
} Checks;

static unsigned sources_find(const CountedLoop *counted, const IrValue *value, int *fuel) {
    if (value == counted->counter.phi || !counted_varies(counted, value)) return 0;
    if (--*fuel < 0 || (value->op != IR_LOAD && !ir_is_pure(value))) return FROM_EARLIER_ITERATIONS;
    unsigned sources = value->op == IR_LOAD ? FROM_MEMORY : 0;
    ir_each_operand (operand, value) sources |= sources_find(counted, *operand, fuel);
    return sources;
}

static bool is_gather(const CountedLoop *counted, IrValue *check) {
    return check->op == IR_CHECK && !range_of(counted->ranges, check)->interval.high &&
           sources_find(counted, check->operands[0], &(int){SOURCE_FUEL}) == FROM_MEMORY;
}

static bool loop_gathers(const CountedLoop *counted) {
    vec_each (block, &counted->loop->blocks)
        ir_each (value, *block)
            if (is_gather(counted, value)) return true;
    return false;
}

// A clamp changes every use of the index, so two values must not be clamped. One is a value of the header,
// which runs once more than the check. The other is the counter's next value, without which the loop might
// never end.
static bool can_clamp(const CountedLoop *counted, const IrValue *check) {
    const IrValue *index = check->operands[0];
    return !counted_varies(counted, check->operands[1]) && index->block != counted->loop->header &&
           index != *ir_incoming(counted->counter.phi, counted->loop->latch);
}

static bool check_classify(const CountedLoop *counted, IrValue *check, Checks *checks) {
    if (check->op != IR_CHECK || !counted_always_runs(counted, check->block)) return false;
    bool is_affine = check_is_affine(counted, check);
    vec_push(counted->ranges->arena, is_affine ? &checks->affine : &checks->clamped, check);
    return is_affine || can_clamp(counted, check);
}

static bool is_checked(const IrValues *checks, const IrValue *index) {
    vec_each (check, checks)
        if ((*check)->operands[0] == index) return true;
    return false;
}

static bool is_array(const IrFunction *function, const IrValue *root) {
    if (root->op != IR_PARAMETER)
        return root->op == IR_GLOBAL || root->op == IR_LOCAL || root->op == IR_SHARED_AT;
    const ImageKernel *kernel = function->kernel < 0 ? NULL : ir_kernel_of(function);
    uint32_t index = root->as.parameter.index;
    return kernel && index < kernel->parameters.count &&
           kernel->parameters.items[index].kind != IMAGE_POINTER;
}

static bool reads_in_bounds(const CountedLoop *counted, const IrValue *load, const Checks *checks) {
    if (load->op != IR_LOAD || load->flags & IR_UNCHECKED) return false;
    const IrValue *address = load->operands[0];
    for (; address->op == IR_ELEMENT; address = address->operands[0])
        for (uint32_t i = 1; i < address->operand_count; i++) {
            const IrValue *index = address->operands[i];
            if (counted_varies(counted, index) && !is_checked(&checks->affine, index) &&
                !is_checked(&checks->clamped, index))
                return false;
        }
    return is_array(counted->ranges->function, address);
}

static bool checks_classify(const CountedLoop *counted, Checks *checks) {
    vec_each (block, &counted->loop->blocks)
        ir_each (value, *block) {
            unsigned effects = ir_effects(value);
            if (effects & IR_FAULTS ? !check_classify(counted, value, checks)
                                    : effects & IR_READS && !reads_in_bounds(counted, value, checks))
                return false;
        }
    vec_each (check, &checks->clamped) // classifying a later check may have hoisted the index out of the loop
        if (!counted_varies(counted, (*check)->operands[0])) return false;
    return true;
}

// Replaces one of the copy's checks with a clamp. Returns an i1, computed after the copy: whether the check
// would always have passed.
static IrValue *check_clamp(Version *version, IrValue *check) {
    IrFunction *function = version->after.function;
    IrValue *index = ir_resolve(check->operands[0]), *extent = check->operands[1];
    IrBuilder builder = ir_builder_before(function, index);
    bool is_int = ir_is_extension(index) && index->operands[0]->type == IR_I32 &&
                  interval_fits(range_of(version->counted->ranges, extent)->interval, IR_I32);
    IrValue *raw = is_int ? index->operands[0] : ir_emit_copy(&builder, index);
    if (index->op == IR_PHI) builder.before = ir_first_non_phi(index->block);
    uint32_t size = ir_type_size(raw->type);
    IrValue *largest = ir_local(&builder, size, size);
    ir_store(&builder, largest,
             ir_binary(&builder, IR_UMAX, ir_load(&builder, raw->type, largest, size), raw), size);
    IrValue *last = ir_resize(&builder, ir_binary_with(&builder, IR_ADD, extent, -1), raw->type, true);
    ir_replace(index,
               ir_resize(&builder, ir_binary(&builder, IR_UMIN, raw, last), IR_I64, index->op == IR_SEXT));
    ir_remove(check);

    builder = ir_builder_before(function, version->entry->last);
    ir_store(&builder, largest, ir_constant(function, raw->type, 0), size);
    IrBuilder *after = &version->after;
    return ir_binary(after, IR_ULT, ir_resize(after, ir_load(after, raw->type, largest, size), IR_I64, false),
                     extent);
}

static bool checks_defer(CountedLoop *counted) {
    Checks checks = {0};
    if (counted->loop->effects & ~(IR_READS | IR_FAULTS | IR_APPROXIMATE | IR_TERMINATES) ||
        !version_is_possible(counted) || !loop_gathers(counted) || !checks_classify(counted, &checks))
        return false;
    // NVIDIA's assembler unrolls a plain gather to overlap its loads, but not a loop that also keeps a
    // maximum. So this asks for the unrolling.
    if (!counted->loop->header->unroll) counted->loop->header->unroll = GATHERS_IN_FLIGHT;
    Version version = version_begin(counted, &checks.affine, &checks.clamped);
    IrValue *all_passed = ir_constant(counted->ranges->function, IR_I1, true);
    vec_each (check, &checks.clamped) {
        IrValue *passed = check_clamp(&version, cloner_find(&version.cloner, *check));
        all_passed = ir_binary(&version.after, IR_AND, all_passed, passed);
    }
    version_end(&version, all_passed);
    return true;
}

bool pass_defer_checks(Pass *pass) { return counted_loops_transform(pass, IR_FAULTS, checks_defer); }
