// Fuzzes the language. An input is a source, in CUDA's dialect if it says __global__. Words anywhere in it,
// such as in a comment, choose the options: -O0, -g, --fast-math, --small, --twins, --ast, sm_75, sm_120, and
// T=TYPE for generic kernels.
#include "frontend/frontend.h"
#include "ir/text/text.h"
#include "ir/verify/verify.h"
#include "support/limits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/language/novelty.h"
#include "tests/fuzz/language/stages.h"
#include "tests/fuzz/manifest.h"
#include "tests/fuzz/no_files.h"

typedef struct Run {
    Arena arena;
    const uint8_t *data;
    size_t size;
} Run;

static Novelty lowered;
static unsigned long accepted;

static CompilerRequest request_make(const char *text) {
    return (CompilerRequest){.path = strstr(text, "__global__") ? "input.cu" : "input.kc",
                             .text = text,
                             .options = {.no_optimize = strstr(text, " -O0"),
                                         .line_tables = strstr(text, " -g"),
                                         .fast_math = strstr(text, " --fast-math"),
                                         .no_warnings = true,
                                         .verify = true},
                             .allows_parts = true,
                             .target = strstr(text, "sm_75")    ? 75
                                       : strstr(text, "sm_120") ? 120
                                                                : 90,
                             .launches = strstr(text, " --twins")   ? IMAGE_BOTH_LAUNCHES
                                         : strstr(text, " --small") ? IMAGE_SMALL_LAUNCHES
                                                                    : IMAGE_ANY_LAUNCHES};
}

static IrModule *source_lower(Arena *arena, const CompilerRequest *request) {
    InstanceRequest instance = {0};
    if (request->instance_count)
        instance = (InstanceRequest){request->instances->kernel, request->instances->arguments};
    FrontendOptions options = {.source = {.path = request->path,
                                          .text = request->text,
                                          .length = strlen(request->text),
                                          .cuda = strstr(request->path, ".cu"),
                                          .arch = request->target,
                                          .instances = &instance,
                                          .instance_count = request->instance_count}};
    Sources sources = {.arena = arena};
    // A few errors test the recovery from them, and the suggestions for many would take most of the time.
    Diagnostics diagnostics = {.sources = &sources, .text = {.arena = arena}, .options.error_limit = 4};
    Text tree = {.arena = arena};
    if (strstr(request->text, " --ast")) options.syntax_tree = &tree;
    FrontendResult result = frontend_compile(arena, &options, &diagnostics);
    vec_each (input, &result.preprocessed.inputs) fuzz_require(!input->found, "%s was read", input->path);
    fuzz_require(result.module || diagnostics.error_count || options.syntax_tree,
                 "refused without a message");
    if (result.module) fuzz_check_manifest(arena, &result.module->manifest);
    return result.module;
}

// An instance of the first generic or specialized kernel, or NULL.
static CompilerInstance *instance_make(Arena *arena, const IrModule *module, const char *text) {
    const char *marker = strstr(text, "T="), *type = marker ? marker + 2 : "float";
    vec_each (kernel, &module->manifest.kernels) {
        if (!kernel->is_template) continue;
        Text arguments = {.arena = arena};
        for (uint32_t i = 0; i < kernel->generics.count; i++)
            text_format(&arguments, ",%.*s", (int)strcspn(type, " \n"), type);
        vec_each (parameter, &kernel->parameters)
            if (parameter->specialize) text_add(&arguments, ",4");
        CompilerInstance *instance = arena_new(arena, CompilerInstance);
        *instance = (CompilerInstance){kernel->name, text_string(&arguments) + !!arguments.length};
        return instance;
    }
    return NULL;
}

static void run_work(void *context) {
    Run *run = context;
    Arena *arena = &run->arena;
    CompilerRequest request = request_make(arena_string(arena, (const char *)run->data, run->size));
    IrModule *module = source_lower(arena, &request);
    if (module && (request.instances = instance_make(arena, module, request.text))) {
        request.instance_count = 1;
        module = source_lower(arena, &request);
    }
    if (!module) return;
    accepted++;
    const char *broken = ir_verify(module);
    fuzz_require(!broken, "the front end's IR does not verify: %s", broken);
    Text ir = {.arena = arena};
    ir_print(&ir, module);
    if (novelty_take(&lowered, ir.data, 2)) stages_run(request, strstr(ir.data, " asm "));
}

static void totals_report(void) {
    (void)fprintf(stderr, "%lu programs were accepted and verified\n", accepted);
    stages_report();
}

int LLVMFuzzerInitialize(int *count, char ***arguments) { // NOLINT(readability-non-const-parameter)
    (void)count, (void)arguments;
    stages_start();
    return atexit(totals_report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ArenaBudget budget = {.left = LIMIT_MEMORY};
    Run run = {.arena.budget = &budget, .data = data, .size = size};
    files_hide(true);
    fuzz_require(arena_try(run_work, &run) || budget.is_exceeded, "memory ran out");
    files_hide(false);
    arena_free(&run.arena);
    return 0;
}
