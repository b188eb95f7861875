// Arguments are made from the signature, as a careful caller's would be, so that most launches pass their
// checks.
#include "tests/fuzz/cache/launches.h"

#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_KERNELS = 3, MOST_PARAMETERS = 16, LARGEST_VALUE = 256, EXTENT = 4 };

static void fields_check(const kcc_parameter *parameter) {
    for (const kcc_field *field = parameter->fields;
         field && field < parameter->fields + parameter->field_count; field++)
        fuzz_require(field->count &&
                         field->offset + field->count * kcc_type_size(field->type) <= parameter->size,
                     "the field %s lies outside its struct", field->name);
}

static kcc_argument argument_make(kcc_device *device, const kcc_parameter *parameter) {
    static const char zeros[LARGEST_VALUE];
    fields_check(parameter);
    if (parameter->kind == KCC_PARAMETER_VALUE)
        return (parameter->type > KCC_F64 || parameter->lanes > 1) && parameter->size <= sizeof zeros
                   ? kcc_argument_value(zeros, parameter->size, parameter->alignment)
                   : kcc_argument_signed(EXTENT);
    kcc_shape shape = {parameter->rank ? parameter->rank : 1, {EXTENT}};
    for (int i = 0; i < parameter->rank; i++) {
        long written = strtol(parameter->extents[i], NULL, 10);
        shape.extents[i] = written ? written : EXTENT;
    }
    if (parameter->lanes > 1 && shape.rank < KCC_MAX_RANK) shape.extents[shape.rank++] = parameter->lanes;
    kcc_tensor *tensor = NULL;
    (void)kcc_tensor_create(device, parameter->type ? parameter->type : KCC_F32, shape, &tensor);
    return kcc_argument_tensor(tensor);
}

static void shapes_infer(kcc_kernel *kernel, kcc_argument *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kcc_argument given = arguments[i];
        arguments[i] = (kcc_argument){0};
        (void)kcc_kernel_infer(kernel, arguments, count, (kcc_extent[]){{"N", EXTENT}, {0}}, i,
                               &(kcc_type){0}, &(kcc_shape){0});
        arguments[i] = given;
    }
}

static void launch_explained(kcc_kernel *kernel, kcc_config config, const kcc_argument *arguments,
                             size_t count) {
    char *explanation = NULL;
    (void)kcc_launch_with(kernel, config, arguments, count);
    (void)kcc_tuning_describe(kernel, &(kcc_tuning){0});
    (void)kcc_tuning_explain(kernel, &explanation);
    free(explanation);
}

void kernel_exercise(kcc_device *device, kcc_kernel *kernel) {
    const kcc_signature *signature = kcc_kernel_signature(kernel);
    size_t count = signature->parameter_count;
    kcc_argument arguments[MOST_PARAMETERS];
    if (count > MOST_PARAMETERS) return;
    for (size_t i = 0; i < count; i++) arguments[i] = argument_make(device, &signature->parameters[i]);
    shapes_infer(kernel, arguments, count);
    kcc_config small = {.grid = {1}, .shared_bytes = 8}, large = {.grid = {INT32_MAX}};
    launch_explained(kernel, small, arguments, count);
    launch_explained(kernel, large, arguments, count);
    (void)kcc_tuning_pin(kernel, 0);
    launch_explained(kernel, small, arguments, count);
}

void module_exercise(kcc_device *device, kcc_module *module) {
    fuzz_require(strlen(kcc_module_warnings(module)) < INT32_MAX, "the warnings have no end");
    const char *name;
    kcc_kernel *kernel;
    for (size_t i = 0; i < MOST_KERNELS && (name = kcc_module_kernel_name(module, i)); i++)
        if (kcc_module_kernel(module, name, &kernel) == KCC_OK) kernel_exercise(device, kernel);
    (void)kcc_module_variable(module, "total", &(kcc_tensor *){0});
}
