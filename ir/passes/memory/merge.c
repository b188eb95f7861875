// Merges the loads of a block that fall in one aligned chunk of up to 16 bytes into one load, where the first
// of them is; and likewise the stores, where the last is. A merged load may read bytes that nobody asked for,
// but only inside a chunk that holds a wanted one, so it cannot reach another page.
#include "ir/analysis/addresses.h"
#include "ir/passes/pass.h"

enum { WIDEST = 16, OPEN_LIMIT = 2048 };

typedef struct Member {
    IrValue *access;
    uint32_t index; // in the chunk
} Member;

typedef struct Chunk {
    Access span;
    uint32_t element_size, alignment;
    bool is_open;
    Vec(Member) members; // in the block's order
} Chunk;

typedef struct Merger {
    Arena *scratch;
    IrFunction *function;
    Ranges ranges;
    Origins origins;
    IrOp op; // loads or stores
    bool may_pad;
    Map by_place;
    Vec(Chunk *) open;
    Vec(Chunk *) closed;
} Merger;

static IrValue *address_of_index(IrBuilder *builder, const Chunk *chunk, const Member *member,
                                 uint32_t index) {
    return ir_offset(builder, member->access->operands[0],
                     ((int64_t)index - member->index) * chunk->element_size);
}

static void loads_merge(IrFunction *function, const Chunk *chunk) {
    const Member *first = chunk->members.items;
    uint32_t differing = 0;
    vec_each (member, &chunk->members) differing |= member->index ^ first->index;
    uint32_t count = differing ? 2U << (31 - __builtin_clz(differing)) : 1, start = first->index & -count;
    IrType type = first->access->type;
    IrBuilder builder = ir_builder_before(function, first->access);
    IrValue *loaded =
        count == 1 ? first->access
                   : ir_load_many(&builder, type, count, address_of_index(&builder, chunk, first, start),
                                  count * chunk->element_size);
    vec_each (member, &chunk->members) {
        if (member->access == loaded) continue;
        builder = ir_builder_before(function, member->access);
        IrValue *element = count > 1 ? ir_extract(&builder, loaded, member->index - start, type) : loaded;
        ir_replace(member->access, ir_bitcast(&builder, element, member->access->type));
    }
}

// The longest aligned run of stored elements that starts at `start`.
static uint32_t run_length(IrValue *const *values, uint32_t start, uint32_t capacity) {
    uint32_t filled = 0, count = 1;
    while (start + filled < capacity && values[start + filled]) filled++;
    while (2 * count <= filled && start % (2 * count) == 0) count *= 2;
    return count;
}

static void stores_merge(IrFunction *function, const Chunk *chunk) {
    const Member *last = &vec_last(&chunk->members);
    IrBuilder builder = ir_builder_before(function, last->access);
    IrValue *values[WIDEST] = {0}, *operands[1 + WIDEST];
    vec_each (member, &chunk->members) values[member->index] = member->access->operands[1];
    for (uint32_t start = 0, count; start < WIDEST; start += count) {
        count = run_length(values, start, WIDEST);
        if (!values[start]) continue;
        operands[0] = address_of_index(&builder, chunk, last, start);
        for (uint32_t i = 0; i < count; i++)
            operands[1 + i] = ir_bitcast(&builder, values[start + i], values[start]->type);
        IrValue *store =
            ir_emit(&builder, count > 1 ? IR_STORE_MANY : IR_STORE, IR_VOID, 1 + count, operands);
        store->as.memory.alignment =
            chunk->alignment < chunk->element_size ? chunk->alignment : count * chunk->element_size;
    }
    vec_each (member, &chunk->members) ir_remove(member->access);
}

// Whether `instruction` keeps later members from joining the earlier ones.
static bool separates(const Merger *merger, const Chunk *chunk, const IrValue *instruction,
                      const Access *access) {
    const Origins *origins = &merger->origins;
    unsigned effects = ir_effects(instruction),
             conflicts = merger->op == IR_LOAD ? IR_WRITES : IR_READS | IR_WRITES;
    if (effects & IR_ORDERS &&
        (hears_outside(instruction) || origins_any_overlap(origins, &origins->written, chunk->span.origin)))
        return true;
    if (!access) return origin_is_touched(origins, chunk->span.origin, instruction, conflicts);
    return effects & conflicts && accesses_may_overlap(origins, &chunk->span, access);
}

// Closes the chunks that an instruction separates, or all of them if it is NULL.
static void chunks_close(Merger *merger, const IrValue *instruction, const Access *access, const Chunk *own) {
    uint32_t kept = 0;
    vec_each (at, &merger->open) {
        Chunk *chunk = *at;
        chunk->is_open = instruction && (chunk == own || !separates(merger, chunk, instruction, access));
        if (chunk->is_open)
            merger->open.items[kept++] = chunk;
        else if (chunk->members.count > 1)
            vec_push(merger->scratch, &merger->closed, chunk);
    }
    merger->open.count = kept;
}

// Arrays that take more than every device has may fill one to the byte.
static bool shared_has_room(const IrModule *module) {
    enum { LEAST_SHARED_BYTES = 48 << 10 };
    uint64_t total = 0, odd = 0;
    vec_each (global, &module->globals) {
        if ((*global)->space != IR_SPACE_SHARED) continue;
        total += (*global)->size;
        odd |= (*global)->size % WIDEST;
    }
    return !odd || total <= LEAST_SHARED_BYTES;
}

// A shared array can simply be aligned, and padded, for the widest access.
static void base_align(IrValue *base) {
    if (base->op != IR_GLOBAL || base->as.global->space != IR_SPACE_SHARED) return;
    IrGlobal *array = base->as.global;
    if (array->size < WIDEST) return;
    if (array->alignment < WIDEST) array->alignment = WIDEST;
    array->size = (array->size + WIDEST - 1) & -(uint64_t)WIDEST;
}

// Only a tensor or a shared array has room around its elements that LLVM will not reason about.
static uint32_t chunk_size(const Merger *merger, const Access *access) {
    const IrValue *base = access->address.base;
    bool is_roomy = base->op == IR_GLOBAL
                        ? base->as.global->size % WIDEST == 0
                        : base->op == IR_SHARED_AT || (base->op == IR_PARAMETER && !base->as.parameter.size);
    uint32_t size = is_roomy ? address_alignment(&merger->ranges, &access->address, WIDEST) : 0;
    return size > access->size && access->address.offset.constant % access->size == 0 ? size : 0;
}

static Chunk *chunk_join(Merger *merger, IrValue *instruction, const Access *access) {
    if (merger->may_pad) base_align(access->address.base);
    uint32_t size = chunk_size(merger, access);
    Chunk wanted = {.span = *access,
                    .element_size = (uint32_t)access->size,
                    .alignment = size ? size : instruction->as.memory.alignment,
                    .is_open = true};
    Linear *offset = &wanted.span.address.offset;
    if (size) {
        wanted.span.size = size;
        offset->constant &= -(int64_t)size;
    }
    int64_t key[3 + 2 * LINEAR_MAX_TERMS] = {access->address.base->id, access->size, offset->constant},
                        length = 3;
    linear_each (term, offset) {
        key[length++] = term->atom->id;
        key[length++] = term->factor;
    }
    MapEntry *entry = map_enter(merger->scratch, &merger->by_place, key, (size_t)length * sizeof *key);
    Chunk *chunk = entry->value;
    if (!chunk || !chunk->is_open) {
        chunk = entry->value = arena_copy(merger->scratch, &wanted, sizeof wanted);
        vec_push(merger->scratch, &merger->open, chunk);
    }
    vec_push(merger->scratch, &chunk->members,
             (Member){instruction,
                      (uint32_t)((access->address.offset.constant - offset->constant) / access->size)});
    return chunk;
}

static void block_survey(Merger *merger, IrBlock *block) {
    ir_each (value, block) {
        unsigned effects = ir_effects(value);
        if (!(effects & (IR_READS | IR_WRITES | IR_ORDERS))) continue;
        if (merger->open.count > OPEN_LIMIT) chunks_close(merger, NULL, NULL, NULL);
        bool is_plain = is_plain_access(value);
        Access access = is_plain ? access_of(&merger->ranges, &merger->origins, value) : (Access){0};
        const Chunk *own = is_plain && value->op == merger->op ? chunk_join(merger, value, &access) : NULL;
        if (merger->op == IR_STORE || effects != IR_READS)
            chunks_close(merger, value, is_plain ? &access : NULL, own);
    }
    chunks_close(merger, NULL, NULL, NULL);
}

static bool accesses_merge(Pass *pass, IrOp op) {
    IrFunction *function = pass->function;
    Merger merger = {.scratch = pass->scratch,
                     .function = function,
                     .ranges = ranges_find(pass->scratch, function, pass->box),
                     .op = op,
                     .may_pad = shared_has_room(function->module)};
    merger.origins = origins_find(pass->scratch, function);
    ir_each_block (block, function) block_survey(&merger, block);
    vec_each (chunk, &merger.closed) (op == IR_LOAD ? loads_merge : stores_merge)(function, *chunk);
    ir_tidy(function);
    return merger.closed.count;
}

bool pass_merge_loads(Pass *pass) { return accesses_merge(pass, IR_LOAD); }
bool pass_merge_stores(Pass *pass) { return accesses_merge(pass, IR_STORE); }
