// Divides by a size with a multiplication and a shift, as if the size were a constant. A GPU's own division
// takes some twenty instructions. The multiplier and the shift become derived parameters (image/domain.h).
//
// It needs a dividend from 0 to 2^31 - 1, and a positive divisor that fits an int and is the same in the
// whole launch. The range analysis knows little of the result, so this comes last.
#include "ir/passes/symbolic/domain.h"

static bool can_multiply(const Ranges *ranges, IrValue *division) {
    IrValue *dividend = division->operands[0], *divisor = division->operands[1];
    const Fact *context = range_of(ranges, division)->context;
    return ir_type_bits(division->type) >= 32 && !ir_is_constant(divisor) &&
           is_function_of_parameters(divisor) && !is_function_of_parameters(dividend) &&
           interval_contains((Interval){1, INT32_MAX}, interval_at(ranges, divisor, context)) &&
           prove_gap(ranges, NULL, dividend, 0, context) &&
           interval_at(ranges, dividend, context).high <= INT32_MAX;
}

static IrValue *reciprocal_emit(Mirror *mirror, IrValue *division) {
    Domain *domain = mirror->domain;
    IrFunction *kernel = mirror->ranges->function;
    IrValue *dividend = division->operands[0], *divisor = division->operands[1];
    DomainNode node = {DOMAIN_MULTIPLIER, .bits = 32,
                       .operands = {mirror_value(mirror, divisor, division->block)}};
    if (!interval_is_point(domain_example(domain, node.operands[0]))) return NULL;
    IrValue *multiplier = domain_parameter(domain, kernel, domain_node(domain, node), (Interval){0});
    node.kind = DOMAIN_SHIFT;
    IrValue *shift = domain_parameter(domain, kernel, domain_node(domain, node), (Interval){31, 62});
    if (!shift) return NULL;
    IrBuilder builder = ir_builder_before(kernel, division);
    IrValue *product = ir_binary(
        &builder, IR_MUL, ir_resize(&builder, ir_resize(&builder, dividend, IR_I32, false), IR_I64, false),
        ir_resize(&builder, multiplier, IR_I64, false));
    IrValue *shifted = ir_binary(&builder, IR_LSHR, product, ir_resize(&builder, shift, IR_I64, false));
    shifted->flags = IR_DEFINED;
    IrValue *quotient =
        ir_resize(&builder, ir_resize(&builder, shifted, IR_I32, false), division->type, false);
    if (ir_is(division, OP_QUOTIENT)) return quotient;
    return ir_binary(&builder, IR_SUB, dividend, ir_binary(&builder, IR_MUL, quotient, divisor));
}

bool pass_reciprocals(Pass *pass) {
    if (!pass->domain) return false;
    Ranges ranges = ranges_find(pass->scratch, pass->function, NULL);
    Mirror mirror = {pass->domain, .ranges = &ranges};
    IrValues divisions = {0};
    ir_each_instruction (value, pass->function)
        if (ir_is(value, OP_DIVISION) && can_multiply(&ranges, value))
            vec_push(pass->scratch, &divisions, value);
    vec_each (division, &divisions) {
        IrValue *product = reciprocal_emit(&mirror, *division);
        if (product) ir_replace(*division, product);
    }
    ir_tidy(pass->function);
    return divisions.count;
}
