// Compiles a kernel for small launches only (image/manifest.h), which nearly all are. Its long indices and
// offsets then fit an int, and it runs like the same kernel written with ints.
//
// It gives limits to the extents, the strides and the scalars that bound loops. The range analysis takes
// these limits from the manifest's slots, and the runtime tests a launch against the same slots before it
// picks this version.
#include "ir/passes/pass.h"

enum { BOUND_DEPTH = 3, LARGEST = IMAGE_SMALL_LIMIT - 1 };

static void slot_limit(ImageSlot *slot, int32_t least, int32_t most) {
    slot->least = least;
    slot->most = most;
}

// Gives limits to the scalar parameters from which `value`, a loop's start or bound, is computed.
static void scalars_limit(ImageKernel *kernel, const IrValue *value, int32_t least, int depth) {
    ImageSlot *slot = value->op == IR_PARAMETER ? &kernel->slots.items[value->as.parameter.index] : NULL;
    if (slot && !slot->most && ir_type_bits(value->type) >= 32) slot_limit(slot, least, LARGEST);
    if (!depth || (!ir_is(value, OP_WRAPPING) && value->op != IR_SEXT)) return;
    ir_each_operand (operand, value) scalars_limit(kernel, *operand, least, depth - 1);
}

// The stride that a dimension has if the constant extents after it are packed, as a pixel's channels are; or
// 0.
static int32_t packed_stride(const ImageKernel *kernel, const ImageSlot *slot) {
    const ImageParameter *tensor = &kernel->parameters.items[slot->parameter];
    int64_t stride = 1;
    for (const ImageExtent *extent = tensor->extents + slot->dimension + 1;
         extent < tensor->extents + tensor->rank; extent++) {
        if (extent->kind != IMAGE_EXTENT_CHECKED || extent->expression >= kernel->expressions.count) return 0;
        const ImageExpression *size = &kernel->expressions.items[extent->expression];
        if (size->kind != IMAGE_LITERAL || size->value < 1 || size->value > LARGEST / stride) return 0;
        stride *= size->value;
    }
    return (int32_t)stride;
}

bool pass_assume_small(Pass *pass) {
    IrFunction *function = pass->function;
    ImageKernel *kernel = ir_kernel_of(function);
    vec_each (slot, &kernel->slots) {
        if (slot->kind == IMAGE_SLOT_ARGUMENT) continue;
        kernel->assumes_small = true;
        int32_t packed = slot->kind == IMAGE_SLOT_STRIDE ? packed_stride(kernel, slot) : 0;
        slot_limit(slot,
                   packed                            ? packed
                   : slot->kind == IMAGE_SLOT_EXTENT ? 1
                                                     : -LARGEST,
                   packed ? packed : LARGEST);
        if (packed)
            function->parameters.items[slot - kernel->slots.items]->replacement =
                ir_constant(function, IR_I64, packed);
    }
    if (!kernel->assumes_small) return false;
    ir_tidy(function);
    Loops loops = loops_find(pass->scratch, function);
    vec_each (loop, &loops.all) {
        Counter counter = loop_counter(function, &loops, *loop);
        if (!counter.phi) continue;
        scalars_limit(kernel, counter.bound, 0, BOUND_DEPTH);
        scalars_limit(kernel, counter.start, -LARGEST, BOUND_DEPTH);
    }
    return true;
}
