// Which kernels get a launcher, and under what name. A generic kernel has one for all the instances that its
// tensors can choose, and each other instance has its own.
#include "cli/launchers/launchers.h"
#include "image/signature.h"

#include <ctype.h>
#include <string.h>

static bool byte_is_plain(unsigned char byte) {
    return !isascii(byte) || isalnum(byte) || strchr("_$", byte);
}

static bool name_is_plain(const char *name) {
    while (*name && byte_is_plain((unsigned char)*name)) name++;
    return !*name;
}

// The front end makes only parameters that can stand in C, but IR text may hold any.
static bool kernel_can_be_spelled(Arena *arena, const ImageKernel *kernel) {
    Text comment = {.arena = arena};
    signature_write(&comment, kernel);
    bool is_plain = !strpbrk(comment.data, "\n\r") && !strpbrk(kernel->instance, "\n\r");
    vec_each (parameter, &kernel->parameters)
        is_plain &= name_is_plain(parameter->name) &&
                    (parameter->type.lanes == 1 || name_is_plain(parameter->type.name));
    return is_plain;
}

// As a launch spells the type that a tensor gives for `generic`; NULL if none gives it.
static const char *choice_spell(const ImageKernel *template, const ImageKernel *instance,
                                const char *generic) {
    static const char *const scalars[] = {
#define SCALAR(id, name, size, class) name,
#include "image/scalars.def"
#undef SCALAR
    };
    for (uint32_t i = 0; i < template->parameters.count; i++) {
        const ImageParameter *parameter = &template->parameters.items[i];
        const ImageType *type = &instance->parameters.items[i].type;
        if (parameter->kind != IMAGE_BY_VALUE && parameter->type.kind == IMAGE_GENERIC &&
            strcmp(parameter->type.name, generic) == 0)
            return !image_is_scalar(type->kind) || (type->lanes > 1 && parameter->kind != IMAGE_TENSOR) ? NULL
                   : type->lanes > 1 ? type->name
                                     : scalars[type->kind];
    }
    return NULL;
}

static bool launch_can_choose(Arena *arena, const ImageKernel *template, const ImageKernel *instance) {
    if (instance->parameters.count != template->parameters.count) return false;
    vec_each (parameter, &template->parameters)
        if (parameter->specialize) return true;
    Text choices = {.arena = arena};
    vec_each (generic, &template->generics) {
        const char *choice = choice_spell(template, instance, *generic);
        if (!choice) return false;
        text_format(&choices, "%s%s", choices.length ? "," : "", choice);
    }
    return strcmp(text_string(&choices), instance->instance) == 0;
}

// Each run of what C cannot spell becomes one underscore. A name that is taken gets a number.
static const char *identifier_make(Launchers *launchers, Map *taken, const char *name) {
    Text text = {.arena = launchers->arena};
    for (const char *at = name; *at; at++) {
        if (!byte_is_plain((unsigned char)*at)) continue;
        if (at > name && !byte_is_plain((unsigned char)at[-1])) text_add(&text, "_");
        text_append(&text, at, 1);
    }
    const char *identifier = text_string(&text);
    for (int number = 2; !name_is_plain(name) && map_find(taken, identifier, strlen(identifier)); number++)
        identifier = arena_format(launchers->arena, "%s_%d", text_string(&text), number);
    map_enter(launchers->arena, taken, identifier, strlen(identifier))->value = launchers;
    return identifier;
}

static void launcher_add(Launchers *launchers, Map *taken, const ImageKernel *kernel, const char *name) {
    ImageKernel *named = arena_copy(launchers->arena, kernel, sizeof *kernel);
    named->name = name;
    named->symbol = identifier_make(launchers, taken, name);
    vec_push(launchers->arena, &launchers->kernels, named);
}

static void template_add(Launchers *launchers, Map *taken, const ImageKernel *template) {
    bool is_added = false;
    vec_each (instance, &launchers->first.manifest.kernels) {
        if (instance->is_template || strcmp(instance->name, template->name) != 0) continue;
        if (!launch_can_choose(launchers->arena, template, instance)) {
            launcher_add(launchers, taken, instance,
                         arena_format(launchers->arena, "%s<%s>", instance->name, instance->instance));
        } else if (!is_added) {
            launcher_add(launchers, taken, template, template->name);
            is_added = true;
        }
    }
}

int kernels_list(Launchers *launchers) {
    const ImageManifest *manifest = &launchers->first.manifest;
    Map taken = {0};
    vec_each (kernel, &manifest->kernels) {
        if (!kernel_can_be_spelled(launchers->arena, kernel))
            return command_fail("'%s' has a kernel with a name that C cannot spell",
                                launchers->command->request.path);
        map_enter(launchers->arena, &taken, kernel->name, strlen(kernel->name))->value = launchers;
    }
    vec_each (kernel, &manifest->kernels) {
        if (kernel->is_template)
            template_add(launchers, &taken, kernel);
        else if (!*kernel->instance)
            launcher_add(launchers, &taken, kernel, kernel->name);
    }
    return 0;
}
