// Lays out shared arrays of constant size. On a GPU they are variables if they fit the 48 KB that PTX allows.
// Otherwise, and always on the cpu, they are placed in the block of shared memory ahead of the launch-sized
// arrays. The arrays that helpers use come first, so that they lie at the same place in every kernel that
// makes a call. The cpu counts the padding that a GPU needs, so that the same launches fit on both.
#include "codegen/lowering.h"

#include <stdlib.h>

enum { GPU_VARIABLE_LIMIT = 48 * 1024, LEAST_BLOCK_ALIGNMENT = 16 };

typedef struct Usage {
    bool calls;
    uint32_t sized_alignment; // zero if it has no launch-sized array
} Usage;

// Adds the arrays that `function` itself uses.
static Usage arrays_collect(Codegen *codegen, IrFunction *function, SharedArrays *arrays) {
    Usage usage = {0};
    ir_each_instruction (value, function) {
        usage.calls |= value->op == IR_CALL;
        if (value->op == IR_SHARED_AT && value->as.memory.alignment > usage.sized_alignment)
            usage.sized_alignment = value->as.memory.alignment;
        ir_each_operand (operand, value) {
            IrGlobal **array = (*operand)->op == IR_GLOBAL
                                   ? object_find(&codegen->shared_arrays, (*operand)->as.global)
                                   : NULL;
            if (array) vec_push(codegen->arena, arrays, array);
        }
    }
    return usage;
}

static int array_compare(const void *a, const void *b) {
    IrGlobal **x = *(IrGlobal * *const *)a, **y = *(IrGlobal * *const *)b;
    if ((*x)->alignment != (*y)->alignment) return (*x)->alignment > (*y)->alignment ? -1 : 1;
    return (x > y) - (x < y);
}

// Leaves each once, the most aligned first. That needs the least padding, and NVIDIA's assembler does the
// same.
static void arrays_sort(SharedArrays *arrays) {
    if (!arrays->count) return;
    qsort((void *)arrays->items, arrays->count, sizeof *arrays->items, array_compare);
    uint32_t kept = 1;
    vec_each (array, arrays)
        if (*array != arrays->items[kept - 1]) arrays->items[kept++] = *array;
    arrays->count = kept;
}

void shared_collect(Codegen *codegen) {
    vec_each (global, &codegen->ir->globals)
        if ((*global)->space == IR_SPACE_SHARED)
            object_enter(codegen, &codegen->shared_arrays, *global, (void *)global);
    vec_each (function, &codegen->ir->functions) {
        SharedArrays *arrays = (*function)->kernel < 0 ? &codegen->helper_shared : &(SharedArrays){0};
        Usage usage = arrays_collect(codegen, *function, arrays);
        if (usage.sized_alignment > codegen->sized_alignment)
            codegen->sized_alignment = usage.sized_alignment;
    }
    arrays_sort(&codegen->helper_shared);
}

static uint64_t arrays_measure(const SharedArrays *arrays, uint64_t end) {
    vec_each (array, arrays) end = size_round_up(end, (**array)->alignment) + (**array)->size;
    return end;
}

// Returns where they end.
static uint64_t arrays_place(Codegen *codegen, SharedLayout *layout, const SharedArrays *arrays,
                             uint64_t end) {
    vec_each (array, arrays) {
        uint64_t offset = size_round_up(end, (**array)->alignment);
        object_enter(codegen, &layout->placed, **array, arena_copy(codegen->arena, &offset, sizeof offset));
        end = offset + (**array)->size;
    }
    return end;
}

SharedLayout shared_layout(Codegen *codegen, IrFunction *function) {
    SharedArrays used = {0}, own = {0}, common = {0};
    Usage usage = arrays_collect(codegen, function, &used);
    if (usage.calls || function->kernel < 0) common = codegen->helper_shared;
    arrays_sort(&used);
    vec_each (array, &used)
        if (!common.count ||
            !bsearch((void *)array, (void *)common.items, common.count, sizeof *array, array_compare))
            vec_push(codegen->arena, &own, *array);

    SharedLayout layout = {0};
    uint32_t alignment = codegen->sized_alignment ? codegen->sized_alignment : LEAST_BLOCK_ALIGNMENT;
    bool on_gpu = codegen->target->has_address_spaces, is_in_block = false;
    uint64_t end = 0, block_start = 0; // among all of the shared memory, as a GPU has it
    const SharedArrays *groups[] = {&common, &own};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (!is_in_block && arrays_measure(groups[i], end) > GPU_VARIABLE_LIMIT) {
            is_in_block = true;
            layout.fixed_bytes = end = size_round_up(end, alignment);
            if (on_gpu) block_start = end;
        }
        end = on_gpu && !is_in_block
                  ? arrays_measure(groups[i], end)
                  : block_start + arrays_place(codegen, &layout, groups[i], end - block_start);
    }
    if (usage.sized_alignment || (usage.calls && codegen->sized_alignment))
        end = size_round_up(end, alignment);
    if (!on_gpu || !is_in_block) layout.fixed_bytes = end;
    layout.placed_bytes =
        on_gpu ? end - layout.fixed_bytes : size_round_up(end, codegen->target->shared_alignment);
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
