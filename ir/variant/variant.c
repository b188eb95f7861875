// Builds a kernel for the launches that meet some facts.
#include "ir/analysis/calls.h"
#include "ir/pipeline.h"

#include <string.h>

typedef struct Request {
    const char *symbol;
    const ImageFacts *facts;
    uint32_t candidate;
} Request;

static IrFunction *kernel_isolate(IrModule *module, const char *symbol) {
    IrFunction *wanted = NULL;
    uint32_t kept = 0;
    vec_each (function, &module->functions) {
        bool is_kernel = (*function)->kernel >= 0;
        if (is_kernel && strcmp(ir_kernel_of(*function)->symbol, symbol) != 0) continue;
        if (is_kernel) wanted = *function;
        module->functions.items[kept++] = *function;
    }
    module->functions.count = kept;
    ir_drop_unused(module);
    return wanted;
}

static void facts_apply(IrFunction *kernel, const ImageFacts *facts) {
    memcpy(kernel->block_size, facts->block, sizeof facts->block);
    memcpy(kernel->grid_size, facts->grid, sizeof facts->grid);
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        IrValue *parameter = kernel->parameters.items[i];
        const ImageSlotFact *fact = &facts->slots[i];
        if (fact->known && ir_type_is_integer(parameter->type))
            parameter->replacement = ir_constant(kernel, parameter->type, fact->value);
        if (parameter->type != IR_PTR || parameter->as.parameter.size) continue;
        parameter->as.parameter.region = fact->region;
        if (fact->alignment > parameter->as.parameter.alignment)
            parameter->as.parameter.alignment = fact->alignment;
    }
    ir_tidy(kernel);
}

static void variant_build(Pass *pass, IrModule *module, void *context) {
    const Request *request = context;
    IrFunction *kernel = kernel_isolate(module, request->symbol);
    if (!kernel || kernel->parameters.count != request->facts->slot_count || request->candidate) {
        *pass->error = "the variant does not fit the module";
        return;
    }
    vec_each (function, &module->functions) {
        pass->function = *function;
        if (*function != kernel) pipeline_settle(pass);
    }
    pass->function = kernel;
    RUN(pass, extents);
    facts_apply(kernel, request->facts);
    RUN(pass, geometry);
    pipeline_settle(pass);
    RUN(pass, aliasing);
    ImageVariant *variant = ir_kernel_of(kernel)->variant = arena_new(module->arena, ImageVariant);
    *variant = (ImageVariant){.candidate_count = 1, .title = "specialized"};
    memcpy(variant->block, kernel->block_size, sizeof variant->block);
    memcpy(variant->grid, kernel->grid_size, sizeof variant->grid);
    Text explanation = {.arena = module->arena};
    explain_checks(pass->scratch, &explanation, "checks left", kernel);
    ir_kernel_of(kernel)->explanation = explanation.data;
    pipeline_describe(kernel);
}

const char *ir_finish_variant(IrModule *module, const IrPassOptions *options, const char *symbol,
                              const ImageFacts *facts, uint32_t candidate) {
    return pipeline_enter(module, options, variant_build, &(Request){symbol, facts, candidate});
}
