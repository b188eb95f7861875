#include "ir/analysis/reductions.h"

#include "ir/analysis/users.h"

enum { UNBOUNDED_COUNT = 1 << 29 }; // a range this wide is that of the index's type, and says nothing

static bool orders_threads(const IrValue *value) {
    if (value->op == IR_ATOMIC) return value->as.atomic.order != IR_RELAXED;
    return ir_effects(value) & (IR_ORDERS | IR_WAITS);
}

static bool is_update(const Users *users, const IrValue *value) {
    return value->op == IR_ATOMIC && ir_atomic_is_arithmetic(value->as.atomic.op) &&
           (value->type == IR_I32 || value->type == IR_I64) && value->as.atomic.scope == IR_SCOPE_DEVICE &&
           !users_of(users, value).count;
}

static void reach_find(const Ranges *ranges, Reduction *reduction) {
    Wide size = ir_type_size(reduction->type);
    Interval reach = {UNBOUNDED_COUNT, 0};
    vec_each (update, &reduction->updates) {
        Address address = address_of(ranges, (*update)->operands[0]);
        if (address.base != reduction->array) return;
        Interval bytes = form_interval(ranges, &address.offset, range_of(ranges, *update)->context);
        reach = interval_join(reach, (Interval){wide_max(bytes.low, 0) / size, bytes.high / size});
    }
    if (reach.high >= UNBOUNDED_COUNT - 1 || reach.low > reach.high) return;
    reduction->first = (int64_t)reach.low;
    reduction->count = (int64_t)(reach.high - reach.low + 1);
}

static bool reduction_gather(const Accesses *accesses, const Users *users, Reduction *reduction) {
    ir_each_instruction (value, accesses->ranges.function) {
        if (!origin_is_touched(&accesses->origins, reduction->array, value, IR_READS | IR_WRITES)) continue;
        if (!is_update(users, value) ||
            (reduction->type && (value->type != reduction->type || value->as.atomic.op != reduction->op)))
            return false;
        reduction->op = value->as.atomic.op;
        reduction->type = value->type;
        if (ir_address_root(value->operands[0]) == reduction->array)
            vec_push(accesses->ranges.arena, &reduction->updates, value);
    }
    return reduction->updates.count &&
           reduction->array->as.parameter.alignment >= ir_type_size(reduction->type);
}

Reductions reductions_find(const Accesses *accesses) {
    const Ranges *ranges = &accesses->ranges;
    Reductions reductions = {0};
    bool has_atomics = false;
    ir_each_instruction (value, ranges->function) {
        if (orders_threads(value)) return reductions;
        has_atomics |= value->op == IR_ATOMIC;
    }
    if (!has_atomics) return reductions;
    Users users = users_find(ranges->arena, ranges->function);
    vec_each (parameter, &ranges->function->parameters) {
        Reduction reduction = {.array = *parameter};
        if ((*parameter)->type != IR_PTR || ir_is_private(*parameter) ||
            !reduction_gather(accesses, &users, &reduction))
            continue;
        reach_find(ranges, &reduction);
        vec_push(ranges->arena, &reductions, reduction);
    }
    return reductions;
}
