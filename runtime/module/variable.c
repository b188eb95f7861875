// [global], [constant] and static variables, which all of a module's units share (image/manifest.h).
#include "runtime/module/module.h"

#include "image/names.h"

#include <string.h>

static Variable *variable_find(const kcc_module *module, const char *name) {
    Variable *variable = module->variables;
    while (variable && strcmp(variable->image->name, name) != 0) variable = variable->next;
    return variable;
}

static kcc_status variable_copy(Variable *variable, void *to, kcc_stream *stream) {
    kcc_module *module = variable->module;
    Resource resources[] = {module_resource(module), {&variable->writes, .owner = &module->object}};
    Copy copy = {to, variable->address, .width = variable->image->size};
    return stream_run(stream,
                      &(Work){{COMMAND_COPY, .copy = &copy}, resources, COUNT_OF(resources), .kernel = NULL});
}

static kcc_status variable_join(Variable *variable, const Unit *unit, const ImageVariable *image) {
    kcc_device *device = unit->object.device;
    if (image->size != variable->image->size)
        return fail(KCC_ERROR_COMPILE, "the size of '%s' has changed since the module was loaded",
                    image->name);
    void *address = NULL;
    TRY(unit_address(unit, image->is_constant ? image->symbol : image->link_symbol, &address));
    if (!address) return KCC_OK; // nothing here uses it
    if (!image->is_constant)
        return device_poke(device, address, &variable->address, sizeof variable->address);
    TRY(uses_follow(&variable->writes, NULL));
    return stream_transfer(&device->service, &(Copy){address, variable->address, .width = image->size});
}

static kcc_status variables_adopt(void *context) {
    const Unit *unit = context;
    kcc_module *module = unit->module;
    Variable *variables = module->variables;
    vec_each (image, &unit->build.manifest.variables) {
        void *address = NULL;
        if (!variable_find(module, image->name)) TRY(unit_address(unit, image->symbol, &address));
        if (!address) continue;
        Variable *variable = arena_new(&module->arena, Variable);
        *variable = (Variable){module, image, address, {.device = module->object.device}, variables};
        variables = variable;
    }
    module->variables = variables;
    return KCC_OK;
}

kcc_status variables_link(Unit *unit) {
    vec_each (image, &unit->build.manifest.variables) {
        Variable *variable = variable_find(unit->module, image->name);
        if (variable) TRY(variable_join(variable, unit, image));
    }
    return unit->is_variant ? KCC_OK : error_guard(variables_adopt, unit);
}

static kcc_status variable_update_units(Variable *variable, kcc_stream *stream) {
    uses_note(&variable->writes, stream, stream->epoch); // the write itself, which later units wait for
    for (const Unit *unit = variable->module->units; unit; unit = unit->next)
        vec_each (image, &unit->build.manifest.variables) {
            if (image == variable->image || strcmp(image->name, variable->image->name) != 0) continue;
            void *address = NULL;
            TRY(unit_address(unit, image->symbol, &address));
            if (address) TRY(variable_copy(variable, address, stream));
        }
    return KCC_OK;
}

// Queues the copies that carry a write of a [constant] variable to every unit.
static kcc_status variable_broadcast(void *lender, kcc_stream *stream) {
    Variable *variable = lender;
    pthread_mutex_lock(&variable->module->lock);
    kcc_status status = variable_update_units(variable, stream);
    pthread_mutex_unlock(&variable->module->lock);
    return status;
}

static kcc_status variable_lay_out(const Variable *variable, kcc_tensor *layout) {
    const ImageVariable *image = variable->image;
    kcc_shape shape = {(int)image->rank, {1}};
    memcpy(shape.extents, image->extents, image->rank * sizeof(int64_t));
    kcc_type type = KCC_NO_TYPE;
    TRY(type_of_elements(&image->type, &type, &shape));
    if (shape.rank == 0) shape.rank = 1;
    return tensor_lay_out(type, shape, NULL, variable->address, layout);
}

static void variable_give_back(void *lender) { object_release(&((Variable *)lender)->module->object); }

typedef struct Search {
    const kcc_module *module;
    const char *name;
    Arena arena;
    Variable *found;
} Search;

static kcc_status search_run(void *context) {
    Search *search = context;
    const char *mangled = variable_name_mangle(&search->arena, search->name);
    for (search->found = search->module->variables; search->found; search->found = search->found->next) {
        const ImageVariable *image = search->found->image;
        if (image->host_visible &&
            (strcmp(image->name, mangled) == 0 ||
             qualified_name_matches(image->namespaces, image->name, search->name, strlen(search->name))))
            return KCC_OK;
    }
    return fail(
        KCC_ERROR_NOT_FOUND, "the module has no [global] or [constant] variable named '%s'%s", search->name,
        strchr(search->name, '<') ? "; a template's instance exists once a kernel that uses it does, so "
                                    "first give kcc_module_kernel that kernel's name with all its <arguments>"
                                  : "");
}

kcc_status kcc_module_variable(kcc_module *module, const char *name, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(module);
    REQUIRE(name);
    TRY(device_enter(module->object.device));
    pthread_mutex_lock(&module->lock);
    Search search = {module, .name = name};
    kcc_status status = error_guard(search_run, &search);
    pthread_mutex_unlock(&module->lock);
    arena_free(&search.arena);
    TRY(status);
    Variable *variable = search.found;
    kcc_tensor layout;
    TRY(variable_lay_out(variable, &layout));
    TRY(tensor_borrow(module->object.device, &layout, variable_give_back, variable, tensor));
    object_retain(&module->object);
    (*tensor)->object.waits_for_kernels = true;
    Storage *storage = (*tensor)->storage;
    storage->uses = &module->uses;
    storage->is_constant = variable->image->is_constant;
    if (storage->is_constant) storage->after_write = variable_broadcast;
    return KCC_OK;
}
