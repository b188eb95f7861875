// The radix sort: one launch for what fits in a tile; else one to count the digits, and one for each byte of
// a key.
#include "stdlib/host/program.h"
#include "support/float16.h"

#include <float.h>

enum {
    DIGITS = 256,
    // The largest Totals of kernels/sort.kc.
    TOTALS_SIZE = (sizeof(uint64_t) + 1) * (DIGITS + 1) * sizeof(uint64_t),
    MOST_FOR_32_BIT_PLACES = 1000000000, // 30 bits, with room for the last tile
    COUNTING_THREADS = 1024,
    COUNTING_BLOCKS_PER_PROCESSOR = 2,
    MOST_COPIES = 32, // of the counts of one byte, which the bytes of a longer key share out
};

typedef struct Tile {
    int64_t threads, items, resident;
} Tile;

// Keys, and their payloads or NULL.
typedef struct Columns {
    const kcc_tensor *keys, *payloads;
} Columns;

typedef struct Sort {
    kcc_order order;
    Columns out, in;
    int64_t count, key_size, payload_size;
    Tile tile;
} Sort;

static kcc_type unsigned_type(int64_t size) {
    return size == 8 ? KCC_U64 : size == 4 ? KCC_U32 : size == 2 ? KCC_U16 : KCC_U8;
}

static kcc_type sort_place_type(const Sort *sort) {
    return sort->count <= MOST_FOR_32_BIT_PLACES ? KCC_U32 : KCC_U64;
}

static kcc_status sort_kernel(Call *call, const Sort *sort, const char *file, const char *name,
                              kcc_kernel **kernel) {
    static const int fraction_bits[KCC_F64 + 1] = {[KCC_F16] = HALF_FRACTION_BITS,
                                                   [KCC_BF16] = BFLOAT16_FRACTION_BITS,
                                                   [KCC_F32] = FLT_MANT_DIG - 1,
                                                   [KCC_F64] = DBL_MANT_DIG - 1};
    kcc_type type = kcc_tensor_type(sort->in.keys);
    return program_kernel(
        call,
        RECIPE(file, NULL, TYPE(Key, unsigned_type(sort->key_size)),
               TYPE(Payload, unsigned_type(sort->payload_size)), TYPE(Place, sort_place_type(sort)),
               NUMBER(HAS_PAYLOAD, sort->payload_size > 0),
               NUMBER(IS_SIGNED, kcc_type_is_signed_integer(type)),
               NUMBER(FRACTION_BITS, fraction_bits[type]),
               NUMBER(IS_DESCENDING, sort->order == KCC_DESCENDING), NUMBER(THREADS, sort->tile.threads),
               NUMBER(ITEMS, sort->tile.items), NUMBER(RESIDENT, sort->tile.resident),
               NUMBER(COUNTING_THREADS, COUNTING_THREADS), NUMBER(COPIES, MOST_COPIES / sort->key_size)),
        name, kernel);
}

static kcc_argument tensor_or_null(const kcc_tensor *tensor) {
    return tensor ? KCC_ARGUMENT(tensor) : KCC_POINTER(NULL);
}

static kcc_status tile_sort(Call *call, const Sort *sort) {
    kcc_kernel *kernel = NULL;
    KCC_TRY(sort_kernel(call, sort, "sort_tile.kc", "sort_tile", &kernel));
    return kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .stream = call->stream), sort->out.keys,
                      tensor_or_null(sort->out.payloads), sort->in.keys, tensor_or_null(sort->in.payloads),
                      sort->count);
}

static kcc_status spare_take(Call *call, const Sort *sort, Columns *spare) {
    kcc_tensor *keys = NULL, *payloads = NULL;
    KCC_TRY(call_scratch(call, SCRATCH_KEYS, sort->count * sort->key_size, &keys));
    if (sort->payload_size)
        KCC_TRY(call_scratch(call, SCRATCH_PAYLOADS, sort->count * sort->payload_size, &payloads));
    *spare = (Columns){keys, payloads};
    return KCC_OK;
}

// The passes alternate between spare memory and the output, and end in the output. So in place a lone pass
// would overwrite its own input; a second, on a digit that is always zero, then brings the keys back.
static int64_t sort_passes(const Sort *sort) {
    bool in_place = tensors_coincide(sort->out.keys, sort->in.keys) ||
                    (sort->payload_size && tensors_coincide(sort->out.payloads, sort->in.payloads));
    return sort->key_size + (in_place && sort->key_size % 2);
}

static kcc_status sweeps_sort(Call *call, const Sort *sort) {
    kcc_kernel *count_kernel = NULL, *pass_kernel = NULL;
    KCC_TRY(sort_kernel(call, sort, "sort.kc", "sort_count", &count_kernel));
    KCC_TRY(sort_kernel(call, sort, "sort.kc", "sort_pass", &pass_kernel));
    int64_t tiles = divide_up(sort->count, sort->tile.threads * sort->tile.items), passes = sort_passes(sort);
    kcc_tensor *totals = NULL, *descriptors = NULL;
    Columns from = sort->in, spare = {0};
    KCC_TRY(call_scratch(call, SCRATCH_TOTALS, TOTALS_SIZE, &totals));
    KCC_TRY(call_scratch(call, SCRATCH_PARTS, tiles * DIGITS * (int64_t)kcc_type_size(sort_place_type(sort)),
                         &descriptors));
    if (passes > 1) KCC_TRY(spare_take(call, sort, &spare));

    int64_t counting_blocks =
        clamp(tiles / 2, 1, call->info->processors * COUNTING_BLOCKS_PER_PROCESSOR + sort->count / INT32_MAX);
    KCC_TRY(kcc_tensor_fill_async(totals, 0, call->stream));
    KCC_TRY(kcc_launch(count_kernel, KCC_CONFIG(.grid = {counting_blocks}, .stream = call->stream), totals,
                       descriptors, tiles, from.keys, sort->count));
    for (int pass = 0; pass < passes; pass++) {
        Columns to = (passes - pass) % 2 ? sort->out : spare;
        KCC_TRY(kcc_launch(pass_kernel, KCC_CONFIG(.grid = {tiles}, .stream = call->stream), to.keys,
                           tensor_or_null(to.payloads), from.keys, tensor_or_null(from.payloads), sort->count,
                           pass, totals, descriptors));
        from = to;
    }
    return KCC_OK;
}

// The larger the tile, the longer the runs that it writes. Its limits are the registers, the shared
// memory, and having a tile for every processor.
static Tile tile_choose(const Call *call, const Sort *sort) {
    static const Tile tiny = {256, 4, 1}, small = {256, 16, 2},
                      large_by_words[] = {{256, 40, 2}, {512, 24, 1}, {512, 16, 1}, {512, 12, 1}};
    if (sort->count <= tiny.threads * tiny.items) return tiny;
    Tile tile = large_by_words[divide_up(sort->key_size, 4) + divide_up(sort->payload_size, 4) - 1];
    if (sort->count < call->info->processors * tile.threads * tile.items) tile = small;
    // A row for each warp, and four to cover the other shared variables.
    int64_t cursors = (tile.threads / WARP_SIZE + 4) * DIGITS * (int64_t)sizeof(unsigned);
    int64_t room = (int64_t)call->info->max_shared_bytes - cursors;
    tile.items = clamp(room / tile.threads / (sort->key_size + sort->payload_size), 1, tile.items);
    return tile;
}

static kcc_status sort_run(Call *call, kcc_order order, Columns out, Columns in) {
    if (order != KCC_ASCENDING && order != KCC_DESCENDING) return call_refuse(call, "%d is no order", order);
    Sort sort = {order,
                 out,
                 in,
                 tensor_count(in.keys),
                 tensor_element_size(in.keys),
                 .payload_size = in.payloads ? tensor_element_size(in.payloads) : 0};
    sort.tile = tile_choose(call, &sort);
    return sort.count <= sort.tile.threads * sort.tile.items ? tile_sort(call, &sort)
                                                             : sweeps_sort(call, &sort);
}

static kcc_status column_check(const Call *call, Operand out, Operand in, const kcc_tensor *keys) {
    KCC_TRY(operand_check(call, in));
    KCC_TRY(operand_check(call, out));
    KCC_TRY(operand_check_shape(call, in, KCC_SHAPE(tensor_count(keys))));
    KCC_TRY(operand_check_shape(call, out, kcc_tensor_shape(keys)));
    KCC_TRY(operand_check_type(call, out, kcc_tensor_type(in.tensor)));
    return operands_check_in_place(call, out, in);
}

kcc_status kcc_sort(kcc_order order, kcc_tensor *out, const kcc_tensor *keys, kcc_stream *stream) {
    CALL_BEGIN(out, stream);
    KCC_TRY(column_check(&call, OPERAND(out), OPERAND(keys), keys));
    return sort_run(&call, order, (Columns){out, NULL}, (Columns){keys, NULL});
}

kcc_status kcc_sort_pairs(kcc_order order, kcc_tensor *keys_out, kcc_tensor *values_out,
                          const kcc_tensor *keys, const kcc_tensor *values, kcc_stream *stream) {
    CALL_BEGIN(keys_out, stream);
    KCC_TRY(column_check(&call, OPERAND(keys_out), OPERAND(keys), keys));
    KCC_TRY(column_check(&call, OPERAND(values_out), OPERAND(values), keys));
    KCC_TRY(operands_check_apart(&call, OPERAND(keys_out), OPERAND(values_out)));
    KCC_TRY(operands_check_apart(&call, OPERAND(keys_out), OPERAND(values)));
    KCC_TRY(operands_check_apart(&call, OPERAND(values_out), OPERAND(keys)));
    return sort_run(&call, order, (Columns){keys_out, values_out}, (Columns){keys, values});
}
