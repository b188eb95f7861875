// The manifest: all that a launch needs to know about a compiled module. It travels inside the PTX and the
// cubin, so prebuilt and cached kernels are checked with no compiler loaded.
#pragma once

#include "image/domain.h"
#include "image/effects.h"
#include "image/facts.h"
#include "image/integer.h"
#include "image/plan.h"
#include "support/text.h"
#include "support/vec.h"

enum { IMAGE_MAX_RANK = 6, IMAGE_MAX_GUARD_EXPRESSIONS = 256 };
enum { IMAGE_MAX_DERIVED = 64 };

typedef enum ImageTypeKind {
#define SCALAR(id, name, size, class) IMAGE_##id,
#include "image/scalars.def"
#undef SCALAR
    IMAGE_STRUCT,  // or a union, or anything else that only has a name, a size and an alignment
    IMAGE_VOID,    // the target of `void *`
    IMAGE_GENERIC, // a type parameter of a template
} ImageTypeKind;

// Manifests store these kinds as numbers, so their order is fixed.
_Static_assert(IMAGE_BOOL == 0 && IMAGE_U64 == 8 && IMAGE_F64 == 12,
               "the integers come first, then the floats");
static inline bool image_is_integer(ImageTypeKind kind) { return kind <= IMAGE_U64; }
static inline bool image_is_scalar(ImageTypeKind kind) { return kind <= IMAGE_F64; }

typedef struct ImageField ImageField;

typedef struct ImageType {
    ImageTypeKind kind;
    uint32_t lanes; // 1, or 4 for float4, whose kind is IMAGE_F32
    uint32_t size, alignment;
    const char *name;       // as C spells it: "float4", "Particle", "struct Point", "T"
    Vec(ImageField) fields; // of a struct
    const char *file;       // the file that defines a struct; the text form leaves it out
} ImageType;

struct ImageField {
    const char *name;
    uint32_t offset, count; // count: 1, or all the elements of an array
    ImageType type;
};

// An integer computed from the launch. Operands are earlier entries of its list.
typedef struct ImageExpression {
    enum {
        IMAGE_LITERAL,
        IMAGE_SLOT,
        IMAGE_BLOCK_DIM,
        IMAGE_GRID_DIM,
        IMAGE_OPERATION,
        IMAGE_SELECT,
        // Only in ImageGuards.
        IMAGE_FIELD,      // an integer within a struct argument
        IMAGE_SATURATING, // add, sub or mul of 64 bits, which stops at the ends of the range
    } kind;
    IntegerOp op;
    uint32_t bits; // of the result
    uint32_t operands[3];
    int64_t value; // the literal, the slot's index, the axis, or the field's offset among all slots
} ImageExpression;

typedef Vec(ImageExpression) ImageExpressions;

typedef struct ImageExtent {
    enum {
        IMAGE_EXTENT_BINDS,   // takes any extent: `[]`, or the first use of a bound name
        IMAGE_EXTENT_CHECKED, // must equal `expression`, which has 64 bits
    } kind;
    uint32_t expression;
    const char *text; // what the brackets hold: "", "K", "N + 1"
} ImageExtent;

// A parameter as the source declares it.
typedef struct ImageParameter {
    const char *name;
    enum { IMAGE_BY_VALUE, IMAGE_POINTER, IMAGE_TENSOR } kind;
    ImageType type;  // of the value, the pointer's target or the tensor's element
    bool writable;   // a pointer or tensor whose target is not const
    bool specialize; // a scalar whose value selects the instance; it still has its slot
    uint32_t rank;
    ImageExtent extents[IMAGE_MAX_RANK];
} ImageParameter;

// A parameter of the compiled function. The first slots are the source's parameters, in order, each a value
// or a data pointer; the extents that bind and the outer strides (in elements) follow as int64_t. Slots are
// packed like the members of a C struct, which is CUDA's own ABI. A variant may end with derived slots: an
// int32_t each, which is computed from the rest of the launch (image/arrangement.h).
typedef struct ImageSlot {
    enum { IMAGE_SLOT_ARGUMENT, IMAGE_SLOT_EXTENT, IMAGE_SLOT_STRIDE, IMAGE_SLOT_DERIVED } kind;
    uint32_t parameter, dimension;
    uint32_t offset, size;
    int32_t least, most; // the range that a kernel with `assumes_small` requires; zeros for no limit
} ImageSlot;

// How a variant runs. It may run only the launches that variant_arrange admits (image/arrangement.h).
typedef struct ImageVariant {
    ImagePlan plan;
    // Zeros in the grid and the block stand for any size. Manifest 2 has no facts: they are those of the
    // choice that comes with the variant (image/tuning_record.h).
    ImageFacts assumed;
    uint32_t grid[3], block[3]; // of an exact variant, to launch with
    ImageDomain *domain;        // of a symbolic one, whose sizes stay run-time values; or NULL
    uint32_t predicted; // its time on the example launch, in thousandths of the general variant's; or 0
    // Its number among the compiler's candidates (image/plan.h), and their count. The two are equal for a
    // plan that was not ranked.
    uint32_t candidate, candidate_count;
} ImageVariant;

// What a kernel's guards, such as `if (globalIdx.x < N)`, say about one axis. An effect is anything that
// outlives the block, such as a store to a tensor.
typedef struct ImageAxis {
    enum {
        IMAGE_UNGUARDED,      // nothing tests the index
        IMAGE_PARTLY_GUARDED, // something tests it, but some effect has no guard
        IMAGE_GUARDED,        // each effect has a guard, or is the same in every thread
        IMAGE_BOUNDED,        // no thread from `threads` on has an effect
    } guard;
    enum {
        IMAGE_READS_NOTHING,
        IMAGE_READS_THREADS, // threadIdx or globalIdx
        IMAGE_READS_BLOCKS,  // blockIdx alone, so the threads of a wider block would repeat each other
    } reads;
    bool needs_block; // the work done depends on the block's size, and the guards do not say what it is
    // Each is the index of an expression, or 0 for none. It evaluates to INT64_MAX where the arguments do not
    // decide it.
    uint32_t threads; // how many threads are enough for all the work; it may depend on the block's size
    uint32_t width;   // the smallest block that is enough, where threadIdx has a guard of its own
    uint32_t extent;  // the extent that a bounds check tests the index against before every effect
} ImageAxis;

// What a launch needs in order to choose its own thread count or block. All zeros means that nothing is
// known.
typedef struct ImageGuards {
    enum {
        IMAGE_BLOCKS_COOPERATE, // a block's threads share memory or a warp, and may rely on a full block
        IMAGE_BLOCKS_VISIBLE,   // the kernel can tell how its threads are grouped
        IMAGE_BLOCKS_HIDDEN,    // it sees only globalIdx, however that is spelled
    } blocks;
    ImageAxis axes[3];
    ImageExpressions expressions; // separate from the kernel's own list, which every launch evaluates
} ImageGuards;

// The launches that kernels are compiled for. ImageKernel.assumes_small says which are small.
typedef enum ImageLaunches {
    IMAGE_ANY_LAUNCHES,
    IMAGE_SMALL_LAUNCHES, // for a caller that can compile again
    IMAGE_BOTH_LAUNCHES,  // any, and each kernel with tensors has a 32-bit version for the small ones
} ImageLaunches;

// How a kernel's code on a GPU reports a failed check (image/fault.h).
typedef enum ImageReporting {
    IMAGE_REPORTS_NOTHING, // it has no checks
    IMAGE_REPORTS_BY_TICKET,
    IMAGE_REPORTS_BY_CHANNEL, // in manifest 2, whether it has checks or not
} ImageReporting;

typedef struct ImageKernel {
    const char *name;
    const char *namespaces; // that may stand in front of the name, as "a::b::"; or NULL
    // A kernel with type parameters or [specialize] parameters is listed once as a template, which has only
    // `name`, `generics`, `parameters` and `block`, and once for each instance that was built.
    bool is_template;
    Vec(const char *) generics;
    const char *instance; // the types' names, then the [specialize] values: "float,3"; or ""
    const char *symbol;   // unique in the module; the name itself unless this is an instance
    const char *entry;    // the function that the runtime launches, once there is code
    Vec(ImageParameter) parameters;
    Vec(ImageSlot) slots;
    ImageExpressions expressions;
    ImageGuards guards;
    ImageEffects effects;
    uint32_t block[3];           // from [block], or zeros
    uint32_t max_threads;        // from __launch_bounds__, or zero
    uint32_t resident_blocks;    // from [resident] or __launch_bounds__, or zero
    uint32_t max_cluster_blocks; // from __launch_bounds__, or zero
    uint32_t max_registers;      // from __maxnreg__, or zero
    uint32_t fixed_shared_bytes;
    uint32_t sized_shared; // the expression for the bytes of launch-sized arrays; `extern __shared__` follows
    // Threads of a block wait for each other: barriers, warp operations or spin loops. Codegen for the cpu
    // clears it where another strategy serves.
    bool needs_fibers;
    bool waits_on_grid; // has a grid barrier, so it needs a cooperative launch
    bool polls;         // has a loop that may wait on other threads, other kernels or the host
    bool prints;
    ImageReporting reporting;
    // The code is right only if globalDim and the elements that each tensor of several dimensions spans are
    // below IMAGE_SMALL_LIMIT, and each slot is within its limits. Other launches need code that assumes
    // nothing: the kernel that this one is the 32-bit version of, or else one that is compiled for them.
    bool assumes_small;
    uint32_t assumption;           // with `assumes_small`: an expression that must also be true, or 0
    struct ImageKernel *version32; // the same kernel with `assumes_small`, where the module has both
    ImageVariant *variant;         // NULL in the general variant
    const char *explanation;       // for people: what was folded, which checks remain, why no tile was legal
} ImageKernel;

// A place where a kernel can fault.
typedef struct ImageSite {
    enum { IMAGE_SITE_INDEX, IMAGE_SITE_ASSERT } kind;
    const char *file;
    uint32_t line, column;
    const char *text;   // the indexed array, or the asserted condition
    uint32_t dimension; // of the index
} ImageSite;

// A variable that outlives launches: [global], [constant] or static. The generic instances and the variants
// of one source are separate modules that must share it. The first module loaded that has `symbol` owns a
// writable variable, and the runtime stores that address in each module's `link_symbol`. Each module has its
// own copy of a [constant] variable, and the runtime keeps them equal.
typedef struct ImageVariable {
    const char *name;        // the same in every module of one source
    const char *symbol;      // its storage here, or ""
    const char *link_symbol; // the pointer that this module's code reaches it through, or ""
    bool is_constant, host_visible;
    ImageType type; // of an element
    uint32_t rank;
    int64_t extents[IMAGE_MAX_RANK];
    uint64_t size;
    const char *namespaces; // as of a kernel
} ImageVariable;

typedef struct ImageManifest {
    Vec(ImageKernel) kernels;
    Vec(ImageSite) sites;
    Vec(ImageVariable) variables;
} ImageManifest;

// The kernel that a variant's module was built for, or NULL.
const ImageKernel *manifest_variant(const ImageManifest *manifest);

// The text form is versioned, and holds only printable ASCII and newlines.
void manifest_write(Text *text, const ImageManifest *manifest);

// Returns NULL, or why the text is no valid manifest. Moves `*cursor` past it.
const char *manifest_read(Arena *arena, const char **cursor, ImageManifest *manifest);
