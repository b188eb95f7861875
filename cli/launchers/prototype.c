// How a kernel's parameters look to the host.
#include "cli/common/output.h"
#include "cli/launchers/launchers.h"

#include <string.h>

// Names that a kernel may give a parameter, but that mean something else in a launcher, in C++ or after
// common headers.
static const char taken_names[] =
    " config I NULL alignas alignof and and_eq asm assert bitand bitor catch char16_t char32_t char8_t "
    "class co_await co_return co_yield compl complex concept const_cast consteval constexpr constinit "
    "decltype delete dynamic_cast errno explicit export friend linux mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public reinterpret_cast requires restrict "
    "static_assert "
    "static_cast stderr stdin stdout template this thread_local throw try typeid typename typeof unix "
    "using virtual wchar_t xor xor_eq ";

static bool name_is_taken(Arena *arena, const char *name) {
    return !*name || strstr(taken_names, arena_format(arena, " %s ", name));
}

static bool kernel_has_parameter(const ImageKernel *kernel, const char *name) {
    vec_each (parameter, &kernel->parameters)
        if (strcmp(parameter->name, name) == 0) return true;
    return false;
}

static const char *name_for_host(Arena *arena, const ImageKernel *kernel, uint32_t index) {
    const char *name = kernel->parameters.items[index].name;
    if (!name_is_taken(arena, name)) return name;
    if (!*name) name = arena_format(arena, "unnamed%u", index + 1);
    do name = arena_format(arena, "%s_", name);
    while (kernel_has_parameter(kernel, name));
    return name;
}

bool type_is_shared(const Launchers *launchers, const ImageType *type) {
    if (type->kind != IMAGE_STRUCT || !type->file) return false;
    if (strchr(type->name, '<')) return false; // "struct <unnamed>"
    vec_each (input, &launchers->command->dependencies)
        if (strcmp(*input, type->file) == 0) return strcmp(path_ending(*input), ".h") == 0;
    return false;
}

// A generic parameter has one type for the host if it does in all the instances that were built.
static const ImageType *type_in_instances(const Launchers *launchers, const ImageKernel *kernel,
                                          uint32_t index) {
    const ImageType *declared = &kernel->parameters.items[index].type, *found = NULL;
    if (declared->kind != IMAGE_GENERIC) return declared;
    vec_each (instance, &launchers->first.manifest.kernels) {
        if (instance->is_template || strcmp(instance->name, kernel->name) != 0 ||
            instance->parameters.count != kernel->parameters.count)
            continue;
        const ImageType *type = &instance->parameters.items[index].type;
        if (found && strcmp(found->name, type->name) != 0) return declared;
        found = type;
    }
    return found ? found : declared;
}

static HostParameter value_for_host(const Launchers *launchers, const ImageType *type, const char *name) {
    static const struct {
        const char *type;
        char letter;
    } scalars[] = {
        [IMAGE_BOOL] = {"bool", 'u'},    [IMAGE_I8] = {"int8_t", 'i'},    [IMAGE_U8] = {"uint8_t", 'u'},
        [IMAGE_I16] = {"int16_t", 'i'},  [IMAGE_U16] = {"uint16_t", 'u'}, [IMAGE_I32] = {"int", 'i'},
        [IMAGE_U32] = {"unsigned", 'u'}, [IMAGE_I64] = {"int64_t", 'i'},  [IMAGE_U64] = {"uint64_t", 'u'},
        [IMAGE_F16] = {"double", 'f'},   [IMAGE_BF16] = {"double", 'f'},  [IMAGE_F32] = {"float", 'f'},
        [IMAGE_F64] = {"double", 'f'}};
    Arena *arena = launchers->arena;
    if (image_is_scalar(type->kind) && type->lanes == 1) {
        char letter = scalars[type->kind].letter;
        const char *widest = letter == 'i' ? "int64_t" : letter == 'u' ? "uint64_t" : "double";
        return (HostParameter){arena_format(arena, "%s %s", scalars[type->kind].type, name),
                               arena_format(arena, "(%s)%s", widest, name), letter};
    }
    if ((type->lanes > 1 && type->kind != IMAGE_F16 && type->kind != IMAGE_BF16) ||
        type_is_shared(launchers, type))
        return (HostParameter){
            arena_format(arena, "%s %s", strcmp(type->name, "dim3") ? type->name : "uint3", name),
            arena_format(arena, "KCC_VALUE(%s)", name), 'a'};
    return (HostParameter){arena_format(arena, "kcc_argument %s", name), name, 'a'};
}

HostParameter parameter_for_host(const Launchers *launchers, const ImageKernel *kernel, uint32_t index) {
    Arena *arena = launchers->arena;
    const ImageParameter *parameter = &kernel->parameters.items[index];
    const char *name = name_for_host(arena, kernel, index);
    if (parameter->kind == IMAGE_BY_VALUE)
        return value_for_host(launchers, type_in_instances(launchers, kernel, index), name);
    if (parameter->kind == IMAGE_POINTER && strcmp(parameter->type.name, "kcc_ring_handle") == 0)
        return (HostParameter){arena_format(arena, "kcc_queue *%s", name),
                               arena_format(arena, "kcc_argument_queue(%s)", name), 'a'};
    return (HostParameter){arena_format(arena, "%skcc_tensor *%s", parameter->writable ? "" : "const ", name),
                           name, parameter->kind == IMAGE_POINTER ? 'p' : 't'};
}

void prototype_write(const Launchers *launchers, const ImageKernel *kernel, Text *text) {
    text_format(text, "kcc_status %s_%s(kcc_config config", launchers->prefix, kernel->symbol);
    for (uint32_t i = 0; i < kernel->parameters.count; i++)
        text_format(text, ", %s", parameter_for_host(launchers, kernel, i).declaration);
    text_add(text, ")");
}
