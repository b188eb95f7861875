// Each access marks its address, and the marks flow backward through offsets, selects and phis to the objects
// that the address may come from. So a pointer that swaps between two parameters marks both, where its origin
// (origins.h) would be unknown. A call marks its arguments as the callee marked its parameters.
#include "ir/analysis/mod_ref.h"

// Marks beyond those of image/effects.h.
enum {
    MARK_WATCHED = IMAGE_ALL_ACCESSES + 1,
    MARK_ORDER_SEEN = MARK_WATCHED << 1, // the result of an atomic on it is used
};

typedef struct Summary {
    uint8_t *marks;    // by value id
    uint8_t elsewhere; // the marks of shared memory and of unknown pointers that matter to the parameters
    ImageObstacle obstacle;
} Summary;

typedef struct Analysis {
    Arena *arena;
    Map summaries; // by function
    Summary *summary;
    IrValues pending;
} Analysis;

static void pointer_mark(Analysis *analysis, IrValue *pointer, unsigned marks) {
    uint8_t *own = &analysis->summary->marks[pointer->id];
    if (pointer->type != IR_PTR || !(marks & ~*own)) return;
    *own |= marks;
    vec_push(analysis->arena, &analysis->pending, pointer);
}

static void object_note(Summary *summary, const IrValue *object, unsigned marks) {
    if (object->op == IR_PARAMETER || object->op == IR_LOCAL || ir_is_integer(object, 0)) return;
    summary->elsewhere |= marks & (IMAGE_INEXACT | MARK_ORDER_SEEN);
    if (ir_is_shared(object)) return;
    bool is_variable = object->op == IR_GLOBAL;
    if (!is_variable) summary->elsewhere |= marks & IMAGE_READS;
    if (marks & MARK_WATCHED) summary->obstacle = IMAGE_IS_WATCHED;
    if (marks & IMAGE_WRITES)
        summary->obstacle = is_variable ? IMAGE_WRITES_VARIABLES : IMAGE_WRITES_ANYWHERE;
}

static void marks_spread(Analysis *analysis) {
    while (analysis->pending.count) {
        IrValue *pointer = vec_pop(&analysis->pending);
        unsigned marks = analysis->summary->marks[pointer->id];
        if (pointer->op == IR_ELEMENT || pointer->op == IR_PHI || pointer->op == IR_SELECT)
            ir_each_operand (operand, pointer) pointer_mark(analysis, *operand, marks);
        else
            object_note(analysis->summary, pointer, marks);
    }
}

static unsigned atomic_marks(const IrValue *atomic) {
    IrAtomicOp op = atomic->as.atomic.op;
    unsigned marks = op == IR_ATOMIC_LOAD ? IMAGE_READS : IMAGE_READS | IMAGE_WRITES;
    if (ir_atomic_is_float16(op) || (op == IR_ATOMIC_ADD && ir_type_is_float(atomic->type)))
        marks |= IMAGE_INEXACT;
    return atomic->as.atomic.scope == IR_SCOPE_SYSTEM ? marks | MARK_WATCHED : marks;
}

// PTX names memory only in brackets, unless it calls.
static ImageObstacle assembly_obstacle(const char *text) {
    if (strchr(text, '[') || strstr(text, "call")) return IMAGE_HAS_MEMORY_PTX;
    return strstr(text, "%clock") || strstr(text, "%globaltimer") ? IMAGE_READS_CLOCKS : IMAGE_NO_OBSTACLE;
}

static ImageObstacle call_mark(Analysis *analysis, const IrValue *call) {
    const Summary *callee = map_find_pointer(&analysis->summaries, call->as.callee);
    for (uint32_t i = 0; i < call->operand_count; i++)
        pointer_mark(analysis, call->operands[i], callee->marks[call->as.callee->parameters.items[i]->id]);
    analysis->summary->elsewhere |= callee->elsewhere;
    return callee->obstacle;
}

static ImageObstacle builtin_mark(Analysis *analysis, const IrValue *call) {
    if (ir_effects(call) & IR_WRITES)
        ir_each_operand (operand, call) pointer_mark(analysis, *operand, IMAGE_WRITES);
    bool is_clock = call->as.builtin == BUILTIN_CLOCK || call->as.builtin == BUILTIN_CLOCK_NS;
    return is_clock ? IMAGE_READS_CLOCKS : IMAGE_NO_OBSTACLE;
}

static ImageObstacle instruction_mark(Analysis *analysis, const IrValue *value) {
    unsigned watched = value->flags & IR_VOLATILE ? MARK_WATCHED : 0;
    switch (value->op) {
    case IR_CALL: return call_mark(analysis, value);
    case IR_BUILTIN: return builtin_mark(analysis, value);
    case IR_ASM: return assembly_obstacle(value->as.assembly->text);
    case IR_ATOMIC: pointer_mark(analysis, value->operands[0], atomic_marks(value)); break;
    default:
        if (!ir_is(value, OP_MEMORY)) break;
        if (value->op == IR_COPY) pointer_mark(analysis, value->operands[1], IMAGE_READS | watched);
        pointer_mark(analysis, value->operands[0],
                     (ir_effects(value) & IR_WRITES ? IMAGE_WRITES : IMAGE_READS) | watched);
    }
    return IMAGE_NO_OBSTACLE;
}

static void function_summarize(Analysis *analysis, const IrFunction *function) {
    Summary *summary = analysis->summary = arena_new(analysis->arena, Summary);
    summary->marks = arena_array(analysis->arena, uint8_t, function->value_count);
    ir_each_instruction (value, function) {
        ImageObstacle obstacle = instruction_mark(analysis, value);
        if (obstacle) summary->obstacle = obstacle;
        ir_each_operand (operand, value)
            if ((*operand)->op == IR_ATOMIC && (*operand)->as.atomic.op != IR_ATOMIC_LOAD)
                pointer_mark(analysis, (*operand)->operands[0], MARK_ORDER_SEEN);
    }
    marks_spread(analysis);
    map_enter_pointer(analysis->arena, &analysis->summaries, function)->value = summary;
}

// An unknown pointer may lead to any parameter's memory, and so may what is summed in shared memory.
static ImageEffects kernel_effects(const IrFunction *kernel, const Summary *summary) {
    ImageEffects effects = {.is_known = true,
                            .is_unordered = summary->elsewhere & MARK_ORDER_SEEN,
                            .reads_anywhere = summary->elsewhere & IMAGE_READS,
                            .obstacle = summary->obstacle};
    unsigned shared = summary->elsewhere | (kernel->module->fast_math ? IMAGE_INEXACT : 0) |
                      (summary->obstacle ? IMAGE_READS | IMAGE_WRITES : 0);
    const ImageKernel *image = ir_kernel_of(kernel);
    for (uint32_t i = 0; i < image->parameters.count; i++) {
        bool is_pointer = image->parameters.items[i].kind != IMAGE_BY_VALUE;
        unsigned marks = is_pointer ? summary->marks[kernel->parameters.items[i]->id] | shared : 0;
        if (marks & MARK_WATCHED) effects.obstacle = IMAGE_IS_WATCHED;
        effects.is_unordered |= marks & MARK_ORDER_SEEN;
        vec_push(kernel->module->arena, &effects.accesses, marks & IMAGE_ALL_ACCESSES);
    }
    return effects;
}

void mod_ref_analyze(Arena *scratch, IrModule *module) {
    Analysis analysis = {.arena = scratch};
    vec_each (function, &module->functions) {
        function_summarize(&analysis, *function);
        if ((*function)->kernel >= 0)
            ir_kernel_of(*function)->effects = kernel_effects(*function, analysis.summary);
    }
}
