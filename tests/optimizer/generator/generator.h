// The generator knows the launch, so it knows the bounds of each index that it writes, and guards, clamps or
// wraps those that may leave their tensor. A thread writes only the cells that its coordinates own, and
// reads another's only between barriers. Data is unsigned or floating, so that no signed arithmetic
// overflows.
//
// It writes one text for kcc and for the C compiler, and marks the parts that are only for one. Each line is
// one statement, with at most one write.
#pragma once

#include "tests/harness/random.h"
#include "tests/optimizer/program.h"

#define KERNEL_MARK "\1"
#define REFERENCE_MARK "\2"
#define END_MARK "\3"
#define KERNEL(text) KERNEL_MARK text END_MARK
#define REFERENCE(text) REFERENCE_MARK text END_MARK
#define TOPIC(name) REFERENCE(" /*" name "*/") // one of PROGRAM_TOPICS

// Numbers, then structs, a union and vectors.
typedef enum ElementKind {
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT,
    ELEMENT_INT,
    ELEMENT_UINT64,
    ELEMENT_DOUBLE,
    ELEMENT_SHORT,
    ELEMENT_BYTE,
    ELEMENT_HALF,
    ELEMENT_BFLOAT,
    ELEMENT_CELL,
    ELEMENT_UNION = ELEMENT_CELL + 4,
    ELEMENT_FLOAT4,
    ELEMENT_HALF2 = ELEMENT_FLOAT4 + 5,
    ELEMENT_COUNT
} ElementKind;

typedef enum IndexType { INDEX_INT, INDEX_UNSIGNED, INDEX_LONG } IndexType; // by C's rank

// An integer expression whose value lies in `low..high`.
typedef struct Index {
    const char *text;
    IndexType type;
    int64_t low, high;
    bool is_uniform; // over a block
} Index;

typedef enum Role {
    ROLE_INPUT,     // read anywhere
    ROLE_OWNED,     // each thread has its own cell of channels
    ROLE_PRIVATE,   // a local variable, or a value that the kernel is passed
    ROLE_EXCHANGED, // written by the block before the last barrier
    ROLE_HIDDEN,    // out of bounds for random accesses
} Role;

typedef enum Home { HOME_BODY, HOME_PARAMETER, HOME_MODULE } Home; // where it is declared

enum { CHANNEL = 3 };

typedef struct Tensor {
    const char *name;
    Role role;
    const Element *element;
    Home home;
    const struct Tensor *whole;   // of which it is the block's row
    const struct Tensor *partner; // whose memory it gets in every other launch
    bool is_const, has_twin;
    bool is_pointer, is_flat; // a flat one has its index worked out in the source, as any pointer does
    bool is_exact;            // it is checked, and no index beyond `extents` passes
    Index extents[VIEW_MAX_RANK];
    View view;
    int axes[VIEW_MAX_RANK]; // of an owned one: the coordinate that indexes each dimension, or CHANNEL
    bool is_mirrored;        // along x
} Tensor;

// An element, which may be touched only where `guard` holds, unless that is NULL.
typedef struct Place {
    const char *text, *guard;
    const Element *element;
} Place;

// What holds where the next statement goes.
typedef struct Scope {
    uint32_t variable_count;
    int depth;
    int64_t trips; // of all the loops around it
    bool owns;     // the coordinates are inside the data
    bool may_sync; // the whole block gets here
    bool may_break, may_continue, may_finish, may_return;
    Index coordinates[3];
} Scope;

typedef struct Size {
    Index index;
    bool is_bound; // by a tensor's brackets
    bool rises;    // by one with each launch
} Size;

// Where one of a launch's arguments comes from.
typedef struct Slot {
    const Tensor *tensor;
    const Size *size;
} Slot;

typedef struct Generator {
    Arena *arena;
    Random random;
    Program *program;
    int rank;        // of the data
    Index domain[3]; // its sizes
    IndexType usual_type;
    int pointer_percent;
    int risk_percent;
    int risks_left; // mostly there is one, so that no other fault can hide the loss of its check
    bool is_cuda, is_large, has_barriers, has_warps, has_atomics, has_helpers, has_variables;
    bool loves_loops, loves_reals;
    bool is_plain; // its loops and barriers are a textbook's, which is what many passes look for
    int statements_left, names;
    uint32_t launch_count;
    size_t shared_limit;
    const Tensor *approximations;
    Vec(Size) sizes; // those that are parameters
    Vec(Tensor *) tensors;
    Vec(Index) variables;
    Scope scope;
    Vec(Slot) slots;
    Text helpers, declarations, body;
    Text statics; // the reference's shared arrays
} Generator;

#define spell(generator, ...) arena_format((generator)->arena, __VA_ARGS__)
#define chance(generator, percent) random_chance(&(generator)->random, percent)
#define between(generator, low, high) random_between(&(generator)->random, low, high)
#define number_of(generator, ...) random_of(&(generator)->random, int64_t, __VA_ARGS__)
#define word_of(generator, ...) random_of(&(generator)->random, const char *, __VA_ARGS__)

static inline int64_t block_threads(const Generator *generator) {
    const int64_t *block = generator->program->config.block;
    return block[0] * block[1] * block[2];
}

// As the source has it.
static inline int tensor_rank(const Tensor *tensor) { return tensor->is_flat ? 1 : tensor->view.rank; }

// The reference knows only the first name.
static inline const char *dialect_name(Generator *generator, const char *name, const char *cuda_name) {
    return generator->is_cuda ? spell(generator, KERNEL("%s") REFERENCE("%s"), cuda_name, name) : name;
}

// elements.c
extern const Element elements[ELEMENT_COUNT];
#define word_element (&elements[ELEMENT_UNSIGNED])
const Element *element_choose(Generator *generator);
const Element *element_between(Generator *generator, ElementKind first, ElementKind last);
// The type of its scalars if they are 16-bit floats, or NULL.
const char *element_half(const Element *element);
const char *element_topic(const Element *element);
char *elements_fill(Generator *generator, const Element *element, int64_t count, Content content);

// indices.c
extern const char *const index_type_names[];
IndexType index_type_choose(Generator *generator);
Index index_constant(Generator *generator, int64_t number);
// A constant, a parameter or a bound extent.
Index size_make(Generator *generator, int64_t number);
Index parameter_make(Generator *generator, int64_t number);
Index index_add(Generator *generator, Index a, Index b);
Index index_subtract(Generator *generator, Index a, Index b);
Index index_shift(Generator *generator, Index a, int64_t distance);
Index index_multiply(Generator *generator, Index a, Index b);
// `a` is not negative, and `divisor` is one positive number.
Index index_divide(Generator *generator, Index a, Index divisor);
Index index_remainder(Generator *generator, Index a, Index divisor);
Index index_variable(Generator *generator);
Index index_from_data(Generator *generator, const char *value);
Index index_make(Generator *generator, int depth);
// An index below `extent`, at least where `*guard` holds, to which it may add.
Index index_fit(Generator *generator, Index index, Index extent, const char **guard);
// Declares a variable that holds `value`.
Index index_declare(Generator *generator, const char *name, Index value);

// tensors.c
Tensor *tensor_new(Generator *generator, Role role, const Element *element, int rank, const Index *extents);
// Makes it a parameter, with memory behind it.
void tensor_allocate(Generator *generator, Tensor *tensor);
// The same in a buffer of its own, or makes it a variable of the module.
void tensor_allocate_apart(Generator *generator, Tensor *tensor, Content content);
// Whether to write one of the few mistakes that a kernel may have.
bool risk_take(Generator *generator, int rarity);
void outputs_make(Generator *generator);
// An output in which each cell of the data has a row of its own, for place_owned.
Tensor *rows_make(Generator *generator, const Element *element, Index length);
Tensor *input_make(Generator *generator, const Element *element, int rank, const Index *indices);
Place place_at(Generator *generator, const Tensor *tensor, const Index *indices);
Tensor *source_choose(Generator *generator, Index indices[VIEW_MAX_RANK]);
// Of `tensor`, with no guard. The indices are those that the source has.
const char *element_spell(Generator *generator, const Tensor *tensor, const Index *indices);
Place cell_at(Generator *generator, bool to_write, Index channel);
Place cell_choose(Generator *generator, bool to_write);
Place place_to_read(Generator *generator);
// `text` is NULL if there is none here.
Place place_to_write(Generator *generator);
Place place_owned(Generator *generator, const Tensor *tensor, Index channel);
// One scalar of the element.
Place place_field(Generator *generator, Place place);

// values.c
const char *place_read(Generator *generator, Place place);
// Converts any number to "int", "unsigned" or "long".
const char *integer_cast(Generator *generator, const char *type, const char *value);
const char *integer_make(Generator *generator, int depth);
const char *value_make(Generator *generator);
const char *condition_make(Generator *generator, int depth);

// reals.c
const char *real_make(Generator *generator, int depth);
const char *half_narrow(Generator *generator, const char *type, const char *value);
void arithmetic_make(Generator *generator);
void product_accumulate(Generator *generator);
void zeros_make(Generator *generator);
void approximations_call(Generator *generator);

// stores.c
// `op` is "", "+" or "-", and goes before the `=`.
void place_assign(Generator *generator, Place place, const char *op, const char *value);
void place_update(Generator *generator, Place place, const char *value);
void store_make(Generator *generator, Place place);
void results_store(Generator *generator);

// statements.c
void say(Generator *generator, const char *format, ...) PRINTF_LIKE(2, 3);
// `guard` may be NULL.
void say_guarded(Generator *generator, const char *guard, const char *format, ...) PRINTF_LIKE(3, 4);
const char *name_make(Generator *generator, const char *stem);
// Writes `heading {`, and returns the scope that braces_close goes back to.
Scope braces_open(Generator *generator, const char *heading);
void braces_close(Generator *generator, Scope outer, const char *ending);
void variable_add(Generator *generator, Index variable);
void statements_make(Generator *generator, int count);
void accumulate(Generator *generator, const char *guard, const char *value);
// Opens a scope in which the coordinates lie inside the data.
Scope domain_enter(Generator *generator, bool by_return);

// loops.c
void loop_make(Generator *generator);
// Walks along rows that are the thread's own. Returns false if that does not suit the place.
bool row_walk(Generator *generator);
// Two loops over the elements around `centre`, as far as a radius from memory reaches.
void neighbours_sum(Generator *generator, const Tensor *plane, const Index centre[2]);

// barriers.c
void exchange_make(Generator *generator);
void shared_exhaust(Generator *generator);

// warps.c
void warp_make(Generator *generator);

// atomics.c
void contention_make(Generator *generator);
void bin_count(Generator *generator, Place bin);
// An atomic on a cell that no other thread touches. Returns false if there is none for its type.
bool cell_swap(Generator *generator, Place cell);

// helpers.c
void helper_make(Generator *generator);
// Passes part of a row, if it finds one.
void span_make(Generator *generator);

// source.c
bool text_mentions(const char *text, const char *name);
// Also lists the slots.
void source_assemble(Generator *generator);

// launches.c
void launches_make(Generator *generator);
