// The steps of one job: to NVVM IR, through libNVVM to PTX, and through nvJitLink to a cubin.
#include "nvvm/fused_math.h"
#include "nvvm/libraries.h"
#include "support/parallel.h"

#include <string.h>

NvvmStatus nvvm_write(NvvmJob *job, LLVMModuleRef module, Text *text) {
    const Libraries *loaded = libraries_require_nvvm(job);
    if (!loaded) return NVVM_MISSING;
    job->fused_source = (Text){.arena = job->arena};
    if (job->uses_libdevice && job->splits_math) fused_math_extract(job, module, loaded->version);
    job->error = writer_write(text, module, loaded->version, job->arch);
    return job->error ? NVVM_REFUSED : NVVM_DONE;
}

// One use of a library. Its steps run under their own arena_try, so that the handle is freed even without
// memory.
typedef struct Run {
    const Libraries *loaded;
    NvvmJob *job;
    const Text *input;
    Text *output;
    bool is_lto;      // the compiler's output, or the linker's input, is LTO IR and not PTX
    uint32_t threads; // that the assembler may start
    NvvmStatus status;
    nvvmProgram program;
    nvJitLinkHandle linker;
} Run;

static void run_fail(Run *run, const char *library, char *log) {
    size_t length = strlen(log);
    while (length && log[length - 1] == '\n') log[--length] = 0;
    run->status = NVVM_REFUSED;
    run->job->error = arena_format(run->job->arena, "%s: %s", library, log);
}

static const char *arch_name(const NvvmJob *job, const char *prefix) {
    return arena_format(job->arena, "%s_%u%.1s", prefix, job->arch, &job->arch_suffix);
}

static void run_refuse_arch(Run *run, const char *library) {
    NvvmJob *job = run->job;
    const char *advice = job->arch < 75 ? "; GPUs before sm_75 need CUDA 12: set CUDA_PATH to such a toolkit"
                         : job->arch >= 100 ? "; a newer toolkit may"
                                            : "";
    run->status = NVVM_REFUSED;
    job->error = arena_format(job->arena, "the CUDA toolkit's %s does not support %s%s", library,
                              arch_name(job, "sm"), advice);
}

static nvvmResult program_build(Run *run) {
    const Libraries *loaded = run->loaded;
    NvvmJob *job = run->job;
    bool is_math = run->input == &job->fused_source; // in the rest, the front end has fused what it may
    const char *options[] = {arch_name(job, "-arch=compute"),
                             job->optimize || is_math ? "-opt=3" : "-opt=0",
                             job->fast_math || is_math ? "-fma=1" : "-fma=0",
                             "-ftz=1",
                             "-prec-div=0",
                             "-prec-sqrt=0"};
    int count = (int)COUNT_OF(options) - (job->fast_math ? 0 : 3);
    nvvmResult result =
        loaded->nvvmAddModuleToProgram(run->program, run->input->data, run->input->length, "kcc");
    if (!result && job->verify) result = loaded->nvvmVerifyProgram(run->program, count, options);
    if (!result && (job->uses_libdevice || is_math))
        result = loaded->nvvmLazyAddModuleToProgram(run->program, loaded->libdevice, loaded->libdevice_size,
                                                    "libdevice");
    return result ? result : loaded->nvvmCompileProgram(run->program, count, options);
}

static nvvmResult program_build_lto(const Run *run) {
    const char *options[] = {arch_name(run->job, "-arch=compute"), "-gen-lto"};
    return run->loaded->nvvmAddModuleToProgram(run->program, run->input->data, run->input->length, "kcc")
               ?: run->loaded->nvvmCompileProgram(run->program, COUNT_OF(options), options);
}

static void program_run(void *context) {
    Run *run = context;
    const Libraries *loaded = run->loaded;
    nvvmResult result = run->is_lto ? program_build_lto(run) : program_build(run);
    if (result == NVVM_ERROR_OUT_OF_MEMORY) arena_exhausted();
    size_t size = 0;
    (result ? loaded->nvvmGetProgramLogSize : loaded->nvvmGetCompiledResultSize)(run->program, &size);
    char *text = arena_array(run->job->arena, char, size + 1);
    (result ? loaded->nvvmGetProgramLog : loaded->nvvmGetCompiledResult)(run->program, text);
    if (result == NVVM_ERROR_INVALID_OPTION)
        run_refuse_arch(run, "libNVVM");
    else if (result)
        run_fail(run, loaded->nvvmGetErrorString(result), text);
    else
        text_append(run->output, text, run->is_lto ? size : strlen(text));
}

static NvvmStatus program_try(Run run) {
    if (run.loaded->nvvmCreateProgram(&run.program)) arena_exhausted();
    bool finished = arena_try(program_run, &run);
    run.loaded->nvvmDestroyProgram(&run.program);
    if (!finished) arena_exhausted();
    return run.status;
}

NvvmStatus nvvm_compile(NvvmJob *job, const Text *text, Text *ptx) {
    const Libraries *loaded = libraries_require_nvvm(job);
    return loaded ? program_try((Run){loaded, job, text, .output = ptx}) : NVVM_MISSING;
}

// kcc has its own cache. Older libraries have neither one nor the option, and must refuse it before they see
// -lto, or they crash as the handle is destroyed.
static nvJitLinkResult linker_create(Run *run) {
    const Libraries *loaded = run->loaded;
    NvvmJob *job = run->job;
    const char *options[7] = {"-no-cache", arch_name(job, "-arch=sm")};
    uint32_t count = 2;
    if (run->is_lto) options[count++] = "-lto";
    if (run->is_lto && job->optimize) options[count++] = "-Xnvvm=-opt=0"; // it has nothing to work on
    if (!job->optimize) options[count++] = "-O0";
    if (job->line_tables) options[count++] = "-lineinfo";
    if (run->threads) options[count++] = arena_format(job->arena, "-Xptxas=-split-compile=%u", run->threads);
    nvJitLinkResult result = loaded->nvJitLinkCreate(&run->linker, count, options);
    if (result != NVJITLINK_ERROR_UNRECOGNIZED_OPTION) return result;
    if (run->linker) loaded->nvJitLinkDestroy(&run->linker);
    return loaded->nvJitLinkCreate(&run->linker, count - 1, options + 1);
}

static void linker_run(void *context) {
    Run *run = context;
    const Libraries *loaded = run->loaded;
    if (linker_create(run)) {
        run_refuse_arch(run, "nvJitLink");
        return;
    }
    size_t size = 0;
    if (loaded->nvJitLinkAddData(run->linker, run->is_lto ? NVJITLINK_INPUT_LTOIR : NVJITLINK_INPUT_PTX,
                                 run->input->data, run->input->length + !run->is_lto, "kcc") ||
        loaded->nvJitLinkComplete(run->linker) || loaded->nvJitLinkGetLinkedCubinSize(run->linker, &size)) {
        loaded->nvJitLinkGetErrorLogSize(run->linker, &size);
        char *log = arena_array(run->job->arena, char, size + 1);
        loaded->nvJitLinkGetErrorLog(run->linker, log);
        run_fail(run, "the PTX does not assemble", log);
        return;
    }
    char *cubin = arena_array(run->job->arena, char, size);
    loaded->nvJitLinkGetLinkedCubin(run->linker, cubin);
    text_append(run->output, cubin, size);
}

static NvvmStatus linker_try(Run run) {
    bool finished = arena_try(linker_run, &run);
    if (run.linker) run.loaded->nvJitLinkDestroy(&run.linker);
    if (!finished) arena_exhausted();
    return run.status;
}

// The cubin records the count of threads, so that is the same on every machine. The assembler hangs if one of
// them cannot start, and that of CUDA 12.4 refuses to start any.
static NvvmStatus linker_assemble(Run alone) {
    enum { THREADS = 16 };
    Run split = alone;
    split.threads = THREADS;
    if (alone.job->uses_all_cores && parallel_has_room(2UL * THREADS) && linker_try(split) == NVVM_DONE)
        return NVVM_DONE;
    return linker_try(alone);
}

// nvJitLink assembles PTX as relocatable code, in which the slow path of each division is a call by the ABI
// and no shared array has a known address. Only LTO IR becomes a whole program, as under nvcc. So the PTX
// travels as the inline assembly of an empty module, without the header that LTO writes again.
static NvvmStatus whole_program_assemble(Run run) {
    static const char header_end[] = ".address_size 64";
    const char *header = strstr(run.input->data, header_end);
    Text module = {.arena = run.job->arena}, lto = module;
    if (!header) return NVVM_REFUSED;
    writer_write_assembly(&module, header + strlen(header_end), run.loaded->version);
    NvvmStatus status = program_try((Run){run.loaded, run.job, &module, &lto, .is_lto = true});
    return status ?: linker_assemble((Run){run.loaded, run.job, &lto, run.output, .is_lto = true});
}

// PTX that is refused is assembled again as it stands, so that the errors have its own line numbers.
NvvmStatus nvvm_assemble(NvvmJob *job, const Text *ptx, Text *cubin) {
    const Libraries *loaded = libraries_require_nvvm(job) ? libraries_require_linker(job) : NULL;
    if (!loaded) return NVVM_MISSING;
    Run run = {loaded, job, ptx, .output = cubin};
    return whole_program_assemble(run) == NVVM_DONE ? NVVM_DONE : linker_assemble(run);
}
