// The text of kcc_tuning_explain.
#include "runtime/tuner/explain.h"

#include "runtime/tuner/race.h"

static void occupancy_explain(Text *text, kcc_device *device, const Dispatch *dispatch) {
    uint32_t warp = (uint32_t)device->info.warp_size;
    uint32_t warps = (dispatch->block[0] * dispatch->block[1] * dispatch->block[2] + warp - 1) / warp;
    int64_t blocks = 0;
    if (device->backend->resident_blocks(device, dispatch, &blocks) != KCC_OK) return;
    blocks /= device->info.processors;
    text_format(text, "occupancy: %.0f%%, %d blocks on each multiprocessor\n",
                100 * (double)(blocks * warps * warp) / device->processor_threads, (int)blocks);
}

void function_explain(Text *text, kcc_device *device, const Function *function, const Geometry *geometry) {
    const ImageKernel *image = function->image;
    text_format(text, "variant: %s\n%s", image->variant ? image->variant->title : "general",
                image->explanation);
    if (device->info.is_gpu)
        text_format(text, "registers: %d, and %d bytes of local memory\n", function->registers,
                    function->local_bytes);
    if (!geometry) return;
    Dispatch dispatch = geometry_dispatch(geometry, function);
    text_format(text, "runs as: grid %ux%ux%u, block %ux%ux%u\n", dispatch.grid[0], dispatch.grid[1],
                dispatch.grid[2], dispatch.block[0], dispatch.block[1], dispatch.block[2]);
    if (device->info.is_gpu) occupancy_explain(text, device, &dispatch);
}

static void row_report(Text *text, const Race *race, int candidate, const char *title, int registers) {
    const Standings *standings = &race->standings;
    double ratio = standings_ratio(standings, candidate);
    text_format(text, "%-40s %10.4f %6.2fx", title, 1e3 * standings->general_time * ratio, 1 / ratio);
    if (registers) text_format(text, " %9d", registers);
    text_add(text, candidate == standings->leader ? "  chosen\n" : "\n");
}

static void candidate_report(Text *text, const Race *race, int candidate) {
    const RaceEntry *entry = &race->entries[candidate];
    const Entrant *entrant = &race->standings.entrants[candidate];
    const char *title = entry->title ? entry->title : "";
    text_format(text, "%3d ", candidate);
    if (entrant->stage == STAGE_FAILED)
        text_format(text, "%s%sdropped: %s\n", title, *title ? ", " : "", entry->error ? entry->error : "");
    else if (entrant->duels)
        row_report(text, race, candidate, title, entry->registers);
    else
        text_format(text, "%s%s\n", title, *title ? ", not yet timed" : "not yet compiled");
}

void race_report(Text *text, const Race *race) {
    const Standings *standings = &race->standings;
    int registers = race->instance->function.registers;
    if (standings->general_time) {
        text_format(text, "%-44s %10s %7s%s\n    ", "candidates:", "ms", "speed",
                    registers ? " registers" : "");
        row_report(text, race, KCC_GENERAL, "general", registers);
    }
    for (int i = 0; i < standings->count; i++) candidate_report(text, race, i);
    if (standings->leader == KCC_GENERAL && race->explanation)
        text_format(text, "in the candidates:\n%s", race->explanation);
}
