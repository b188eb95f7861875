// The generator knows the launch, so it knows the bounds of each index that it writes, and guards, clamps or
// wraps those that may leave their tensor. A thread writes only the cells that its coordinates own, and
// reads another's only between barriers. Data is unsigned or floating, so that no signed arithmetic
// overflows.
#pragma once

#include "tests/harness/random.h"
#include "tests/optimizer/program.h"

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
    ROLE_PRIVATE,   // a local array
    ROLE_EXCHANGED, // written by the block before the last barrier
    ROLE_HIDDEN,    // out of bounds for random accesses
} Role;

enum { CHANNEL = 3 };

typedef struct Tensor {
    const char *name;
    Role role;
    const Element *element;
    bool is_parameter, is_const, has_twin;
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
    bool may_break, may_continue, may_finish;
    Index coordinates[3];
} Scope;

typedef struct Size {
    Index index;
    bool is_bound; // by a tensor's brackets
} Size;

typedef struct Generator {
    Arena *arena;
    Random random;
    Program *program;
    int rank;        // of the data
    Index domain[3]; // its sizes
    IndexType usual_type;
    int pointer_percent;
    int risk_percent; // zero after the first risk, so that no other fault can hide the loss of its check
    bool has_barriers, has_atomics, is_large, loves_loops, may_fault;
    int statements_left, names;
    Vec(Size) sizes; // those that are parameters
    Vec(Tensor *) tensors;
    Vec(Index) variables;
    Scope scope;
    Text declarations, body;
} Generator;

#define spell(generator, ...) arena_format((generator)->arena, __VA_ARGS__)
#define chance(generator, percent) random_chance(&(generator)->random, percent)
#define between(generator, low, high) random_between(&(generator)->random, low, high)
#define number_of(generator, ...) random_of(&(generator)->random, int64_t, __VA_ARGS__)
#define word_of(generator, ...) random_of(&(generator)->random, const char *, __VA_ARGS__)

// indices.c
extern const char *const index_type_names[];
IndexType index_type_choose(Generator *generator);
Index index_constant(Generator *generator, int64_t number);
// A constant, a parameter or a bound extent.
Index size_make(Generator *generator, int64_t number);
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
const Element *element_choose(Generator *generator);
extern const Element *const word_element;
// Whether to write the one mistake that a kernel may have.
bool risk_take(Generator *generator, int rarity);
void outputs_make(Generator *generator);
Tensor *input_make(Generator *generator, const Element *element, int rank, const Index *indices);
Place place_at(Generator *generator, const Tensor *tensor, const Index *indices);
Tensor *source_choose(Generator *generator, Index indices[VIEW_MAX_RANK]);
Place cell_choose(Generator *generator, bool to_write);
Place place_to_read(Generator *generator);
// `text` is NULL if there is none here.
Place place_to_write(Generator *generator);
Place place_owned(Generator *generator, const Tensor *tensor, Index channel);
// One scalar of the element.
Place place_field(Generator *generator, Place place);

// values.c
const char *place_read(Generator *generator, Place place);
const char *integer_make(Generator *generator, int depth);
const char *value_make(Generator *generator);
const char *condition_make(Generator *generator, int depth);

// statements.c
void say(Generator *generator, const char *format, ...) PRINTF_LIKE(2, 3);
const char *name_make(Generator *generator, const char *stem);
// Writes `heading {`, and returns the scope that scope_close goes back to.
Scope scope_open(Generator *generator, const char *heading);
void scope_close(Generator *generator, Scope outer, const char *ending);
void variable_add(Generator *generator, Index variable);
void statements_make(Generator *generator, int count);
void accumulate(Generator *generator, const char *guard, const char *value);
void place_update(Generator *generator, Place place, const char *value);
// Opens a scope in which the coordinates lie inside the data.
Scope domain_enter(Generator *generator, bool by_return);
void results_store(Generator *generator);

// loops.c
void loop_make(Generator *generator);

// barriers.c
void exchange_make(Generator *generator);
