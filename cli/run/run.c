#include "cli/run/run.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/command.h"
#include "cli/run/literal.h"
#include "cli/run/outputs.h"
#include "cli/run/report.h"
#include "cli/run/timing.h"
#include "image/names.h"
#include "support/file.h"

static const char usage[] =
    "usage: kcc run FILE [KERNEL] [NAME=VALUE...] [options]\n"
    "\n"
    "  a=in.npy  a=in.png  a=[1,2,3]  a=zeros:512x512    a tensor\n"
    "  a=indices:labels.png                              a palette's indices, in place of its colours\n"
    "  n=4  s='{.dt=0.01, .steps=8}'                     a number or a struct\n"
    "  N=100  T=int                                      an extent, or a generic kernel's type\n"
    "\n"
    "  --save NAME=FILE   write a tensor to a .npy or .png file instead of printing it\n"
    "  --clamp            save values beyond a picture's range as black or white\n"
    "  --threads X,Y,Z    by default, as many as the kernel's guards ask for\n"
    "  --grid X,Y,Z       blocks, in place of --threads\n"
    "  --block X,Y,Z      threads in each block\n"
    "  --shared-bytes N   for extern __shared__\n"
    "  --device D         cuda:0, cpu or check\n"
    "  --time             tune the kernel and print its median time\n"
    "  --explain          tune the kernel and print what the optimizer did\n"
    "  --show ir|ptx      tune the kernel and print the chosen variant's code\n"
    "  -I DIR  -D X=Y  -W WARNING  -O0  -g  --fast-math  as for compiling\n";

typedef Vec(const char *) Strings;

typedef struct Run {
    Arena *arena;
    int count;
    char **arguments;
    const char *path, *kernel_name, *device_id;
    Strings include_folders, defines, warnings;
    kcc_options options;
    Assignments saves;
    bool sized, time, explain, clamps;
    Vec(kcc_code) shown;
    Call call;
} Run;

static Assignment assignment_parse(Run *run, const char *word) {
    const char *equals = strchr(word, '=');
    if (!equals || equals == word) report_misuse(NULL, "expected NAME=VALUE, but found '%s'", word);
    return (Assignment){arena_string(run->arena, word, (size_t)(equals - word)), equals + 1};
}

static void word_parse(Run *run, const char *word) {
    if (!run->path) {
        run->path = word;
    } else if (!run->kernel_name && !run->call.given.count && !strchr(word, '=')) {
        run->kernel_name = word;
    } else {
        Assignment given = assignment_parse(run, word);
        if (assignments_find(&run->call.given, given.name))
            report_misuse(NULL, "%s is given twice; a value with commas in braces needs quotes in a shell",
                          given.name);
        vec_push(run->arena, &run->call.given, given);
    }
}

static kcc_shape extents_parse(Run *run, const char *option, int limit) {
    return literal_extents((Literal){.arena = run->arena, .name = option, .text = optarg}, limit);
}

static void axes_parse(Run *run, const char *option, int64_t zero, int64_t axes[3]) {
    kcc_shape given = extents_parse(run, option, 3);
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = axis < given.rank && !given.extents[axis] ? zero : given.extents[axis];
}

static kcc_code code_parse(const char *word) {
    if (strcmp(word, "ir") == 0) return KCC_CODE_IR;
    if (strcmp(word, "ptx") != 0) report_misuse(NULL, "--show takes ir or ptx, not '%s'", word);
    return KCC_CODE_PTX;
}

static void option_apply(Run *run, int option, const char *word) {
    kcc_config *config = &run->call.config;
    run->sized |= option == 't' || option == 'G';
    switch (option) {
    case 1: word_parse(run, optarg); break;
    case 's': vec_push(run->arena, &run->saves, assignment_parse(run, optarg)); break;
    case 'c': run->clamps = true; break;
    case 't': axes_parse(run, "--threads", KCC_EMPTY, config->threads); break;
    case 'G': axes_parse(run, "--grid", KCC_EMPTY, config->grid); break;
    case 'b': axes_parse(run, "--block", 0, config->block); break;
    case 'm': config->shared_bytes = (size_t)extents_parse(run, "--shared-bytes", 1).extents[0]; break;
    case 'd': run->device_id = optarg; break;
    case 'T': run->time = true; break;
    case 'e': run->explain = true; break;
    case 'S': vec_push(run->arena, &run->shown, code_parse(optarg)); break;
    case 'I': vec_push(run->arena, &run->include_folders, optarg); break;
    case 'D': vec_push(run->arena, &run->defines, optarg); break;
    case 'W': vec_push(run->arena, &run->warnings, optarg); break;
    case 'O':
        if (command_level(optarg, &run->options.no_optimize)) exit(EXIT_USAGE);
        break;
    case 'g': run->options.debug = true; break;
    case 'f': run->options.fast_math = true; break;
    case 'h': fputs(usage, stdout); exit(0);
    case ':': report_misuse(NULL, "%s needs a value", word);
    default: report_misuse(NULL, "unknown option '%s'; see 'kcc run --help'", word);
    }
}

static void options_parse(Run *run) {
    static const struct option options[] = {
        {"save", required_argument, NULL, 's'},
        {"clamp", no_argument, NULL, 'c'},
        {"threads", required_argument, NULL, 't'},
        {"grid", required_argument, NULL, 'G'},
        {"block", required_argument, NULL, 'b'},
        {"shared-bytes", required_argument, NULL, 'm'},
        {"device", required_argument, NULL, 'd'},
        {"time", no_argument, NULL, 'T'},
        {"explain", no_argument, NULL, 'e'},
        {"fast-math", no_argument, NULL, 'f'},
        {"show", required_argument, NULL, 'S'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option, word = optind;
         (option = getopt_long(run->count, run->arguments, "-:I:D:W:O:gh", options, NULL)) != -1;
         word = optind)
        option_apply(run, option, run->arguments[word]);
    while (optind < run->count) word_parse(run, run->arguments[optind++]);
    if (!run->path) report_misuse(NULL, "no kernel file; see 'kcc run --help'");
}

static const char *const *strings_finish(Arena *arena, Strings *strings) {
    vec_push(arena, strings, NULL);
    return strings->items;
}

static kcc_module *module_load(Run *run) {
    kcc_module *module;
    run->options.include_dirs = strings_finish(run->arena, &run->include_folders);
    run->options.defines = strings_finish(run->arena, &run->defines);
    run->options.warnings = strings_finish(run->arena, &run->warnings);
    const char *const wanted[] = {
        run->kernel_name ? arena_string(run->arena, run->kernel_name, kernel_name_length(run->kernel_name))
                         : NULL,
        NULL};
    kcc_options options = run->options;
    // The other kernels of a CUDA file may use C++ that kcc refuses.
    if (path_ends_with(run->path, ".cu") || path_ends_with(run->path, ".cuh")) options.kernels = wanted;
    report_status(NULL, kcc_module_load(run->call.device, run->path, &options, &module));
    fputs(kcc_module_warnings(module), stderr);
    return module;
}

static kcc_kernel *kernel_choose(Run *run, kcc_module *module) {
    Text names = {.arena = run->arena};
    const char *name, *wanted = run->kernel_name;
    for (size_t i = 0; (name = kcc_module_kernel_name(module, i)); i++)
        text_format(&names, "%s%s", i ? ", " : "", name);
    if (!names.length) report_failure("%s has no kernel", run->path);
    if (!wanted && kcc_module_kernel_name(module, 1))
        report_misuse(NULL, "name one of the kernels: %s", names.data);
    kcc_kernel *kernel;
    if (kcc_module_kernel(module, wanted ? wanted : names.data, &kernel) != KCC_OK)
        report_misuse(NULL, "%s", kcc_last_error());
    return kernel;
}

static void run_all(Run *run) {
    Call *call = &run->call;
    options_parse(run);
    report_status(NULL, kcc_device_open(run->device_id, &call->device));
    vec_each (code, &run->shown)
        if (*code == KCC_CODE_PTX && !kcc_device_describe(call->device)->is_gpu)
            report_misuse(NULL, "--show ptx needs a GPU; 'kcc %s --emit ptx' prints the general variant's",
                          run->path);
    kcc_module *module = module_load(run);
    size_t warned = strlen(kcc_module_warnings(module));
    call->kernel = kernel_choose(run, module);
    call->signature = kcc_kernel_signature(call->kernel);
    call_bind(call);
    if (!run->sized) call->config.threads[0] = KCC_AUTO;
    outputs_check(call, &run->saves, run->path);

    bool tunes = run->time || run->explain || run->shown.count;
    Timing timing = tunes ? timing_begin(call) : (Timing){0};
    call_launch(call);
    fputs(kcc_module_warnings(module) + warned, stderr); // of an instance that the launch built
    report_status(NULL, kcc_sync(call->device));
    outputs_deliver(call, &run->saves, run->clamps);
    if (tunes) timing_tune(&timing);
    if (run->explain) timing_print_explanation(&timing);
    vec_each (code, &run->shown) timing_print_code(&timing, *code);
    if (run->time) timing_print_median(&timing);
    report_status(NULL, kcc_device_close(call->device));
}

int command_run(Arena *arena, int count, char **arguments) {
    run_all(&(Run){arena, count, arguments, .call.arena = arena});
    return 0;
}
