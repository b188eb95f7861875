// Tries the optimizer on random kernels. Each job is a process that takes seeds until none is left, so a
// crash, a hang or a lost GPU is reported with its kernel and costs only that one.
#include "runtime/core/device.h"
#include "runtime/devices/cpu/block.h"
#include "support/file.h"
#include "support/system.h"
#include "tests/optimizer/seeds.h"
#include "tests/optimizer/trial.h"

#include <err.h>
#include <getopt.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROGRESS_KERNELS = 500, CENSUS_BATCH = 200, STATUS_USAGE = 2 };

static const char usage[] =
    "usage: random_kernels [OPTION...] [SEED...]\n"
    "Runs every variant of each kernel on $KCC_DEVICE, and compares it with the C compiler's build.\n"
    "  --first SEED, --count N  the seeds, if none is listed\n"
    "  --jobs N      how many kernels to try at once\n"
    "  --patience N  the seconds after which a kernel counts as hung\n"
    "  --seconds N   start no kernel after this time\n"
    "  --scalar      compile with -g, so that the cpu device uses no vector lanes and builds sooner\n"
    "  --census      run only a few of the seeds, and fail unless each pass changes code that runs\n"
    "  --verify      only build and verify the variants' IR\n"
    "  --print       only print the kernels and their launches\n"
    "  --trace       only print the variants' IR after every pass\n";

typedef enum Mode { MODE_TRIAL, MODE_CENSUS, MODE_VERIFY, MODE_PRINT, MODE_TRACE } Mode;

typedef struct Job {
    pid_t process;
    Seed *seed;
    size_t shared_limit;
    bool has_begun; // else another in its place would fare no better
} Job;

typedef struct Options {
    uint64_t first, count, jobs, patience, seconds;
    int mode, is_scalar;
} Options;

// Shared by all jobs.
typedef struct Campaign {
    Options options;
    Mode mode; // of this round
    const char *folder;
    int64_t start;
    Seed *seeds;
    Job *jobs;
    _Atomic uint64_t next;
    atomic_long kernels, failures, variants, tiled, refused, faulting;
} Campaign;

static void *shared_allocate(size_t count, size_t size) {
    if (count > SIZE_MAX / size) errx(EXIT_FAILURE, "too many seeds or jobs");
    void *memory = mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) err(EXIT_FAILURE, "mmap");
    return memory;
}

static uint64_t seconds_passed(const Campaign *campaign) {
    return (uint64_t)(system_nanoseconds() - campaign->start) / 1000000000;
}

static bool is_late(const Campaign *campaign) {
    return seconds_passed(campaign) >= campaign->options.seconds;
}

static bool has_work(const Campaign *campaign) {
    return campaign->next < campaign->options.count && !is_late(campaign);
}

static Seed *seed_take(Campaign *campaign) {
    for (uint64_t i; has_work(campaign) && (i = campaign->next++) < campaign->options.count;)
        if (campaign->seeds[i].is_due) return &campaign->seeds[i];
    return NULL;
}

// One write, so that the texts of jobs do not mix.
static void text_show(const Text *text) { file_write(STDOUT_FILENO, (Bytes){text->data, text->length}); }

static void kernel_count(Campaign *campaign, Job *job, const char *error) {
    if (error) {
        Arena arena = {0};
        Text text = {.arena = &arena};
        Program program = program_generate(&arena, job->seed->number, job->shared_limit);
        text_format(&text, "FAILED seed %lu: %s\n", program.seed, error);
        program_print(&text, &program);
        text_show(&text);
        arena_free(&arena);
        job->seed->has_failed = true;
        campaign->failures++;
    }
    job->seed->is_due = false;
    job->seed->has_run = campaign->mode <= MODE_CENSUS;
    job->seed = NULL;
    long done = ++campaign->kernels;
    if (done % PROGRESS_KERNELS == 0)
        fprintf(stderr, "%ld kernels in %lu s, %ld failures\n", done, seconds_passed(campaign),
                campaign->failures);
}

static const char *program_try(Campaign *campaign, Arena *arena, kcc_device *device, const Program *program,
                               Seed *seed) {
    Mode mode = campaign->mode;
    Text text = {.arena = arena};
    const char *error = NULL;
    if (mode == MODE_PRINT)
        program_print(&text, program);
    else if (mode != MODE_TRIAL)
        error = census_trace(arena, program, &text);
    if (mode >= MODE_PRINT) text_show(&text);
    if (!error && mode == MODE_VERIFY) seed->events = census_take(arena, program, NULL, text.data);
    seed->cost = text.length;
    if (error || mode >= MODE_VERIFY) return error;
    Expectation expectation;
    if ((error = reference_run(arena, campaign->folder, program, &expectation))) return error;
    campaign->faulting += expectation.failures.count > 0;
    if (mode == MODE_CENSUS) seed->events = census_take(arena, program, &expectation, text.data);
    Trial trial = {.device = device, .is_scalar = campaign->options.is_scalar};
    error = trial_run(arena, &trial, program, &expectation);
    campaign->variants += trial.variants;
    campaign->tiled += trial.tiled;
    campaign->refused += trial.refused;
    return error;
}

static int job_work(Campaign *campaign, Job *job) {
    kcc_device *device = NULL;
    alarm((unsigned)campaign->options.patience);
    if (campaign->mode <= MODE_CENSUS && kcc_device_open(NULL, &device)) {
        warnx("%s", kcc_last_error());
        return EXIT_FAILURE;
    }
    // Variants are planned for the device's size, and most plans would need huge launches on a real one.
    if (device) device->info.processors = 1;
    job->has_begun = true;
    job->shared_limit = device ? device->info.max_shared_bytes : CPU_MAX_SHARED_BYTES;
    while ((job->seed = seed_take(campaign))) {
        Arena arena = {0};
        alarm((unsigned)campaign->options.patience);
        Program program = program_generate(&arena, job->seed->number, job->shared_limit);
        kernel_count(campaign, job, program_try(campaign, &arena, device, &program, job->seed));
        arena_free(&arena);
        // Only a new process gets another device in place of a lost one.
        if (device && kcc_sync(device)) return EXIT_SUCCESS;
    }
    alarm((unsigned)campaign->options.patience);
    kcc_device_close(device);
    return EXIT_SUCCESS;
}

static void job_start(Campaign *campaign, Job *job) {
    job->has_begun = false;
    pid_t process = fork();
    if (!process) exit(job_work(campaign, job));
    if (process < 0) {
        warn("fork");
        campaign->failures++;
    }
    job->process = process;
}

// Tries the seeds that are due.
static void round_run(Campaign *campaign, Mode mode) {
    campaign->mode = mode;
    campaign->next = 0;
    for (uint64_t i = 0; i < campaign->options.jobs; i++) job_start(campaign, &campaign->jobs[i]);
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        Job *job = campaign->jobs;
        while (job->process != process) job++;
        const char *cause = !WIFSIGNALED(status)          ? "its job failed"
                            : WTERMSIG(status) == SIGALRM ? "it hangs"
                                                          : strsignal(WTERMSIG(status));
        if (status && !job->seed) {
            warnx("between two kernels, %s", cause);
            campaign->failures++;
        } else if (status) {
            kernel_count(campaign, job, cause);
        }
        if (job->has_begun && has_work(campaign)) job_start(campaign, job);
    }
}

// Only a run shows which lines are reached, so some seeds disappoint, and others are then chosen.
static bool census_run(Campaign *campaign) {
    uint64_t count = campaign->options.count, end = 0;
    for (uint64_t i = 0; i < count; i++) campaign->seeds[i].is_due = false;
    while (end < count && !seeds_are_enough(campaign->seeds, end) && !campaign->failures) {
        do campaign->seeds[end++].is_due = true;
        while (end < count && end % CENSUS_BATCH);
        long runs = campaign->kernels;
        round_run(campaign, MODE_VERIFY);
        campaign->kernels = runs;
        while (!campaign->failures && !is_late(campaign) && seeds_choose(campaign->seeds, end))
            round_run(campaign, MODE_CENSUS);
    }
    printf("%lu kernels verified\n", end);
    seeds_print(campaign->seeds, end);
    return seeds_are_enough(campaign->seeds, end);
}

static void totals_print(const Campaign *campaign) {
    const Options *options = &campaign->options;
    for (const Seed *seed = campaign->seeds; seed < campaign->seeds + options->count; seed++)
        if (seed->has_failed) printf("seed %lu failed\n", seed->number);
    printf("%ld kernels in %lu s, of which %ld fault\n", campaign->kernels, seconds_passed(campaign),
           campaign->faulting);
    printf("%ld variants compared, of which %ld are tiled; %ld more do not fit the GPU\n", campaign->variants,
           campaign->tiled, campaign->refused);
    printf("%ld failures\n", campaign->failures);
}

static bool number_read(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return end != text && !*end && *number <= INT64_MAX;
}

static bool campaign_read(Campaign *campaign, int argc, char **argv) {
    Options *options = &campaign->options;
    *options =
        (Options){.count = 100, .jobs = (uint64_t)system_cores(), .patience = 600, .seconds = INT64_MAX};
    uint64_t *const numbers[] = {&options->first, &options->count, &options->jobs, &options->patience,
                                 &options->seconds};
    const struct option known[] = {{"first", required_argument, NULL, 'n'},
                                   {"count", required_argument, NULL, 'n'},
                                   {"jobs", required_argument, NULL, 'n'},
                                   {"patience", required_argument, NULL, 'n'},
                                   {"seconds", required_argument, NULL, 'n'},
                                   {"scalar", no_argument, &options->is_scalar, true},
                                   {"census", no_argument, &options->mode, MODE_CENSUS},
                                   {"verify", no_argument, &options->mode, MODE_VERIFY},
                                   {"print", no_argument, &options->mode, MODE_PRINT},
                                   {"trace", no_argument, &options->mode, MODE_TRACE},
                                   {0}};
    for (int found, index; (found = getopt_long(argc, argv, "", known, &index)) != -1;)
        if (found && (found != 'n' || !number_read(optarg, numbers[index]))) return false;
    if (optind < argc) options->count = (uint64_t)(argc - optind);
    if (!options->count || !options->jobs) return false;
    if (options->jobs > options->count) options->jobs = options->count;
    if (options->mode >= MODE_PRINT) options->jobs = 1;
    campaign->jobs = shared_allocate(options->jobs, sizeof(Job));
    campaign->seeds = shared_allocate(options->count, sizeof(Seed));
    for (uint64_t i = 0; i < options->count; i++) {
        campaign->seeds[i] = (Seed){.number = options->first + i, .is_due = true};
        if (optind < argc && !number_read(argv[optind + i], &campaign->seeds[i].number)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    static Arena arena;
    Campaign *campaign = shared_allocate(1, sizeof *campaign);
    if (!campaign_read(campaign, argc, argv)) {
        fputs(usage, stderr);
        return STATUS_USAGE;
    }
    if (!(campaign->folder = reference_folder_make(&arena))) err(EXIT_FAILURE, "the scratch folder");
    campaign->start = system_nanoseconds();
    bool is_complete = true;
    if (campaign->options.mode == MODE_CENSUS)
        is_complete = census_run(campaign);
    else
        round_run(campaign, (Mode)campaign->options.mode);
    folder_remove(campaign->folder);
    if (campaign->options.mode < MODE_PRINT) totals_print(campaign);
    return is_complete && !campaign->failures ? EXIT_SUCCESS : EXIT_FAILURE;
}
