// Tells LLVM which of a kernel's pointers have no alias, and which are never written through. It may then
// move their accesses.
//
// A pointer has no alias if the source declares it restrict, or if no other access of the kernel may overlap
// it (ir/analysis/origins.h). But LLVM's noalias knows nothing of other threads: it would keep a value across
// a barrier. So in a kernel whose threads communicate, only memory that no thread writes is marked noalias,
// and none is if the kernel may see writes from outside the launch.
#include "ir/analysis/origins.h"
#include "ir/passes/pass.h"

static bool others_reach(const Origins *origins, const IrValues *list, const IrValue *parameter) {
    vec_each (other, list)
        if (*other != parameter && origins_may_overlap(origins, *other, parameter)) return true;
    return false;
}

static bool is_listed(const IrValues *list, const IrValue *parameter) {
    vec_each (origin, list)
        if (!*origin || *origin == parameter) return true;
    return false;
}

static unsigned parameter_flags(const Origins *origins, const IrValue *parameter, unsigned effects,
                                bool sees_external) {
    bool is_restricted = parameter->flags & IR_RESTRICT, writes = is_listed(&origins->written, parameter);
    bool others_write = others_reach(origins, &origins->written, parameter);
    if (!writes && !sees_external && !others_write) return IR_NO_ALIAS | IR_READ_ONLY;
    if (effects & IR_ORDERS) return 0;
    bool is_alone = is_restricted || (!others_write && !others_reach(origins, &origins->read, parameter));
    return is_alone ? IR_NO_ALIAS | (writes ? 0 : IR_READ_ONLY) : 0;
}

// A const restrict pointer is the source's promise that no thread writes its memory.
static bool is_promised_constant(const IrFunction *function, const Origins *origins,
                                 const IrValue *parameter) {
    const ImageKernel *kernel = ir_kernel_of(function);
    uint32_t index = parameter->as.parameter.index;
    return parameter->flags & IR_RESTRICT && index < kernel->parameters.count &&
           !kernel->parameters.items[index].writable && !is_listed(&origins->written, parameter);
}

bool pass_aliasing(Pass *pass) {
    IrFunction *function = pass->function;
    Origins origins = origins_find(pass->scratch, function);
    unsigned effects = ir_function_effects(function);
    bool sees_external = false;
    ir_each_instruction (value, function) sees_external |= sees_external_writes(value);
    vec_each (at, &function->parameters) {
        IrValue *parameter = *at;
        if (parameter->type != IR_PTR || parameter->as.parameter.size) continue;
        parameter->flags |= !sees_external && is_promised_constant(function, &origins, parameter)
                                ? IR_NO_ALIAS | IR_READ_ONLY
                                : parameter_flags(&origins, parameter, effects, sees_external);
    }
    return true;
}
