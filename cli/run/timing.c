// A kernel that accumulates into a tensor, or takes indices from a counter, would do other work or fault if
// it ran on its own results. So the writable tensors are restored before every launch, outside the timed
// span.
#include "cli/run/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/run/report.h"

enum { LEAST_RUNS = 3, MOST_RUNS = 101, ENOUGH_MILLISECONDS = 500 };

Timing timing_begin(const Call *call) {
    Timing timing = {.call = call,
                     .originals = arena_array(call->arena, kcc_tensor *, call->signature->parameter_count)};
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_tensor *tensor = call->tensors[i];
        if (!tensor || !call->signature->parameters[i].writable) continue;
        report_status(NULL, kcc_tensor_create(call->device, kcc_tensor_type(tensor), kcc_tensor_shape(tensor),
                                              &timing.originals[i]));
        report_status(NULL, kcc_tensor_copy(timing.originals[i], tensor));
    }
    report_status(NULL, kcc_event_create(call->device, &timing.start));
    report_status(NULL, kcc_event_create(call->device, &timing.stop));
    return timing;
}

static double timing_launch(const Timing *timing) {
    const Call *call = timing->call;
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        if (timing->originals[i])
            report_status(NULL, kcc_tensor_copy(call->tensors[i], timing->originals[i]));
    }
    double milliseconds;
    report_status(NULL, kcc_event_record(timing->start, NULL));
    call_launch(call);
    report_status(NULL, kcc_event_record(timing->stop, NULL));
    report_status(NULL, kcc_event_elapsed(timing->start, timing->stop, &milliseconds));
    return milliseconds;
}

void timing_tune(const Timing *timing) {
    bool shows_progress = isatty(STDERR_FILENO);
    if (shows_progress) fputs("tuning: compiling candidates", stderr);
    for (kcc_tuning tuning;;) {
        report_status(NULL, kcc_tuning_wait(timing->call->kernel, &tuning));
        if (shows_progress) fputs("\r\033[K", stderr);
        if (tuning.settled) return;
        report_status(NULL, kcc_sync(timing->call->device));
        if (shows_progress)
            fprintf(stderr, "tuning: %d of %d candidates tried", tuning.finished, tuning.candidates);
        timing_launch(timing);
    }
}

void timing_print_explanation(const Timing *timing) {
    char *text;
    report_status(NULL, kcc_tuning_explain(timing->call->kernel, &text));
    fputs(text, stdout);
    free(text);
}

void timing_print_code(const Timing *timing, kcc_code code) {
    char *text;
    report_status(NULL, kcc_tuning_code(timing->call->kernel, code, &text));
    fputs(text, stdout);
    free(text);
}

static int time_compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void timing_print_median(const Timing *timing) {
    double times[MOST_RUNS], total = 0;
    size_t count = 0;
    while (count < LEAST_RUNS || (count < MOST_RUNS && total < ENOUGH_MILLISECONDS))
        total += times[count++] = timing_launch(timing);
    qsort(times, count, sizeof *times, time_compare);
    printf("%s: %.4g ms, the median of %zu launches on %s\n", timing->call->signature->name, times[count / 2],
           count, kcc_device_describe(timing->call->device)->name);
}
