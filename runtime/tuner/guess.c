// A program mostly prepares its data between asking for a kernel and launching it. So a kernel that has just
// been compiled gets one candidate meanwhile, like those that are embedded, and may have it by its second
// launch.
#include "runtime/tuner/guess.h"

#include "runtime/tuner/facts.h"

#include <stdlib.h>
#include <unistd.h>

static void guess_start(void *context) {
    Tuner *tuner = context;
    Job *job = tuner->guess;
    CompilerRequest request = variant_request(&job->arena, tuner->instance, NULL, NULL, 0);
    ((CompilerVariant *)request.variant)->is_guessed = true;
    request.only = tuner->instance->function.image->name;
    job->message = (CompileJob){request, tuner->instance->unit->module->uses_cache, .parent = getpid()};
    job_start(job, &tuner->device->tuning->guessers);
}

void guess_free(Tuner *tuner) {
    if (tuner->guess) job_free(tuner->guess);
    tuner->guess = NULL;
}

void tuner_guess(Tuner *tuner) {
    Tuning *tuning = tuner->device->tuning;
    const Build *build = &tuner->instance->unit->build;
    if (tuner->off_reason || tuning->mode != KCC_TUNE_AUTO || !tuning->guessers.limit || !build->is_new ||
        !tuner->device->info.is_gpu || effects_refusal(tuner->instance->function.image) ||
        atomic_exchange(&tuner->has_guessed, true))
        return;
    pthread_mutex_lock(&tuner->lock);
    if (!tuner->is_open && tuning_has_credit(tuning)) {
        tuner->guess = calloc(1, sizeof *tuner->guess);
        if (tuner->guess && !arena_try(guess_start, tuner)) guess_free(tuner);
        tuning_spend(tuning, spawn_price);
    }
    pthread_mutex_unlock(&tuner->lock);
}

// It is kept as if it had been built for this launch, less what it does not assume. One that does not admit
// the launch was a wrong guess. A late one would only reopen a contest that has settled, or soon will.
void guess_collect(Tuner *tuner, const Entry *entry) {
    if (entry->is_settled || entry->size_class->statistics.is_hurried) guess_free(tuner);
    Job *job = tuner->guess;
    if (!job || !job->is_done) return;
    const ImageKernel *image = job->error ? NULL : manifest_variant(&job->reply.build.manifest);
    if (image && image->variant->assumed.slot_count == entry->facts.slot_count &&
        variant_arrange(image, &entry->facts, &(Arrangement){0})) {
        ImageFacts example = variant_example(&tuner->arena, &(Variant){.image = image}, &entry->facts);
        (void)pool_receive(&tuner->pool, job, &example);
        tuner_note_change(tuner, NEWS_NONE);
    }
    guess_free(tuner);
}
