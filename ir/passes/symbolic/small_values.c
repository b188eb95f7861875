// Marks as IR_SMALL the index arithmetic that stays small in the example launch, and makes that a condition
// of the domain. With sizes unknown, the range analysis could not otherwise rule out that `y * n + x` wraps,
// and would not see that neighbouring threads read neighbouring elements.
//
// An operation's node is its type's whole range if it may wrap. So where the node is small, the operation
// does not wrap, in any thread and on any path.
#include "ir/analysis/slices.h"
#include "ir/passes/symbolic/domain.h"

bool pass_small_values(Pass *pass) {
    IrFunction *function = pass->function;
    if (!pass->domain || pass->domain->is_closed) return false;
    Ranges ranges = ranges_find(pass->scratch, function, NULL);
    Mirror mirror = {pass->domain, .ranges = &ranges};
    bool *is_index = indices_mark(pass->scratch, function), changed = false;
    ir_each_instruction (value, function) {
        if (!ir_is(value, OP_INTEGER) || !integer_may_wrap((IntegerOp)value->op) || !is_index[value->id] ||
            value->flags & IR_SMALL || ir_type_bits(value->type) < 32 ||
            interval_contains(small_interval, range_of(&ranges, value)->interval) ||
            !domain_has_room(pass->domain))
            continue;
        DomainCondition condition = {DOMAIN_IS_SMALL, mirror_value(&mirror, value, value->block)};
        if (!domain_condition_holds(condition, pass->domain->values.items)) continue;
        domain_require(pass->domain, condition);
        value->flags |= IR_SMALL;
        changed = true;
    }
    return changed;
}
