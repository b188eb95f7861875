// The text of kcc_tuning_explain.
#include "runtime/tuner/explain.h"

#include "runtime/tuner/requests.h"
#include "runtime/tuner/search.h"

const char *variant_title(Arena *arena, const Variant *variant) {
    return variant ? plan_print(arena, &variant->plan) : "general";
}

const char *entry_obstacle(const Tuner *tuner, const Entry *entry) {
    const char *obstacle = class_obstacle(entry->size_class);
    if (obstacle || tuner->has_compiler || !entry->is_settled || entry_candidates(entry)) return obstacle;
    return tuner->instance->unit->build.ir || tuner->pool.variants.count
               ? "no variant is stored for this launch, and none can be compiled"
               : "the module has only machine code";
}

CandidateSet entry_candidates(const Entry *entry) {
    CandidateSet found = 0;
    for (int i = -1; candidate_next(entry->size_class->candidates, &i);) {
        const Variant *variant = entry->size_class->variants[i];
        Arrangement arrangement;
        if (variant_may_admit(variant, &entry->facts) &&
            (!variant->image || variant_arrange(variant->image, &entry->facts, &arrangement)))
            found |= candidate_bit(i);
    }
    return found;
}

const char *entry_state(const Entry *entry) {
    const SizeClass *size_class = entry->size_class;
    if (entry->is_settled) return size_class->has_searched ? "settled" : "settled, in an earlier run";
    if (size_class->has_searched || size_class->trial.replay || entry->leader.variant) return "under way";
    return "not begun, since these launches have not yet taken long enough to repay it";
}

static void occupancy_explain(Text *text, kcc_device *device, const Dispatch *dispatch) {
    uint32_t warp = (uint32_t)device->info.warp_size;
    uint32_t warps = (dispatch_block_threads(dispatch) + warp - 1) / warp;
    int64_t blocks = 0;
    if (device->backend->resident_blocks(device, dispatch, &blocks) != KCC_OK) return;
    blocks /= device->info.processors;
    text_format(text, "occupancy: %.0f%%, %d blocks on each multiprocessor\n",
                100 * (double)(blocks * warps * warp) / device->processor_threads, (int)blocks);
}

void fit_explain(Text *text, const Tuner *tuner, const Fit *fit, const Geometry *geometry) {
    kcc_device *device = tuner->device;
    const Variant *variant = fit ? fit->variant : NULL;
    const Function *function = variant ? variant->function : &tuner->instance->function;
    text_format(text, "variant: %s\n%s", variant_title(text->arena, variant), function->image->explanation);
    if (device->info.is_gpu)
        text_format(text, "registers: %d, and %d bytes of local memory\n", function->registers,
                    function->local_bytes);
    if (!geometry) return;
    Dispatch dispatch = fit_dispatch(tuner->instance, fit, geometry);
    text_format(text, "runs as: grid %ux%ux%u, block %ux%ux%u\n", dispatch.grid[0], dispatch.grid[1],
                dispatch.grid[2], dispatch.block[0], dispatch.block[1], dispatch.block[2]);
    if (device->info.is_gpu) occupancy_explain(text, device, &dispatch);
}

static void times_explain(Text *text, const Entry *entry, int candidate, const char *title, int registers) {
    const Statistics *statistics = &entry->size_class->statistics;
    double ratio = statistics_ratio(statistics, candidate);
    text_format(text, "%-48s %10.4f %6.2fx", title, 1e3 * statistics->general_time * ratio, 1 / ratio);
    if (registers) text_format(text, " %9d", registers);
    text_add(text, candidate == entry->candidate ? "  chosen\n" : "\n");
}

// Why a candidate that is still in has no time.
static const char *candidate_excuse(const Tuner *tuner, const Entry *entry, Variant *variant) {
    Fit fit;
    if (variant_admits(tuner->instance, variant, &entry->facts, &fit) &&
        fit_check(tuner->instance, &fit, &entry->signature.geometry) != KCC_OK)
        return kcc_last_error();
    return entry->is_settled && !class_obstacle(entry->size_class) ? "not tried, as it is unlikely to win"
                                                                   : "not yet timed";
}

static void candidate_explain(Text *text, const Tuner *tuner, const Entry *entry, int candidate) {
    Variant *variant = entry->size_class->variants[candidate];
    const char *title = variant->count || variant->image ? variant_title(text->arena, variant) : "";
    text_format(text, "%3u ", variant->number);
    if (variant_is_out(variant))
        text_format(text, "%s%sdropped: %s\n", title, *title ? ", " : "", variant->reason);
    else if (entry->size_class->statistics.candidates[candidate].trials)
        times_explain(text, entry, candidate, title, variant->registers);
    else
        text_format(text, "%s, %s\n", title, candidate_excuse(tuner, entry, variant));
}

static void choices_explain(Text *text, const Tuner *tuner, const Entry *entry) {
    vec_each (variant, &tuner->pool.variants)
        if (variant_is_choice(*variant) && variant_is_out(*variant) &&
            variant_may_admit(*variant, &entry->facts))
            text_format(text, "the record's choice: %s, dropped: %s\n", variant_title(text->arena, *variant),
                        (*variant)->reason);
}

void candidates_explain(Text *text, Tuner *tuner, const Entry *entry) {
    const SizeClass *size_class = entry->size_class;
    choices_explain(text, tuner, entry);
    if (entry_has_choice(entry)) return;
    for (int i = -1; candidate_next(size_class->candidates, &i);)
        if (size_class->variants[i]->preset) variant_read(tuner->instance, size_class->variants[i]);
    int registers = tuner->instance->function.registers;
    const Request *request = requests_find(entry);
    CandidateSet listed = entry_candidates(entry);
    if (size_class->statistics.general_time) {
        text_format(text, "%-52s %10s %7s%s\n    ", "candidates:", "ms", "speed",
                    registers ? " registers" : "");
        times_explain(text, entry, KCC_GENERAL, "general", registers);
    } else if (listed || (request && request->count)) {
        text_add(text, "candidates:\n");
    }
    const ImageKernel *first = NULL;
    for (uint32_t number = 0; number <= MAX_REQUESTED; number++) {
        for (int i = -1; candidate_next(listed, &i);) {
            const Variant *variant = size_class->variants[i];
            if (variant->number != number) continue;
            candidate_explain(text, tuner, entry, i);
            if (!first) first = variant->image;
        }
        if (request && number < request->count && number < MAX_REQUESTED && !(request->ended >> number & 1))
            text_format(text, "%3u not yet compiled\n", number);
    }
    if (!entry->leader.variant && first) text_format(text, "in the candidates:\n%s", first->explanation);
}
