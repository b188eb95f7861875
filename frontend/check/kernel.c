// The rules for kernels: their results, arguments and block sizes.
#include "frontend/check/checker.h"
#include "image/rules.h"

void kernel_check_prototype(Checker *checker, const Function *kernel) {
    const Type *result = kernel->type->base;
    if (result->kind != TYPE_VOID && !type_is_error(result))
        report_error(checker, kernel->symbol->location,
                     "a kernel returns void; store its result in a tensor, such as '%s out[1]'",
                     NAME_OF(result));
    vec_each (parameter, &kernel->type->signature->parameters) {
        const Symbol *symbol = parameter->symbol;
        if (symbol->type->is_reference && !parameter->dimensions)
            report_error(checker, symbol->location, "a kernel cannot take a reference; use a pointer");
        if (kernel->is_template && !checker->cuda && symbol->type->tag && !type_is_complete(symbol->type))
            report_error(checker, symbol->location, "this parameter has the incomplete type '%s'",
                         NAME_OF(symbol->type));
        if (type_is_function_pointer(symbol->type))
            report_error(
                checker, symbol->location,
                "a function pointer as a kernel's parameter is not supported; make it a template's argument");
    }
}

// The arguments are packed as ImageSlot describes, with the extents and strides of the tensors last. On a GPU
// they start at an address that is aligned only to ARGUMENTS_ALIGNMENT, so a stricter one needs room for
// padding.
void kernel_check_arguments(Checker *checker, const Function *kernel) {
    enum { ARGUMENTS_ALIGNMENT = 16 };
    uint64_t size = 0, shape_size = 0, padding = 0;
    vec_each (parameter, &kernel->type->signature->parameters) {
        const Type *type = parameter->symbol->type;
        if (type_is_error(type)) return;
        type_complete(checker, type->kind == TYPE_POINTER ? type->base : type, parameter->symbol->location);
        uint32_t alignment = type_argument_alignment(type);
        size = size_round_up(size, alignment) + type_argument_size(type);
        if (alignment > padding + ARGUMENTS_ALIGNMENT) padding = alignment - ARGUMENTS_ALIGNMENT;
        for (uint32_t i = 0; parameter->dimensions && i < type_rank(type->base); i++)
            shape_size += sizeof(int64_t) * (parameter->dimensions[i].binds + (i > 0));
        if ((shape_size ? size_round_up(size, sizeof(int64_t)) + shape_size : size) + padding <=
            LIMIT_ARGUMENTS)
            continue;
        report_error(checker, parameter->symbol->location,
                     "a kernel's arguments take at most %d bytes%s; pass this one in a tensor",
                     LIMIT_ARGUMENTS, padding ? ", with the padding that aligns them" : "");
        return;
    }
}

// Returns 0 after an error.
static uint32_t thread_count_check(Checker *checker, const SyntaxExpression *syntax) {
    const Expression *count = constant_check(checker, syntax, "a block size");
    if (count && count->integer > 0 && count->integer <= IMAGE_MAX_BLOCK_THREADS)
        return (uint32_t)count->integer;
    if (count)
        report_error(checker, syntax->first->location, "a block has 1 to %d threads",
                     IMAGE_MAX_BLOCK_THREADS);
    return 0;
}

static bool block_depends_on_instance(const SyntaxAttribute *block, const Checker *checker) {
    int depth = 0;
    for (const Token *token = block->token + 1;
         (depth += (token->kind == TOKEN_LEFT_PAREN) - (token->kind == TOKEN_RIGHT_PAREN)); token++)
        if (token->kind == TOKEN_IDENTIFIER && scope_find_here(checker, token->name)) return true;
    return false;
}

static void resident_check(Checker *checker, Function *kernel) {
    enum { MAX_RESIDENT_BLOCKS = 32 };
    const SyntaxExpression *syntax = kernel->resident->arguments;
    const Expression *count = constant_check(checker, syntax, "a number of blocks");
    if (!kernel->block)
        report_error(checker, kernel->resident->token->location, "[resident] needs [block]");
    else if (count && (count->integer < 1 || count->integer > MAX_RESIDENT_BLOCKS))
        report_error(checker, syntax->first->location, "a multiprocessor holds 1 to %d blocks",
                     MAX_RESIDENT_BLOCKS);
    else if (count)
        kernel->resident_blocks = (uint32_t)count->integer;
}

// As in nvcc, a bound that is not positive sets no limit.
static uint32_t bound_check(Checker *checker, const SyntaxExpression *syntax, const char *what) {
    const Expression *bound = syntax ? constant_check(checker, syntax, what) : NULL;
    if (!bound || bound->integer <= 0) return 0;
    return bound->integer < INT32_MAX ? (uint32_t)bound->integer : INT32_MAX;
}

static void launch_bounds_check(Checker *checker, Function *kernel) {
    const SyntaxExpression *threads = kernel->bounds[BOUND_THREADS];
    if (bound_check(checker, threads, "a block size"))
        kernel->max_threads = thread_count_check(checker, threads);
    kernel->resident_blocks = bound_check(checker, kernel->bounds[BOUND_BLOCKS], "a number of blocks");
    kernel->max_cluster_blocks = bound_check(checker, kernel->bounds[BOUND_CLUSTER], "a number of blocks");
}

static void register_limit_check(Checker *checker, Function *kernel) {
    Location location = kernel->register_limit->token->location;
    uint32_t errors = checker->diagnostics->error_count;
    kernel->max_registers = bound_check(checker, kernel->register_limit->arguments, "a number of registers");
    if (kernel->bounds[BOUND_THREADS])
        report_error(checker, location, "a kernel has __maxnreg__ or __launch_bounds__, not both");
    else if (!kernel->max_registers && errors == checker->diagnostics->error_count)
        report_error(checker, location, "a number of registers must be positive");
}

void kernel_check_geometry(Checker *checker, Function *kernel) {
    if (kernel->resident && !kernel->is_template) resident_check(checker, kernel);
    if (kernel->bounds[BOUND_THREADS] && !kernel->is_template) launch_bounds_check(checker, kernel);
    if (kernel->register_limit && !kernel->is_template) register_limit_check(checker, kernel);
    if (!kernel->block || (kernel->is_template && block_depends_on_instance(kernel->block, checker))) return;
    uint32_t size[3] = {1, 1, 1}, axis = 0;
    syntax_each (argument, kernel->block->arguments) size[axis++] = thread_count_check(checker, argument);
    uint32_t total = size[0] * size[1] * size[2];
    if (total > IMAGE_MAX_BLOCK_THREADS || size[2] > IMAGE_MAX_BLOCK_DEPTH)
        report_error(checker, kernel->block->token->location,
                     "a block has at most %d threads, and %d along z; this one is %u by %u by %u",
                     IMAGE_MAX_BLOCK_THREADS, IMAGE_MAX_BLOCK_DEPTH, size[0], size[1], size[2]);
    else if (total)
        memcpy(kernel->block_size, size, sizeof size);
}
