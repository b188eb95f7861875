// The model of a device. Blocks run in turn, and in each a thread runs until it waits or ends.
#include "runtime/devices/cpu/context.h"
#include "tests/optimizer/reference/reference.h"

enum { STACK_SIZE = 64 << 10 };

typedef enum State { STATE_READY, STATE_AT_BARRIER, STATE_IN_GATHER, STATE_ENDED } State;

typedef struct Thread {
    void *context;
    State state;
    unsigned mask;
    uint64_t value, *values; // what it brings to a wait, and where a gather puts all
} Thread;

typedef struct Machine {
    Model model; // first, so that the kernel's pointer to it is also one to this
    Arena *arena;
    const Program *program;
    const ModelKernel *kernel;
    Expectation *expectation;
    void *scheduler;
    Thread threads[BLOCK_MAX_THREADS], *running;
    unsigned thread_count;
    bool has_failed;
    char *written, old[ELEMENT_MAX_SIZE]; // by the running line
    size_t written_size;
} Machine;

static _Alignas(16) char stacks[BLOCK_MAX_THREADS][STACK_SIZE];

static void check_fail(Model *model, ModelCheck check) {
    Machine *machine = (Machine *)model;
    const ModelTriple *thread = &model->thread, *block = &model->block, *size = &model->block_size;
    if (check.name) check.name = arena_format(machine->arena, "%s", check.name);
    vec_push(machine->arena, &machine->expectation->failures,
             (Failure){{block->x * size->x + thread->x, block->y * size->y + thread->y,
                        block->z * size->z + thread->z},
                       check});
    model->is_unsettled = machine->has_failed = true;
}

static void write_begin(Model *model, void *address, size_t size) {
    Machine *machine = (Machine *)model;
    if (!machine->program->may_fault) return;
    memcpy(machine->old, machine->written = address, machine->written_size = size);
    model->is_unsettled = true;
}

static void write_record(Machine *machine) {
    for (uint32_t i = 0; i < machine->program->buffers.count; i++) {
        const Buffer *buffer = &machine->program->buffers.items[i];
        const char *bytes = machine->expectation->buffers[i];
        size_t offset = (uintptr_t)machine->written - (uintptr_t)bytes, size = buffer->element->size;
        if (offset >= buffer_size(buffer)) continue;
        Write write = {.buffer = i, .offset = (uint32_t)(offset - offset % size)};
        elements_normalize(buffer->element, memcpy(write.bytes, bytes + write.offset, size), size);
        vec_push(machine->arena, &machine->expectation->writes, write);
    }
}

static void thread_leave(Machine *machine, State state) {
    machine->running->state = state;
    context_switch(&machine->running->context, machine->scheduler);
}

static void line_settle(Model *model) {
    Machine *machine = (Machine *)model;
    bool has_failed = machine->has_failed;
    if (machine->written && has_failed) memcpy(machine->written, machine->old, machine->written_size);
    if (machine->written && !has_failed) write_record(machine);
    machine->written = NULL;
    model->is_unsettled = machine->has_failed = false;
    if (has_failed) thread_leave(machine, STATE_ENDED);
}

static int barrier_wait(Model *model, bool holds) {
    Machine *machine = (Machine *)model;
    line_settle(model);
    machine->running->value = holds;
    thread_leave(machine, STATE_AT_BARRIER);
    return (int)machine->running->value;
}

static void gather_wait(Model *model, unsigned mask, uint64_t value, uint64_t values[MODEL_WARP_SIZE]) {
    Machine *machine = (Machine *)model;
    line_settle(model);
    *machine->running = (Thread){.mask = mask, .value = value, .values = values};
    thread_leave(machine, STATE_IN_GATHER);
}

static void *thread_run(void *context) {
    Machine *machine = context;
    machine->kernel->run();
    line_settle(&machine->model);
    machine->running->state = STATE_ENDED;
    return machine->scheduler;
}

static ModelTriple triple_at(ModelTriple size, unsigned number) {
    return (ModelTriple){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static void threads_resume(Machine *machine) {
    for (unsigned i = 0; i < machine->thread_count; i++) {
        machine->running = &machine->threads[i];
        if (machine->running->state != STATE_READY) continue;
        machine->model.thread = triple_at(machine->model.block_size, i);
        machine->model.lane = i % MODEL_WARP_SIZE;
        context_switch(&machine->scheduler, machine->running->context);
    }
}

static bool gather_complete(Thread warp[MODEL_WARP_SIZE], unsigned mask) {
    uint64_t values[MODEL_WARP_SIZE] = {0};
    for (int lane = 0; lane < MODEL_WARP_SIZE; lane++) {
        if (!(mask >> lane & 1) || warp[lane].state == STATE_ENDED) continue;
        if (warp[lane].state != STATE_IN_GATHER || warp[lane].mask != mask) return false;
        values[lane] = warp[lane].value;
    }
    for (int lane = 0; lane < MODEL_WARP_SIZE; lane++) {
        if (!(mask >> lane & 1) || warp[lane].state == STATE_ENDED) continue;
        memcpy(warp[lane].values, values, sizeof values);
        warp[lane].state = STATE_READY;
    }
    return true;
}

// Returns whether any thread can go on.
static bool threads_release(Machine *machine) {
    Thread *threads = machine->threads, *end = threads + machine->thread_count;
    bool gathers = false, is_released = false;
    uint64_t count = 0;
    for (Thread *thread = threads; thread < end; thread++) {
        if (thread->state == STATE_AT_BARRIER) count += thread->value;
        if (thread->state != STATE_IN_GATHER) continue;
        gathers = true;
        is_released |= gather_complete(thread - (thread - threads) % MODEL_WARP_SIZE, thread->mask);
    }
    for (Thread *thread = threads; thread < end && !gathers; thread++) {
        if (thread->state != STATE_AT_BARRIER) continue;
        *thread = (Thread){.context = thread->context, .value = count};
        is_released = true;
    }
    return is_released;
}

// Returns whether all its threads have ended.
static bool block_run(Machine *machine) {
    for (unsigned i = 0; i < machine->thread_count; i++)
        machine->threads[i] =
            (Thread){.context = context_create(stacks[i] + STACK_SIZE, thread_run, machine)};
    do threads_resume(machine);
    while (threads_release(machine));
    // The frames of a thread that failed have not returned.
    if (machine->expectation->failures.count) arena_unpoison(stacks, machine->thread_count * sizeof *stacks);
    for (unsigned i = 0; i < machine->thread_count; i++)
        if (machine->threads[i].state != STATE_ENDED) return false;
    return true;
}

static void *slot_find(const Machine *machine, Argument *argument) {
    const View *view = &argument->view;
    if (view->rank)
        return machine->expectation->buffers[view->buffer] +
               (size_t)view->offset * machine->program->buffers.items[view->buffer].element->size;
    return argument->value.kind == KCC_ARGUMENT_VALUE ? (void *)argument->value.as.pointer
                                                      : &argument->value.as;
}

static bool launch_run(Machine *machine, const Arguments *arguments) {
    void **slots = arena_array(machine->arena, void *, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++) slots[i] = slot_find(machine, &arguments->items[i]);
    machine->kernel->bind(&machine->model, slots);
    ModelTriple grid = machine->model.grid_size;
    for (unsigned i = 0; i < grid.x * grid.y * grid.z; i++) {
        machine->model.block = triple_at(grid, i);
        if (!block_run(machine)) return false;
    }
    return true;
}

const char *model_run(Arena *arena, const ModelKernel *kernel, const Program *program,
                      Expectation *expectation) {
    const int64_t *grid = program->config.grid, *block = program->config.block;
    const Buffer *buffers = program->buffers.items;
    *expectation = (Expectation){.buffers = arena_array(arena, char *, program->buffers.count),
                                 .is_reached = arena_array(arena, bool, program->line_count + 1)};
    for (uint32_t i = 0; i < program->buffers.count; i++)
        expectation->buffers[i] = arena_copy(arena, buffers[i].initial, buffer_size(&buffers[i]));
    Machine machine = {.model = {.block_size = {block[0], block[1], block[2]},
                                 .grid_size = {grid[0], grid[1], grid[2]},
                                 .is_reached = expectation->is_reached,
                                 .fail = check_fail,
                                 .write = write_begin,
                                 .settle = line_settle,
                                 .barrier = barrier_wait,
                                 .gather = gather_wait},
                       .arena = arena,
                       .program = program,
                       .kernel = kernel,
                       .expectation = expectation,
                       .thread_count = (unsigned)(block[0] * block[1] * block[2])};
    vec_each (launch, &program->launches)
        if (!launch_run(&machine, launch)) return "the reference's threads wait for each other for ever";
    if (expectation->failures.count && !program->may_fault)
        return arena_format(arena,
                            "the reference fails a check in line %u, which the generator did not intend",
                            expectation->failures.items->check.line);
    for (uint32_t i = 0; i < program->buffers.count; i++)
        elements_normalize(buffers[i].element, expectation->buffers[i], buffer_size(&buffers[i]));
    return NULL;
}
