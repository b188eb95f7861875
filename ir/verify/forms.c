// Follows the comments of ops.def and of IrFlag.
#include "ir/verify/forms.h"

#include "image/probe.h"
#include "image/rules.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TUPLE = 64 };

static IrType operand_type(const IrValue *value, uint32_t index) {
    return index < value->operand_count ? value->operands[index]->type : IR_VOID;
}

// Whether the operands from `first` on all have `type`.
static bool operands_are(const IrValue *value, uint32_t first, IrType type) {
    for (uint32_t i = first; i < value->operand_count; i++)
        if (value->operands[i]->type != type) return false;
    return true;
}

static bool is_storable(IrType type) { return ir_type_bits(type) >= 8; }
static bool is_word(IrType type) { return type == IR_I64 || type == IR_PTR; }

static bool integer_is_well_typed(const IrValue *value) {
    IrType a = operand_type(value, 0), result = value->type;
    if (ir_is(value, OP_RESIZE))
        return ir_type_is_integer(a) && ir_type_is_integer(result) &&
               (value->op == IR_TRUNC ? ir_type_bits(result) < ir_type_bits(a)
                                      : ir_type_bits(result) > ir_type_bits(a));
    if (!ir_is(value, OP_COMPARISON)) return ir_type_is_integer(result) && operands_are(value, 0, result);
    return result == IR_I1 && operands_are(value, 0, a) && (ir_type_is_integer(a) || a == IR_PTR);
}

static IrType tuple_member(const IrValue *tuple, uint32_t index) {
    if (tuple->op == IR_LOAD_MANY) return index < tuple->as.memory.size ? tuple->as.memory.type : IR_VOID;
    if (tuple->op != IR_ASM || index >= tuple->as.assembly->outputs.count) return IR_VOID;
    return tuple->as.assembly->outputs.items[index];
}

static bool atomic_takes(IrAtomicOp op, IrType type) {
    if (ir_atomic_is_float16(op)) return type == IR_I16 || type == IR_I32;
    if (ir_atomic_wraps(op)) return type == IR_I32;
    if (ir_atomic_is_bitwise(op) || ir_atomic_is_min_max(op)) return type == IR_I32 || type == IR_I64;
    return type != IR_PTR && ir_type_bits(type) >= (op == IR_ATOMIC_COMPARE ? 16 : 32);
}

static bool atomic_is_well_typed(const IrValue *value) {
    IrAtomicOp op = value->as.atomic.op;
    IrType type = op == IR_ATOMIC_STORE ? operand_type(value, 1) : value->type;
    return value->operand_count == 2u - (op == IR_ATOMIC_LOAD) + (op == IR_ATOMIC_COMPARE) &&
           operand_type(value, 0) == IR_PTR && atomic_takes(op, type) && operands_are(value, 1, type) &&
           (op != IR_ATOMIC_STORE || value->type == IR_VOID);
}

static bool call_is_well_typed(const IrValue *call) {
    const IrFunction *callee = call->as.callee;
    if (callee->kernel >= 0 || call->operand_count != callee->parameters.count) return false;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i]->type != callee->parameters.items[i]->type) return false;
    return call->type == callee->result;
}

static bool builtin_is_well_typed(const IrValue *call) {
    const char *signature = ir_builtins[call->as.builtin].signature;
    if (call->operand_count + 1 != strlen(signature)) return false;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i]->type != ir_signature_type(signature[i + 1])) return false;
    return call->type == ir_signature_type(signature[0]);
}

static bool check_is_well_typed(const IrFunction *function, const IrValue *check) {
    uint32_t own = check->op == IR_CHECK ? 2 : 1;
    return (check->operand_count == own || check->operand_count == own + 3) &&
           operands_are(check, 1, IR_I64) &&
           operand_type(check, 0) == (check->op == IR_CHECK ? IR_I64 : IR_I1) &&
           check->as.site < function->module->manifest.sites.count;
}

static bool extent_exists(const IrFunction *function, const IrValue *expectation) {
    if (function->kernel < 0) return false;
    const ImageKernel *kernel = ir_kernel_of(function);
    return expectation->as.extent.parameter < kernel->parameters.count &&
           expectation->as.extent.dimension < kernel->parameters.items[expectation->as.extent.parameter].rank;
}

static bool print_is_well_typed(const IrValue *print) {
    for (uint32_t i = 1; i < print->operand_count; i++) {
        IrType type = print->operands[i]->type;
        if (type != IR_I32 && type != IR_F64 && !is_word(type)) return false;
    }
    return operand_type(print, 0) == IR_PTR && print->type == IR_I32;
}

static bool probe_is_well_typed(const IrValue *probe) {
    const IrValue *site = probe->operands[PROBE_OPERAND_SITE];
    return site->op == IR_GLOBAL && site->as.global->data && site->as.global->size > sizeof(ProbeSite) &&
           (probe->type == IR_VOID || probe->type == IR_I64) &&
           operand_type(probe, PROBE_OPERAND_WHEN) == IR_I1 &&
           is_word(operand_type(probe, PROBE_OPERAND_VALUE)) &&
           is_word(operand_type(probe, PROBE_OPERAND_FIRST)) &&
           is_word(operand_type(probe, PROBE_OPERAND_SECOND));
}

static bool names_parameter(const IrFunction *function, const IrValue *index) {
    return function->kernel >= 0 && index->type == IR_I64 && ir_is_constant(index) &&
           (uint64_t)index->as.bits < function->parameters.count;
}

// The bits of the register that a constraint's letter names, or 0.
static unsigned register_bits(char letter) {
    return letter == 'h' ? 16 : letter == 'r' || letter == 'f' ? 32 : letter == 'l' || letter == 'd' ? 64 : 0;
}

static bool output_fits(const char **cursor, IrType type) {
    if (**cursor != '=') return false;
    *cursor += 1 + ((*cursor)[1] == '&');
    return is_storable(type) && register_bits(*(*cursor)++) == ir_type_bits(type);
}

static bool input_fits(const char **cursor, const IrAssembly *assembly, IrType type) {
    if (isdigit((unsigned char)**cursor)) // it shares an output's register
        return strtoul(*cursor, (char **)cursor, 10) < assembly->outputs.count && type != IR_TUPLE;
    char letter = *(*cursor)++;
    return letter == 'n' ? ir_type_is_integer(type)
                         : is_storable(type) && register_bits(letter) == ir_type_bits(type);
}

// There is a constraint for each output, then one for each input, and then perhaps a clobber.
static bool assembly_is_well_typed(const IrValue *value) {
    const IrAssembly *assembly = value->as.assembly;
    const char *cursor = assembly->constraints;
    uint32_t outputs = assembly->outputs.count, count = outputs + value->operand_count;
    for (uint32_t i = 0; i < count; i++) {
        if (i && *cursor++ != ',') return false;
        if (!(i < outputs ? output_fits(&cursor, assembly->outputs.items[i])
                          : input_fits(&cursor, assembly, value->operands[i - outputs]->type)))
            return false;
    }
    for (bool follows = count; *cursor; follows = true) {
        const char *clobber = follows ? ",~{memory}" : "~{memory}";
        if (strncmp(cursor, clobber, strlen(clobber)) != 0) return false;
        cursor += strlen(clobber);
    }
    return value->type == (outputs ? IR_TUPLE : IR_VOID);
}

static bool is_well_typed(const IrFunction *function, const IrValue *value) {
    if (ir_is(value, OP_INTEGER)) return integer_is_well_typed(value);
    if (ir_is(value, OP_VOID) && value->type != IR_VOID) return false;
    IrType a = operand_type(value, 0), b = operand_type(value, 1), result = value->type;
    bool accesses = a == IR_PTR && image_is_alignment(value->as.memory.alignment);
    if (ir_is(value, OP_FLOAT_ARITHMETIC)) return ir_type_is_float(result) && operands_are(value, 0, result);
    if (ir_is(value, OP_FLOAT_COMPARISON)) return result == IR_I1 && ir_type_is_float(a) && a == b;
    switch (value->op) {
    case IR_FCONVERT: return ir_type_is_float(a) && ir_type_is_float(result) && a != result;
    case IR_FTOS:
    case IR_FTOU: return ir_type_is_float(a) && (result == IR_I32 || result == IR_I64);
    case IR_STOF:
    case IR_UTOF: return ir_type_is_integer(a) && ir_type_is_float(result);
    case IR_BITCAST: return is_storable(a) && ir_type_bits(a) == ir_type_bits(result);
    case IR_SELECT: return a == IR_I1 && ir_type_bits(result) && operands_are(value, 1, result);
    case IR_PHI:
        return value->operand_count == value->block->predecessors.count && ir_type_bits(result) &&
               operands_are(value, 0, result) && (!value->previous || value->previous->op == IR_PHI);
    case IR_EXTRACT: return result && result == tuple_member(value->operands[0], value->as.index);
    case IR_ELEMENT:
        return result == IR_PTR && a == IR_PTR && value->operand_count % 2 && operands_are(value, 1, IR_I64);
    case IR_LOCAL:
        return result == IR_PTR && !value->block->id && image_is_alignment(value->as.memory.alignment);
    case IR_SHARED:
    case IR_SHARED_AT:
        return result == IR_PTR && a == IR_I64 && image_is_alignment(value->as.memory.alignment);
    case IR_LOAD: return accesses && is_storable(result);
    case IR_STORE: return accesses && is_storable(b);
    case IR_LOAD_MANY:
        return accesses && result == IR_TUPLE && is_storable(value->as.memory.type) &&
               value->as.memory.size && value->as.memory.size <= LONGEST_TUPLE;
    case IR_STORE_MANY: return accesses && is_storable(b) && operands_are(value, 1, b);
    case IR_COPY:
    case IR_ZERO: return accesses && operands_are(value, 0, IR_PTR);
    case IR_ATOMIC: return atomic_is_well_typed(value);
    case IR_CHECK:
    case IR_ASSERT: return check_is_well_typed(function, value);
    case IR_PROBE: return probe_is_well_typed(value);
    case IR_READ_ONLY_BYTES: return result == IR_I64 && names_parameter(function, value->operands[0]);
    case IR_EXPECT_EXTENT: return a == IR_I64 && extent_exists(function, value);
    case IR_CALL: return call_is_well_typed(value);
    case IR_BUILTIN: return builtin_is_well_typed(value);
    case IR_PRINTF: return print_is_well_typed(value);
    case IR_ASM: return assembly_is_well_typed(value);
    case IR_AWAIT_COPIES: return a == IR_I32 && ir_is_constant(value->operands[0]);
    case IR_BRANCH: return a == IR_I1;
    case IR_RETURN: return a == function->result && value->operand_count == (a != IR_VOID);
    default: return ir_is(value, OP_VOID);
    }
}

static unsigned flags_allowed(const IrValue *value) {
    if (ir_is(value, OP_INTEGER)) return IR_NO_SIGNED_WRAP | IR_DEFINED | IR_SMALL;
    switch (value->op) {
    case IR_FTOS:
    case IR_FTOU: return IR_DEFINED;
    case IR_LOAD: return IR_VOLATILE | IR_UNCHECKED;
    case IR_CALL: return IR_UNCHECKED;
    case IR_BUILTIN: return value->as.builtin == BUILTIN_SYNC_THREADS ? IR_UNALIGNED : 0;
    case IR_COPY: return IR_VOLATILE | IR_ASYNC;
    case IR_STORE:
    case IR_ZERO: return IR_VOLATILE;
    case IR_PARAMETER: return value->type == IR_PTR ? IR_RESTRICT | IR_NO_ALIAS | IR_READ_ONLY : 0;
    case IR_ELEMENT: return IR_NOT_INBOUNDS;
    case IR_BRANCH: return IR_UNIFORM | IR_ASSUMED_UNIFORM;
    default: return 0;
    }
}

bool ir_instruction_is_well_formed(const IrFunction *function, const IrValue *value) {
    return is_well_typed(function, value) && !(value->flags & ~flags_allowed(value));
}

bool ir_parameter_is_well_formed(const IrFunction *function, const IrValue *parameter) {
    uint32_t size = parameter->as.parameter.size, alignment = parameter->as.parameter.alignment;
    if (!ir_type_bits(parameter->type) || parameter->flags & ~flags_allowed(parameter)) return false;
    if (size && (function->kernel < 0 || !alignment)) return false;
    return !alignment || image_is_alignment(alignment);
}
