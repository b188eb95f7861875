// The names that need no declaration: the rows of ir/builtins.def and of intrinsics.def.
#include "frontend/check/checker.h"

static const struct {
    const char *name;
    enum { ROW_FUNCTION, ROW_CONSTANT, ROW_INDEX } kind;
    int number;
    uint32_t least, most;
    Intrinsic *check;
} intrinsics[] = {
#define FUNCTION(name, least, most, check, number) {name, ROW_FUNCTION, number, least, most, check},
#define CONSTANT(name, value) {name, ROW_CONSTANT, .number = value},
#define INDEX(name, launch) {name, ROW_INDEX, .number = launch},
#include "frontend/check/intrinsics.def"
#undef FUNCTION
#undef CONSTANT
#undef INDEX
};

static const Type *index_type(Checker *checker, IrLaunchKind kind) {
    // In CUDA they have the prelude's types, which are loaded if the source can tell.
    const char *spelling = kind == IR_BLOCK_DIM || kind == IR_GRID_DIM ? "dim3" : "uint3";
    Name *name = name_built_in(checker->names, name_intern(checker->names, spelling, strlen(spelling)));
    bool is_wide = ir_launch_type(kind) == IR_I64;
    const Binding *declared =
        checker->cuda && !is_wide ? scope_member(checker, checker->prelude, name, SPACE_TAG) : NULL;
    if (declared) return declared->symbol->type;
    const Type **type = &checker->index_types[is_wide];
    if (!*type)
        *type =
            tag_make_vector(checker, is_wide ? "long3" : "uint3", is_wide ? BASIC(LONG) : BASIC(UNSIGNED));
    return *type;
}

static Symbol *row_find(Checker *checker, const char *name) {
    for (uint32_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (*intrinsics[i].name != *name || strcmp(intrinsics[i].name, name) != 0) continue;
        const Type *type =
            intrinsics[i].kind == ROW_INDEX ? index_type(checker, intrinsics[i].number) : BASIC(INT);
        return checker_new(checker, Symbol, SYMBOL_INTRINSIC, .type = intrinsics[i].check ? NULL : type,
                           .index = i);
    }
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++)
        if (*ir_builtins[i].name == *name && strcmp(ir_builtins[i].name, name) == 0)
            return checker_new(checker, Symbol, SYMBOL_BUILTIN, .index = i);
    return NULL;
}

// As in GCC, each may also be called with a prefix.
Symbol *builtin_find(Checker *checker, Name *name) {
    static const char prefix[] = "__builtin_";
    Symbol *symbol = row_find(checker, name->text);
    if (!symbol && strncmp(name->text, prefix, sizeof prefix - 1) == 0)
        symbol = row_find(checker, name->text + sizeof prefix - 1);
    if (symbol) symbol->name = name;
    return symbol;
}

void builtin_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) suggestion_offer(suggestion, intrinsics[i].name);
    for (size_t i = 0; i < BUILTIN_COUNT; i++) suggestion_offer(suggestion, ir_builtins[i].name);
}

bool builtin_takes_count(const Symbol *symbol, uint32_t count) {
    if (symbol->kind == SYMBOL_BUILTIN) return count + 1 == strlen(ir_builtins[symbol->index].signature);
    return count >= intrinsics[symbol->index].least && count <= intrinsics[symbol->index].most;
}

bool builtin_takes_pointer(const Symbol *symbol, uint32_t index) {
    if (symbol->kind == SYMBOL_BUILTIN)
        return ir_signature_type(ir_builtins[symbol->index].signature[index + 1]) == IR_PTR;
    return intrinsics[symbol->index].check != intrinsic_extreme &&
           intrinsics[symbol->index].check != intrinsic_clamp;
}

static const Type *letter_type(Checker *checker, char letter) {
    static const char letters[] = "vbiulLhfdIFD";
    static const TypeKind kinds[] = {
        TYPE_VOID,           TYPE_BOOL,  TYPE_INT,    TYPE_UNSIGNED, TYPE_LONG,  TYPE_UNSIGNED_LONG,
        TYPE_UNSIGNED_SHORT, TYPE_FLOAT, TYPE_DOUBLE, TYPE_INT,      TYPE_FLOAT, TYPE_DOUBLE};
    const Type *type = &basic_types[kinds[strchr(letters, letter) - letters]];
    return ir_signature_type(letter) == IR_PTR ? type_pointer(checker->arena, type) : type;
}

// With C++'s overloads or <tgmath.h>, `sqrt` of a float is `sqrtf`, whose row comes just before. CUDA has no
// such overloads for its norms.
static IrBuiltin math_overload(const Checker *checker, IrBuiltin builtin, const Expressions *arguments) {
    if (checker->cuda && ir_builtin_is(builtin, BUILTINS_NORM)) return builtin;
    const char *name = ir_builtins[builtin].name, *signature = ir_builtins[builtin].signature;
    size_t length = strlen(name);
    if (!builtin || strncmp(ir_builtins[builtin - 1].name, name, length) != 0 ||
        strcmp(ir_builtins[builtin - 1].name + length, "f") != 0)
        return builtin;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const Type *type = arguments->items[i]->type;
        if (signature[i + 1] == 'd' && (!type_is_float(type) || type->kind == TYPE_DOUBLE)) return builtin;
    }
    return builtin - 1;
}

// `abs` follows its argument's type everywhere. As in C, an unsigned one is taken as signed.
static IrBuiltin abs_overload(const Type *type) {
    if (type_is_float(type)) return type->kind == TYPE_DOUBLE ? BUILTIN_FABS : BUILTIN_FABSF;
    if (!type_is_integer(type) || type->kind < TYPE_LONG) return BUILTIN_ABS;
    return type->kind < TYPE_LONG_LONG ? BUILTIN_LABS : BUILTIN_LLABS;
}

Expression *builtin_call(Checker *checker, IrBuiltin builtin, CallSite *site) {
    uint32_t count = ir_builtin_operand_count(builtin);
    if (!call_check_count(checker, site, count, count)) return &checker->error;
    if (builtin == BUILTIN_ABS)
        builtin = abs_overload(site->arguments.items[0]->type);
    else if (checker->overloads_math)
        builtin = math_overload(checker, builtin, &site->arguments);
    const char *signature = ir_builtins[builtin].signature;
    for (uint32_t i = 0; i < count; i++)
        if (!call_convert(checker, site, i, letter_type(checker, signature[i + 1]))) return &checker->error;
    const Type *result = letter_type(checker, *signature);
    if ((*signature == 'l' && strncmp(ir_builtins[builtin].name, "ll", 2) == 0) ||
        builtin == BUILTIN_MUL_HIGH64)
        result = BASIC(LONG_LONG);
    if (builtin == BUILTIN_UMUL_HIGH64) result = BASIC(UNSIGNED_LONG_LONG);
    if (builtin == BUILTIN_FMA || builtin == BUILTIN_FMAF)
        return node_instruction(checker, IR_FMA, result, (IrDetail){0}, site->arguments, site->location);
    return node_instruction(checker, IR_BUILTIN, result, (IrDetail){.builtin = builtin}, site->arguments,
                            site->location);
}

// Within a kernel that has [block], blockDim is a constant.
Expression *builtin_index(Checker *checker, const Symbol *symbol, uint32_t axis, Location location) {
    if (symbol->kind != SYMBOL_INTRINSIC || intrinsics[symbol->index].kind != ROW_INDEX) return NULL;
    IrLaunchKind kind = intrinsics[symbol->index].number;
    const Type *type = symbol->type->tag->members.items[axis].type;
    const Function *function = checker->context.function;
    if (kind == IR_BLOCK_DIM && function && function->block_size[axis])
        return constant_integer(checker, type, function->block_size[axis], location);
    return node_instruction(checker, IR_LAUNCH, type, (IrDetail){.launch = {kind, axis}}, (Expressions){0},
                            location);
}

Expression *builtin_value(Checker *checker, const Symbol *symbol, Location location) {
    if (intrinsics[symbol->index].kind == ROW_CONSTANT)
        return constant_integer(checker, symbol->type, intrinsics[symbol->index].number, location);
    Expression *literal = node_temporary(checker, symbol->type, location);
    literal->kind = EXPRESSION_LITERAL;
    literal->flags = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Member *member = &symbol->type->tag->members.items[axis];
        vec_push(
            checker->arena, &literal->initializer,
            (InitialValue){member->offset, member->type, builtin_index(checker, symbol, axis, location)});
    }
    return literal;
}

Expression *intrinsic_call(Checker *checker, const Symbol *symbol, CallSite *site) {
    if (!call_check_count(checker, site, intrinsics[symbol->index].least, intrinsics[symbol->index].most))
        return &checker->error;
    return intrinsics[symbol->index].check(checker, site, intrinsics[symbol->index].number);
}
