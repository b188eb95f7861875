// Lays out shared arrays of constant size. On a GPU they are variables, up to the 48 KB that PTX allows; the
// rest, and on the cpu all of them, are placed in the block of shared memory ahead of the launch-sized
// arrays. The arrays that helpers use come first, so that they lie at the same place in every kernel that
// makes a call.
#include "codegen/lowering.h"
#include "image/cpu.h"

#include <stdlib.h>

enum { GPU_VARIABLE_LIMIT = 48 * 1024, GPU_SIZED_ALIGNMENT = 128 };

// Adds the arrays that `function` itself uses, and returns whether it makes calls.
static bool arrays_collect(Codegen *codegen, IrFunction *function, SharedArrays *arrays) {
    bool calls = false;
    ir_each_instruction (value, function) {
        calls |= value->op == IR_CALL;
        ir_each_operand (operand, value) {
            IrGlobal **array = (*operand)->op == IR_GLOBAL
                                   ? object_find(&codegen->shared_arrays, (*operand)->as.global)
                                   : NULL;
            if (array) vec_push(codegen->arena, arrays, array);
        }
    }
    return calls;
}

static int array_compare(const void *a, const void *b) {
    IrGlobal **x = *(IrGlobal * *const *)a, **y = *(IrGlobal * *const *)b;
    return (x > y) - (x < y);
}

// Leaves each once, in the module's order.
static void arrays_sort(SharedArrays *arrays) {
    if (!arrays->count) return;
    qsort((void *)arrays->items, arrays->count, sizeof *arrays->items, array_compare);
    uint32_t kept = 1;
    vec_each (array, arrays)
        if (*array != arrays->items[kept - 1]) arrays->items[kept++] = *array;
    arrays->count = kept;
}

void shared_survey(Codegen *codegen) {
    vec_each (global, &codegen->ir->globals)
        if ((*global)->space == IR_SPACE_SHARED)
            object_enter(codegen, &codegen->shared_arrays, *global, (void *)global);
    vec_each (function, &codegen->ir->functions) {
        if ((*function)->kernel < 0) arrays_collect(codegen, *function, &codegen->helper_shared);
    }
    arrays_sort(&codegen->helper_shared);
}

static void array_place(Codegen *codegen, SharedLayout *layout, const IrGlobal *array) {
    uint64_t variable_end = size_round_up(layout->fixed_bytes, array->alignment) + array->size;
    if (codegen->target->has_address_spaces && variable_end <= GPU_VARIABLE_LIMIT) {
        layout->fixed_bytes = variable_end;
        return;
    }
    uint64_t offset = size_round_up(layout->placed_bytes, array->alignment);
    object_enter(codegen, &layout->placed, array, arena_copy(codegen->arena, &offset, sizeof offset));
    layout->placed_bytes = offset + array->size;
}

SharedLayout shared_layout(Codegen *codegen, IrFunction *function) {
    SharedLayout layout = {0};
    SharedArrays own = {0}, common = {0};
    if (arrays_collect(codegen, function, &own) || function->kernel < 0) common = codegen->helper_shared;
    arrays_sort(&own);
    vec_each (array, &common) array_place(codegen, &layout, **array);
    vec_each (array, &own)
        if (!common.count ||
            !bsearch((void *)array, (void *)common.items, common.count, sizeof *array, array_compare))
            array_place(codegen, &layout, **array);
    bool on_gpu = codegen->target->has_address_spaces;
    if (!on_gpu) layout.fixed_bytes = layout.placed_bytes;
    layout.placed_bytes =
        size_round_up(layout.placed_bytes, on_gpu ? GPU_SIZED_ALIGNMENT : CPU_SHARED_ALIGNMENT);
    return layout;
}

void shared_publish(Codegen *codegen, ImageKernel *kernel, const SharedLayout *layout) {
    kernel->fixed_shared_bytes =
        layout->fixed_bytes < UINT32_MAX ? (uint32_t)layout->fixed_bytes : UINT32_MAX;
    if (!codegen->target->has_address_spaces || !layout->placed_bytes) return;
    uint32_t placed = kernel->expressions.count;
    vec_push(codegen->arena, &kernel->expressions,
             (ImageExpression){.kind = IMAGE_LITERAL, .bits = 64, .value = (int64_t)layout->placed_bytes});
    vec_push(codegen->arena, &kernel->expressions,
             (ImageExpression){.kind = IMAGE_OPERATION,
                               .op = INTEGER_ADD,
                               .bits = 64,
                               .operands = {kernel->sized_shared, placed}});
    kernel->sized_shared = placed + 1;
}
