// The compiler by its own table, which reaches every target on any machine.
#include "compiler/compiler.h"
#include "tests/allocation/sweep.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct Case {
    CompilerRequest request;
    CompilerStatus status;
    uint64_t *outcome; // the hash of the first result, which all must share
} Case;

static void result_judge(const Case *subject, CompilerStatus status, const CompilerResult *result) {
    if (status != subject->status) sweep_fail("the compiler's status is %d: %s", status, result->diagnostics);
    uint64_t hash = XXH3_64bits_withSeed(result->output, result->output_size,
                                         XXH3_64bits(result->diagnostics, strlen(result->diagnostics)));
    EXPECT(!*subject->outcome || *subject->outcome == hash);
    *subject->outcome = hash;
}

static kcc_status compile(Scene *scene) {
    const Case *subject = scene->subject;
    const Compiler *compiler = compiler_open(&(const char *){NULL});
    EXPECT(compiler);
    CompilerResult result;
    CompilerStatus status = compiler->compile(&subject->request, &result);
    kcc_status failure = status == COMPILER_OUT_OF_MEMORY ? KCC_ERROR_MEMORY
                         : status == COMPILER_NO_TOOLKIT  ? KCC_ERROR_UNAVAILABLE
                                                          : KCC_OK;
    if (failure == KCC_OK) result_judge(subject, status, &result);
    EXPECT(failure == KCC_OK || (*result.diagnostics && !result.output_size));
    arena_free(&result.arena);
    return failure;
}

#define CASE(name, status, ...)                                                                              \
    {name, {compile}, &(Case){{__VA_ARGS__}, status, &(uint64_t){0}}, .is_compile = true}

#define GPU .target = 90
#define BINARY .emit = COMPILER_EMIT_BINARY, .keep_ir = true

static const CompilerVariant variant = {
    "twice",
    {.grid = {1024, 1, 1},
     .block = {256, 1, 1},
     .processors = 8,
     .slots = (ImageSlotFact[]){{.alignment = 16, .region = 1}, {.known = true, .value = 1 << 18}},
     .slot_count = 2},
    .plan = &(ImagePlan){.tile = {4, 1}, .spreads = true, .block = {256, 1}}};

const Scenario compile_scenarios[] = {
    CASE("errors", COMPILER_BAD_SOURCE, DATA("wrong.kc"), GPU, BINARY),
    CASE("cubin", COMPILER_OK, DATA("language.kc"), GPU, BINARY, .launches = IMAGE_BOTH_LAUNCHES,
         .instances = &(CompilerInstance){"blend", "float,2"}, .instance_count = 1,
         .options = {.defines = {(const char *[]){"WIDTH=32"}, 1}, .line_tables = true, .verify = true}),
    CASE("cuda", COMPILER_OK, DATA("dialect.cu"), GPU, .emit = COMPILER_EMIT_PTX),
    CASE("parts", COMPILER_OK, DATA("parts.kc"), GPU, .emit = COMPILER_EMIT_PTX, .allows_parts = true,
         .options.no_optimize = true),
    CASE("cpu", COMPILER_OK, DATA("small.kc"), BINARY),
    CASE("check", COMPILER_OK, DATA("small.kc"), BINARY, .options.instrument = true),
    CASE("variant", COMPILER_OK, DATA("small.kc"), GPU, .emit = COMPILER_EMIT_NVVM, .variant = &variant),
    CASE("ir", COMPILER_OK, DATA("small.kir"), .emit = COMPILER_EMIT_LLVM),
    {0}};
