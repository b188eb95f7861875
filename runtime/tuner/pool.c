#include "runtime/tuner/pool.h"

#include "image/rules.h"
#include "runtime/tuner/facts.h"

#include <math.h>

Variant *pool_add(Pool *pool, const Variant *variant) {
    Variant *added = arena_copy(pool->arena, variant, sizeof *variant);
    vec_push(pool->arena, &pool->variants, added);
    return added;
}

// A choice for the cpu has no code until it is compiled, so its line names it.
static CacheKey preset_key(Arena *arena, const Preset *preset) {
    if (preset->image.size) return cache_key(preset->image.data, preset->image.size);
    ImageChoice choice = preset->choice;
    const ImagePlan ranked = {.unroll = choice.candidate + 1};
    if (!choice.plan) choice.plan = &ranked;
    Text line = {.arena = arena};
    text_add(&line, preset->choice.plan ? "" : "ranked ");
    choice_write(&line, &choice);
    return cache_key(line.data, line.length);
}

static void preset_add(Pool *pool, const Preset *preset) {
    const ImageKernel *image = pool->instance->function.image;
    if (strcmp(preset->choice.symbol, image->symbol) != 0) return;
    if (!preset->is_candidate && !choice_fits(&preset->choice, image)) return;
    Variant variant = {preset_key(pool->arena, preset), preset, .example = preset->choice.facts};
    if (preset->choice.plan) variant.plan = *preset->choice.plan;
    pool_add(pool, &variant);
    pool->has_choices |= !preset->is_candidate;
}

void pool_open(Pool *pool, Arena *arena, const Instance *instance) {
    *pool = (Pool){instance, .arena = arena};
    kcc_module *module = instance->unit->module;
    pthread_mutex_lock(&module->lock);
    __typeof__(module->presets) presets = module->presets; // items stay where they are as the list grows
    pthread_mutex_unlock(&module->lock);
    vec_each (preset, &presets) preset_add(pool, preset);
}

void pool_free(Pool *pool) {
    vec_each (variant, &pool->variants) {
        variant_unload(*variant);
        arena_free(&(*variant)->build.arena);
    }
}

Variant *pool_find(const Pool *pool, CacheKey key) {
    vec_each (variant, &pool->variants)
        if ((key.low || key.high) && memcmp(&(*variant)->key, &key, sizeof key) == 0) return *variant;
    return NULL;
}

// Other examples, and the two candidates of one rank, can give the same plan and assumptions. PTX is slow to
// load, so a cubin is worth having beside it.
static Variant *pool_find_twin(const Pool *pool, const ImageVariant *wanted, const ImageFacts *example) {
    vec_each (own, &pool->variants) {
        Variant *variant = *own;
        if (variant->preset && (variant->preset->is_ptx || !variant->image)) continue;
        if (!variant->has_failed && variant->count && plans_are_alike(&variant->plan, &wanted->plan) &&
            variant_may_admit(variant, example) && variant_read(pool->instance, variant) &&
            facts_equal(&variant->image->variant->assumed, &wanted->assumed))
            return variant;
    }
    return NULL;
}

Variant *pool_receive(Pool *pool, Job *job, const ImageFacts *example) {
    const ImageKernel *image = job->error ? NULL : manifest_variant(&job->reply.build.manifest);
    Variant *variant = pool_find(pool, job->reply.key);
    if (!variant && image) variant = pool_find_twin(pool, image->variant, example);
    if (variant && !variant->is_lost) return variant;
    if (!variant)
        variant = pool_add(pool, &(Variant){job->reply.key, .example = *example, .number = job->candidate});
    arena_free(&variant->build.arena);
    variant->has_failed = false;
    variant->is_lost = job->is_inconclusive;
    if ((job->error ? fail(KCC_ERROR_COMPILE, "%s", job->error)
                    : variant_adopt(pool->instance, variant, &job->reply.build)) != KCC_OK)
        variant_drop(pool->instance, variant, !job->is_inconclusive);
    return variant;
}

// Of those that admit the launch, the one that was chosen for the nearest sizes; then an exact one, and then
// the later line.
Variant *pool_choice(const Pool *pool, const ImageFacts *launch, Fit *fit) {
    if (!pool->has_choices) return NULL;
    Variant *nearest = NULL;
    double least = INFINITY;
    for (uint32_t i = pool->variants.count; i-- > 0;) {
        Variant *variant = pool->variants.items[i];
        if (!variant_is_choice(variant) || variant_is_out(variant)) continue;
        double distance = variant->plan.any_size
                              ? facts_distance(pool->instance->function.image, &variant->example, launch)
                              : !facts_know_as_much(&variant->example, launch) / 2.0;
        if (distance >= least || !variant_admits(pool->instance, variant, launch, fit)) continue;
        nearest = variant;
        least = distance;
    }
    return nearest && variant_admits(pool->instance, nearest, launch, fit) ? nearest : NULL;
}
