// A trial is five events on the launch's stream, with a step between each two: the copies are made, one side
// runs, the other runs, and the results are compared. Once a step has failed the later ones are left out, all
// but the program's own launch.
#include "runtime/tuner/replay/state.h"

#include <stdlib.h>

// What is needed only while a trial is queued.
typedef struct Setup {
    Replay *replay;
    Launch *launch;
    const Reach *reach;
    const Contender *sides[SIDE_COUNT];
    char *copies[SIDE_COUNT][REACH_MAX_REGIONS];
    size_t resource_count;
    Resource resources[COUNT_OF((Launch){0}.resources) + SIDE_COUNT];
} Setup;

double replay_overhead(const kcc_device *device, const Reach *reach, bool is_rehearsal) {
    // A GPU's bandwidth roughly follows its count of processors. The cpu copies on one core.
    double bytes_per_second = device->info.is_gpu ? 20e9 * device->info.processors : 10e9, seconds = 8e-6;
    for (const Region *region = reach->regions; region < reach->regions + reach->count; region++) {
        int passes = (region_is_poisoned(region) ? 1 : 2) * (1 + is_rehearsal) + 2;
        seconds += 6e-6 + (double)region_size(region) * passes / bytes_per_second;
    }
    return seconds;
}

kcc_status contender_submit(const Contender *contender, Launch *launch) {
    memmove(launch->slots, contender->slots, contender->dispatch.function->slot_bytes);
    size_t count = launch->resource_count;
    if (contender->unit) launch->resources[launch->resource_count++] = unit_resource(contender->unit);
    kcc_status status = launch_submit(launch, &contender->dispatch);
    launch->resource_count = count;
    return status;
}

static kcc_status event_mark(const Setup *setup, int index) {
    kcc_device *device = setup->replay->device;
    void **event = &setup->replay->events[index];
    TRY(device->backend->event_create(device, true, event));
    return stream_submit(setup->launch->stream, &(Command){COMMAND_RECORD, .native = *event});
}

// A rehearsal's second copy is taken from its first, so they match whatever other streams do meanwhile.
static kcc_status copies_queue(const Setup *setup, int side) {
    for (uint32_t i = 0; i < setup->reach->count; i++) {
        const Region *region = &setup->reach->regions[i];
        char *to = setup->copies[side][i];
        Fill fill = {to, region_size(region), POISON_BYTE, 1};
        Copy copy = {to, side == CHALLENGER ? region->begin : setup->copies[CHALLENGER][i],
                     .width = fill.count};
        TRY(stream_submit(setup->launch->stream, region_is_poisoned(region)
                                                     ? &(Command){COMMAND_FILL, .fill = &fill}
                                                     : &(Command){COMMAND_COPY, .copy = &copy}));
    }
    return KCC_OK;
}

static void slots_redirect(const Setup *setup, int side, char *slots) {
    const ImageKernel *image = setup->launch->image;
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        int region = setup->reach->moved[i] - 1;
        if (region < 0) continue;
        char *address, *slot = slots + image->slots.items[i].offset;
        memcpy((void *)&address, slot, sizeof address);
        address = setup->copies[side][region] + (address - setup->reach->regions[region].begin);
        memcpy(slot, (const void *)&address, sizeof address);
    }
}

// Code of manifest 2 takes no ticket, and reports to its unit's fault log whatever memory it runs on. So it
// is numbered as one of the stream's launches. On the same data the program's own launch fails alike.
static FaultLog *side_fault_log(const Setup *setup, int side) {
    const Unit *unit = setup->sides[side]->unit ? setup->sides[side]->unit : setup->launch->instance->unit;
    bool is_real = side == INCUMBENT && !setup->replay->is_rehearsal;
    return is_real || unit->uses.fault_log ? setup->launch->stream->fault_log
                                           : setup->replay->device->replayer->fault_log;
}

static kcc_status side_run_on_copy(const Setup *setup, int side, FaultLog *fault_log) {
    const Dispatch *dispatch = &setup->sides[side]->dispatch;
    alignas(max_align_t) char slots[FUNCTION_MAX_SLOT_BYTES];
    memcpy(slots, setup->sides[side]->slots, dispatch->function->slot_bytes);
    slots_redirect(setup, side, slots);
    Command command = {COMMAND_LAUNCH, slots, dispatch->function->slot_bytes, .dispatch = dispatch};
    kcc_stream *stream = setup->launch->stream;
    if (fault_log != stream->fault_log) return stream_submit_part(stream, fault_log, &command);
    return stream_run(stream, &(Work){command, setup->resources, setup->resource_count, .may_fail = true});
}

// Fails only if the program's own launch does.
static kcc_status side_queue(const Setup *setup, int side, int event) {
    Replay *replay = setup->replay;
    FaultLog *fault_log = side_fault_log(setup, side);
    if (!replay->result.verdict) step_check(replay, event_mark(setup, event), VERDICT_VOID);
    uint64_t before = fault_log->issued;
    kcc_status status = KCC_OK;
    if (side == INCUMBENT && !replay->is_rehearsal)
        step_check(replay, status = contender_submit(setup->sides[side], setup->launch), VERDICT_VOID);
    else if (!replay->result.verdict)
        step_check(replay, side_run_on_copy(setup, side, fault_log),
                   side == CHALLENGER ? VERDICT_UNFIT : VERDICT_VOID);
    replay->launches[side] = (LaunchSpan){fault_log, before + 1, .last = fault_log->issued};
    return status;
}

static kcc_status trial_open(const Setup *setup) {
    for (size_t i = 0; i < setup->resource_count; i++)
        TRY(uses_prepare(setup->resources[i].uses, setup->launch->stream));
    TRY(event_mark(setup, EVENT_BEGIN));
    TRY(copies_queue(setup, CHALLENGER));
    return setup->replay->is_rehearsal ? copies_queue(setup, INCUMBENT) : KCC_OK;
}

static kcc_status trial_compare(const Setup *setup) {
    const Replay *replay = setup->replay;
    TRY(event_mark(setup, EVENT_COMPARE));
    return comparison_queue(&replay->comparison, setup->launch->stream, replay->device->replayer->fault_log,
                            setup->copies[CHALLENGER],
                            replay->is_rehearsal ? setup->copies[INCUMBENT] : NULL);
}

static kcc_status trial_queue(const Setup *setup) {
    Replay *replay = setup->replay;
    kcc_stream *stream = setup->launch->stream;
    int first = replay->challenger_starts ? CHALLENGER : INCUMBENT;
    step_check(replay, trial_open(setup), VERDICT_VOID);
    kcc_status status = side_queue(setup, first, EVENT_FIRST);
    if (status == KCC_OK) status = side_queue(setup, !first, EVENT_SECOND);
    if (!replay->result.verdict) step_check(replay, trial_compare(setup), VERDICT_VOID);
    scratch_note(&replay->device->replayer->scratch, stream);
    if (!replay->result.verdict) step_check(replay, event_mark(setup, EVENT_END), VERDICT_VOID);
    // So that nothing is freed under the steps that were queued.
    for (size_t i = 0; i < setup->resource_count; i++)
        uses_note(setup->resources[i].uses, stream, stream->epoch);
    return status;
}

// They have no access, since the trial itself changes nothing that the program can see.
static void resources_gather(Setup *setup) {
    for (size_t i = 0; i < setup->launch->resource_count; i++) {
        Resource resource = setup->launch->resources[i];
        setup->resources[setup->resource_count++] = (Resource){resource.uses, .owner = resource.owner};
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        if (setup->sides[side]->unit)
            setup->resources[setup->resource_count++] = unit_resource(setup->sides[side]->unit);
}

static void copies_place(Setup *setup, char *next) {
    for (int side = 0; side <= setup->replay->is_rehearsal; side++)
        for (uint32_t i = 0; i < setup->reach->count; i++) {
            const Region *region = &setup->reach->regions[i];
            setup->copies[side][i] =
                next + COPY_MARGIN + ((uintptr_t)region->begin - (uintptr_t)next) % COPY_ALIGNMENT;
            next += copy_footprint(region);
        }
}

static Replay *replay_create(const Launch *launch, const ReplayRequest *request) {
    kcc_device *device = launch->stream->object.device;
    Replayer *replayer = device->replayer;
    const Reach *reach = request->reach;
    Replay *replay = replayer_prepare(replayer, launch->stream, reach, request->is_rehearsal)
                         ? NULL
                         : malloc(sizeof *replay);
    if (!replay) return NULL;
    int set = __builtin_ctzll(~replayer->taken_sets);
    replayer->taken_sets |= UINT64_C(1) << set;
    *replay = (Replay){device,
                       launch->image,
                       request->challenger_starts,
                       request->is_rehearsal,
                       .comparison = {&replayer->comparator, set, reach->is_unordered, .count = reach->count},
                       .is_on_default_stream = launch->stream == &device->stream,
                       .is_exposed = reach->is_exposed};
    memcpy(replay->comparison.regions, reach->regions, sizeof reach->regions);
    return replay;
}

kcc_status replay_start(Launch *launch, const ReplayRequest *request, Replay **replay) {
    Replayer *replayer = launch->stream->object.device->replayer;
    char *message = error_set_aside();
    kcc_status status = KCC_OK;
    pthread_mutex_lock(&replayer->lock);
    if ((*replay = replay_create(launch, request))) {
        Setup setup = {*replay, launch, request->reach, .sides = {&request->challenger, &request->incumbent}};
        resources_gather(&setup);
        copies_place(&setup, scratch_block(&replayer->scratch)->base);
        status = trial_queue(&setup);
    }
    pthread_mutex_unlock(&replayer->lock);
    if (!*replay && !request->is_rehearsal) status = contender_submit(&request->incumbent, launch);
    if (error_put_back_unless(status, message) == KCC_OK) return KCC_OK;
    replay_free(*replay);
    *replay = NULL;
    return status;
}
