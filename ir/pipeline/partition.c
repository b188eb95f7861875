// The partition depends on the module alone, so that every machine builds the same bytes.
#include "ir/pipeline/partition.h"

#include "ir/analysis/calls.h"
#include "ir/edit.h"
#include "ir/text/text.h"

#include <string.h>

enum {
    MOST_PARTS = 16,
    LEAST_PART_INSTRUCTIONS = 300, // twice the time that NVIDIA's tools take for an empty module
    MOST_REPEATED_BYTES = 128 << 10,
};

// The kernels whose entry in `parts` is `part`.
static IrModule *part_take(const IrModule *module, const uint32_t *parts, uint32_t part) {
    Arena *arena = module->arena;
    IrModule *taken = arena_copy(arena, module, sizeof *module);
    int32_t *indices = arena_array(arena, int32_t, module->manifest.kernels.count);
    memset(&taken->manifest.kernels, 0, sizeof taken->manifest.kernels);
    memset(&taken->functions, 0, sizeof taken->functions);
    vec_detach(arena, &taken->globals);
    for (uint32_t i = 0; i < module->manifest.kernels.count; i++) {
        indices[i] = (int32_t)taken->manifest.kernels.count;
        if (parts[i] == part) vec_push(arena, &taken->manifest.kernels, module->manifest.kernels.items[i]);
    }
    vec_each (at, &module->functions) {
        IrFunction *function = *at;
        if (function->kernel >= 0) {
            if (function->module != module || parts[function->kernel] != part) continue;
            function->module = taken;
            function->kernel = indices[function->kernel];
        }
        vec_push(arena, &taken->functions, function);
    }
    return taken;
}

IrModule *ir_keep_kernel(IrModule *module, const char *name) {
    uint32_t *is_named = arena_array(module->arena, uint32_t, module->manifest.kernels.count);
    for (uint32_t i = 0; i < module->manifest.kernels.count; i++)
        is_named[i] = strcmp(module->manifest.kernels.items[i].name, name) == 0;
    IrModule *selected = part_take(module, is_named, true);
    vec_each (function, &selected->functions) (*function)->module = selected;
    return selected;
}

typedef struct Renumbering {
    IrValue *check;
    uint32_t site;
} Renumbering;

// Helpers are shared with other kernels, so their checks get their numbers back.
void ir_print_alone(Text *text, IrModule *kept) {
    Arena *arena = kept->arena;
    ir_drop_unused(kept);
    IrModule alone = *kept;
    memset(&alone.manifest.sites, 0, sizeof alone.manifest.sites);
    Vec(Renumbering) renumbered = {0};
    Map firsts = {0}; // for each site, its first check
    vec_each (function, &alone.functions)
        ir_each_instruction (value, *function) {
            if (value->op != IR_CHECK && value->op != IR_ASSERT) continue;
            vec_push(arena, &renumbered, (Renumbering){value, value->as.site});
            MapEntry *first = map_enter(arena, &firsts, &value->as.site, sizeof value->as.site);
            if (!first->value) {
                vec_push(arena, &alone.manifest.sites, kept->manifest.sites.items[value->as.site]);
                value->as.site = alone.manifest.sites.count - 1;
                first->value = value;
            }
            value->as.site = ((IrValue *)first->value)->as.site;
        }
    ir_print(text, &alone);
    vec_each (entry, &renumbered) entry->check->as.site = entry->site;
}

// Every part has each variable, and may need each table. Inline PTX that names a variable reaches its own
// part's. A variable that is named like a kernel's parameter in PTX gets another symbol in that kernel's
// part.
static bool module_may_split(const IrModule *module) {
    uint64_t bytes = 0;
    vec_each (variable, &module->manifest.variables)
        if (strstr(variable->name, "_param_")) return false;
    vec_each (global, &module->globals)
        if ((*global)->space != IR_SPACE_SHARED) bytes += (*global)->size;
    vec_each (function, &module->functions)
        ir_each_instruction (value, *function)
            if (value->op == IR_ASM && module->manifest.variables.count) return false;
    return bytes <= MOST_REPEATED_BYTES;
}

// Sets each kernel's part, and returns how many there are.
static uint32_t parts_choose(const IrModule *module, uint32_t *parts) {
    uint64_t *sizes = arena_array(module->arena, uint64_t, module->manifest.kernels.count), left = 0;
    vec_each (function, &module->functions) {
        if ((*function)->kernel < 0) continue;
        uint32_t size = ir_instruction_count(*function);
        sizes[(*function)->kernel] += size; // with its 32-bit version
        left += size;
    }
    uint64_t share = left / MOST_PARTS + 1, filled = 0;
    if (share < LEAST_PART_INSTRUCTIONS) share = LEAST_PART_INSTRUCTIONS;
    uint32_t part = 0;
    for (uint32_t i = 0; i < module->manifest.kernels.count; i++) {
        if (filled >= share && left >= LEAST_PART_INSTRUCTIONS) part++, filled = 0;
        parts[i] = part;
        filled += sizes[i];
        left -= sizes[i];
    }
    return part + 1;
}

IrModules ir_partition(IrModule *module) {
    uint32_t *parts = arena_array(module->arena, uint32_t, module->manifest.kernels.count);
    uint32_t count = module_may_split(module) ? parts_choose(module, parts) : 1;
    IrModules modules = {0};
    for (uint32_t part = 0; part < count; part++) {
        vec_push(module->arena, &modules, count == 1 ? module : part_take(module, parts, part));
        ir_drop_unused(vec_last(&modules));
    }
    return modules;
}
