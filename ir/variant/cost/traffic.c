// Each count is of the granules in a lattice (ir/analysis/lattice.h). Repeated over a tile's lanes, an access
// gives the instructions that are left after sharing and merging. Over a warp it gives one instruction's
// lines and sectors, and over a block and its loops the sectors that the cache must fetch.
#include "ir/variant/cost/demand.h"

#include "ir/passes/loops/row_alignment.h"
#include "ir/passes/memory/runs.h"

#include <math.h>

enum { BANKS = LINE_BYTES / WORD_BYTES, FIRST_LOOP = 3 }; // repetitions begin with the axes
enum { LONG_ROW_BYTES = 3 * LINE_BYTES / 2, SELECTS_PER_WORD = 2 };

static const double line_cycles = 0.84;        // to look up one line's tag
static const double wide_cycles = 0.36;        // for each word of an access, even if all threads share it
static const double scatter = 1.3;             // the elements between neighbours that have no stride along x
static const double cache_share = 0.8;         // of the cache that one group can count on
static const double store_line_cost = 0.63;    // in sectors, for each line that a store touches
static const double partial_sector_cost = 1.1; // the same, for each sector's worth of gaps that it leaves

// For ragged accesses.
static const double unmerged_share = 0.45; // of what merging would save, that is lost for any size
static const double ragged_gap_cost = 2;   // what they add to partial_sector_cost
static const double seam_cost = 4; // in sectors, for the end of a block's row, which another block completes

static bool is_scattered(const Repetition *repetition) { return repetition->stride.kind == STRIDE_VARYING; }

// `distance` is in logical threads, or in iterations. Even an address with no stride is mostly near that of
// the next thread along x, as in resampling or a sparse matrix; along the rest it is taken to be anywhere.
static void repeat(Lattice *lattice, const AccessFeatures *access, uint32_t along, double distance,
                   double count) {
    const Repetition *repetition = &access->repetitions[along];
    if (!is_scattered(repetition))
        lattice_repeat(lattice, (double)repetition->stride.step * distance, count);
    else if (along == 0)
        lattice_repeat(lattice, scatter * access->size * distance, count);
    else
        lattice->copies *= count;
}

static uint32_t alignment_along(uint32_t alignment, const Repetition *repetition, double distance) {
    return alignment_after(alignment,
                           is_scattered(repetition) ? 1 : (double)repetition->stride.step * distance);
}

// Of the first lane's address, in every thread of `span` and every unrolled iteration. A span of one gives
// the alignment in each thread, and a larger one that in the first of each warp or block.
static uint32_t alignment_of(const Mapping *mapping, const AccessFeatures *access, const double span[3]) {
    uint32_t alignment = access->alignment;
    for (uint32_t i = 0; i < access->repetition_count; i++) {
        double distance = i < FIRST_LOOP    ? mapping->thread_step[i] * span[i]
                          : i == FIRST_LOOP ? mapping->unroll
                                            : 1;
        alignment = alignment_along(alignment, &access->repetitions[i], distance);
    }
    return alignment > access->size ? alignment : access->size;
}

static bool is_hoisted(const BlockFeatures *block, const AccessFeatures *access) {
    return block->overlaps && !access->is_store &&
           access->repetitions[FIRST_LOOP].stride.kind <= STRIDE_UNIFORM;
}

// What one hardware thread accesses in one unrolled iteration. Lanes that diverge share nothing.
static Lattice thread_lattice(const Mapping *mapping, const BlockFeatures *block,
                              const AccessFeatures *access) {
    Lattice lattice = {access->offsets, access->size, alignment_of(mapping, access, (double[]){1, 1, 1}),
                       .copies = 1};
    for (uint32_t axis = 0; axis < 2; axis++) {
        const Repetition *along = &access->repetitions[axis];
        if (block->divergent & 1 << axis) lattice.alignment = alignment_along(lattice.alignment, along, 1);
        if (block->divergent & 1 << axis || is_scattered(along))
            lattice.copies *= mapping->lanes[axis];
        else
            repeat(&lattice, access, axis, mapping->lane_step[axis], mapping->lanes[axis]);
    }
    if (mapping->unroll == 1) return lattice;
    if (block->overlaps && !is_scattered(&access->repetitions[FIRST_LOOP]))
        repeat(&lattice, access, FIRST_LOOP, 1, mapping->unroll);
    else
        lattice.copies *= mapping->unroll;
    return lattice;
}

// An access is ragged if it steps between long rows that are not aligned alike. Gives the alignment that a
// variant for any size can count on, or else zero.
static uint32_t ragged_alignment(const Mapping *mapping, const AccessFeatures *access) {
    uint32_t alignment = CHUNK_MAX_SIZE;
    for (const Repetition *along = access->repetitions;
         along < access->repetitions + access->repetition_count; along++)
        if (!is_scattered(along) && along->stride.step / LONG_ROW_BYTES)
            alignment = alignment_along(alignment, along, 1);
    if (alignment == CHUNK_MAX_SIZE || access->is_shared || machine_is_cpu(mapping->machine)) return 0;
    return (uint32_t)fmax(fmin(alignment, WORD_BYTES), access->size);
}

// The granules in the first row of those that a thread accesses.
static double row_granules(Lattice thread, uint32_t granule) {
    Offsets *offsets = &thread.offsets;
    while (thread.count && thread.dimensions[thread.count - 1].step >= LONG_ROW_BYTES) thread.count--;
    while (vec_last(offsets) - offsets->items[0] >= LONG_ROW_BYTES) offsets->count--;
    thread.copies = 1;
    return lattice_granules(&thread, granule);
}

// As in ir/passes/loops/row_alignment.h.
static bool row_gets_aligned(const Mapping *mapping, const BlockFeatures *block,
                             const AccessFeatures *access) {
    return access->is_store && volume_of(mapping->lanes) == 1 && block->overlaps &&
           block->trips >= LEAST_ALIGNED_ROW && access->repetitions[FIRST_LOOP].stride.step == access->size &&
           mapping->unroll * access->size >= CHUNK_MAX_SIZE;
}

// The instructions of a ragged access, which would be `merged` if the length of its rows were known. Adds
// those that realign it.
static double ragged_count(Traffic *traffic, const Mapping *mapping, const BlockFeatures *block,
                           const AccessFeatures *access, const Lattice *thread, double merged) {
    uint32_t granule = ragged_alignment(mapping, access);
    double granules = lattice_granules(thread, granule), row = row_granules(*thread, granule);
    double per_chunk = (double)CHUNK_MAX_SIZE / granule;
    if (row_gets_aligned(mapping, block, access)) return granules / per_chunk;
    if (access->is_store || row < LEAST_RUN_LOADS ||
        !run_is_worth_realigning(access->size, access->repetitions->stride))
        return merged + unmerged_share * fmax(0, granules - merged);
    traffic->instructions += SELECTS_PER_WORD * granules * granule / WORD_BYTES / mapping->unroll;
    return granules / row * (ceil(row / per_chunk) + 1);
}

// The most different words that a warp's instruction wants from one bank.
static double bank_conflicts(const Mapping *mapping, const AccessFeatures *access, double width) {
    int64_t steps[2], counts[2], unit = (int64_t)fmax(width, WORD_BYTES), previous = INT64_MIN;
    for (int axis = 0; axis < 2; axis++) {
        // Only a step's low bits choose a bank, so a long one is cut short of overflow.
        int64_t step = access->repetitions[axis].stride.step;
        steps[axis] = step % IMAGE_SMALL_LIMIT * (int64_t)mapping->thread_step[axis];
        counts[axis] = step ? (int64_t)mapping->warp[axis] : 1;
    }
    uint8_t wanted[BANKS] = {0}, most = 1;
    for (int64_t y = 0; y < counts[1]; y++)
        for (int64_t x = 0; x < counts[0]; x++) {
            int64_t place = (x * steps[0] + y * steps[1]) / unit;
            uint8_t *bank = &wanted[(uint64_t)place % (uint64_t)(LINE_BYTES / unit)];
            if (place != previous && ++*bank > most) most = *bank;
            previous = place;
        }
    return most;
}

// A core loads or stores a vector at once only if its lanes are adjacent, or all the same. Otherwise it
// extracts each lane's address, and then moves its value.
static double vector_cycles(const Mapping *mapping, const AccessFeatures *access) {
    const Repetition *x = access->repetitions;
    double step = (double)x->stride.step * mapping->thread_step[0];
    return !is_scattered(x) && (step == 0 || step == access->size) ? 1 : 2 * mapping->machine->warp;
}

// For one instruction that moves `width` bytes in each thread.
static void instruction_add(Traffic *traffic, const Mapping *mapping, const AccessFeatures *access,
                            double width, double count) {
    double first = access->offsets.items[access->offsets.count / 2];
    first = floor(first / width) * width;
    Lattice warp = {{&first, 1, 1}, width, alignment_of(mapping, access, mapping->warp), .copies = 1};
    bool is_ragged = ragged_alignment(mapping, access);
    if (is_ragged && access->is_store) warp.alignment = (uint32_t)width;
    for (uint32_t axis = 0; axis < 3; axis++)
        repeat(&warp, access, axis, mapping->thread_step[axis], mapping->warp[axis]);
    double lines = access->is_shared ? 0 : lattice_granules(&warp, LINE_BYTES);
    double cycles = machine_is_cpu(mapping->machine)
                        ? vector_cycles(mapping, access)
                        : fmax(fmax(bank_conflicts(mapping, access, width), wide_cycles * width / WORD_BYTES),
                               line_cycles * lines);
    traffic->instructions += count;
    traffic->cache_cycles += count * cycles;
    if (!access->is_store || access->is_shared) return;
    traffic->stores += count;
    // The first level writes through, so each store reaches the second by itself.
    double sectors = lattice_granules(&warp, SECTOR_BYTES),
           gaps = sectors - lattice_granules(&warp, 1) / SECTOR_BYTES;
    bool rows_are_tall = access->repetitions->stride.step / LONG_ROW_BYTES;
    if (is_ragged)
        traffic->store_sectors +=
            count * (ragged_gap_cost * fmax(gaps, 0) +
                     seam_cost * volume_of(mapping->warp) / mapping->block[rows_are_tall]);
    traffic->store_sectors +=
        count * (sectors + store_line_cost * lines + partial_sector_cost * fmax(gaps, 0));
}

// The sectors that a block fetches, for each iteration. A loop's iterations reuse each other's data as long
// as one of them fits the cache, beside the same iteration of every other block on the multiprocessor.
static double block_misses(const Mapping *mapping, const BlockFeatures *block, const AccessFeatures *access) {
    Lattice lattice = {access->group_offsets, access->size, alignment_of(mapping, access, mapping->block),
                       .copies = 1};
    for (uint32_t axis = 0; axis < 3; axis++) {
        repeat(&lattice, access, axis, mapping->lane_step[axis], mapping->lanes[axis]);
        repeat(&lattice, access, axis, mapping->thread_step[axis], mapping->block[axis]);
    }
    double room = cache_share * mapping->machine->cache_bytes / mapping->neighbours, iterations = 1;
    for (uint32_t i = FIRST_LOOP; i < access->repetition_count; i++) {
        bool is_held = i == FIRST_LOOP && is_hoisted(block, access);
        if (!is_held && fmin(lattice_granules(&lattice, SECTOR_BYTES) * SECTOR_BYTES, access->span) > room)
            break;
        repeat(&lattice, access, i, 1, access->repetitions[i].count);
        iterations *= fmax(access->repetitions[i].count, 1);
    }
    // Blocks that all read the same small array, or walk one in step, fetch it once between them.
    return fmin(lattice_granules(&lattice, SECTOR_BYTES), access->span / SECTOR_BYTES / mapping->neighbours) /
           iterations;
}

static void access_add(Traffic *traffic, const Mapping *mapping, const BlockFeatures *block,
                       const AccessFeatures *access) {
    Lattice thread = thread_lattice(mapping, block, access);
    uint32_t chunk = mapping->merges ? alignment_after(CHUNK_MAX_SIZE, thread.alignment) : access->size;
    double elements = lattice_granules(&thread, access->size);
    double count = chunk > access->size ? fmin(elements, lattice_granules(&thread, chunk)) : elements;
    if (mapping->merges && ragged_alignment(mapping, access))
        count = fmin(elements, ragged_count(traffic, mapping, block, access, &thread, count));
    double width = fmin(exp2(ceil(log2(elements / count))) * access->size, CHUNK_MAX_SIZE);
    double words = count * ceil(width / WORD_BYTES), iterations = mapping->unroll;
    if (is_hoisted(block, access)) {
        iterations = block->trips;
        traffic->held_words += words;
    }
    instruction_add(traffic, mapping, access, width, count / iterations);
    if (access->is_store || access->is_shared) return;
    traffic->words += words / iterations;
    if (access->group_offsets.count)
        traffic->misses +=
            block_misses(mapping, block, access) / ceil(volume_of(mapping->block) / mapping->machine->warp);
}

Traffic traffic_find(const Mapping *mapping, const BlockFeatures *block) {
    Traffic traffic = {0};
    vec_each (access, &block->accesses) access_add(&traffic, mapping, block, access);
    return traffic;
}
