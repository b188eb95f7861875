// Linked around the real compiler, to make it miscompile variants in the way that SABOTAGE names:
//   sums     subtracts where it should add
//   stores   leaves out every store
//   signs    does without the workaround for NVIDIA's assembler in nvvm/loop_signs.c
//   tiles    ranks a tile of neighbours first, whatever the cost model predicts
#include "codegen/codegen.h"
#include "ir/edit.h"
#include "ir/variant/ranking.h"
#include "nvvm/loop_signs.h"

#include <stdlib.h>

static bool sabotages(const char *way) {
    const char *setting = getenv("SABOTAGE");
    return setting && strcmp(setting, way) == 0;
}

static void function_damage(const IrFunction *function) {
    ir_each_instruction (value, function) {
        if (value->op == IR_FADD && sabotages("sums")) value->op = IR_FSUB;
        if ((value->op == IR_STORE || value->op == IR_STORE_MANY) && sabotages("stores")) ir_remove(value);
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(codegen_module) __real_codegen_module;
__typeof__(loop_signs_respell) __real_loop_signs_respell;
__typeof__(plans_rank) __real_plans_rank;

void __wrap_codegen_module(IrModule *module, const CodegenOptions *options, CodegenOutput *output) {
    if (manifest_variant(&module->manifest)) function_damage(vec_last(&module->functions));
    __real_codegen_module(module, options, output);
}

void __wrap_loop_signs_respell(Text *ptx) {
    if (!sabotages("signs")) __real_loop_signs_respell(ptx);
}

Plans __wrap_plans_rank(Arena *arena, const KernelAnalysis *analysis) {
    Plans plans = __real_plans_rank(arena, analysis);
    if (sabotages("tiles")) plans.items[0].plan = (ImagePlan){.tile = {2, 1}};
    return plans;
}
// NOLINTEND(bugprone-reserved-identifier)
