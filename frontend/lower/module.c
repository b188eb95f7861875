// The module: its functions and globals, each made when first needed, their names, and source positions.
#include "frontend/lower/lowerer.h"
#include "image/names.h"

#include <ctype.h>

// Makes a C identifier that nothing else in the module has.
static const char *name_claim(Lowerer *lowerer, const char *wanted) {
    char *name = arena_string(lowerer->arena, wanted, strlen(wanted));
    for (char *at = name; *at; at++)
        if (*at > 0 && !isalnum(*at) && *at != '$') *at = '_';
    for (;;) {
        MapEntry *entry = map_enter(lowerer->arena, &lowerer->names, name, strlen(name));
        uint32_t *repeats = entry->value;
        if (!repeats) {
            entry->value = arena_new(lowerer->arena, uint32_t);
            return name;
        }
        name = arena_format(lowerer->arena, "%s_%u", name, ++*repeats);
    }
}

static const char *function_name(Lowerer *lowerer, const Function *function) {
    const char *name = function->name;
    return function->instance ? arena_format(lowerer->arena, "%s__%s", name, function->instance) : name;
}

IrFunction *function_require_ir(Lowerer *lowerer, Function *function) {
    if (function->ir) return function->ir;
    const Type *result = function->type->base;
    function->ir = ir_function_new(lowerer->module, name_claim(lowerer, function_name(lowerer, function)),
                                   result->kind == TYPE_RECORD ? IR_VOID : type_ir(result));
    function->ir->inlining = function->inlining;
    vec_push(lowerer->arena, &lowerer->functions, function);
    return function->ir;
}

// Modules built from one source find each other's variables by name, so a name must not depend on what else
// is in the module.
static const char *static_name(Lowerer *lowerer, const Symbol *symbol) {
    const Function *owner = symbol->storage->owner;
    if (!symbol->name && symbol->storage->space == IR_SPACE_TABLE) return "literal";
    if (symbol->name && !owner)
        return symbol->storage->name ? variable_name_mangle(lowerer->arena, symbol->storage->name)
                                     : symbol->name->text;
    SourcePosition position = source_position(lowerer->sources, symbol->location);
    return arena_format(
        lowerer->arena, "%s_%s_%u_%u%s", owner ? function_name(lowerer, owner) : "file",
        symbol->name ? symbol->name->text : "literal", position.line, position.column,
        symbol->storage->instances ? variable_name_mangle(lowerer->arena, symbol->storage->instances) : "");
}

IrGlobal *static_require(Lowerer *lowerer, Symbol *symbol) {
    StaticStorage *storage = symbol->storage;
    if (storage->ir) return storage->ir;
    IrGlobal *global = storage->ir =
        ir_global_new(lowerer->module, name_claim(lowerer, static_name(lowerer, symbol)), storage->space,
                      variable_size(symbol), variable_alignment(symbol));
    global->data = storage->data;
    if (storage->space == IR_SPACE_GLOBAL || storage->space == IR_SPACE_CONSTANT) {
        global->variable = (int32_t)lowerer->module->manifest.variables.count;
        vec_push(lowerer->arena, &lowerer->module->manifest.variables,
                 manifest_variable(lowerer, symbol, global->name));
    }
    vec_push(lowerer->arena, &lowerer->statics, symbol);
    return global;
}

static uint16_t file_find(Lowerer *lowerer, const char *path) {
    MapEntry *entry = map_enter(lowerer->arena, &lowerer->files, path, strlen(path));
    if (!entry->value) {
        entry->value = arena_copy(lowerer->arena, &lowerer->module->files.count, sizeof(uint32_t));
        vec_push(lowerer->arena, &lowerer->module->files, path);
    }
    return (uint16_t)*(const uint32_t *)entry->value;
}

void position_set(Lowerer *lowerer, Location location) {
    lowerer->location = location;
    if (!location || lowerer->function->is_built_in || lowerer->function->is_toolkits) return;
    SourcePosition position = source_position(lowerer->sources, location);
    if (position.path != lowerer->recent_path) {
        lowerer->recent_path = position.path;
        lowerer->recent_file = file_find(lowerer, position.path);
    }
    lowerer->builder.position = (IrPosition){
        position.line, position.column < UINT16_MAX ? position.column : UINT16_MAX, lowerer->recent_file};
}

uint32_t site_add(Lowerer *lowerer, int kind, const char *text, uint32_t dimension) {
    SourcePosition position = source_position(lowerer->sources, lowerer->location);
    ImageManifest *manifest = &lowerer->module->manifest;
    vec_push(lowerer->arena, &manifest->sites,
             (ImageSite){kind, position.path ? position.path : "", position.line, position.column, text,
                         dimension});
    return manifest->sites.count - 1;
}

static void kernel_add(Lowerer *lowerer, Function *kernel) {
    ImageManifest *manifest = &lowerer->module->manifest;
    ImageKernel described = manifest_kernel(lowerer, kernel);
    if (!kernel->is_template) {
        IrFunction *function = function_require_ir(lowerer, kernel);
        function->kernel = (int32_t)manifest->kernels.count;
        memcpy(function->block_size, kernel->block_size, sizeof function->block_size);
        described.symbol = function->name;
    }
    vec_push(lowerer->arena, &manifest->kernels, described);
}

// What the host names comes first, so that it keeps its own name.
IrModule *lower_program(Arena *arena, Sources *sources, const Program *program) {
    Lowerer lowerer = {arena, sources, .module = ir_module_new(arena), .is_cuda = program->is_cuda};
    vec_each (variable, &program->variables) static_require(&lowerer, *variable);
    vec_each (kernel, &program->kernels) kernel_add(&lowerer, *kernel);
    for (uint32_t i = 0; i < lowerer.functions.count; i++)
        definition_lower(&lowerer, lowerer.functions.items[i]);
    for (uint32_t i = 0; i < lowerer.statics.count; i++) {
        const StaticStorage *storage = lowerer.statics.items[i]->storage;
        vec_each (relocation, &storage->relocations)
            vec_push(arena, &storage->ir->relocations,
                     (IrRelocation){relocation->offset, static_require(&lowerer, relocation->target),
                                    relocation->addend});
    }
    return lowerer.module;
}
