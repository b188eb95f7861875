// A request folds what has stayed steady in its class. When a value changes that it folded, or loses a
// divisor, the class makes another with less. So a class soon has one that covers all its launches, and
// after that only a signature that repeats very often gets one of its own.
#include "runtime/tuner/requests.h"

#include "runtime/core/log.h"
#include "runtime/tuner/facts.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MOST_REQUESTS = 64 }; // of an instance, in one process
enum { FEW_SIGNATURES = 4, STEADY_REPEATS = 32, STEADY_PART = 8 };

// Only a compiled candidate tells how many there are. Until then few are compiled, the best plan and a quick
// one first, so that one is soon ready. The rest follow if those are slow, or the program is waiting for all.
enum { FIRST_WAVE = 4, HURRIED_WAVE = 16 };

// A candidate costs the start of its helper, and later its load and a trial.
static const double later_price = 1e-3, usual_compile = 0.15;

// Where kernels or their launches need every core, the compile itself counts too.
static double compile_price(const Tuner *tuner, double seconds) {
    int cores = tuner->device->tuning->helpers.limit;
    return tuner->device->info.is_gpu && cores > 1 ? 0 : seconds / cores;
}

static uint32_t first_bits(uint32_t count) { return count < MAX_REQUESTED ? (1U << count) - 1 : UINT32_MAX; }

static uint32_t rank_bits(uint32_t rank) {
    return 1U << candidate_number(rank, true) | 1U << candidate_number(rank, false);
}

static void job_take(Tuner *tuner, SizeClass *size_class, Request *request, Job *job) {
    if (request->count && job->candidate >= request->count) return;
    Variant *variant = pool_receive(&tuner->pool, job, &request->facts);
    int candidate = class_enrol(size_class, variant);
    if (candidate != KCC_GENERAL) size_class->own |= candidate_bit(candidate);
    request->ended |= 1U << job->candidate;
    if (!request->outliving) request->outlived_at = 0;
    if (job->seconds) class_spend(tuner, size_class, compile_price(tuner, job->seconds - usual_compile));
    tuner_note_change(tuner, NEWS_TIMES);
}

// A failure waits until the count is known, since there may be no such candidate.
static void request_collect(Tuner *tuner, SizeClass *size_class, Request *request) {
    bool is_running = false;
    for (const Job *job = request->jobs; job; job = job->next) {
        bool is_done = job->is_done;
        const ImageKernel *image =
            is_done && !job->error ? manifest_variant(&job->reply.build.manifest) : NULL;
        if (image && !request->count) request->count = image->variant->candidate_count;
        is_running |= !is_done;
    }
    if (!request->count && is_running) return;
    if (!request->count) request->count = MAX_REQUESTED - (uint32_t)__builtin_clz(request->asked | 1);
    for (Job **link = &request->jobs, *job; (job = *link);) {
        if (job->candidate >= request->count) job_cancel(job);
        if (!job->is_done) {
            link = &job->next;
            continue;
        }
        job_take(tuner, size_class, request, job);
        *link = job->next;
        job_free(job);
    }
}

// Jobs are listed newest first, and this waits for the oldest.
static void request_await(const Request *request) {
    Job *awaited = NULL;
    for (Job *job = request->jobs; job; job = job->next)
        if (!job->is_done) awaited = job;
    if (awaited) job_wait(awaited);
}

// Frees a job that memory ran out for, so that its candidate is asked for again.
static void request_tidy(Request *request) {
    Job *job = request->jobs;
    if (!job || job->helpers || job->is_done) return;
    request->jobs = job->next;
    job_free(job);
}

void requests_collect(Tuner *tuner, SizeClass *size_class, bool waits) {
    if (!size_class->has_searched) return;
    for (Request *request = size_class->requests; request < size_class->requests + MAX_REQUESTS; request++) {
        request_tidy(request);
        if (request->jobs) request_collect(tuner, size_class, request);
        while (waits && request->jobs) {
            request_await(request);
            request_collect(tuner, size_class, request);
        }
    }
}

// The facts that candidates for the entry's launches should be built from.
static const ImageFacts *entry_example(const Entry *entry) {
    const SizeClass *size_class = entry->size_class;
    bool is_steady =
        size_class->statistics.is_hurried
            ? entry->ordinal <= FEW_SIGNATURES || entry->repeats >= FEW_SIGNATURES
            : entry->repeats >= STEADY_REPEATS && entry->repeats * STEADY_PART >= size_class->launches;
    return is_steady ? &entry->facts : &size_class->seen;
}

Request *requests_find(const Entry *entry) {
    const ImageFacts *example = entry_example(entry);
    Request *found = NULL, *requests = entry->size_class->requests;
    for (Request *own = requests; own < requests + MAX_REQUESTS; own++)
        if (own->facts.grid[0] && facts_cover(&own->facts, &entry->facts) &&
            facts_know_as_much(&own->facts, found ? &found->facts : example))
            found = own;
    return found;
}

// The candidates that a request need not ask for: those for any size that the class already has, and the
// exact ones if there is nothing to fold.
static uint32_t candidates_needless(Tuner *tuner, const Entry *entry, const ImageFacts *example) {
    const SizeClass *size_class = entry->size_class;
    uint32_t needless = 0;
    for (uint32_t i = 0; i < MAX_REQUESTED && !facts_know_a_size(example); i++)
        if (!candidate_is_any_size(i)) needless |= 1U << i;
    for (int i = -1; candidate_next(size_class->own, &i);) {
        Variant *variant = size_class->variants[i];
        Fit fit;
        if (variant->plan.any_size && variant->number < MAX_REQUESTED &&
            variant_admits(tuner->instance, variant, &entry->facts, &fit))
            needless |= 1U << variant->number;
    }
    return needless;
}

// A run may be too short even to hear from a helper that only reads the cache.
static bool job_find_cached(Job *job) {
    CompileReply *reply = &job->reply;
    job->is_done = build_key(&job->arena, &job->message.request, &reply->key) &&
                   build_unpack(cache_get(&reply->build.arena, reply->key), &reply->build);
    if (job->is_done) return true;
    arena_free(&reply->build.arena);
    *reply = (CompileReply){0};
    return false;
}

// Runs may follow each other faster than a compile, and must not each leave helpers behind.
static bool request_lets_outlive(Request *request) {
    int64_t now = time(NULL);
    if (!request->was_cut_short || request->outliving == FIRST_WAVE) return false;
    if (!request->outliving && llabs(now - request->outlived_at) < COMPILE_MOST_SECONDS) return false;
    request->outlived_at = now;
    request->outliving++;
    return true;
}

static void job_create(Tuner *tuner, Request *request, uint32_t candidate, double priority) {
    Job *job = calloc(1, sizeof *job);
    if (!job) arena_exhausted();
    job->next = request->jobs;
    request->jobs = job;
    job->candidate = candidate;
    job->priority = priority;
    job->message =
        (CompileJob){variant_request(&job->arena, tuner->instance, &request->facts, NULL, candidate),
                     tuner->history.uses_cache, .parent = getpid()};
    if (!request->was_cut_short || !job_find_cached(job)) {
        job->message.may_outlive = request_lets_outlive(request);
        job_start(job, &tuner->device->tuning->helpers);
    }
    if (!job->next) request->asked_at = system_nanoseconds();
    request->asked |= 1U << candidate;
}

// The candidates that are still to be asked for, as far as is known.
static uint32_t request_wanted(const Tuner *tuner, const SizeClass *size_class, const Request *request) {
    uint32_t wanted = ~(request->asked | request->ended);
    if (request->count) return wanted & first_bits(request->count);
    if (size_class->statistics.is_hurried) return wanted & first_bits(HURRIED_WAVE);
    int cores = tuner->device->tuning->helpers.limit;
    int running = __builtin_popcount(request->asked & ~request->ended);
    bool is_slow = running && (double)(system_nanoseconds() - request->asked_at) / 1e9 > usual_compile;
    bool has_room = is_slow ? running < cores - 1 : running < (cores + 1) / 2 && running < FIRST_WAVE;
    if (!has_room) return 0;
    uint32_t foremost = wanted & (rank_bits(0) | rank_bits(QUICK_RANK));
    return foremost ? foremost : wanted & first_bits(HURRIED_WAVE);
}

static Offer compile_offer(const Tuner *tuner, const SizeClass *size_class, const Field *field) {
    int untried = 0;
    for (int i = 0; i < MAX_REQUESTS; i++)
        for (const Job *job = size_class->requests[i].jobs; job; job = job->next) untried++;
    for (int i = -1; candidate_next(field->admitting, &i);)
        untried += !size_class->statistics.candidates[i].trials;
    return statistics_compile_offer(&size_class->statistics, field, untried,
                                    spawn_price + later_price + compile_price(tuner, usual_compile));
}

// What such a class is about to get for any size may well serve this one too.
static bool sibling_is_compiling(const Tuner *tuner, const SizeClass *size_class) {
    for (uint32_t i = 0; i < tuner->classes.count; i++) {
        const SizeClass *other = tuner->classes.classes[i];
        if (other == size_class || !facts_share_layout(&other->first, &size_class->first)) continue;
        for (const Request *own = other->requests; own < other->requests + MAX_REQUESTS; own++)
            for (const Job *job = own->jobs; job; job = job->next)
                if (job->candidate == 0 && !job->is_done) return true;
    }
    return false;
}

// Each request that a class already has doubles the launches that must call for another. What the first few
// launches had in common may have been chance, so requests that were made for that give way.
static Request *request_create(Tuner *tuner, Entry *entry) {
    SizeClass *size_class = entry->size_class;
    int held = 0;
    for (int i = 0; i < MAX_REQUESTS; i++) held += size_class->requests[i].facts.grid[0] != 0;
    if (size_class->trial.replay) return NULL;
    if (!size_class->statistics.is_hurried &&
        (sibling_is_compiling(tuner, size_class) || ++size_class->misses < 1U << held))
        return NULL;
    size_class->misses = 0;
    if (!size_class->statistics.is_hurried && size_class->statistics.launches < STEADY_REPEATS)
        class_withdraw(size_class, entry_example(entry));
    uint32_t needless = candidates_needless(tuner, entry, entry_example(entry));
    Request *request = class_add_request(size_class, &tuner->arena, entry_example(entry));
    request->ended = needless;
    tuner->requests_made++;
    tuner_note_change(tuner, NEWS_MAJOR);
    log_line("tuning %s", tuner->instance->function.image->symbol);
    return request;
}

bool requests_advance(Tuner *tuner, Entry *entry, const Field *field, bool may_ask, double *promise) {
    SizeClass *size_class = entry->size_class;
    Request *request = requests_find(entry);
    if (!tuner->has_compiler) return false;
    if (!request && (tuner->requests_made >= MOST_REQUESTS || tuner->pool.variants.count >= MOST_VARIANTS))
        return false;
    if (request) request->last_used = size_class->statistics.launches;
    for (uint32_t wanted = 0; !request || (wanted = request_wanted(tuner, size_class, request));) {
        Offer offer = compile_offer(tuner, size_class, field);
        *promise = request && request->jobs ? INFINITY : offer.gain / offer.price;
        if (!may_ask || !class_affords(tuner, size_class, offer)) return true;
        if (!request) {
            if (!(request = request_create(tuner, entry))) return true;
            continue;
        }
        uint32_t candidate = (uint32_t)__builtin_ctz(wanted);
        size_class->has_searched = true;
        job_create(tuner, request, candidate, offer.gain - candidate * spawn_price);
        class_spend(tuner, size_class, offer.price - later_price);
        tuner_note_news(tuner, NEWS_TIMES);
    }
    *promise = request->jobs ? INFINITY : 0;
    return request->jobs;
}
