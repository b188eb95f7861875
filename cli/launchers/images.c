// Compiles all that k.c embeds. Most sources never ask for the architecture, and then one IR and one PTX
// serve every device.
#include "cli/common/record.h"
#include "cli/launchers/launchers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With no --arch, the default's PTX is also assembled for this GPU, as its driver would do in every new
// process or cache, and the candidates are for it alone: each architecture costs as much again.
enum { DEFAULT_LATER_ARCH = 90 };

static kcc_image *image_add(Launchers *launchers, int kind, Arch arch, const char *data, size_t size) {
    vec_push(launchers->arena, &launchers->images,
             (kcc_image){kind, (int)arch.number, arch.suffix, NULL,
                         (const unsigned char *)arena_string(launchers->arena, data, size), size});
    return &vec_last(&launchers->images);
}

static const kcc_image *image_find(const Launchers *launchers, int kind, int arch) {
    vec_each (image, &launchers->images)
        if (image->kind == kind && (image->arch == arch || image->arch == KCC_ARCH_ANY)) return image;
    return NULL;
}

static CompilerRequest request_for(const Command *command, Arch arch, CompilerEmit emit) {
    CompilerRequest request = command_request(command, arch, emit);
    request.keep_ir = true;
    return request;
}

static void ir_add(Launchers *launchers, Arch arch, const CompilerResult *result) {
    if (image_find(launchers, KCC_IMAGE_IR, (int)arch.number)) return;
    kcc_image *image = image_add(launchers, KCC_IMAGE_IR, arch, result->ir, strlen(result->ir));
    if (!result->depends_on_target) image->arch = KCC_ARCH_ANY;
}

static void gpu_images_add(Launchers *launchers, const CompilerRequest *request,
                           const CompilerResult *result) {
    Arch arch = {request->target, request->target_suffix}, later = {.number = request->later_target};
    image_add(launchers, KCC_IMAGE_CUBIN, arch, result->output, result->output_size);
    if (request->keep_ptx) {
        image_add(launchers, KCC_IMAGE_PTX, arch, result->ptx.data, result->ptx.length);
        candidates_add(launchers, result, KCC_IMAGE_CANDIDATE_PTX, arch);
    }
    if (later.number) {
        ir_add(launchers, later, result);
        image_add(launchers, KCC_IMAGE_CUBIN, later, result->later_cubin.data, result->later_cubin.length);
    }
    candidates_add(launchers, result, KCC_IMAGE_CANDIDATE_CUBIN, later.number ? later : arch);
}

// For the cpu, lowering only refuses what it cannot run.
static int code_add(Launchers *launchers, Arch arch, bool wants_ptx) {
    CompilerRequest request =
        request_for(launchers->command, arch, arch.number ? COMPILER_EMIT_BINARY : COMPILER_EMIT_LLVM);
    request.keep_ptx = wants_ptx;
    request.allows_parts = true;
    request.keep_candidates = !launchers->command->omits_candidates;
    request.later_target = launchers->first.ir ? 0 : launchers->later_arch;
    CompilerResult result;
    int status = command_compile(launchers->command, &request, &result);
    if (!status) ir_add(launchers, arch, &result);
    if (!status && arch.number) gpu_images_add(launchers, &request, &result);
    if (launchers->first.ir || status)
        arena_free(&result.arena);
    else
        launchers->first = result;
    return status;
}

// For extras, which may fail without a word. The caller frees the result.
static bool compile_quietly(const CompilerRequest *request, CompilerResult *result) {
    return compiler_open(&(const char *){0})->compile(request, result) == COMPILER_OK;
}

static void cpu_offer(Launchers *launchers, bool is_instrumented) {
    CompilerRequest request = request_for(launchers->command, (Arch){0}, COMPILER_EMIT_IR);
    request.options.instrument = is_instrumented;
    CompilerResult result;
    if (compile_quietly(&request, &result)) {
        image_add(launchers, KCC_IMAGE_IR, (Arch){0}, result.ir, strlen(result.ir))->arch =
            is_instrumented ? KCC_ARCH_CHECK : KCC_ARCH_CPU;
        command_note_inputs(launchers->command, &result);
    }
    arena_free(&result.arena);
}

static int arch_compare(const void *left, const void *right) {
    const Arch *a = left, *b = right;
    return a->number != b->number ? (int)a->number - (int)b->number : a->suffix - b->suffix;
}

static int archs_build(Launchers *launchers) {
    Command *command = launchers->command;
    qsort(command->archs.items, command->archs.count, sizeof(Arch), arch_compare);
    bool has_ptx = false;
    vec_each (arch, &command->archs) {
        if (arch > command->archs.items && arch_compare(arch - 1, arch) == 0) continue;
        bool wants_ptx = arch->number && !arch->suffix && (!has_ptx || launchers->first.depends_on_target);
        if (code_add(launchers, *arch, wants_ptx)) return EXIT_FAILURE;
        has_ptx |= wants_ptx;
    }
    return 0;
}

static const ImageKernel *choice_kernel(const Launchers *launchers, const ImageChoice *choice) {
    vec_each (kernel, &launchers->first.manifest.kernels)
        if (!kernel->is_template && strcmp(kernel->symbol, choice->symbol) == 0) return kernel;
    return NULL;
}

static void later_arch_drop(Launchers *launchers) {
    uint32_t kept = 0;
    vec_each (image, &launchers->images)
        if (image->arch != (int)launchers->later_arch) launchers->images.items[kept++] = *image;
    launchers->images.count = kept;
    launchers->later_arch = 0;
}

// A variant runs beside the general kernel of its own architecture, for which the source may have other code.
static int choice_arch_build(Launchers *launchers, const ImageChoice *choice) {
    if (choice->arch && choice->arch == launchers->later_arch && launchers->first.depends_on_target)
        later_arch_drop(launchers);
    if (!choice->arch || image_find(launchers, KCC_IMAGE_CUBIN, (int)choice->arch)) return 0;
    return code_add(launchers, (Arch){.number = choice->arch}, false);
}

static const char kernel_changed[] = "the kernel has changed since the tuning run";

// A line of version 1 is embedded with the plan that its rank stands for now.
static const char *choice_line(Arena *arena, ImageChoice choice, const ImageManifest *built) {
    Text line = {.arena = arena};
    choice.plan = &manifest_variant(built)->variant->plan;
    choice_write(&line, &choice);
    return line.data;
}

// Returns NULL, or why the variant cannot be built. Code for the cpu is for one model of processor, so only
// its choice is kept, to be compiled where it runs.
static const char *variant_add(Launchers *launchers, const ImageChoice *choice) {
    Arena *arena = launchers->arena;
    const kcc_image *ir = image_find(launchers, KCC_IMAGE_IR, (int)choice->arch);
    if (!ir) return kernel_changed;
    Arch arch = {choice->arch, ir->suffix};
    CompilerRequest request = {.path = launchers->command->request.path,
                               .text = (const char *)ir->data,
                               .is_prepared = true,
                               .options = launchers->command->request.options,
                               .target = arch.number,
                               .target_suffix = arch.suffix,
                               .emit = arch.number ? COMPILER_EMIT_BINARY : COMPILER_EMIT_NOTHING,
                               .variant = &(CompilerVariant){choice->symbol, choice->facts, choice->plan,
                                                             .candidate = choice->candidate}};
    CompilerResult result;
    const char *reason = NULL;
    if (compile_quietly(&request, &result))
        image_add(launchers, KCC_IMAGE_VARIANT, arch, result.output, result.output_size)->choice =
            choice_line(arena, *choice, &result.manifest);
    else if (result.refusal)
        reason = arena_format(arena, "\"%s\" is not legal, since %s", plan_print(arena, choice->plan),
                              result.refusal);
    else if (!choice->plan)
        reason = arena_format(arena, "candidate %u cannot be built", candidate_rank(choice->candidate));
    else
        reason = arena_format(arena, "%.*s", (int)strcspn(result.diagnostics, "\n"), result.diagnostics);
    arena_free(&result.arena);
    return reason;
}

static int variants_build(Launchers *launchers) {
    Command *command = launchers->command;
    Record record;
    if (record_load(command, command->tuned, &record)) return EXIT_FAILURE;
    command_note_input(command, command->tuned);
    vec_each (recorded, &record.choices) {
        const ImageChoice *choice = &recorded->choice;
        const ImageKernel *kernel = choice_kernel(launchers, choice);
        if (!kernel) continue;
        bool fits = choice_fits(choice, kernel);
        if (fits && choice_arch_build(launchers, choice)) return EXIT_FAILURE;
        const char *reason = fits ? variant_add(launchers, choice) : kernel_changed;
        if (reason)
            command_note(command, "a choice for '%s' in '%s' is left out: line %u: %s", kernel->name,
                         command->tuned, recorded->line, reason);
    }
    return 0;
}

int images_gather(Launchers *launchers) {
    Command *command = launchers->command;
    if (!command->archs.count) {
        vec_push(command->arena, &command->archs, (Arch){.number = DEFAULT_ARCH});
        launchers->later_arch = DEFAULT_LATER_ARCH;
    }
    if (archs_build(launchers)) return EXIT_FAILURE;
    if (!image_find(launchers, KCC_IMAGE_IR, KCC_ARCH_CPU)) cpu_offer(launchers, false);
    cpu_offer(launchers, true);
    return command->tuned ? variants_build(launchers) : 0;
}
