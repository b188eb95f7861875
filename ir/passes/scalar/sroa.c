// Scalar replacement of aggregates: turns locals into SSA values. A local falls into slices, one for each
// scalar, and each slice gets phis where its stores meet.
//
// It needs a local whose address goes nowhere but into plain accesses at constant offsets, which cover the
// same bytes or none in common. Nothing else can then see its memory, and each load reads just what the last
// store to its slice wrote. A slice that was never written reads as zero.
#include "ir/analysis/joins.h"
#include "ir/passes/pass.h"

#include <stdlib.h>

typedef struct Definition {
    IrValue *value;
    const IrBlock *block;
    struct Definition *outer;
} Definition;

typedef struct Slice {
    int64_t offset;
    IrType type;
    IrValues accesses; // in the order of the blocks
    IrBlocks joins;
    Definition *latest;
} Slice;

typedef struct Local {
    IrValue *value;
    bool stays_in_memory;
    IrValues accesses;
    Vec(Slice) slices;
} Local;

typedef struct Place {
    Local *local;
    int64_t offset;
} Place;

typedef struct Promoter {
    Arena *scratch;
    IrFunction *function;
    Place *places; // by value id; an access has the place of its address
    uint32_t place_count;
    Vec(Local *) locals;
    Dominators dominators;
    Vec(Slice *) phi_slices; // by how far the id of a new phi is past `place_count`
} Promoter;

static int64_t access_size(const IrValue *access) {
    return access->op == IR_ZERO ? access->as.memory.size : ir_type_size(ir_access_type(access));
}

static bool use_is_simple(Promoter *promoter, IrValue *user, Place place) {
    if (user->op == IR_ELEMENT) {
        if (!ir_element_offset(user, &place.offset)) return false;
    } else {
        if ((user->op != IR_LOAD && user->op != IR_STORE && user->op != IR_ZERO) ||
            user->flags & IR_VOLATILE || place.offset < 0 ||
            place.offset > place.local->value->as.memory.size - access_size(user))
            return false;
        vec_push(promoter->scratch, &place.local->accesses, user);
    }
    promoter->places[user->id] = place;
    return true;
}

static void uses_collect(Promoter *promoter) {
    ir_each_instruction (value, promoter->function) {
        if (value->op == IR_LOCAL) {
            Local *local = promoter->places[value->id].local = arena_new(promoter->scratch, Local);
            local->value = value;
            vec_push(promoter->scratch, &promoter->locals, local);
        }
        if (value->op == IR_PHI || !value->operand_count || value->operands[0]->op == IR_LOAD) continue;
        Place place = promoter->places[value->operands[0]->id];
        if (place.local && !use_is_simple(promoter, value, place)) place.local->stays_in_memory = true;
    }
    ir_each_instruction (value, promoter->function)
        for (uint32_t i = value->op != IR_PHI; i < value->operand_count; i++) {
            Local *local = promoter->places[value->operands[i]->id].local;
            if (local && value->operands[i]->op != IR_LOAD) local->stays_in_memory = true;
        }
}

static int slice_compare(const void *a, const void *b) {
    const Slice *x = a, *y = b;
    return x->offset != y->offset ? (x->offset < y->offset ? -1 : 1) : (int)x->type - (int)y->type;
}

// The first slice that ends after `offset`, or the end of the list.
static Slice *slice_find(const Local *local, int64_t offset) {
    uint32_t low = 0, high = local->slices.count;
    while (low < high) {
        const Slice *middle = &local->slices.items[(low + high) / 2];
        if (middle->offset + ir_type_size(middle->type) > offset)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }
    return local->slices.items + low;
}

// Accesses must cover the same bytes or none in common. They may differ in type, as a union's members do.
static bool slices_cut(Promoter *promoter, Local *local) {
    vec_each (access, &local->accesses)
        if ((*access)->op != IR_ZERO)
            vec_push(
                promoter->scratch, &local->slices,
                (Slice){.offset = promoter->places[(*access)->id].offset, .type = ir_access_type(*access)});
    if (!local->slices.count) return true;
    qsort(local->slices.items, local->slices.count, sizeof(Slice), slice_compare);
    Slice *last = local->slices.items;
    vec_each (slice, &local->slices) {
        if (slice->offset >= last->offset + ir_type_size(last->type))
            *++last = *slice;
        else if (slice->offset != last->offset || ir_type_size(slice->type) != ir_type_size(last->type))
            return false;
    }
    local->slices.count = (uint32_t)(last - local->slices.items) + 1;
    return true;
}

#define each_slice_of(slice, place, access)                                                                  \
    for (Slice *slice = (place)->local->slices.count ? slice_find((place)->local, (place)->offset) : NULL;   \
         slice && slice <= &vec_last(&(place)->local->slices) &&                                             \
         slice->offset < (place)->offset + access_size(access);                                              \
         slice++)

static bool accesses_assign(Promoter *promoter, const Local *local) {
    vec_each (access, &local->accesses) {
        const Place *place = &promoter->places[(*access)->id];
        each_slice_of(slice, place, *access) {
            if (slice->offset < place->offset ||
                slice->offset + ir_type_size(slice->type) > place->offset + access_size(*access))
                return false;
            vec_push(promoter->scratch, &slice->accesses, *access);
        }
    }
    return true;
}

// Returns false, and adds none, if the phis would have too many operands.
static bool phis_add(Promoter *promoter) {
    Joins *joins = joins_new(promoter->scratch, promoter->function, &promoter->dominators);
    uint64_t operand_count = 0;
    Vec(Slice *) promoted = {0};
    vec_each (local, &promoter->locals)
        if (!(*local)->stays_in_memory)
            vec_each (slice, &(*local)->slices) vec_push(promoter->scratch, &promoted, slice);
    vec_each (slice, &promoted) {
        (*slice)->joins = joins_find(joins, &(*slice)->accesses);
        vec_each (join, &(*slice)->joins) operand_count += (*join)->predecessors.count;
        if (operand_count > LIMIT_JOINED) return false;
    }
    vec_each (slice, &promoted)
        vec_each (join, &(*slice)->joins) {
            ir_phi(promoter->function, *join, (*slice)->type);
            vec_push(promoter->scratch, &promoter->phi_slices, *slice);
        }
    return true;
}

static Slice *slice_of_phi(const Promoter *promoter, const IrValue *phi) {
    return phi->id < promoter->place_count ? NULL
                                           : promoter->phi_slices.items[phi->id - promoter->place_count];
}

// Blocks are visited in preorder, so a definition that does not dominate this block dominates no later one.
static IrValue *slice_read(const Promoter *promoter, Slice *slice, const IrBlock *block) {
    while (slice->latest && !dominates(&promoter->dominators, slice->latest->block, block))
        slice->latest = slice->latest->outer;
    return slice->latest ? slice->latest->value : ir_constant(promoter->function, slice->type, 0);
}

static void slice_write(Promoter *promoter, Slice *slice, const IrBlock *block, IrValue *value) {
    slice->latest =
        arena_copy(promoter->scratch, &(Definition){value, block, slice->latest}, sizeof(Definition));
}

static void instruction_rename(Promoter *promoter, IrValue *value) {
    const Place *place = &promoter->places[value->id];
    if (!place->local || place->local->stays_in_memory) return;
    IrBuilder builder = ir_builder_before(promoter->function, value);
    if (value->op == IR_LOAD) {
        IrValue *held = slice_read(promoter, slice_find(place->local, place->offset), value->block);
        ir_replace(value, ir_bitcast(&builder, held, value->type));
        return;
    }
    if (value->op == IR_STORE || value->op == IR_ZERO)
        each_slice_of(slice, place, value)
            slice_write(promoter, slice, value->block,
                        value->op == IR_ZERO ? ir_constant(promoter->function, slice->type, 0)
                                             : ir_bitcast(&builder, value->operands[1], slice->type));
    ir_remove(value);
}

static void block_rename(Promoter *promoter, IrBlock *block) {
    ir_each (value, block) {
        if (value->id < promoter->place_count)
            instruction_rename(promoter, value);
        else
            slice_write(promoter, slice_of_phi(promoter, value), block, value);
    }
    ir_each_successor (successor, block) {
        uint32_t index = ir_predecessor_index(successor, block);
        ir_each_phi (phi, successor) {
            Slice *slice = slice_of_phi(promoter, phi);
            if (slice) phi->operands[index] = slice_read(promoter, slice, block);
        }
    }
}

bool pass_sroa(Pass *pass) {
    IrFunction *function = pass->function;
    Promoter promoter = {.scratch = pass->scratch,
                         .function = function,
                         .places = arena_array(pass->scratch, Place, function->value_count),
                         .place_count = function->value_count};
    uses_collect(&promoter);
    bool changes = false;
    vec_each (local, &promoter.locals) {
        (*local)->stays_in_memory = (*local)->stays_in_memory || !slices_cut(&promoter, *local) ||
                                    !accesses_assign(&promoter, *local);
        changes |= !(*local)->stays_in_memory;
    }
    if (!changes) return false;
    promoter.dominators = dominators_find(pass->scratch, function);
    if (!phis_add(&promoter)) {
        pass_refuse(pass, OVER_LIMIT(JOINED), function->position);
        return false;
    }
    for (uint32_t i = 0; i < function->blocks.count; i++)
        block_rename(&promoter, promoter.dominators.preorder[i]);
    ir_tidy(function);
    return true;
}
