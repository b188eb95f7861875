// Fuzzes the IR's text form, and all that follows it up to LLVM's verifier and the NVVM writer. An input's
// first line holds options, as words, and may end in a choice (image/tuning_record.h); the IR follows.
#include "compiler/pipeline.h"
#include "image/rules.h"
#include "image/tuning_record.h"
#include "ir/text/text.h"
#include "tests/fuzz/manifest.h"

typedef struct Run {
    Arena arena;
    const uint8_t *data;
    size_t size;
} Run;

static const char *module_print(const IrModule *module) {
    Text text = {.arena = module->arena};
    ir_print(&text, module);
    return text.data;
}

// A phi's operands may change places, since they follow the order in which the text gave the predecessors.
static bool texts_are_alike(const char *a, const char *b) {
    int balance[UINT8_MAX + 1] = {0};
    while (*a && *b) {
        size_t length = strcspn(a, "\n");
        if (strcspn(b, "\n") != length) return false;
        if (memcmp(a, b, length) != 0 && !memmem(a, length, " phi(", strlen(" phi("))) return false;
        for (size_t i = 0; i <= length; i++) balance[(uint8_t)*a++]++, balance[(uint8_t)*b++]--;
    }
    return !*a && !*b && memcmp(balance, (int[COUNT_OF(balance)]){0}, sizeof balance) == 0;
}

static void text_reads_back(Arena *arena, const char *text) {
    const char *error;
    const IrModule *module = ir_parse(arena, text, &error);
    fuzz_require(module, "%s, in what was printed:\n%s", error, text);
    const char *again = module_print(module);
    fuzz_require(texts_are_alike(again, text), "printed\n%s\nand then\n%s", text, again);
}

// So that one choice suits many inputs, its first slot's facts go to the first slot that can take them, and
// so on.
static const CompilerVariant *variant_fit(Arena *arena, ImageChoice choice, const ImageKernel *kernel) {
    ImageSlotFact *slots = arena_array(arena, ImageSlotFact, kernel->slots.count);
    uint32_t next[2] = {0};
    for (uint32_t i = 0; i < kernel->slots.count; i++) {
        bool is_integer = slot_holds_integer(kernel, &kernel->slots.items[i]);
        if (!is_integer && !slot_holds_pointer(kernel, &kernel->slots.items[i])) continue;
        while (next[is_integer] < choice.facts.slot_count) {
            ImageSlotFact fact = choice.facts.slots[next[is_integer]++];
            if (fact.known != is_integer) continue;
            slots[i] = fact;
            break;
        }
    }
    choice.facts.slots = slots;
    choice.facts.slot_count = kernel->slots.count;
    if (kernel->block[0]) memcpy(choice.facts.block, kernel->block, sizeof kernel->block);
    return arena_copy(
        arena, &(CompilerVariant){kernel->symbol, choice.facts, choice.plan, .candidate = choice.candidate},
        sizeof(CompilerVariant));
}

static CompilerRequest request_read(Arena *arena, const char *line, const char *text,
                                    const IrModule *module) {
    CompilerRequest request = {.path = "input.kir", .text = text, .keep_ir = true, .options.verify = true};
    request.target = strstr(line, "cpu") ? COMPILER_CPU : strstr(line, "sm_50") ? 50 : 90;
    request.emit = strstr(line, "nvvm") && request.target ? COMPILER_EMIT_NVVM : COMPILER_EMIT_LLVM;
    request.launches = strstr(line, "small")   ? IMAGE_SMALL_LAUNCHES
                       : strstr(line, "twins") ? IMAGE_BOTH_LAUNCHES
                                               : IMAGE_ANY_LAUNCHES;
    request.is_prepared = strstr(line, "prepared");
    request.options.instrument = strstr(line, "instrument") && !request.target;
    request.options.no_optimize = strstr(line, "O0");
    request.options.line_tables = strstr(line, "lines");
    Reader reader = {arena, line, .cursor = strstr(line, "kcc-choice")};
    if (!reader.cursor || !module->manifest.kernels.count) return request;
    ImageChoice choice = choice_read(&reader);
    if (reader.error) return request;
    request.variant = variant_fit(arena, choice, &vec_last(&module->manifest.kernels));
    request.is_prepared = true;
    request.options.no_optimize = false;
    return request;
}

static void pipeline_work(void *pipeline) { pipeline_run(pipeline); }

// As the compiler's table does it, less the cost of a thread.
static void request_check(Arena *arena, const CompilerRequest *request) {
    CompilerResult result = {0};
    Pipeline pipeline = {request, &result, arena, .sources = {.arena = arena}, .output = {.arena = arena}};
    pipeline.diagnostics = (Diagnostics){.sources = &pipeline.sources, .text = {.arena = arena}};
    fuzz_require(arena_try(pipeline_work, &pipeline), "memory ran out");
    pipeline_release(&pipeline);
    const char *messages = text_string(&pipeline.diagnostics.text);
    fuzz_require(pipeline.status != COMPILER_INTERNAL_ERROR, "%s", messages);
    fuzz_require(!pipeline.status || *messages, "a failure has no message");
    if (pipeline.status) return;
    if (!request->is_prepared) text_reads_back(arena, result.ir);
    fuzz_check_manifest(arena, &result.manifest);
}

static void run_work(void *context) {
    Run *run = context;
    char *text = arena_string(&run->arena, (const char *)run->data, run->size);
    const char *line = strsep(&text, "\n"), *error = NULL;
    if (!text) return;
    const IrModule *module = ir_parse(&run->arena, text, &error);
    fuzz_require(module || error, "a failure has no message");
    if (!module) return;
    text_reads_back(&run->arena, module_print(module));
    CompilerRequest request = request_read(&run->arena, line, text, module);
    request_check(&run->arena, &request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Run run = {.data = data, .size = size};
    fuzz_require(arena_try(run_work, &run), "memory ran out");
    arena_free(&run.arena);
    return 0;
}
