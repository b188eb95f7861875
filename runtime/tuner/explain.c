// The text of kcc_tuning_explain.
#include "runtime/tuner/explain.h"

#include "runtime/tuner/search.h"

static void occupancy_explain(Text *text, kcc_device *device, const Dispatch *dispatch) {
    uint32_t warp = (uint32_t)device->info.warp_size;
    uint32_t warps = (dispatch_block_threads(dispatch) + warp - 1) / warp;
    int64_t blocks = 0;
    if (device->backend->resident_blocks(device, dispatch, &blocks) != KCC_OK) return;
    blocks /= device->info.processors;
    text_format(text, "occupancy: %.0f%%, %d blocks on each multiprocessor\n",
                100 * (double)(blocks * warps * warp) / device->processor_threads, (int)blocks);
}

const char *variant_title(Arena *arena, const Function *function) {
    return function && function->image->variant ? plan_print(arena, &function->image->variant->plan)
                                                : "general";
}

void function_explain(Text *text, kcc_device *device, const Function *function, const Geometry *geometry) {
    const ImageKernel *image = function->image;
    text_format(text, "variant: %s\n%s", variant_title(text->arena, function), image->explanation);
    if (device->info.is_gpu)
        text_format(text, "registers: %d, and %d bytes of local memory\n", function->registers,
                    function->local_bytes);
    if (!geometry) return;
    Dispatch dispatch = geometry_dispatch(geometry, function);
    text_format(text, "runs as: grid %ux%ux%u, block %ux%ux%u\n", dispatch.grid[0], dispatch.grid[1],
                dispatch.grid[2], dispatch.block[0], dispatch.block[1], dispatch.block[2]);
    if (device->info.is_gpu) occupancy_explain(text, device, &dispatch);
}

static void row_report(Text *text, const Search *search, int candidate, const char *title, int registers) {
    const Statistics *statistics = &search->statistics;
    double ratio = statistics_ratio(statistics, candidate);
    text_format(text, "%-40s %10.4f %6.2fx", title, 1e3 * statistics->general_time * ratio, 1 / ratio);
    if (registers) text_format(text, " %9d", registers);
    text_add(text, candidate == statistics->leader ? "  chosen\n" : "\n");
}

static void candidate_report(Text *text, const Search *search, int candidate) {
    const Candidate *loaded = &search->candidates[candidate];
    const CandidateStatistics *own = &search->statistics.candidates[candidate];
    const char *title = loaded->title ? loaded->title : "";
    text_format(text, "%3d ", candidate);
    if (own->stage == STAGE_FAILED)
        text_format(text, "%s%sdropped: %s\n", title, *title ? ", " : "", loaded->error ? loaded->error : "");
    else if (own->trials)
        row_report(text, search, candidate, title, loaded->registers);
    else
        text_format(text, "%s%s\n", title, *title ? ", not yet timed" : "not yet compiled");
}

void search_report(Text *text, const Search *search) {
    const Statistics *statistics = &search->statistics;
    int registers = search->instance->function.registers;
    if (statistics->general_time) {
        text_format(text, "%-44s %10s %7s%s\n    ", "candidates:", "ms", "speed",
                    registers ? " registers" : "");
        row_report(text, search, KCC_GENERAL, "general", registers);
    }
    for (int i = 0; i < statistics->count; i++) candidate_report(text, search, i);
    if (statistics->leader == KCC_GENERAL && search->explanation)
        text_format(text, "in the candidates:\n%s", search->explanation);
}
