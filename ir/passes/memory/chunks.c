#include "ir/passes/memory/chunks.h"

enum { OPEN_LIMIT = 2048 };

typedef struct Merger {
    Arena *scratch;
    Accesses accesses;
    IrOp op;
    bool only_vectors, may_pad;
    Map promises; // the alignments that types promise in this block, by family and size of element
    Map by_place;
    Vec(Chunk *) open;
    Vec(Chunk *) closed;
} Merger;

// The chunks of a family have `size` bytes, and one of them starts at the constant `start`.
typedef struct Alignment {
    uint32_t size;
    int64_t start;
} Alignment;

// Whether `instruction` keeps later members from joining the earlier ones.
static bool separates(const Merger *merger, const Chunk *chunk, const IrValue *instruction,
                      const Access *access) {
    const Origins *origins = &merger->accesses.origins;
    unsigned effects = ir_effects(instruction),
             conflicts = merger->op == IR_LOAD ? IR_WRITES : IR_READS | IR_WRITES;
    if (effects & IR_ORDERS && (sees_external_writes(instruction) ||
                                origins_any_overlap(origins, &origins->written, chunk->span.origin)))
        return true;
    if (!access) return origin_is_touched(origins, chunk->span.origin, instruction, conflicts);
    return effects & conflicts && accesses_may_overlap(&merger->accesses, &chunk->span, access);
}

static bool chunk_is_worth_merging(const Chunk *chunk) {
    uint32_t filled = 0;
    vec_each (member, &chunk->members) filled |= 1U << member->index;
    return chunk->needs_all ? filled + 1 == 1U << chunk->span.size / chunk->element_size
                            : chunk->members.count > 1;
}

// Closes the chunks that an instruction separates, or all of them if it is NULL.
static void chunks_close(Merger *merger, const IrValue *instruction, const Access *access, const Chunk *own) {
    uint32_t kept = 0;
    vec_each (at, &merger->open) {
        Chunk *chunk = *at;
        chunk->is_open = instruction && (chunk == own || !separates(merger, chunk, instruction, access));
        if (chunk->is_open)
            merger->open.items[kept++] = chunk;
        else if (chunk_is_worth_merging(chunk))
            vec_push(merger->scratch, &merger->closed, chunk);
    }
    merger->open.count = kept;
}

// Whether shared arrays may be padded. Arrays that need more than the 48 KiB that every device has may be
// sized to fill one device exactly.
static bool shared_has_room(const IrModule *module) {
    enum { LEAST_SHARED_BYTES = 48 << 10 };
    uint64_t total = 0, odd = 0;
    vec_each (global, &module->globals) {
        if ((*global)->space != IR_SPACE_SHARED) continue;
        total += (*global)->size;
        odd |= (*global)->size % CHUNK_MAX_SIZE;
    }
    return !odd || total <= LEAST_SHARED_BYTES;
}

// A shared array can simply be aligned, and padded, for the widest access.
static void base_align(IrValue *base) {
    if (base->op != IR_GLOBAL || base->as.global->space != IR_SPACE_SHARED) return;
    IrGlobal *array = base->as.global;
    if (array->size < CHUNK_MAX_SIZE) return;
    if (array->alignment < CHUNK_MAX_SIZE) array->alignment = CHUNK_MAX_SIZE;
    array->size = size_round_up(array->size, CHUNK_MAX_SIZE);
}

// The alignment that the access analysis proves. A merged load may read past its members, so this is zero
// unless that cannot leave an object whose size LLVM knows.
static Alignment alignment_proved(const Merger *merger, const Access *access) {
    IrValue *base = access->address.base;
    if (merger->may_pad) base_align(base);
    bool is_roomy = base->op == IR_GLOBAL
                        ? base->as.global->size % CHUNK_MAX_SIZE == 0
                        : base->op == IR_SHARED_AT || (base->op == IR_PARAMETER && !base->as.parameter.size);
    return (Alignment){
        is_roomy ? address_alignment(&merger->accesses.ranges, &access->address, CHUNK_MAX_SIZE) : 0, 0};
}

// The size of the vector that a load or a store may be the first lane of, or 0.
static uint32_t vector_size(const IrValue *access) {
    uint32_t size =
        access->as.memory.alignment < CHUNK_MAX_SIZE ? access->as.memory.alignment : CHUNK_MAX_SIZE;
    IrType type = ir_access_type(access);
    return size > ir_type_size(type) && type != IR_I1 && ir_address_root(access->operands[0])->op != IR_LOCAL
               ? size
               : 0;
}

static Alignment alignment_promised(Merger *merger, const Access *access, uint32_t family) {
    int64_t key[] = {family, access->size};
    MapEntry *entry = map_enter(merger->scratch, &merger->promises, key, sizeof key);
    if (!entry->value) entry->value = arena_new(merger->scratch, Alignment);
    Alignment *known = entry->value,
              own = {vector_size(access->instruction), access->address.offset.constant};
    if (own.size > known->size) *known = own;
    return *known;
}

static bool alignment_helps(Alignment alignment, const Access *access) {
    return alignment.size > access->size &&
           ((Wide)access->address.offset.constant - alignment.start) % access->size == 0;
}

// Adds an access to its chunk. If no alignment larger than its size is known, the chunk is just the access,
// and only repeats of it can join.
static Chunk *chunk_join(Merger *merger, const Access *access) {
    uint32_t family = access_family(&merger->accesses, access);
    Chunk wanted = {.span = *access,
                    .element_size = (uint32_t)access->size,
                    .alignment = access->instruction->as.memory.alignment,
                    .is_open = true};
    Alignment alignment = merger->only_vectors ? (Alignment){0} : alignment_proved(merger, access);
    if (!alignment_helps(alignment, access)) {
        alignment = alignment_promised(merger, access, family);
        wanted.needs_all = alignment_helps(alignment, access);
    }
    int64_t *start = &wanted.span.address.offset.constant, within = 0;
    if (alignment_helps(alignment, access)) {
        wanted.span.size = wanted.alignment = alignment.size;
        within = (int64_t)(((Wide)*start - alignment.start) & (alignment.size - 1));
        *start = (int64_t)((uint64_t)*start - (uint64_t)within);
    } else if (merger->only_vectors) {
        return NULL;
    }
    int64_t key[] = {family, access->size, *start, wanted.span.size};
    MapEntry *entry = map_enter(merger->scratch, &merger->by_place, key, sizeof key);
    Chunk *chunk = entry->value;
    if (!chunk || !chunk->is_open) {
        chunk = entry->value = arena_copy(merger->scratch, &wanted, sizeof wanted);
        vec_push(merger->scratch, &merger->open, chunk);
    }
    vec_push(merger->scratch, &chunk->members,
             (Member){access->instruction, (uint32_t)(within / access->size)});
    return chunk;
}

static void block_scan(Merger *merger, IrBlock *block) {
    merger->promises = (Map){0};
    ir_each (value, block) {
        unsigned effects = ir_effects(value);
        // The general variant must make every store that precedes a failed check, so none moves past a check.
        if (merger->open.count > OPEN_LIMIT || (merger->only_vectors && effects & IR_FAULTS))
            chunks_close(merger, NULL, NULL, NULL);
        if (!(effects & (IR_READS | IR_WRITES | IR_ORDERS))) continue;
        bool is_plain = is_plain_access(value);
        Access access = is_plain ? access_of(&merger->accesses, value) : (Access){0};
        const Chunk *own = is_plain && value->op == merger->op ? chunk_join(merger, &access) : NULL;
        if (merger->op == IR_STORE || effects != IR_READS)
            chunks_close(merger, value, is_plain ? &access : NULL, own);
    }
    chunks_close(merger, NULL, NULL, NULL);
}

static bool has_vectors(const IrFunction *function, IrOp op) {
    ir_each_instruction (value, function)
        if (value->op == op && vector_size(value)) return true;
    return false;
}

bool chunks_merge(Pass *pass, IrOp op, void (*merge)(IrFunction *function, const Chunk *chunk)) {
    IrFunction *function = pass->function;
    if (pass->merges_only_vectors && !has_vectors(function, op)) return false;
    Merger merger = {.scratch = pass->scratch,
                     .accesses = accesses_find(pass->scratch, function, pass->box),
                     .op = op,
                     .only_vectors = pass->merges_only_vectors,
                     .may_pad = shared_has_room(function->module)};
    ir_each_block (block, function) block_scan(&merger, block);
    vec_each (chunk, &merger.closed) merge(function, *chunk);
    ir_tidy(function);
    return merger.closed.count;
}
