// Only the source's own mistakes may stop a program after the front end, and their messages have a place. So
// an error without one is a finding, unless it is NVIDIA's complaint about inline PTX.
#include "tests/fuzz/language/stages.h"

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/language/novelty.h"
#include "tests/fuzz/manifest.h"

extern const Compiler kcc_compiler;

static struct {
    Novelty gpu, cpu;
    unsigned long programs, variants, assembled, compiled_for_cpu;
} history;

static bool request_compile(const CompilerRequest *request, CompilerResult *result, bool blames_assembly) {
    CompilerStatus status = kcc_compiler.compile(request, result);
    bool has_place =
        strncmp(result->diagnostics, "error:", 6) != 0 && !strstr(result->diagnostics, "\nerror:");
    fuzz_require(!status || (status == COMPILER_BAD_SOURCE && (has_place || blames_assembly)),
                 "target %u%s%s, emit %d:\n%s", request->target,
                 request->options.instrument ? ", instrumented" : "", request->variant ? ", a variant" : "",
                 request->emit, result->diagnostics);
    if (!status) fuzz_check_manifest(&result->arena, &result->manifest);
    return !status;
}

// Builds the code that goes to libNVVM or LLVM, and hands it to them if it is new.
static bool request_build(CompilerRequest request, CompilerResult *result, bool has_assembly) {
    bool is_gpu = request.target != COMPILER_CPU;
    request.emit = is_gpu ? COMPILER_EMIT_NVVM : COMPILER_EMIT_LLVM;
    if (!request_compile(&request, result, false)) return false;
    if (!novelty_take(is_gpu ? &history.gpu : &history.cpu, result->output, 1)) return true;
    CompilerResult binary;
    request.emit = COMPILER_EMIT_BINARY;
    if (request_compile(&request, &binary, has_assembly))
        ++*(is_gpu ? &history.assembled : &history.compiled_for_cpu);
    arena_free(&binary.arena);
    return true;
}

static ImageSlotFact slot_describe(const ImageKernel *kernel, const ImageSlot *slot) {
    enum { EXTENT = 500, STRIDE = 512 };
    const ImageParameter *parameter = &kernel->parameters.items[slot->parameter];
    if (slot->kind == IMAGE_SLOT_EXTENT) return (ImageSlotFact){.known = true, .value = EXTENT};
    if (slot->kind == IMAGE_SLOT_STRIDE) return (ImageSlotFact){.known = true, .value = STRIDE};
    if (parameter->kind != IMAGE_BY_VALUE)
        return (ImageSlotFact){.alignment = 16, .region = slot->parameter + 1};
    return (ImageSlotFact){.known = parameter->type.kind == IMAGE_I32 && parameter->type.lanes == 1,
                           .value = 8};
}

// Candidate 0 says how many there are, and the length of the IR chooses one more.
static void variants_build(CompilerRequest request, const ImageKernel *kernel, Arena *arena,
                           bool has_assembly) {
    ImageSlotFact *slots = arena_array(arena, ImageSlotFact, kernel->slots.count);
    for (uint32_t i = 0; i < kernel->slots.count; i++)
        slots[i] = slot_describe(kernel, &kernel->slots.items[i]);
    CompilerVariant variant = {kernel->symbol,
                               .facts = {{64, 64, 1}, {16, 16, 1}, 4, kernel->slots.count, .slots = slots}};
    if (kernel->block[0]) memcpy(variant.facts.block, kernel->block, sizeof kernel->block);
    request.variant = &variant;
    request.launches = IMAGE_SMALL_LAUNCHES;
    CompilerResult result;
    uint32_t count = 0;
    if (request_build(request, &result, has_assembly))
        vec_each (built, &result.manifest.kernels)
            if (built->variant) count = built->variant->candidate_count;
    arena_free(&result.arena);
    history.variants++;
    if (count < 2) return;
    variant.candidate = 1 + (uint32_t)strlen(request.text) % (count - 1);
    request_build(request, &result, has_assembly);
    arena_free(&result.arena);
    history.variants++;
}

static void cpu_build(CompilerRequest request) {
    CompilerResult result;
    request.target = COMPILER_CPU;
    if (request.launches == IMAGE_BOTH_LAUNCHES) request.launches = IMAGE_ANY_LAUNCHES;
    request_build(request, &result, false);
    arena_free(&result.arena);
}

void stages_run(CompilerRequest request, bool has_assembly) {
    CompilerResult general;
    history.programs++;
    request.keep_ir = true;
    if (request_build(request, &general, has_assembly)) {
        CompilerRequest prepared = request;
        prepared.text = general.ir;
        prepared.is_prepared = true;
        prepared.keep_ir = false;
        vec_each (kernel, &general.manifest.kernels) {
            if (kernel->is_template || request.options.no_optimize) continue;
            variants_build(prepared, kernel, &general.arena, has_assembly);
            break;
        }
        cpu_build(request);
        request.options.instrument = true;
        cpu_build(request);
    }
    arena_free(&general.arena);
}

void stages_start(void) {
    CompilerResult result;
    CompilerRequest request = {.path = "empty.kc", .text = "", .target = 90, .emit = COMPILER_EMIT_BINARY};
    request_compile(&request, &result, false);
    arena_free(&result.arena);
}

void stages_report(void) {
    (void)fprintf(stderr,
                  "%lu programs and %lu variants went through the passes and codegen\n"
                  "%lu modules went through libNVVM and the assembler, and %lu through LLVM for the cpu\n",
                  history.programs, history.variants, history.assembled, history.compiled_for_cpu);
}
