// Constant evaluation (C++17 [expr.const]): runs the checked tree, with each object as an array of bytes. It
// gives up at anything that only the device can do, or that would reach outside the objects that it made.
#include "frontend/check/cxx.h"

enum { LITTLE_STEPS = 2000, MAX_CALL_DEPTH = 512, BYTES_PER_STEP = 64 };

typedef struct Object {
    uint8_t *bytes;          // NULL if it cannot be read
    struct Object **targets; // by offset, of the pointers in it; NULL while there are none
    uint64_t size;
    Symbol *variable; // if it is static, and so cannot be written
} Object;

// A number, or an offset in an object. An aggregate's value is where it lies.
typedef struct Value {
    const Expression *number;
    Object *object;
} Value;

typedef struct Frame {
    Map objects;         // by symbol
    const Label *target; // of a jump that is under way
    bool has_returned;
    Value result, updated; // the second is the place of EXPRESSION_CURRENT
    uint32_t depth;
} Frame;

typedef struct Evaluator {
    Checker *checker;
    Effort effort;
    uint64_t steps; // that are left
    bool has_failed;
    Map statics;
    Frame *frame;
} Evaluator;

static Value value_of(Evaluator *evaluator, const Expression *node);
static Value place_of(Evaluator *evaluator, const Expression *node);
static void statements_run(Evaluator *evaluator, const Statement *first);

static Value fail(Evaluator *evaluator) {
    evaluator->has_failed = true;
    return (Value){.number = &evaluator->checker->error};
}

static bool step_take(Evaluator *evaluator, uint64_t count) {
    evaluator->has_failed |= count > evaluator->steps;
    evaluator->steps -= count > evaluator->steps ? evaluator->steps : count;
    return !evaluator->has_failed;
}

static Value address_make(Evaluator *evaluator, Object *object, uint64_t offset) {
    return (Value){constant_integer(evaluator->checker, BASIC(LONG), (int64_t)offset, 0), object};
}

static Value address_move(Evaluator *evaluator, Value address, uint64_t bytes) {
    return bytes ? address_make(evaluator, address.object, (uint64_t)address.number->integer + bytes)
                 : address;
}

static Value object_new(Evaluator *evaluator, const Type *type) {
    Checker *checker = evaluator->checker;
    uint64_t size = type_size(type);
    if (type->is_variable || !step_take(evaluator, size / BYTES_PER_STEP)) return fail(evaluator);
    return address_make(
        evaluator, checker_new(checker, Object, arena_array(checker->arena, uint8_t, size + 1), .size = size),
        0);
}

// NULL unless all of it lies in an object that may be used so.
static uint8_t *bytes_reach(Evaluator *evaluator, Value place, uint64_t size, bool writes) {
    const Object *object = place.object;
    uint64_t offset = (uint64_t)place.number->integer;
    bool is_within = object && object->bytes && offset <= object->size && size <= object->size - offset;
    evaluator->has_failed |= !is_within || (writes && object->variable);
    return step_take(evaluator, size / BYTES_PER_STEP) && is_within ? object->bytes + offset : NULL;
}

static Object *target_at(Value place, uint64_t offset) {
    return place.object->targets ? place.object->targets[(uint64_t)place.number->integer + offset] : NULL;
}

static void target_set(Evaluator *evaluator, Value place, uint64_t offset, Object *target) {
    Object *object = place.object;
    if (target && !object->targets && step_take(evaluator, object->size * sizeof target / BYTES_PER_STEP))
        object->targets = arena_array(evaluator->checker->arena, Object *, object->size);
    if (object->targets) object->targets[(uint64_t)place.number->integer + offset] = target;
}

static Value load(Evaluator *evaluator, Value place, const Type *type) {
    if (type_is_aggregate(type) || type->kind == TYPE_VOID) return place;
    const uint8_t *bytes = bytes_reach(evaluator, place, type_size(type), false);
    if (!bytes || (type->kind != TYPE_POINTER && target_at(place, 0))) return fail(evaluator);
    int64_t bits = 0;
    memcpy(&bits, bytes, type_size(type));
    return (Value){constant_from_bits(evaluator->checker, type, bits), target_at(place, 0)};
}

// A value without a number stores zeros.
static void store(Evaluator *evaluator, Value place, const Type *type, Value value) {
    uint64_t size = type_data_size(type);
    bool copies = value.number && type_is_aggregate(type);
    const uint8_t *source = copies && size ? bytes_reach(evaluator, value, size, false) : NULL;
    uint8_t *bytes = size ? bytes_reach(evaluator, place, size, true) : NULL;
    if (!bytes) return;
    if (source)
        memmove(bytes, source, size);
    else if (value.number)
        memcpy(bytes, &(int64_t){constant_bits(value.number)}, size);
    else
        memset(bytes, 0, size);
    for (uint64_t i = 0; i < size; i++)
        target_set(evaluator, place, i, source ? target_at(value, i) : i ? NULL : value.object);
}

static Value static_place(Evaluator *evaluator, Symbol *variable) {
    Checker *checker = evaluator->checker;
    const StaticStorage *storage = variable->storage;
    Object *object = map_find_pointer(&evaluator->statics, variable);
    if (object) return address_make(evaluator, object, 0);
    if (storage->space == IR_SPACE_SHARED || !nesting_enter(checker, variable->location))
        return fail(evaluator);
    object = checker_new(checker, Object, .size = storage->size, .variable = variable);
    map_enter_pointer(checker->arena, &evaluator->statics, variable)->value = object;
    Value place = address_make(evaluator, object, 0);
    if (storage->space == IR_SPACE_TABLE && storage->size &&
        !(variable->type->qualifiers & QUALIFIER_VOLATILE) &&
        step_take(evaluator, storage->size / BYTES_PER_STEP)) {
        object->bytes = arena_array(checker->arena, uint8_t, storage->size);
        if (storage->data) memcpy(object->bytes, storage->data, storage->size);
        vec_each (address, &storage->relocations) {
            memcpy(object->bytes + address->offset, &address->addend, sizeof address->addend);
            target_set(evaluator, place, address->offset, static_place(evaluator, address->target).object);
        }
    }
    nesting_leave(checker);
    return place;
}

static Value variable_make(Evaluator *evaluator, const Symbol *variable) {
    Object *known = map_find_pointer(&evaluator->frame->objects, variable);
    Value place = known ? address_make(evaluator, known, 0) : object_new(evaluator, variable->type);
    map_enter_pointer(evaluator->checker->arena, &evaluator->frame->objects, variable)->value = place.object;
    return place;
}

// Outside any call, the variables of the function around the expression cannot be read or written. An
// empty one, such as an integral_constant, still serves.
static Value variable_place(Evaluator *evaluator, Symbol *variable) {
    if (variable->storage) return static_place(evaluator, variable);
    if (variable->constant) {
        Value place = object_new(evaluator, variable->type);
        store(evaluator, place, variable->type, (Value){.number = variable->constant});
        return place;
    }
    bool is_own = evaluator->frame->depth || map_find_pointer(&evaluator->frame->objects, variable);
    if (is_own) return variable_make(evaluator, variable);
    MapEntry *entry = map_enter_pointer(evaluator->checker->arena, &evaluator->statics, variable);
    if (!entry->value) entry->value = arena_new(evaluator->checker->arena, Object);
    return address_make(evaluator, entry->value, 0);
}

static void initializer_run(Evaluator *evaluator, Value place, const Initializer *initializer);

static void fill(Evaluator *evaluator, Value place, const Type *type, const Expression *value) {
    if (value && value->kind == EXPRESSION_CONSTRUCT && !expression_is_error(value)) {
        store(evaluator, variable_make(evaluator, value->symbol), value->symbol->type, place);
        initializer_run(evaluator, place, &value->initializer);
        return;
    }
    Value computed = value ? value_of(evaluator, value) : (Value){0};
    if (type->kind != TYPE_VOID) store(evaluator, place, type, computed);
}

static void initializer_run(Evaluator *evaluator, Value place, const Initializer *initializer) {
    vec_each (entry, initializer)
        if (step_take(evaluator, 1))
            fill(evaluator, address_move(evaluator, place, entry->offset), entry->type, entry->value);
}

static Value place_of(Evaluator *evaluator, const Expression *node) {
    Value place;
    switch (node->kind) {
    case EXPRESSION_VARIABLE: return variable_place(evaluator, node->symbol);
    case EXPRESSION_LITERAL:
        place = variable_make(evaluator, node->symbol);
        initializer_run(evaluator, place, &node->initializer);
        return place;
    case EXPRESSION_DEREFERENCE: return value_of(evaluator, node->left);
    case EXPRESSION_MEMBER: return address_move(evaluator, value_of(evaluator, node->left), node->offset);
    case EXPRESSION_INDEX:
        place = value_of(evaluator, node->left);
        return address_move(evaluator, place,
                            (uint64_t)value_of(evaluator, node->right).number->integer *
                                type_size(node->type));
    default: return value_of(evaluator, node);
    }
}

static Value conversion_run(Evaluator *evaluator, const Expression *node) {
    Value operand = value_of(evaluator, node->left);
    const Type *type = node->type;
    if (evaluator->has_failed || type->kind == TYPE_VOID ||
        (operand.object && type_size(type) == sizeof(int64_t) && !type_is_float(type)))
        return operand;
    if (!operand.object) return (Value){.number = constant_convert(evaluator->checker, operand.number, type)};
    return type->kind == TYPE_BOOL ? (Value){.number = constant_integer(evaluator->checker, type, true, 0)}
                                   : fail(evaluator);
}

// Pointers into one object compare and subtract by their offsets, and any others are just unequal.
static Value binary_run(Evaluator *evaluator, const Expression *node) {
    bool is_reversed = node->flags & RIGHT_IS_FIRST;
    Value first = value_of(evaluator, is_reversed ? node->right : node->left),
          second = value_of(evaluator, is_reversed ? node->left : node->right);
    bool compares = node->op == IR_SUB || node->type->kind == TYPE_BOOL;
    if (evaluator->has_failed || type_is_aggregate(node->type) || (first.object && !compares))
        return fail(evaluator);
    if (first.object != second.object)
        return node->op == IR_EQ || node->op == IR_NE
                   ? (Value){.number = constant_integer(evaluator->checker, node->type, node->op == IR_NE, 0)}
                   : fail(evaluator);
    const Expression *result =
        constant_binary(evaluator->checker, node->op, node->type, (is_reversed ? second : first).number,
                        (is_reversed ? first : second).number);
    return result ? (Value){.number = result} : fail(evaluator);
}

static Value assignment_run(Evaluator *evaluator, const Expression *node) {
    const Expression *left = node->left;
    if (node->flags & INITIALIZES) {
        Value place = place_of(evaluator, left);
        fill(evaluator, place, left->type, node->right);
        return place;
    }
    Value value = value_of(evaluator, node->right);
    bool is_temporary = left->kind == EXPRESSION_VARIABLE && !left->symbol->name && !left->symbol->storage;
    store(evaluator, is_temporary ? variable_make(evaluator, left->symbol) : place_of(evaluator, left),
          node->type, value);
    return value;
}

static Value update_run(Evaluator *evaluator, const Expression *node) {
    Value place = place_of(evaluator, node->left), outer = evaluator->frame->updated;
    Value old = load(evaluator, place, node->type);
    evaluator->frame->updated = place;
    Value value = value_of(evaluator, node->right);
    evaluator->frame->updated = outer;
    store(evaluator, place, node->type, value);
    return node->flags & GIVES_OLD ? old : value;
}

static Value call_run(Evaluator *evaluator, const Expression *call) {
    Function *callee = call->callee;
    Frame *caller = evaluator->frame, frame = {.depth = caller->depth + 1};
    bool may_run = callee->is_constexpr || callee->is_built_in || evaluator->effort == EFFORT_ANY_FUNCTION;
    if (!may_run || frame.depth > MAX_CALL_DEPTH ||
        call->arguments.count != callee->type->signature->parameters.count)
        return fail(evaluator);
    Value *places = arena_array(evaluator->checker->arena, Value, call->arguments.count);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        const Expression *argument = call->arguments.items[i];
        places[i] = object_new(evaluator, argument->type);
        fill(evaluator, places[i], argument->type, argument);
    }
    if (evaluator->has_failed || !function_finish(evaluator->checker, callee, call->location))
        return fail(evaluator);
    for (uint32_t i = 0; i < call->arguments.count; i++)
        map_enter_pointer(evaluator->checker->arena, &frame.objects,
                          callee->type->signature->parameters.items[i].symbol)
            ->value = places[i].object;
    frame.result = object_new(evaluator, call->type);
    evaluator->frame = &frame;
    statements_run(evaluator, callee->body);
    evaluator->frame = caller;
    if (frame.target || (!frame.has_returned && call->type->kind != TYPE_VOID)) return fail(evaluator);
    return load(evaluator, frame.result, call->type);
}

static Value kind_run(Evaluator *evaluator, const Expression *node) {
    Value value;
    switch (node->kind) {
    case EXPRESSION_CONSTANT: return (Value){.number = node};
    case EXPRESSION_LOAD:
        if (node->left->type->qualifiers & QUALIFIER_VOLATILE) return fail(evaluator);
        return load(evaluator, value_of(evaluator, node->left), node->type);
    case EXPRESSION_ADDRESS: return value_of(evaluator, node->left);
    case EXPRESSION_CONVERT: return conversion_run(evaluator, node);
    case EXPRESSION_BIT_CAST:
        value = object_new(evaluator, node->type);
        fill(evaluator, value, node->left->type, node->left);
        return load(evaluator, value, node->type);
    case EXPRESSION_NEGATE:
        value = value_of(evaluator, node->left);
        if (evaluator->has_failed || !type_is_float(node->type)) return fail(evaluator);
        return (Value){.number = constant_real(evaluator->checker, node->type, -value.number->real, 0)};
    case EXPRESSION_BINARY: return binary_run(evaluator, node);
    case EXPRESSION_CONDITIONAL:
        return value_of(evaluator,
                        value_of(evaluator, node->condition).number->integer ? node->left : node->right);
    case EXPRESSION_COMMA: value_of(evaluator, node->left); return value_of(evaluator, node->right);
    case EXPRESSION_ASSIGN: return assignment_run(evaluator, node);
    case EXPRESSION_UPDATE: return update_run(evaluator, node);
    case EXPRESSION_CURRENT:
        return evaluator->frame->updated.number ? load(evaluator, evaluator->frame->updated, node->type)
                                                : fail(evaluator);
    case EXPRESSION_CALL: return call_run(evaluator, node);
    case EXPRESSION_ASSERT:
        value = value_of(evaluator, node->left);
        return value.number->integer ? value : fail(evaluator);
    case EXPRESSION_STATEMENTS:
        statements_run(evaluator, node->statements);
        if (evaluator->frame->target || evaluator->frame->has_returned) return fail(evaluator);
        return node->result ? value_of(evaluator, node->result) : address_make(evaluator, NULL, 0);
    case EXPRESSION_CONSTRUCT:
        value = object_new(evaluator, node->type);
        fill(evaluator, value, node->type, node);
        return value;
    default: return expression_is_place(node) ? place_of(evaluator, node) : fail(evaluator);
    }
}

// Of a place, its address.
static Value value_of(Evaluator *evaluator, const Expression *node) {
    Checker *checker = evaluator->checker;
    if (expression_is_error(node) || !step_take(evaluator, 1) || checker->nesting + 1 >= LIMIT_NESTING)
        return fail(evaluator);
    checker->nesting++;
    Value value = kind_run(evaluator, node);
    nesting_leave(checker);
    return value;
}

static bool is_running(const Evaluator *evaluator) {
    return !evaluator->has_failed && !evaluator->frame->has_returned && !evaluator->frame->target;
}

static bool condition_holds(Evaluator *evaluator, const Expression *condition) {
    return value_of(evaluator, condition).number->integer && !evaluator->has_failed;
}

static void loop_run(Evaluator *evaluator, const Statement *loop) {
    for (bool skips_test = loop->loop.tests_last; skips_test || condition_holds(evaluator, loop->expression);
         skips_test = false) {
        statements_run(evaluator, loop->body);
        if (evaluator->frame->target == loop->loop.continue_label) evaluator->frame->target = NULL;
        if (!is_running(evaluator)) return;
        if (loop->loop.step) value_of(evaluator, loop->loop.step);
    }
}

static void switch_run(Evaluator *evaluator, const Statement *statement) {
    const Switch *dispatch = statement->dispatch;
    uint64_t value = (uint64_t)value_of(evaluator, statement->expression).number->integer + dispatch->bias;
    evaluator->frame->target = dispatch->otherwise;
    if (!step_take(evaluator, dispatch->cases.count)) return;
    vec_each (entry, &dispatch->cases)
        if (entry->first <= value && value <= entry->last) evaluator->frame->target = entry->label;
    statements_run(evaluator, statement->body);
}

static void statement_run(Evaluator *evaluator, const Statement *statement) {
    const Expression *expression = statement->expression;
    switch (statement->kind) {
    case STATEMENT_EXPRESSION: value_of(evaluator, expression); break;
    case STATEMENT_IF:
        statements_run(evaluator,
                       condition_holds(evaluator, expression) ? statement->body : statement->otherwise);
        break;
    case STATEMENT_LOOP: loop_run(evaluator, statement); break;
    case STATEMENT_SWITCH: switch_run(evaluator, statement); break;
    case STATEMENT_LABEL: break;
    case STATEMENT_GOTO: evaluator->frame->target = statement->label; break;
    case STATEMENT_RETURN:
        if (!evaluator->frame->depth)
            fail(evaluator);
        else if (expression)
            fill(evaluator, evaluator->frame->result, expression->type, expression);
        evaluator->frame->has_returned = true;
        break;
    case STATEMENT_ASSEMBLY: fail(evaluator); break;
    }
}

// A jump skips statements until its label comes, so it can go only forward and outward, as `break` does.
static void statements_run(Evaluator *evaluator, const Statement *first) {
    Frame *frame = evaluator->frame;
    evaluator->has_failed |= ++evaluator->checker->nesting >= LIMIT_NESTING;
    for (; first && !frame->has_returned && step_take(evaluator, 1); first = first->next) {
        if (first->kind == STATEMENT_LABEL && first->label == frame->target) frame->target = NULL;
        if (!frame->target) statement_run(evaluator, first);
    }
    nesting_leave(evaluator->checker);
}

// Its pointers must be to static variables.
static Expression *table_keep(Evaluator *evaluator, Value place, const Expression *node) {
    Checker *checker = evaluator->checker;
    uint64_t size = type_size(node->type);
    const uint8_t *bytes = bytes_reach(evaluator, place, size, false);
    if (!bytes) return NULL;
    Expression *table = node_temporary(checker, node->type, node->location);
    StaticStorage *storage = table->symbol->storage =
        checker_new(checker, StaticStorage, IR_SPACE_TABLE, .is_defined = true, .is_initialized = true,
                    .data = arena_copy(checker->arena, bytes, size), .size = size);
    for (uint64_t offset = 0; offset + sizeof(int64_t) <= size; offset++) {
        const Object *target = target_at(place, offset);
        if (!target) continue;
        if (!target->variable) return NULL;
        Relocation address = {offset, .target = target->variable};
        memcpy(&address.addend, bytes + offset, sizeof address.addend);
        memset(storage->data + offset, 0, sizeof address.addend);
        vec_push(checker->arena, &storage->relocations, address);
    }
    return node_pair(checker, EXPRESSION_LOAD, node->type, table, NULL);
}

Expression *evaluate(Checker *checker, Expression *value, Effort effort) {
    uint64_t left = LIMIT_EVALUATION - checker->evaluation_count;
    uint64_t steps = effort == EFFORT_LITTLE && left > LITTLE_STEPS ? LITTLE_STEPS : left;
    if (checker->context.has_placeholders ||
        (!type_is_scalar(value->type) && !type_is_aggregate(value->type)))
        return NULL;
    Evaluator evaluator = {checker, effort, steps, .frame = &(Frame){.depth = 0}};
    Value result = value_of(&evaluator, value);
    Expression *constant = NULL;
    if (type_is_aggregate(value->type))
        constant = table_keep(&evaluator, result, value);
    else if (!evaluator.has_failed && !result.object)
        constant = constant_convert(checker, result.number, value->type);
    if (constant) constant->location = value->location;
    steps -= evaluator.steps;
    left = LIMIT_EVALUATION - checker->evaluation_count; // a callee's body may have needed evaluations too
    checker->evaluation_count += (uint32_t)(steps < left ? steps : left);
    if (!constant && !evaluator.steps && effort != EFFORT_LITTLE)
        report_limit(checker, value->location, OVER_LIMIT(EVALUATION));
    return constant;
}
