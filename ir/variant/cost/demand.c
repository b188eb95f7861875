// Sums a warp's demand over the basic blocks of a body.
#include "ir/variant/cost/demand.h"
#include "ir/passes/loops/staging.h"
#include "ir/passes/loops/unrolling.h"
#include "ir/variant/cost/cost.h"

#include <math.h>

static const double index_cost = 0.41;           // the instructions that compute an index, once for a tile
static const double lane_index_cost = 0.16;      // and those for each lane that needs it
static const double divergence_cost = 0.031;     // a share, for each doubling of the lanes that run in turn
static const double unrolled_size = 250;         // to which LLVM and the assembler unroll a loop unasked
static const double cached_instructions = 38000; // code of this size runs at half speed

static const double hit_latency = 15;
static const double miss_latency = 150;   // what a load from the second level adds to that
static const double memory_latency = 390; // and what one from device memory adds again
static const double chain_latency = 2.3;  // of each instruction that waits for the one before
static const double issue_latency = 1.9;  // between any two instructions of a warp
static const double barrier_latency = 29;

static const double base_registers = 6.9;
static const double live_registers = 1.2;   // for each live word
static const double flight_registers = 1.5; // for each word that is being loaded
static const double words_in_flight = 50;   // the most that a thread loads at once
static const double spill_cost = 1.1;       // the growth in time, over the share of registers that spills

// For plans that stage. These are estimates, and not fitted.
static const double copy_instructions = 6; // that a producer spends on each
static const double request_latency = 400; // until the first copy of a loop is under way
static const double chunk_latency = 70;    // of its barrier, and its first load from the ring
static const double iteration_latency = 4; // of one sum's chain

// NVIDIA's tools take as long for a branch or a store as for this many plain instructions.
enum { BRANCH_CODE = 12, STORE_CODE = 8 };

typedef struct Summer {
    const Mapping *mapping;
    double row;     // the launch's block along x
    double latency; // of a miss
    Demand demand;
    double size; // in machine instructions
} Summer;

// A tile has one copy of an instruction for each value that it takes.
static double tile_total(const ByAxes *amounts, double columns, double rows) {
    const double *along = amounts->along;
    return along[0] + along[1] * columns + along[2] * rows + along[3] * columns * rows;
}

static bool lanes_are_spread(const Mapping *mapping) { return mapping->lanes[0] > mapping->thread_step[0]; }

// Where only the first `width` threads of a row run a basic block, as in a reduction, whole warps skip it. So
// do the later lanes of a spread tile. Returns the share of the warps that run it.
static double mapping_narrow(Mapping *mapping, double width, double row) {
    if (width >= row) return 1;
    double threads = fmax(1, row / mapping->lanes[0]), active = fmax(1, width / mapping->thread_step[0]);
    mapping->lanes[0] = fmin(mapping->lanes[0], lanes_are_spread(mapping) ? ceil(width / threads) : width);
    mapping->warp[0] = fmin(mapping->warp[0], ceil(active));
    return fmin(1, fmax(active, mapping->machine->warp) / threads);
}

static double unroll_factor(const Mapping *mapping, const BlockFeatures *block) {
    if (!block->trips || block->has_many_loads) return 1;
    double unasked = unrolled_size / (block->loop_size * volume_of(mapping->lanes));
    return fmax(1, fmin(exp2(floor(log2(fmax(mapping->unroll, unasked)))), block->trips));
}

bool loop_unrolls_whole(const BlockFeatures *block, double factor) {
    return block->trips && block->trips <= MOST_FULL_TRIPS * factor &&
           (double)block->trips * block->loop_size <= UNROLL_LANE_BUDGET;
}

static double instructions_count(const Mapping *mapping, const BlockFeatures *block) {
    double columns = mapping->lanes[0], rows = mapping->lanes[1];
    return tile_total(&block->operations, columns, rows) + tile_total(&block->doubles, columns, rows) +
           tile_total(&block->row_operations, lanes_are_spread(mapping) ? columns : 1, rows) +
           index_cost * tile_total(&block->indexing, 1, 1) / mapping->unroll +
           lane_index_cost * tile_total(&block->indexing, columns, rows);
}

// How long a thread waits in one run of a basic block, if it goes through the block's chains `turns` times.
// Independent loads wait together, as far as there are registers for them.
static double block_waits(const Summer *summer, const BlockFeatures *block, const Traffic *traffic,
                          double turns) {
    double rounds = fmax(block->far_loads * turns, traffic->words / words_in_flight);
    return fmin(rounds, traffic->misses) * summer->latency +
           (rounds + block->near_loads * turns) * hit_latency + block->chain * turns * chain_latency +
           block->barriers * barrier_latency;
}

static uint32_t loads_count(const BlockFeatures *block) {
    uint32_t count = 0;
    vec_each (access, &block->accesses) count += access->is_store ? 0 : access->offsets.count;
    return count;
}

// Has the traffic of the block's streams go through the ring, and adds the producers' work. Returns how long
// an iteration then waits for them. Without asynchronous copies, only one chunk is under way at a time.
static double streams_stage(Summer *summer, const BlockFeatures *block, const StagedLoop *staged,
                            Traffic *traffic) {
    const Mapping *mapping = summer->mapping;
    double unstaged = fmax(0, 1 - (double)staged->count / loads_count(block)), copies = 0, words = 0;
    for (const StagedStream *own = staged->streams; own < staged->streams + staged->count; own++) {
        double lanes = own->stream.is_common ? 1.0 / STAGING_LANES : 1;
        copies += lanes * own->stream.size / own->stream.unit;
        words += lanes * own->stream.size / WORD_BYTES;
    }
    traffic->words *= unstaged;
    traffic->cache_cycles = traffic->cache_cycles * unstaged + 2 * words + copies;
    summer->demand.issue += block->frequency * copies * copy_instructions / mapping->machine->issue_rate;
    summer->demand.ring_bytes =
        fmax(summer->demand.ring_bytes, (double)(staged->chunks * staged->chunk_bytes));
    summer->demand.code += copies * mapping->stage * copy_instructions;
    double ahead = mapping->machine->arch >= IR_FIRST_ASYNC_ARCH ? (double)staged->chunks - 1 : 1;
    return fmax(summer->latency / (ahead * mapping->stage), iteration_latency) +
           (request_latency + summer->latency) / block->trips;
}

static void block_add(Summer *summer, const BlockFeatures *block) {
    Mapping mapping = *summer->mapping;
    const Machine *machine = mapping.machine;
    const double *lanes = mapping.lanes;
    double warps = mapping_narrow(&mapping, block->width, summer->row);
    StagedLoop staged = mapping.stage
                            ? staged_loop_plan(&block->streams, block->trips, block->loop_size, mapping.stage)
                            : (StagedLoop){0};
    mapping.unroll = staged.count ? mapping.stage : unroll_factor(&mapping, block);
    Axes tiled = (Axes)((lanes[0] > 1) | (lanes[1] > 1) << 1);
    double in_turn = block->divergent & tiled ? volume_of(lanes) : 1,
           together = block->overlaps ? mapping.unroll : 1;
    double runs = block->frequency * (1 + divergence_cost * log2(in_turn));
    Traffic traffic = traffic_find(&mapping, block);
    double fetching = staged.count ? streams_stage(summer, block, &staged, &traffic) : 0;
    double instructions = instructions_count(&mapping, block) + traffic.instructions;
    double waits =
        staged.count && !traffic.words ? 0 : block_waits(summer, block, &traffic, in_turn / together);
    double doubles = tile_total(&block->doubles, lanes[0], lanes[1]);
    double in_flight = fmin(traffic.words * together / in_turn, words_in_flight);
    double copies =
        summer->mapping->unroll && loop_unrolls_whole(block, mapping.unroll) ? block->trips : mapping.unroll;

    Demand *demand = &summer->demand;
    demand->issue +=
        runs * warps * fmax(instructions / machine->issue_rate, doubles * machine->double_cycles);
    demand->cache += runs * warps * traffic.cache_cycles;
    demand->sectors += block->frequency * warps * (traffic.misses + traffic.store_sectors);
    demand->atomics += block->frequency * warps * block->atomics * volume_of(lanes);
    if (staged.count) waits += chunk_latency / mapping.stage;
    demand->latency += runs * fmax(fetching, waits + instructions * issue_latency);
    demand->registers = fmax(demand->registers, traffic.held_words + flight_registers * in_flight);
    demand->code += copies * (instructions + STORE_CODE * traffic.stores +
                              BRANCH_CODE * block->branches * volume_of(lanes));
    summer->size += instructions * mapping.unroll;
}

Demand demand_find(const Mapping *mapping, const Features *features, const BodyFeatures *body) {
    Summer summer = {mapping, body->blocks.items->width,
                     .latency = miss_latency + features->first_touches * memory_latency};
    vec_each (block, &body->blocks) block_add(&summer, block);
    Demand demand = summer.demand;
    double live = tile_total(&body->live, mapping->lanes[0], mapping->lanes[1]);
    demand.registers = base_registers + fmax(demand.registers, live_registers * live);
    double spilled = fmax(0, 1 - mapping->machine->registers / demand.registers);
    double slowdown = (1 + spill_cost * spilled) * (1 + summer.size / cached_instructions);
    demand.issue *= slowdown;
    demand.latency *= slowdown;
    return demand;
}
