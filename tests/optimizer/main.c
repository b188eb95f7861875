// Tries the optimizer on random kernels. Each job is a process that takes seeds until none is left, so a
// crash or a hang is reported with its kernel and costs only that one.
#include "runtime/device.h"
#include "tests/optimizer/census.h"
#include "tests/optimizer/trial.h"

#include <getopt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_JOBS = 256,
    KERNEL_SECONDS = 600,
    PROGRESS_KERNELS = 500,
    STATUS_USAGE = 2,
    STATUS_NO_DEVICE = 3
};

static const char usage[] =
    "usage: random_kernels [--first SEED] [--count N] [--jobs N] [--scalar | --census | --print | --trace]\n"
    "Runs every variant of each kernel on $KCC_DEVICE, and compares it with the -O0 build.\n"
    "  --scalar  compile with -g, so that the cpu device uses no vector lanes and builds sooner\n"
    "  --census  only build and verify the variants' IR; fail unless each pass had work to do\n"
    "  --print   only print the kernels and their launches\n"
    "  --trace   only print the variants' IR after every pass\n";

typedef enum Mode { MODE_TRIAL, MODE_CENSUS, MODE_PRINT, MODE_TRACE } Mode;

typedef struct Job {
    pid_t process;
    uint64_t seed;
} Job;

// Shared by all jobs.
typedef struct Campaign {
    Mode mode;
    bool is_scalar;
    uint64_t end;
    _Atomic uint64_t next;
    atomic_long kernels, failures, variants, tiled, faulting, events[CENSUS_EVENT_COUNT];
    Job jobs[MOST_JOBS];
} Campaign;

static void failure_report(Campaign *campaign, uint64_t seed, const char *error) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    Program program = program_generate(&arena, seed);
    text_format(&text, "FAILED seed %lu: %s\n", seed, error);
    program_print(&text, &program);
    puts(text.data);
    fflush(stdout);
    campaign->failures++;
    arena_free(&arena);
}

static const char *program_try(Campaign *campaign, Arena *arena, kcc_device *device, const Program *program) {
    Text text = {.arena = arena};
    Trial trial = {0};
    unsigned events = 0;
    const char *error = NULL;
    if (campaign->mode == MODE_PRINT)
        program_print(&text, program);
    else
        error = device ? trial_run(arena, device, program, campaign->is_scalar, &trial)
                       : census_take(arena, program, &text, &events);
    if (campaign->mode >= MODE_PRINT) puts(text_string(&text));
    long done = ++campaign->kernels;
    if (done % PROGRESS_KERNELS == 0)
        fprintf(stderr, "%ld kernels so far, %ld failures\n", done, campaign->failures);
    campaign->variants += trial.variants;
    campaign->tiled += trial.tiled;
    campaign->faulting += trial.faults;
    for (int i = 0; i < CENSUS_EVENT_COUNT; i++) campaign->events[i] += events >> i & 1;
    return error;
}

// A job ends at a failure, which may have ruined its device.
static int job_work(Campaign *campaign, Job *job) {
    kcc_device *device = NULL;
    if (campaign->mode == MODE_TRIAL && kcc_device_open(NULL, &device)) {
        fprintf(stderr, "%s\n", kcc_last_error());
        return STATUS_NO_DEVICE;
    }
    // Variants are planned for the device's size, and most plans would need huge launches on a real one.
    if (device) device->info.processors = 1;
    for (bool failed = false; !failed && (job->seed = campaign->next++) < campaign->end;) {
        Arena arena = {0};
        Program program = program_generate(&arena, job->seed);
        alarm(KERNEL_SECONDS);
        const char *error = program_try(campaign, &arena, device, &program);
        if ((failed = error)) failure_report(campaign, job->seed, error);
        arena_free(&arena);
    }
    kcc_device_close(device);
    return EXIT_SUCCESS;
}

static void job_start(Campaign *campaign, Job *job) {
    pid_t process = fork();
    if (!process) exit(job_work(campaign, job));
    if (process < 0) {
        perror("fork");
        campaign->failures++;
    }
    job->process = process;
}

static void jobs_run(Campaign *campaign, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) job_start(campaign, &campaign->jobs[i]);
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        Job *job = campaign->jobs;
        while (job->process != process) job++;
        if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NO_DEVICE) {
            campaign->failures++;
            continue;
        }
        if (status)
            failure_report(campaign, job->seed,
                           WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the job failed");
        if (campaign->next < campaign->end) job_start(campaign, job);
    }
}

static void totals_print(Campaign *campaign) {
    if (campaign->mode == MODE_TRIAL)
        printf("%ld variants compared, %ld of them tiled; %ld kernels fault\n", campaign->variants,
               campaign->tiled, campaign->faulting);
    for (int i = 0; i < CENSUS_EVENT_COUNT && campaign->mode == MODE_CENSUS; i++) {
        printf("%-16s%ld kernels\n", census_events[i], campaign->events[i]);
        campaign->failures += !campaign->events[i];
    }
    printf("%ld kernels, %ld failures\n", campaign->kernels, campaign->failures);
}

static bool number_read(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return end != text && !*end && *number <= INT64_MAX;
}

int main(int argc, char **argv) {
    enum { FIRST, COUNT, JOBS };
    uint64_t numbers[] = {[FIRST] = 0, [COUNT] = 100, [JOBS] = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN)};
    int mode = MODE_TRIAL, is_scalar = false;
    const struct option options[] = {
        {"first", required_argument, NULL, 'n'},   {"count", required_argument, NULL, 'n'},
        {"jobs", required_argument, NULL, 'n'},    {"census", no_argument, &mode, MODE_CENSUS},
        {"print", no_argument, &mode, MODE_PRINT}, {"trace", no_argument, &mode, MODE_TRACE},
        {"scalar", no_argument, &is_scalar, true}, {0}};
    bool is_valid = true;
    for (int found, index; (found = getopt_long(argc, argv, "", options, &index)) != -1;)
        is_valid &= !found || (found == 'n' && number_read(optarg, &numbers[index]));
    if (!is_valid || optind < argc || !numbers[JOBS]) {
        fputs(usage, stderr);
        return STATUS_USAGE;
    }
    Campaign *campaign =
        mmap(NULL, sizeof *campaign, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (campaign == MAP_FAILED) {
        perror("mmap");
        return EXIT_FAILURE;
    }
    *campaign = (Campaign){.mode = (Mode)mode,
                           .is_scalar = is_scalar,
                           .end = numbers[FIRST] + numbers[COUNT],
                           .next = numbers[FIRST]};
    jobs_run(campaign, mode >= MODE_PRINT ? 1 : numbers[JOBS] < MOST_JOBS ? numbers[JOBS] : MOST_JOBS);
    if (mode < MODE_PRINT) totals_print(campaign);
    return campaign->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
