// Scans and selection: the algorithms that pass a total along a chain of tiles, in one launch.
#include "stdlib/host/operation.h"
#include "stdlib/host/program.h"

enum {
    THREADS = 256,
    ROWS = 8,
    LONGEST_RUN = 4,
    DESCRIPTORS_HEADER = 128, // as kernels/chain.h lays them out, at their largest
    DESCRIPTOR_SIZE = 16
};

typedef struct Tiling {
    int64_t run, tiles;
} Tiling;

static Tiling tiling_choose(int64_t count, int64_t element_size) {
    int64_t run = clamp(WIDEST_ACCESS / element_size, 1, LONGEST_RUN);
    return (Tiling){run, divide_up(count, THREADS * ROWS * run)};
}

// One tile needs no descriptors.
static kcc_status descriptors_take(Call *call, Tiling tiling, kcc_argument *descriptors) {
    kcc_tensor *scratch = NULL;
    if (tiling.tiles > 1)
        KCC_TRY(
            call_scratch(call, SCRATCH_CHAIN, DESCRIPTORS_HEADER + tiling.tiles * DESCRIPTOR_SIZE, &scratch));
    *descriptors = scratch ? KCC_ARGUMENT(scratch) : KCC_POINTER(NULL);
    return KCC_OK;
}

static kcc_status scan(Call *call, kcc_reduction reduction, kcc_tensor *out, const kcc_tensor *in,
                       bool is_exclusive) {
    Operation operation = OPERATION_SUM;
    KCC_TRY(operand_check(call, OPERAND(out)));
    KCC_TRY(operand_check(call, OPERAND(in)));
    KCC_TRY(operand_check_shape(call, OPERAND(out), kcc_tensor_shape(in)));
    KCC_TRY(operation_choose(call, reduction, out, in, &operation));
    Formula formula = {"in", &KCC_INPUTS("in", in), .result = kcc_tensor_type(out)};
    KCC_TRY(formula_bind(call, &formula, OPERAND(out), true));
    bool is_real = kcc_type_is_float(formula.result);
    kcc_type value = is_real ? formula.real : formula.result;
    formula.result = is_real ? value : kcc_tensor_type(in);

    int64_t count = tensor_count(in);
    Tiling tiling = tiling_choose(count, (int64_t)kcc_type_size(value));
    kcc_kernel *kernel = NULL;
    KCC_TRY(program_kernel(call,
                           RECIPE("scan.kc", &formula, TYPE(Term, formula.result), TYPE(Value, value),
                                  TYPE(Out, kcc_tensor_type(out)), NUMBER(OPERATION, operation),
                                  NUMBER(IS_EXCLUSIVE, is_exclusive), NUMBER(THREADS, THREADS),
                                  NUMBER(ROWS, ROWS), NUMBER(RUN, tiling.run)),
                           "scan", &kernel));
    kcc_argument descriptors;
    KCC_TRY(descriptors_take(call, tiling, &descriptors));
    return formula_launch(&formula, kernel, KCC_CONFIG(.grid = {tiling.tiles}, .stream = call->stream), out,
                          count, descriptors);
}

kcc_status kcc_scan(kcc_reduction reduction, kcc_tensor *out, const kcc_tensor *in, kcc_stream *stream) {
    CALL_BEGIN(out, stream);
    return scan(&call, reduction, out, in, false);
}

kcc_status kcc_scan_exclusive(kcc_reduction reduction, kcc_tensor *out, const kcc_tensor *in,
                              kcc_stream *stream) {
    CALL_BEGIN(out, stream);
    return scan(&call, reduction, out, in, true);
}

static kcc_status selection_check(const Call *call, Formula *formula, const kcc_tensor *out,
                                  const kcc_tensor *count) {
    KCC_TRY(operand_check(call, OPERAND(out)));
    KCC_TRY(operand_check(call, OPERAND(count)));
    KCC_TRY(operand_check_type(call, OPERAND(count), KCC_I64));
    KCC_TRY(operand_check_shape(call, OPERAND(count), KCC_SHAPE(1)));
    KCC_TRY(operands_check_apart(call, OPERAND(count), OPERAND(out)));
    KCC_TRY(formula_bind(call, formula, OPERAND(count), false));
    KCC_TRY(formula_bind(call, formula, OPERAND(out), false));
    if (!(formula->tensor_mask & 1))
        return call_refuse(call, "the first input must be the tensor to select from");
    return operand_check_type(call, OPERAND(out), formula->types[0]);
}

kcc_status kcc_select(const char *condition, kcc_tensor *out, kcc_tensor *count, kcc_inputs inputs,
                      kcc_stream *stream) {
    CALL_BEGIN(out, stream);
    Formula formula = {condition, &inputs, .result = KCC_BOOL};
    KCC_TRY(selection_check(&call, &formula, out, count));

    int64_t length = tensor_count(formula.first);
    Tiling tiling = tiling_choose(length ? length : 1, formula.widest); // someone must store the count
    kcc_kernel *kernel = NULL;
    KCC_TRY(program_kernel(&call,
                           RECIPE("select.kc", &formula, TYPE(T, formula.types[0]),
                                  TYPE(Value, length <= UINT32_MAX ? KCC_U32 : KCC_U64),
                                  NUMBER(THREADS, THREADS), NUMBER(ROWS, ROWS), NUMBER(RUN, tiling.run)),
                           "select", &kernel));
    kcc_argument descriptors;
    KCC_TRY(descriptors_take(&call, tiling, &descriptors));
    return formula_launch(&formula, kernel, KCC_CONFIG(.grid = {tiling.tiles}, .stream = call.stream), out,
                          tensor_count(out), count, length, descriptors);
}
