// The compiler library's one exported symbol. A compile runs on a thread of its own, because deep sources and
// libNVVM overflow the small stacks that callers may have.
#include "compiler/libraries.h"
#include "compiler/pipeline.h"
#include "frontend/frontend.h"
#include "support/system.h"

#include <locale.h>
#include <stdio.h>

static void pipeline_work(void *context) {
    Pipeline *pipeline = context;
    const CompilerVariant *variant = pipeline->request->variant;
    (variant && variant->is_guessed ? pipeline_run_guess : pipeline_run)(pipeline);
}

static void *pipeline_thread(void *context) {
    Pipeline *pipeline = context;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); // the program's may have a decimal comma
    if (plain) uselocale(plain);
    if (!plain || !arena_try(pipeline_work, pipeline)) pipeline->status = COMPILER_OUT_OF_MEMORY;
    pipeline_release(pipeline);
    if (plain) freelocale(uselocale(LC_GLOBAL_LOCALE));
    return NULL;
}

static bool thread_run(Pipeline *pipeline) {
    pthread_t thread;
    bool started = system_start_deep_thread(&thread, FRONTEND_STACK_SIZE, pipeline_thread, pipeline);
    if (started) pthread_join(thread, NULL);
    return started;
}

static void memory_limit_report(void *context) {
    Pipeline *pipeline = context;
    pipeline->result->diagnostics = arena_format(pipeline->arena, "error: %s\n", OVER_LIMIT(MEMORY));
}

static CompilerStatus table_compile(const CompilerRequest *request, CompilerResult *result) {
    Pipeline pipeline;
    pipeline_start(&pipeline, request, result);
    ArenaBudget budget = {.left = LIMIT_MEMORY};
    Arena *arena = &result->arena;
    arena->budget = &budget;
    if (!thread_run(&pipeline)) pipeline.status = COMPILER_OUT_OF_MEMORY;
    arena->budget = NULL;
    result->diagnostics = pipeline.status == COMPILER_OUT_OF_MEMORY
                              ? "error: the compiler ran out of memory\n"
                              : text_string(&pipeline.diagnostics.text);
    if (budget.is_exceeded && arena_try(memory_limit_report, &pipeline))
        pipeline.status = COMPILER_BAD_SOURCE;
    result->output = pipeline.status ? "" : text_string(&pipeline.output);
    result->output_size = pipeline.status ? 0 : pipeline.output.length;
    return pipeline.status;
}

static LibraryTable jit;

const Jit *jit_open(const char **error) {
    *error = jit.error;
    return library_load(&jit, LIBRARY_JIT, JIT_TABLE_SYMBOL);
}

static bool table_open_native(const char **error) { return jit_open(error); }

_Static_assert((int)COMPILER_MESSAGE_SIZE == (int)JIT_MESSAGE_SIZE, "messages are passed through");

static CompilerCode *table_load(const void *object, size_t size, char message[COMPILER_MESSAGE_SIZE]) {
    const char *error;
    const Jit *table = jit_open(&error);
    if (!table) (void)snprintf(message, COMPILER_MESSAGE_SIZE, "%.*s", COMPILER_MESSAGE_SIZE - 1, error);
    return table ? (CompilerCode *)table->load(object, size, message) : NULL;
}

static bool table_find(CompilerCode *code, const char *symbol, void **address) {
    return ((const Jit *)jit.table)->find((JitCode *)code, symbol, address);
}

static void table_unload(CompilerCode *code) {
    if (code) ((const Jit *)jit.table)->unload((JitCode *)code);
}

__attribute__((visibility("default"))) const Compiler kcc_compiler = {
    COMPILER_TABLE_VERSION, table_compile, table_open_native, table_load, table_find, table_unload};
