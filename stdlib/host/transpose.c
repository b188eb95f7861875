// Transposition.
#include "stdlib/host/program.h"

// Smaller elements would need a quarter or a half of a tile as slack.
enum { TILE = 64, THREADS = 256, SMALLEST_WITH_SLACK = 4 };

kcc_status kcc_transpose(kcc_tensor *out, const kcc_tensor *in, kcc_stream *stream) {
    CALL_BEGIN(out, stream);
    KCC_TRY(operand_check_matrix(&call, OPERAND(out)));
    KCC_TRY(operand_check_matrix(&call, OPERAND(in)));
    int64_t rows = tensor_extent(in, 0), columns = tensor_extent(in, 1);
    KCC_TRY(operand_check_type(&call, OPERAND(out), kcc_tensor_type(in)));
    KCC_TRY(operand_check_shape(&call, OPERAND(out), KCC_SHAPE(columns, rows)));
    KCC_TRY(operands_check_apart(&call, OPERAND(out), OPERAND(in)));
    int64_t size = tensor_element_size(in);
    int64_t slack = size >= SMALLEST_WITH_SLACK && matrix_alignment(out) < SECTOR ? SECTOR / size : 0;
    kcc_kernel *kernel = NULL;
    KCC_TRY(program_kernel(&call,
                           RECIPE("transpose.kc", NULL, TYPE(T, kcc_tensor_type(in)), NUMBER(TILE, TILE),
                                  NUMBER(THREADS, THREADS), NUMBER(SLACK, slack)),
                           "transpose", &kernel));
    return kcc_launch(
        kernel,
        KCC_CONFIG(.grid = {divide_up(rows ? rows + slack : 0, TILE) * divide_up(columns, TILE)},
                   .stream = call.stream),
        out, in);
}
