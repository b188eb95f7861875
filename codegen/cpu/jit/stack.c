// LLVM's C API does not tell a frame's size, so it is bounded from above: by the function's arrays, and room
// to spill every value. Kernels do not recurse, so the deepest chain of calls bounds the stack.
#include "codegen/cpu/jit/stack.h"
#include "support/map.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

enum { LINKAGE_BYTES = 256 }; // saved registers, and the aligning of the frame

typedef struct Survey {
    Arena arena;
    LLVMModuleRef module;
    Map needs; // from a function to its Need, with its callees'
} Survey;

// The members of a CpuKernel.
typedef struct Need {
    uint64_t stack, arrays;
} Need;

static uint64_t array_bytes(const Survey *survey, LLVMValueRef instruction) {
    if (!LLVMIsAAllocaInst(instruction)) return 0;
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(survey->module), LLVMGetAllocatedType(instruction));
}

static uint64_t other_bytes(const Survey *survey, LLVMValueRef instruction) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(survey->module);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAAllocaInst(instruction)) return 2 * (uint64_t)LLVMGetAlignment(instruction) + sizeof(void *);
    uint64_t words = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 0;
    if (!LLVMTypeIsSized(type)) return words * sizeof(uint64_t);
    // A mask may be kept with a word in each lane.
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) words += LLVMGetVectorSize(type);
    return (words + 1) * sizeof(uint64_t) + LLVMABISizeOfType(layout, type);
}

static Need need_find(Survey *survey, LLVMValueRef function) {
    const Need *known = map_find(&survey->needs, (const void *)&function, sizeof function);
    if (known) return *known;
    Need own = {LINKAGE_BYTES + LLVMCountParams(function) * sizeof(uint64_t), 0}, deepest = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            own.arrays += array_bytes(survey, at);
            own.stack += other_bytes(survey, at);
            LLVMValueRef callee = LLVMIsACallInst(at) ? LLVMIsAFunction(LLVMGetCalledValue(at)) : NULL;
            Need below = callee ? need_find(survey, callee) : (Need){0};
            if (below.stack > deepest.stack) deepest = below;
        }
    Need need = {own.stack + own.arrays + deepest.stack, own.arrays + deepest.arrays};
    map_enter(&survey->arena, &survey->needs, (const void *)&function, sizeof function)->value =
        arena_copy(&survey->arena, &need, sizeof need);
    return need;
}

static void entry_describe(Survey *survey, LLVMValueRef entry) {
    LLVMContextRef context = LLVMGetModuleContext(survey->module);
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    Need need = need_find(survey, entry);
    LLVMValueRef members[] = {entry, LLVMConstInt(word, need.stack, false),
                              LLVMConstInt(word, need.arrays, false)};
    LLVMValueRef description = LLVMConstStructInContext(context, members, COUNT_OF(members), false);
    size_t length;
    const char *name = arena_format(&survey->arena, "%s", LLVMGetValueName2(entry, &length));
    const char *own_name = arena_format(&survey->arena, "%s.entry", name);
    LLVMSetValueName2(entry, own_name, strlen(own_name));
    LLVMSetLinkage(entry, LLVMInternalLinkage);
    LLVMSetInitializer(LLVMAddGlobal(survey->module, LLVMTypeOf(description), name), description);
}

static void entries_describe(void *context) {
    Survey *survey = context;
    for (LLVMValueRef function = LLVMGetFirstFunction(survey->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            entry_describe(survey, function);
}

bool module_describe_stacks(LLVMModuleRef module) {
    Survey survey = {.module = module};
    bool finished = arena_try(entries_describe, &survey);
    arena_free(&survey.arena);
    return finished;
}
