// A pause becomes a return, after which the next call jumps to where the body left off. What must outlive a
// pause moves to the frame: each value is stored where it is made, and loaded where another block uses it.
// The entry block only reads the launch, so every call runs it afresh.
#include "codegen/cpu/jit/continuations.h"
#include "codegen/cpu/jit/jit.h"
#include "support/map.h"
#include "support/vec.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { CACHE_LINE = 64 };

typedef Vec(LLVMValueRef) Values;

typedef struct Splitter {
    Arena arena;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef pause, body, frame;
    LLVMTypeRef word;
    Map visits; // from a block to the last value whose life was traced through it
    uint64_t frame_size, frame_alignment;
} Splitter;

// The call that ends `block` in a pause, or NULL.
static LLVMValueRef pause_find(const Splitter *splitter, LLVMBasicBlockRef block) {
    LLVMValueRef call = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    return call && LLVMIsACallInst(call) && LLVMGetCalledValue(call) == splitter->pause ? call : NULL;
}

// Where `user` reads its operand `index`: a phi does so at the end of a predecessor.
static LLVMValueRef use_place(LLVMValueRef user, int index) {
    return LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index)) : user;
}

// Whether a pause lies on a path from the definition of `value` to the start of `block`.
static bool path_pauses(Splitter *splitter, LLVMValueRef value, LLVMBasicBlockRef block) {
    if (block == LLVMGetInstructionParent(value)) return false;
    MapEntry *visit = map_enter(&splitter->arena, &splitter->visits, (const void *)&block, sizeof block);
    if (visit->value == value) return false;
    visit->value = value;
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use; use = LLVMGetNextUse(use)) {
        LLVMBasicBlockRef predecessor = LLVMGetInstructionParent(LLVMGetUser(use));
        if (pause_find(splitter, predecessor) || path_pauses(splitter, value, predecessor)) return true;
    }
    return false;
}

static bool value_outlives_pause(Splitter *splitter, LLVMValueRef value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == value &&
                path_pauses(splitter, value, LLVMGetInstructionParent(use_place(user, i))))
                return true;
    }
    return false;
}

static LLVMValueRef slot_add(Splitter *splitter, LLVMTypeRef type, uint64_t alignment) {
    uint64_t offset = (splitter->frame_size + alignment - 1) & -alignment;
    splitter->frame_size = offset + LLVMABISizeOfType(LLVMGetModuleDataLayout(splitter->module), type);
    if (alignment > splitter->frame_alignment) splitter->frame_alignment = alignment;
    LLVMContextRef context = LLVMGetModuleContext(splitter->module);
    LLVMValueRef bytes = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
    LLVMPositionBuilderBefore(splitter->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(splitter->body)));
    return LLVMBuildInBoundsGEP2(splitter->builder, LLVMInt8TypeInContext(context), splitter->frame, &bytes,
                                 1, "");
}

static void local_move(Splitter *splitter, LLVMValueRef local) {
    LLVMReplaceAllUsesWith(local, slot_add(splitter, LLVMGetAllocatedType(local), LLVMGetAlignment(local)));
    LLVMInstructionEraseFromParent(local);
}

static void value_move(Splitter *splitter, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(splitter->module), type);
    if (alignment > CACHE_LINE) alignment = CACHE_LINE;
    LLVMValueRef slot = slot_add(splitter, type, alignment);
    Values users = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        vec_push(&splitter->arena, &users, LLVMGetUser(use));
    vec_each (user, &users)
        for (int i = 0; i < LLVMGetNumOperands(*user); i++) {
            if (LLVMGetOperand(*user, i) != value) continue;
            LLVMValueRef place = use_place(*user, i);
            if (LLVMGetInstructionParent(place) == LLVMGetInstructionParent(value)) continue;
            LLVMPositionBuilderBefore(splitter->builder, place);
            LLVMValueRef load = LLVMBuildLoad2(splitter->builder, type, slot, "");
            LLVMSetAlignment(load, alignment);
            LLVMSetOperand(*user, i, load);
        }
    LLVMValueRef after = LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(after)) after = LLVMGetNextInstruction(after);
    LLVMPositionBuilderBefore(splitter->builder, after);
    LLVMSetAlignment(LLVMBuildStore(splitter->builder, value, slot), alignment);
}

static void frame_fill(Splitter *splitter) {
    Values moving = {0};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(splitter->body);
    for (LLVMBasicBlockRef block = entry; block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (block == entry ? LLVMIsAAllocaInst(at) != NULL : value_outlives_pause(splitter, at))
                vec_push(&splitter->arena, &moving, at);
    vec_each (value, &moving) (LLVMIsAAllocaInst(*value) ? local_move : value_move)(splitter, *value);
}

// Replaces the terminator of `block`, and leaves the builder in its place.
static void terminator_erase(Splitter *splitter, LLVMBasicBlockRef block) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    LLVMPositionBuilderBefore(splitter->builder, terminator); // for its line
    LLVMPositionBuilderAtEnd(splitter->builder, block);
    LLVMInstructionEraseFromParent(terminator);
}

static void block_stop(Splitter *splitter, LLVMBasicBlockRef block, uint32_t state) {
    terminator_erase(splitter, block);
    LLVMBuildStore(splitter->builder, LLVMConstInt(splitter->word, state, false), splitter->frame);
    LLVMBuildRetVoid(splitter->builder);
}

static void paths_cut(Splitter *splitter) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(splitter->body);
    LLVMBasicBlockRef start = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(entry), 0);
    LLVMBasicBlockRef done =
        LLVMAppendBasicBlockInContext(LLVMGetModuleContext(splitter->module), splitter->body, "");
    terminator_erase(splitter, entry);
    LLVMValueRef state = LLVMBuildLoad2(splitter->builder, splitter->word, splitter->frame, "");
    LLVMValueRef dispatch = LLVMBuildSwitch(splitter->builder, state, done, 0);
    LLVMAddCase(dispatch, LLVMConstInt(splitter->word, JIT_STATE_START, false), start);
    uint32_t last_state = JIT_STATE_START;
    for (LLVMBasicBlockRef block = entry; block != done; block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef pause = pause_find(splitter, block), terminator = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAReturnInst(terminator)) block_stop(splitter, block, JIT_STATE_DONE);
        if (!pause) continue;
        LLVMAddCase(dispatch, LLVMConstInt(splitter->word, ++last_state, false),
                    LLVMGetSuccessor(terminator, 0));
        LLVMInstructionEraseFromParent(pause);
        block_stop(splitter, block, last_state);
    }
    LLVMPositionBuilderAtEnd(splitter->builder, done);
    LLVMBuildRetVoid(splitter->builder);
}

static void body_split(Splitter *splitter, LLVMValueRef body, LLVMValueRef size_variable) {
    splitter->body = body;
    splitter->frame = LLVMGetLastParam(body);
    splitter->frame_size = splitter->frame_alignment = sizeof(uint32_t);
    frame_fill(splitter);
    paths_cut(splitter);
    uint64_t size = (splitter->frame_size + splitter->frame_alignment - 1) & -splitter->frame_alignment;
    LLVMSetInitializer(size_variable, LLVMConstInt(LLVMGlobalGetValueType(size_variable), size, false));
    LLVMSetGlobalConstant(size_variable, true);
}

static void bodies_split(void *context) {
    Splitter *splitter = context;
    for (LLVMValueRef body = LLVMGetFirstFunction(splitter->module); body; body = LLVMGetNextFunction(body)) {
        size_t length;
        const char *name =
            arena_format(&splitter->arena, "%s" JIT_FRAME_SUFFIX, LLVMGetValueName2(body, &length));
        LLVMValueRef size_variable = LLVMGetNamedGlobal(splitter->module, name);
        if (size_variable) body_split(splitter, body, size_variable);
    }
}

bool module_split(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    Splitter splitter = {.module = module,
                         .builder = LLVMCreateBuilderInContext(context),
                         .pause = LLVMGetNamedFunction(module, JIT_PAUSE),
                         .word = LLVMInt32TypeInContext(context)};
    bool finished = arena_try(bodies_split, &splitter);
    LLVMDisposeBuilder(splitter.builder);
    arena_free(&splitter.arena);
    return finished;
}
