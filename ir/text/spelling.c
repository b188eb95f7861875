#include "ir/text/spelling.h"

const char *const ir_type_names[] = {"void", "i1",  "i8",  "i16",   "i32", "i64",
                                     "f32",  "f64", "ptr", "tuple", NULL};
// By bit. Stored IR fixes the words: "strays" is IR_NOT_INBOUNDS, and "agreed" IR_ASSUMED_UNIFORM.
const char *const ir_flag_names[] = {"nsw",      "defined", "volatile",  "restrict", "noalias",
                                     "readonly", "uniform", "strays",    "agreed",   "unchecked",
                                     "small",    "async",   "unaligned", NULL};
const char *const ir_launch_names[] = {"threadIdx", "blockIdx",  "blockDim", "gridDim",
                                       "globalIdx", "globalDim", NULL};
const char *const ir_space_names[] = {"table", "global", "constant", "shared", NULL};
const char *const ir_inlining_names[] = {"auto", "always", "never", NULL};

static const char *const cache_names[] = {"default",  "load_ca",  "load_cg",  "load_cs",
                                          "load_lu",  "load_cv",  "store_wb", "store_cg",
                                          "store_cs", "store_wt", NULL};
static const char *const atomic_names[] = {"load",      "store",     "exchange", "compare",    "add",  "and",
                                           "or",        "xor",       "smin",     "smax",       "umin", "umax",
                                           "increment", "decrement", "add_half", "add_bfloat", NULL};
static const char *const order_names[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst", NULL};
static const char *const scope_names[] = {"block", "device", "system", NULL};

#define FIELD(op, name, member, words) {IR_##op, name, offsetof(IrDetail, member), words}
#define ALIGNMENT(op) FIELD(op, "align", memory.alignment, NULL)
#define SIZE(op) FIELD(op, "size", memory.size, NULL)

const IrField ir_fields[] = {
    FIELD(PARAMETER, "size", parameter.size, NULL),
    FIELD(PARAMETER, "align", parameter.alignment, NULL),
    FIELD(PARAMETER, "region", parameter.region, NULL),
    FIELD(EXTRACT, "index", index, NULL),
    SIZE(LOCAL),
    ALIGNMENT(LOCAL),
    FIELD(SHARED, "id", memory.id, NULL),
    ALIGNMENT(SHARED),
    FIELD(SHARED_AT, "id", memory.id, NULL),
    ALIGNMENT(SHARED_AT),
    ALIGNMENT(LOAD),
    ALIGNMENT(STORE),
    SIZE(LOAD_MANY),
    FIELD(LOAD_MANY, "type", memory.type, ir_type_names),
    ALIGNMENT(LOAD_MANY),
    ALIGNMENT(STORE_MANY),
    SIZE(COPY),
    ALIGNMENT(COPY),
    FIELD(COPY, "cache", memory.cache, cache_names),
    FIELD(COPY, "type", memory.type, ir_type_names),
    SIZE(ZERO),
    ALIGNMENT(ZERO),
    FIELD(ATOMIC, "op", atomic.op, atomic_names),
    FIELD(ATOMIC, "order", atomic.order, order_names),
    FIELD(ATOMIC, "scope", atomic.scope, scope_names),
    FIELD(FENCE, "order", atomic.order, order_names),
    FIELD(FENCE, "scope", atomic.scope, scope_names),
    FIELD(CHECK, "site", site, NULL),
    FIELD(ASSERT, "site", site, NULL),
    FIELD(EXPECT_EXTENT, "parameter", extent.parameter, NULL),
    FIELD(EXPECT_EXTENT, "dimension", extent.dimension, NULL),
    {0},
};
