// Selects the instance of a kernel that a launch's arguments call for. Instances are only ever added, so a
// launch finds its own with no lock.
#include "image/scalar.h"
#include "runtime/module/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool parameter_has_type(const ImageParameter *parameter, const char *generic) {
    return parameter->type.kind == IMAGE_GENERIC && strcmp(parameter->type.name, generic) == 0;
}

const ImageParameter *generic_first_tensor(const ImageKernel *image, const char *generic) {
    vec_each (parameter, &image->parameters)
        if (parameter->kind != IMAGE_BY_VALUE && parameter_has_type(parameter, generic)) return parameter;
    return NULL;
}

// A tensor with one dimension too many, of extent 2 to 4, holds vectors.
static Choice tensor_choice(const ImageParameter *parameter, const kcc_tensor *tensor) {
    int rank = tensor->shape.rank;
    int64_t last = tensor->shape.extents[rank - 1];
    bool has_lanes = parameter->kind == IMAGE_TENSOR && rank == (int)parameter->rank + 1 && last >= 2 &&
                     last <= 4 && type_vector_stem(tensor->type);
    return (Choice){tensor->type, has_lanes ? (uint64_t)last : 1};
}

static kcc_status type_choose(const ImageKernel *image, const char *generic, const kcc_argument *arguments,
                              Choice *choice) {
    const ImageParameter *source = NULL;
    vec_each (parameter, &image->parameters) {
        const kcc_argument *argument = arguments++;
        if (parameter->kind == IMAGE_BY_VALUE || !parameter_has_type(parameter, generic)) continue;
        if (argument->kind != KCC_ARGUMENT_TENSOR || !argument->as.tensor) continue;
        if (!source) {
            source = parameter;
            *choice = tensor_choice(parameter, argument->as.tensor);
        }
        kcc_type type = argument->as.tensor->type;
        if (type != choice->type_or_value && choice->lanes == 1)
            return fail(KCC_ERROR_ARGUMENT, "%s holds %s, but %s is %s from %s", parameter->name,
                        kcc_type_name(type), generic, kcc_type_name(choice->type_or_value), source->name);
    }
    if (source) return KCC_OK;
    const ImageParameter *wanting = generic_first_tensor(image, generic);
    if (wanting)
        return fail(KCC_ERROR_ARGUMENT, "%s must be a tensor, to give the type %s", wanting->name, generic);
    return fail(KCC_ERROR_ARGUMENT, "no tensor gives the parameter %s; name the instance, as in %s<...>",
                generic, image->name);
}

static kcc_type specialized_type(const ImageKernel *image, const ImageParameter *parameter,
                                 const Choice *choices) {
    for (uint32_t i = 0; i < image->generics.count; i++)
        if (parameter_has_type(parameter, image->generics.items[i]) && choices[i].lanes == 1)
            return choices[i].type_or_value;
    return type_scalar_of(&parameter->type);
}

static kcc_status choices_make(const kcc_kernel *kernel, const kcc_argument *arguments, Choice *choices) {
    const ImageKernel *image = kernel->image;
    for (uint32_t i = kernel->given_count; i < image->generics.count; i++)
        TRY(type_choose(image, image->generics.items[i], arguments, &choices[i]));
    Choice *next = choices + image->generics.count;
    vec_each (parameter, &image->parameters) {
        const kcc_argument *argument = arguments++;
        if (!parameter->specialize) continue;
        kcc_type type = specialized_type(image, parameter, choices);
        if (!kcc_type_is_scalar(type))
            return fail(KCC_ERROR_ARGUMENT, "%s is specialized, so it must be a scalar", parameter->name);
        TRY(scalar_convert(argument, type, parameter->name, &next++->type_or_value));
    }
    return KCC_OK;
}

static void value_format(Text *text, kcc_type type, uint64_t bytes) {
    text_add(text, ",");
    if (kcc_type_is_float(type))
        text_add_real(text, (double)scalar_load(type_image_kind(type), &bytes));
    else if (kcc_type_is_signed_integer(type))
        text_format(text, "%" PRId64, integer_wrap(bytes, 8 * (unsigned)kcc_type_size(type)));
    else
        text_format(text, "%" PRIu64, bytes);
}

// As --instance spells it: "float,3".
static const char *choices_format(Arena *arena, const kcc_kernel *kernel, const Choice *choices) {
    const ImageKernel *image = kernel->image;
    Text text = {.arena = arena};
    if (kernel->given_count) text_format(&text, ",%s", kernel->given);
    const Choice *next = choices + kernel->given_count;
    for (; next < choices + image->generics.count; next++) {
        if (next->lanes == 1)
            text_format(&text, ",%s", kcc_type_name(next->type_or_value));
        else
            text_format(&text, ",%s%d", type_vector_stem(next->type_or_value), (int)next->lanes);
    }
    vec_each (parameter, &image->parameters)
        if (parameter->specialize)
            value_format(&text, specialized_type(image, parameter, choices), next++->type_or_value);
    return text.data ? text.data + 1 : "";
}

static Instance *instance_find(kcc_kernel *kernel, const Choice *choices) {
    size_t size = kernel->choice_count * sizeof *choices;
    Instance *instance = atomic_load_explicit(&kernel->instances, memory_order_acquire);
    while (instance && size && memcmp(instance->choices, choices, size) != 0) instance = instance->next;
    return instance;
}

typedef struct Naming {
    const kcc_kernel *kernel;
    const Choice *choices;
    Arena arena;
    const char *name;
} Naming;

static kcc_status naming_run(void *context) {
    Naming *naming = context;
    naming->name = choices_format(&naming->arena, naming->kernel, naming->choices);
    return KCC_OK;
}

static kcc_status instance_add(kcc_kernel *kernel, const Choice *choices, Instance **instance) {
    size_t size = kernel->choice_count * sizeof *choices;
    Instance *added = calloc(1, sizeof *added + size);
    if (!added) return fail_memory();
    memcpy(added->choices, choices, size);
    Naming naming = {.kernel = kernel, .choices = choices};
    kcc_status status = error_guard(naming_run, &naming);
    if (status == KCC_OK) status = instance_load(kernel, naming.name, added);
    arena_free(&naming.arena);
    if (status != KCC_OK) {
        free(added);
        return status;
    }
    added->next = kernel->instances;
    kernel->instances = *instance = added;
    return KCC_OK;
}

kcc_status kernel_select(kcc_kernel *kernel, const kcc_argument *arguments, size_t count,
                         Instance **instance) {
    uint32_t wanted = kernel->image->parameters.count;
    if (count != wanted)
        return fail(KCC_ERROR_ARGUMENT, "%s takes %u argument%s, but got %zu", kernel->signature.text, wanted,
                    wanted == 1 ? "" : "s", count);
    Choice choices[KERNEL_MAX_CHOICES];
    if (kernel->image->is_template) {
        memset(choices, 0, sizeof choices);
        TRY(choices_make(kernel, arguments, choices));
    }
    if ((*instance = instance_find(kernel, choices))) return KCC_OK;
    pthread_mutex_lock(&kernel->lock);
    kcc_status status =
        (*instance = instance_find(kernel, choices)) ? KCC_OK : instance_add(kernel, choices, instance);
    pthread_mutex_unlock(&kernel->lock);
    return status;
}
