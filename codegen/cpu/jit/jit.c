// Turns bitcode into an object for this processor, and links such an object into memory with ORC.
#include "codegen/cpu/jit/jit.h"
#include "codegen/cpu/jit/continuations.h"
#include "codegen/cpu/jit/library.h"
#include "codegen/cpu/jit/stack.h"
#include "image/fault.h"

#include <gnu/lib-names.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Found once, and kept.
static struct {
    pthread_once_t once;
    char *triple, *processor, *features;
    LLVMTargetRef target;
} host = {.once = PTHREAD_ONCE_INIT};

static void host_detect(void) {
    // LLVM 19's SLP vectorizer drops the sign extension from an operand of uitofp. A default pipeline runs it
    // whatever the pass builder's options say.
    LLVMParseCommandLineOptions(2, (const char *const[]){"kcc", "-vectorize-slp=false"}, NULL);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    host.triple = LLVMGetDefaultTargetTriple();
    host.processor = LLVMGetHostCPUName();
    host.features = LLVMGetHostCPUFeatures();
    LLVMGetTargetFromTriple(host.triple, &host.target, NULL);
}

// Gangs need masked loads and stores.
static unsigned jit_lanes(void) {
    pthread_once(&host.once, host_detect);
    if (strstr(host.features, "+avx512bw") && strstr(host.features, "+avx512vl")) return 16;
    return strstr(host.features, "+avx2") && strstr(host.features, "+f16c") ? 8 : 1;
}

static bool succeeded(LLVMErrorRef error, char *message) {
    if (!error) return true;
    char *text = LLVMGetErrorMessage(error);
    if (!message[0]) (void)snprintf(message, JIT_MESSAGE_SIZE, "%s", text);
    LLVMDisposeErrorMessage(text);
    return false;
}

// Without a handler LLVM prints its remarks, and exits on an error.
static void diagnostic_keep(LLVMDiagnosticInfoRef diagnostic, void *message) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError) return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    (void)snprintf(message, JIT_MESSAGE_SIZE, "%s", text);
    LLVMDisposeMessage(text);
}

static void module_adopt(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(module, host.triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
}

static bool passes_run(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes,
                       char *message) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    bool ran = succeeded(LLVMRunPasses(module, passes, machine, options), message);
    LLVMDisposePassBuilderOptions(options);
    return ran;
}

// These passes keep every block. They leave little to save in a frame, and none of it inside an inner loop.
static bool pauses_split(LLVMModuleRef module, LLVMTargetMachineRef machine, char *message) {
    if (!LLVMGetNamedFunction(module, JIT_PAUSE)) return true;
    return passes_run(module, machine, "function(sroa<preserve-cfg>,early-cse,adce,lcssa)", message) &&
           module_split(module);
}

static LLVMTargetMachineRef machine_create(bool optimize) {
    return LLVMCreateTargetMachine(host.target, host.triple, host.processor, host.features,
                                   optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}

static bool module_transform(LLVMModuleRef module, bool optimize, char *message) {
    LLVMTargetMachineRef machine = machine_create(optimize);
    module_adopt(module, machine);
    bool done = pauses_split(module, machine, message) &&
                passes_run(module, machine, optimize ? "default<O2>" : "default<O0>", message) &&
                module_describe_stacks(module);
    LLVMDisposeTargetMachine(machine);
    return done;
}

// The optimizing register allocator can take half a minute over a large kernel that has a call and a branch
// at each of the check device's probes, and such a kernel spends its time in the checker anyway.
static bool module_is_huge(LLVMModuleRef module) {
    enum { MAX_BLOCKS = 600 };
    if (!LLVMGetNamedFunction(module, JIT_PROBE)) return false;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (LLVMCountBasicBlocks(function) > MAX_BLOCKS) return true;
    return false;
}

static LLVMMemoryBufferRef module_compile(LLVMModuleRef module, bool optimize, char *message) {
    if (!module_transform(module, optimize, message)) return NULL;
    LLVMTargetMachineRef machine = machine_create(optimize && !module_is_huge(module));
    LLVMMemoryBufferRef object = NULL;
    char *error = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object))
        (void)snprintf(message, JIT_MESSAGE_SIZE, "%s", error);
    LLVMDisposeMessage(error);
    LLVMDisposeTargetMachine(machine);
    return object;
}

static void *jit_compile(const void *bitcode, size_t size, bool optimize, size_t *object_size,
                         char message[JIT_MESSAGE_SIZE]) {
    pthread_once(&host.once, host_detect);
    message[0] = 0;
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, diagnostic_keep, message);
    LLVMMemoryBufferRef input = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "kcc", false),
                        object = NULL;
    LLVMModuleRef module;
    if (!LLVMParseBitcodeInContext2(context, input, &module))
        object = module_compile(module, optimize, message);
    void *copy = NULL;
    if (object && !message[0]) {
        *object_size = LLVMGetBufferSize(object);
        copy = malloc(*object_size);
        if (copy) memcpy(copy, LLVMGetBufferStart(object), *object_size);
    }
    LLVMDisposeMemoryBuffer(object);
    LLVMDisposeMemoryBuffer(input);
    LLVMContextDispose(context);
    return copy;
}

struct JitCode {
    LLVMOrcLLJITRef jit;
    char message[JIT_MESSAGE_SIZE]; // the linker's first error
};

static void link_error_keep(void *code, LLVMErrorRef error) { succeeded(error, ((JitCode *)code)->message); }

static LLVMErrorRef functions_define(LLVMOrcLLJITRef jit, const LibraryFunction *functions) {
    size_t count = 0;
    do count++;
    while (functions[count].name);
    LLVMOrcCSymbolMapPair symbols[count];
    for (size_t i = 0; i < count; i++)
        symbols[i] = (LLVMOrcCSymbolMapPair){
            LLVMOrcLLJITMangleAndIntern(jit, functions[i].name),
            {(uintptr_t)functions[i].address,
             {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
    return LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), LLVMOrcAbsoluteSymbols(symbols, count));
}

static bool code_link(JitCode *code, const void *object, size_t size) {
    LLVMOrcLLJITRef jit = code->jit;
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), link_error_keep, code);
    LLVMOrcDefinitionGeneratorRef system; // libm, and libc behind it
    if (!succeeded(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&system, LIBM_SO, 0, NULL, NULL),
                   code->message))
        return false;
    LLVMOrcJITDylibAddGenerator(library, system);
    LLVMOrcExecutorAddress address;
    // Looking up any symbol links the whole object, and every object has a fault channel.
    return succeeded(functions_define(jit, library_math), code->message) &&
           succeeded(functions_define(jit, library_print), code->message) &&
           succeeded(functions_define(jit, library_threads), code->message) &&
           succeeded(LLVMOrcLLJITAddObjectFile(
                         jit, library, LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size, "kcc")),
                     code->message) &&
           succeeded(LLVMOrcLLJITLookup(jit, &address, JIT_PREFIX IMAGE_FAULT_SYMBOL), code->message);
}

// This layer tells gdb of each object, and is the same in every LLVM's C API.
static LLVMOrcObjectLayerRef layer_create(void *context, LLVMOrcExecutionSessionRef session,
                                          const char *triple) {
    (void)context, (void)triple;
    LLVMOrcObjectLayerRef layer = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(layer, LLVMCreateGDBRegistrationListener());
    return layer;
}

static bool jit_create(JitCode *code, const void *object, size_t size) {
    static const char line_section[] = ".debug_line";
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    if (memmem(object, size, line_section, sizeof line_section))
        LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, layer_create, NULL);
    return succeeded(LLVMOrcCreateLLJIT(&code->jit, builder), code->message);
}

static void jit_unload(JitCode *code) {
    if (code->jit) succeeded(LLVMOrcDisposeLLJIT(code->jit), code->message);
    free(code);
}

static JitCode *jit_load(const void *object, size_t size, char message[JIT_MESSAGE_SIZE]) {
    pthread_once(&host.once, host_detect);
    JitCode *code = calloc(1, sizeof *code);
    if (code && jit_create(code, object, size) && code_link(code, object, size)) return code;
    (void)snprintf(message, JIT_MESSAGE_SIZE, "%s", code ? code->message : "");
    if (code) jit_unload(code);
    return NULL;
}

static bool jit_find(JitCode *code, const char *symbol, void **address) {
    char *name = malloc(sizeof JIT_PREFIX + strlen(symbol));
    if (!name) return false;
    (void)sprintf(name, JIT_PREFIX "%s", symbol);
    LLVMOrcExecutorAddress found = 0;
    LLVMConsumeError(LLVMOrcLLJITLookup(code->jit, &found, name));
    free(name);
    *address = (void *)(uintptr_t)found; // NOLINT(performance-no-int-to-ptr): ORC gives addresses as integers
    return true;
}

__attribute__((visibility("default")))
const Jit kcc_jit = {jit_lanes, jit_compile, jit_load, jit_find, jit_unload};
