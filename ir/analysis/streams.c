// An address is affine if it is a sum of the loop's induction variables, with invariant factors, in which
// nothing narrower than an address wraps.
#include "ir/analysis/streams.h"

#include "ir/edit.h"

enum { ADDRESS_DEPTH = 10, LEAST_UNIT = 4 };

typedef struct Finder {
    const Accesses *accesses;
    const Uniformity *uniformity;
    const Loop *loop;
} Finder;

static bool is_common_factor(const Finder *finder, IrValue *value) {
    return loop_hoist(&finder->accesses->ranges.loops, finder->loop, value) &&
           !varying_axes(finder->uniformity, value);
}

static bool keeps_value(const Ranges *ranges, IrValue *value) {
    if (value->type == IR_I64 && value->op != IR_ZEXT) return true;
    if (!ir_is(value, OP_RESIZE)) return value->type == IR_PTR || range_of(ranges, value)->never_wraps;
    Interval operand = interval_at(ranges, value->operands[0], range_of(ranges, value)->context);
    return value->op == IR_ZEXT ? operand.low >= 0 : interval_fits(operand, value->type);
}

static bool is_affine(const Finder *finder, IrValue *value, int depth) {
    const Ranges *ranges = &finder->accesses->ranges;
    if (loop_hoist(&ranges->loops, finder->loop, value)) return true;
    if (!depth-- || ir_type_is_float(value->type) || !keeps_value(ranges, value)) return false;
    IrValue **operands = value->operands;
    switch (value->op) {
    case IR_PHI: {
        IrValue *step = loop_step_of(ranges->function, &ranges->loops, finder->loop, value);
        return step && (ir_is_constant(step) || !varying_axes(finder->uniformity, step));
    }
    case IR_ADD:
    case IR_SUB: return is_affine(finder, operands[0], depth) && is_affine(finder, operands[1], depth);
    case IR_MUL:
        return is_common_factor(finder, operands[0])
                   ? is_affine(finder, operands[1], depth)
                   : is_common_factor(finder, operands[1]) && is_affine(finder, operands[0], depth);
    case IR_ELEMENT:
        for (uint32_t i = 1; i < value->operand_count; i += 2)
            if (!is_common_factor(finder, operands[i + 1]) || !is_affine(finder, operands[i], depth))
                return false;
        return is_affine(finder, operands[0], depth);
    default: return ir_is(value, OP_RESIZE) && is_affine(finder, operands[0], depth);
    }
}

// Adds what a part of an address moves by in each iteration. False unless that is a constant.
static bool step_add(const Ranges *ranges, const Loop *loop, Term term, Wide *sum) {
    if (!loop_contains(&ranges->loops, loop, term.atom->block)) return true;
    const IrValue *step = loop_step_of(ranges->function, &ranges->loops, loop, term.atom);
    if (!step || !ir_is_constant(step)) return false;
    *sum += (Wide)term.factor * step->as.bits;
    return true;
}

static bool moves_by(const Ranges *ranges, const Loop *loop, const Address *address, int64_t bytes) {
    Wide step = 0;
    linear_each (term, &address->offset)
        if (!step_add(ranges, loop, *term, &step)) return false;
    return step_add(ranges, loop, (Term){address->base, 1}, &step) && step == bytes;
}

static uint32_t first_alignment(const Ranges *ranges, const Loop *loop, Address address) {
    ir_each_phi (phi, loop->header) {
        if (!linear_factor_of(&address.offset, phi)) continue;
        const Linear *start = &range_of(ranges, *ir_incoming(phi, loop->preheader))->form;
        if (!linear_substitute(&address.offset, phi, start)) return 1;
    }
    return integer_alignment(address.offset.constant |
                             address_alignment(ranges, &address, IMAGE_MOST_ALIGNMENT));
}

static bool loop_has_streams(const Ranges *ranges, const Uniformity *uniformity, const Loop *loop) {
    if (loop->height > 1 || !loop->leaves_at_header || loop->effects & IR_FAULTS ||
        uniformity->within[loop->header->id] || varying_axes(uniformity, loop->header->last))
        return false;
    Interval trips = ranges_trip_count(ranges, loop);
    return trips.low >= 0 && trips.high <= INT32_MAX;
}

static bool load_is_stream(const Finder *finder, IrValue *load) {
    if (load->op != IR_LOAD || !is_plain_access(load) || load->as.memory.alignment < ir_type_size(load->type))
        return false;
    const Origins *origins = &finder->accesses->origins;
    const Loops *loops = &finder->accesses->ranges.loops;
    const IrValue *origin = origin_of(origins, load->operands[0]);
    return origin && origin->op == IR_PARAMETER && !ir_is_private(origin) &&
           !origins_any_overlap(origins, &origins->written, origin) && load->block != finder->loop->header &&
           dominates(&loops->dominators, load->block, finder->loop->latch) &&
           !loop_hoist(loops, finder->loop, load->operands[0]) &&
           is_affine(finder, load->operands[0], ADDRESS_DEPTH);
}

Streams streams_find(const Accesses *accesses, const Uniformity *uniformity, const Loop *loop) {
    const Ranges *ranges = &accesses->ranges;
    Streams streams = {0};
    if (!loop_has_streams(ranges, uniformity, loop)) return streams;
    vec_each (block, &loop->blocks)
        ir_each (load, *block) {
            if (!load_is_stream(&(Finder){accesses, uniformity, loop}, load)) continue;
            Stream stream = {load, .size = ir_type_size(load->type),
                             .is_common = !varying_axes(uniformity, load->operands[0])};
            Address address = address_of(ranges, load->operands[0]);
            stream.is_adjacent = moves_by(ranges, loop, &address, stream.size);
            stream.unit = stream.is_adjacent ? first_alignment(ranges, loop, address) : 0;
            if (stream.unit < stream.size) stream.unit = stream.size;
            if (stream.unit >= LEAST_UNIT) vec_push(ranges->arena, &streams, stream);
        }
    return streams;
}

// The loop may not run, so what was proved of the arithmetic inside it is dropped.
static IrValue *first_emit(const Loops *loops, const Loop *loop, IrBuilder *builder, IrValue *value) {
    if (!loop_contains(loops, loop, value->block)) return value;
    if (value->op == IR_PHI) return *ir_incoming(value, loop->preheader);
    IrValues operands = {0};
    ir_each_operand (operand, value)
        vec_push(builder->function->module->arena, &operands, first_emit(loops, loop, builder, *operand));
    IrValue *first = ir_emit(builder, value->op, value->type, operands.count, operands.items);
    first->as = value->as;
    first->flags = value->op == IR_ELEMENT ? IR_NOT_INBOUNDS : 0;
    return first;
}

static IrValue *step_emit(const Loops *loops, const Loop *loop, IrBuilder *builder, IrValue *value) {
    if (!loop_contains(loops, loop, value->block)) return ir_constant(builder->function, IR_I64, 0);
    IrValue **operands = value->operands;
    if (value->op == IR_PHI)
        return ir_resize(builder, loop_step_of(builder->function, loops, loop, value), IR_I64, true);
    if (value->op == IR_MUL) {
        bool moves_first = loop_contains(loops, loop, operands[0]->block);
        return ir_binary(builder, IR_MUL, step_emit(loops, loop, builder, operands[!moves_first]),
                         ir_resize(builder, operands[moves_first], IR_I64, true));
    }
    IrValue *step = step_emit(loops, loop, builder, operands[0]);
    if (ir_is(value, OP_RESIZE)) return step;
    if (value->op != IR_ELEMENT)
        return ir_binary(builder, value->op, step, step_emit(loops, loop, builder, operands[1]));
    for (uint32_t i = 1; i < value->operand_count; i += 2) {
        IrValue *bytes = ir_binary_with(builder, IR_MUL, operands[i + 1], value->as.scale);
        step = ir_binary(builder, IR_ADD, step,
                         ir_binary(builder, IR_MUL, step_emit(loops, loop, builder, operands[i]), bytes));
    }
    return step;
}

IrValue *stream_first(const Loops *loops, const Loop *loop, IrBuilder *builder, const Stream *stream) {
    return first_emit(loops, loop, builder, stream->load->operands[0]);
}

IrValue *stream_step(const Loops *loops, const Loop *loop, IrBuilder *builder, const Stream *stream) {
    return step_emit(loops, loop, builder, stream->load->operands[0]);
}
