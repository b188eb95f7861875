// Matrix products: picks the block's shape, and splits the depth where the result alone would leave the
// device idle.
#include "stdlib/host/operation.h"
#include "stdlib/host/program.h"

// As kernels/matmul.kc names them.
typedef struct Shape {
    int64_t rows, columns, depth, warp_rows, warp_columns, stages, resident;
} Shape;

// From the largest down, which is from the quickest on large matrices.
static const Shape tile_shapes[] = {{128, 256, 64, 64, 64, 3, 1}, {128, 256, 32, 64, 64, 3, 1},
                                    {64, 128, 64, 32, 64, 4, 1},  {64, 64, 64, 32, 32, 3, 1},
                                    {32, 32, 64, 16, 16, 3, 1},   {0}};
static const Shape float_shapes[] = {
    {128, 128, 16, 32, 64, 3, 2}, {64, 64, 16, 32, 32, 3, 1}, {32, 32, 32, 16, 32, 3, 1}, {0}};
static const Shape double_shapes[] = {
    {128, 128, 8, 32, 64, 3, 1}, {64, 64, 8, 16, 64, 3, 1}, {32, 32, 16, 16, 32, 3, 1}, {0}};

enum { LEAST_SPLIT_DEPTH = 512, MOST_SPLIT_DEPTH = 1 << 30, MOST_PADDING = 4 };

typedef struct Product {
    kcc_tensor *c;
    const kcc_tensor *a, *b;
    int64_t rows, columns, depth;
    Shape shape;
    int64_t split_depth, parts; // split-K: the depth of each part, and their number
} Product;

static int64_t product_blocks(const Product *product, Shape shape) {
    return divide_up(product->rows, shape.rows) * divide_up(product->columns, shape.columns);
}

// The block fits the device, lies mostly within the result, and leaves few processors without work. Splitting
// counts only where the depth dwarfs the result, since the parts must be written and read again.
static bool shape_suits(const Call *call, const Product *product, Shape shape) {
    int64_t slab =
        (shape.rows + shape.columns + MOST_PADDING) * shape.depth * tensor_element_size(product->a);
    int64_t blocks =
        product_blocks(product, shape) *
        clamp(product->depth / (LEAST_SPLIT_DEPTH + product->rows + product->columns), 1, INT16_MAX);
    return shape.stages * slab <= (int64_t)call->info->max_shared_bytes && shape.rows < 2 * product->rows &&
           shape.columns < 2 * product->columns && 4 * blocks >= 3 * (int64_t)call->info->processors;
}

static void product_plan(const Call *call, Product *product) {
    kcc_type type = kcc_tensor_type(product->a);
    const Shape *shape = type == KCC_F32 ? float_shapes : type == KCC_F64 ? double_shapes : tile_shapes;
    while (shape[1].rows && !shape_suits(call, product, *shape)) shape++;
    product->shape = *shape;
    int64_t depth = product->depth ? product->depth : 1;
    int64_t wanted = 2 * (int64_t)call->info->processors / product_blocks(product, *shape);
    int64_t split_depth =
        clamp(divide_up(depth, wanted > 2 ? wanted : 1), LEAST_SPLIT_DEPTH, MOST_SPLIT_DEPTH);
    product->split_depth = divide_up(split_depth, shape->depth) * shape->depth;
    product->parts = divide_up(depth, product->split_depth);
}

static int64_t product_chunk(const Product *product) {
    const kcc_tensor *matrices[] = {product->a, product->b, product->c};
    int64_t chunk = WIDEST_ACCESS / tensor_element_size(product->a);
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        chunk = clamp(matrix_alignment(matrices[i]) / tensor_element_size(matrices[i]), 1, chunk);
    return chunk;
}

static kcc_status product_kernel(Call *call, const Product *product, const char *name, kcc_kernel **kernel) {
    kcc_type type = kcc_tensor_type(product->a), sum = type_for_arithmetic(type);
    const Shape *shape = &product->shape;
    return program_kernel(call,
                          RECIPE("matmul.kc", NULL, TYPE(T, type), TYPE(Sum, sum),
                                 TYPE(Out, kcc_tensor_type(product->c)), NUMBER(USES_TILES, sum != type),
                                 NUMBER(IS_SPLIT, product->parts > 1), NUMBER(CHUNK, product_chunk(product)),
                                 NUMBER(ROWS, shape->rows), NUMBER(COLUMNS, shape->columns),
                                 NUMBER(DEPTH, shape->depth), NUMBER(WARP_ROWS, shape->warp_rows),
                                 NUMBER(WARP_COLUMNS, shape->warp_columns), NUMBER(STAGES, shape->stages),
                                 NUMBER(RESIDENT, shape->resident)),
                          name, kernel);
}

static kcc_status product_run(Call *call, const Product *product) {
    kcc_kernel *multiply = NULL, *finish = NULL;
    KCC_TRY(product_kernel(call, product, "matmul", &multiply));
    kcc_config config = {.grid = {product_blocks(product, product->shape), product->parts},
                         .stream = call->stream};
    if (product->parts == 1)
        return kcc_launch(multiply, config, product->c, product->a, product->b, product->split_depth, NULL);

    int64_t count = product->rows * product->columns;
    int64_t sum_size = (int64_t)kcc_type_size(type_for_arithmetic(kcc_tensor_type(product->a)));
    kcc_tensor *parts = NULL;
    KCC_TRY(product_kernel(call, product, "matmul_finish", &finish));
    KCC_TRY(call_scratch(call, SCRATCH_PARTS, product->parts * count * sum_size, &parts));
    KCC_TRY(kcc_launch(multiply, config, product->c, product->a, product->b, product->split_depth, parts));
    return kcc_launch(finish, KCC_CONFIG(.threads = {count}, .stream = call->stream), product->c, parts,
                      product->parts);
}

static kcc_status product_check(const Call *call, const kcc_tensor *c, const kcc_tensor *a,
                                const kcc_tensor *b) {
    KCC_TRY(operand_check_matrix(call, OPERAND(c)));
    KCC_TRY(operand_check_matrix(call, OPERAND(a)));
    KCC_TRY(operand_check_matrix(call, OPERAND(b)));
    kcc_type type = kcc_tensor_type(a);
    if (!kcc_type_is_float(type))
        return call_refuse(call, "a must hold floating-point numbers, but holds %s", kcc_type_name(type));
    KCC_TRY(operand_check_type(call, OPERAND(b), type));
    if (kcc_tensor_type(c) != type_for_arithmetic(type)) KCC_TRY(operand_check_type(call, OPERAND(c), type));
    KCC_TRY(operand_check_shape(call, OPERAND(b), KCC_SHAPE(tensor_extent(a, 1), tensor_extent(b, 1))));
    KCC_TRY(operand_check_shape(call, OPERAND(c), KCC_SHAPE(tensor_extent(a, 0), tensor_extent(b, 1))));
    KCC_TRY(operands_check_apart(call, OPERAND(c), OPERAND(a)));
    return operands_check_apart(call, OPERAND(c), OPERAND(b));
}

kcc_status kcc_matmul(kcc_tensor *c, const kcc_tensor *a, const kcc_tensor *b, kcc_stream *stream) {
    CALL_BEGIN(c, stream);
    KCC_TRY(product_check(&call, c, a, b));
    if (tensor_count(c) == 0) return KCC_OK;
    Product product = {c, a, b, tensor_extent(a, 0), tensor_extent(b, 1), .depth = tensor_extent(a, 1)};
    product_plan(&call, &product);
    return product_run(&call, &product);
}
