#include "runtime/tuner/size_class.h"

#include "runtime/tuner/facts.h"

static const double class_width = 2;

// After this many trials in a row that could not start or told nothing, a class rests.
enum { MOST_SETBACKS = 8 };

// A new request needs room for this many candidates.
enum { USUAL_REQUESTED = 16 };

SizeClass *class_find(ClassTable *table, Pool *pool, const ImageFacts *launch, bool is_cooperative) {
    const Instance *instance = pool->instance;
    for (uint32_t i = 0; i < table->count; i++) {
        SizeClass *own = table->classes[i];
        if (own->is_cooperative == is_cooperative && facts_share_layout(&own->first, launch) &&
            facts_distance(instance->function.image, &own->first, launch) <= class_width)
            return own;
    }
    if (table->count == MAX_CLASSES) return NULL;
    SizeClass *added = arena_new(pool->arena, SizeClass);
    added->bit = (uint64_t)1 << table->count;
    added->first = facts_copy(pool->arena, launch);
    added->is_cooperative = is_cooperative;
    added->statistics.is_noisy = !instance->unit->object.device->info.is_gpu;
    added->seen_slots = arena_array(pool->arena, ImageSlotFact, launch->slot_count);
    return table->classes[table->count++] = added;
}

void class_see(SizeClass *size_class, const ImageFacts *launch) {
    if (size_class->signatures++) {
        facts_widen(&size_class->seen, size_class->seen_slots, launch);
        return;
    }
    size_class->seen = *launch;
    size_class->seen.slots = size_class->seen_slots;
    for (uint32_t i = 0; i < launch->slot_count; i++) size_class->seen_slots[i] = launch->slots[i];
}

int class_enrol(SizeClass *size_class, Variant *variant) {
    for (int i = -1; candidate_next(size_class->candidates, &i);)
        if (size_class->variants[i] == variant) return i;
    if (!~size_class->candidates) return KCC_GENERAL;
    int candidate = __builtin_ctzll(~size_class->candidates);
    size_class->candidates |= candidate_bit(candidate);
    size_class->variants[candidate] = variant;
    variant->classes |= size_class->bit;
    size_class->statistics.candidates[candidate] = (CandidateStatistics){
        variant->predicted, .load_price = variant->unit ? 0 : variant_load_price(variant)};
    return candidate;
}

static void request_free(Request *request) {
    for (Job *job; (job = request->jobs);) {
        request->jobs = job->next;
        job_free(job);
    }
    *request = (Request){0};
}

static void class_forget(SizeClass *size_class, Request *request) {
    for (int i = -1; candidate_next(size_class->candidates, &i);) {
        Variant *variant = size_class->variants[i];
        if (variant->plan.any_size || variant->preset || !facts_cover(&request->facts, &variant->example) ||
            !facts_know_as_much(&request->facts, &variant->example) ||
            !facts_know_as_much(&variant->example, &request->facts))
            continue;
        variant->classes &= ~size_class->bit;
        size_class->candidates &= ~candidate_bit(i);
        size_class->own &= ~candidate_bit(i);
    }
    request_free(request);
}

static bool request_is_outdone(const Request *request, const ImageFacts *wider) {
    return request->jobs && !request->count && !request->was_cut_short && facts_cover(wider, &request->facts);
}

// A request's helpers are all killed before any is waited for.
void class_withdraw(SizeClass *size_class, const ImageFacts *wider) {
    for (Request *own = size_class->requests; own < size_class->requests + MAX_REQUESTS; own++) {
        if (!request_is_outdone(own, wider)) continue;
        for (Job *job = own->jobs; job; job = job->next) job_cancel(job);
        request_free(own);
    }
}

Request *class_add_request(SizeClass *size_class, Arena *arena, const ImageFacts *facts) {
    ImageFacts copy = facts_copy(arena, facts);
    Request *vacant = NULL, *idlest = NULL;
    for (Request *own = size_class->requests; own < size_class->requests + MAX_REQUESTS; own++) {
        if (!own->facts.grid[0])
            vacant = vacant ? vacant : own;
        else if (!idlest || own->last_used < idlest->last_used)
            idlest = own;
    }
    if (idlest && (!vacant || __builtin_popcountll(~size_class->candidates) < USUAL_REQUESTED)) {
        class_forget(size_class, idlest);
        vacant = idlest;
    }
    *vacant = (Request){copy, .last_used = size_class->statistics.launches};
    return vacant;
}

Field class_field(const SizeClass *size_class, CandidateSet refused) {
    Field field = {.overhead = size_class->overhead, .check_overhead = size_class->overhead};
    for (int i = -1; candidate_next(size_class->candidates & ~refused, &i);) {
        const Variant *variant = size_class->variants[i];
        if (variant_is_out(variant)) continue;
        field.admitting |= candidate_bit(i);
        if (variant->trust == TRUST_CHECKED) field.checked |= candidate_bit(i);
        if (variant->rival) field.disputed |= candidate_bit(i);
    }
    return field;
}

void class_retry(SizeClass *size_class) {
    if (size_class->setbacks >= MOST_SETBACKS && size_class->launches >= size_class->next_retry)
        size_class->setbacks = 0;
}

const char *class_obstacle(const SizeClass *size_class) {
    return size_class->setbacks >= MOST_SETBACKS && !size_class->refusal ? size_class->setback
                                                                         : size_class->refusal;
}

void class_set_back(SizeClass *size_class, const char *reason) {
    size_class->setback = reason;
    if (++size_class->setbacks == MOST_SETBACKS) size_class->next_retry = 4 * size_class->launches + 64;
}

void class_rank(SizeClass *size_class) {
    Field field = class_field(size_class, 0);
    size_class->ranked_count = 0;
    for (int next; (next = statistics_leader(&size_class->statistics, &field)) != KCC_GENERAL;) {
        size_class->ranked[size_class->ranked_count++] = (uint8_t)next;
        field.admitting &= ~candidate_bit(next);
    }
}

bool class_is_compiling(const SizeClass *size_class) {
    for (int i = 0; i < MAX_REQUESTS; i++)
        if (size_class->requests[i].jobs) return true;
    return false;
}

void class_cancel(SizeClass *size_class) {
    for (int i = 0; i < MAX_REQUESTS; i++)
        for (Job *job = size_class->requests[i].jobs; job; job = job->next) job_cancel(job);
}

void class_free(SizeClass *size_class, kcc_device *device) {
    for (int i = 0; i < MAX_REQUESTS; i++) request_free(&size_class->requests[i]);
    Trial *trial = &size_class->trial;
    replay_free(trial->replay);
    if (trial->start) device->backend->event_destroy(device, trial->start);
    if (trial->stop) device->backend->event_destroy(device, trial->stop);
}
