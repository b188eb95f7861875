// LLVM's C API does not tell a frame's size, so it is bounded from above: by the function's arrays, and room
// to spill every value. Kernels do not recurse, so the deepest chain of calls bounds the stack.
#include "codegen/cpu/jit/stack.h"
#include "support/map.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

enum { LINKAGE_BYTES = 256 }; // saved registers, and the aligning of the frame

typedef struct Analysis {
    Arena arena;
    LLVMModuleRef module;
    Map uses; // from a function to its StackUse, with its callees'
} Analysis;

// The members of a CpuKernel.
typedef struct StackUse {
    uint64_t stack, arrays;
} StackUse;

static uint64_t array_bytes(const Analysis *analysis, LLVMValueRef instruction) {
    if (!LLVMIsAAllocaInst(instruction)) return 0;
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(analysis->module), LLVMGetAllocatedType(instruction));
}

static uint64_t other_bytes(const Analysis *analysis, LLVMValueRef instruction) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(analysis->module);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAAllocaInst(instruction)) return 2 * (uint64_t)LLVMGetAlignment(instruction) + sizeof(void *);
    uint64_t words = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 0;
    if (!LLVMTypeIsSized(type)) return words * sizeof(uint64_t);
    // A mask may be kept with a word in each lane.
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) words += LLVMGetVectorSize(type);
    return (words + 1) * sizeof(uint64_t) + LLVMABISizeOfType(layout, type);
}

static StackUse use_find(Analysis *analysis, LLVMValueRef function) {
    const StackUse *known = map_find(&analysis->uses, (const void *)&function, sizeof function);
    if (known) return *known;
    StackUse own = {LINKAGE_BYTES + LLVMCountParams(function) * sizeof(uint64_t), 0}, deepest = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            own.arrays += array_bytes(analysis, at);
            own.stack += other_bytes(analysis, at);
            LLVMValueRef callee = LLVMIsACallInst(at) ? LLVMIsAFunction(LLVMGetCalledValue(at)) : NULL;
            StackUse below = callee ? use_find(analysis, callee) : (StackUse){0};
            if (below.stack > deepest.stack) deepest = below;
        }
    StackUse use = {own.stack + own.arrays + deepest.stack, own.arrays + deepest.arrays};
    map_enter(&analysis->arena, &analysis->uses, (const void *)&function, sizeof function)->value =
        arena_copy(&analysis->arena, &use, sizeof use);
    return use;
}

static void entry_describe(Analysis *analysis, LLVMValueRef entry) {
    LLVMContextRef context = LLVMGetModuleContext(analysis->module);
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    StackUse use = use_find(analysis, entry);
    LLVMValueRef members[] = {entry, LLVMConstInt(word, use.stack, false),
                              LLVMConstInt(word, use.arrays, false)};
    LLVMValueRef description = LLVMConstStructInContext(context, members, COUNT_OF(members), false);
    size_t length;
    const char *name = arena_format(&analysis->arena, "%s", LLVMGetValueName2(entry, &length));
    const char *own_name = arena_format(&analysis->arena, "%s.entry", name);
    LLVMSetValueName2(entry, own_name, strlen(own_name));
    LLVMSetLinkage(entry, LLVMInternalLinkage);
    LLVMSetInitializer(LLVMAddGlobal(analysis->module, LLVMTypeOf(description), name), description);
}

static void entries_describe(void *context) {
    Analysis *analysis = context;
    for (LLVMValueRef function = LLVMGetFirstFunction(analysis->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            entry_describe(analysis, function);
}

bool module_describe_stacks(LLVMModuleRef module) {
    Analysis analysis = {.module = module};
    bool finished = arena_try(entries_describe, &analysis);
    arena_free(&analysis.arena);
    return finished;
}
