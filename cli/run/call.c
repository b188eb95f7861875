// Files are loaded first, because they determine the element types of generic kernels. Then come the
// literals, and last the tensors whose shapes follow from all of those.
#include "cli/run/call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/run/inputs.h"
#include "cli/run/literal.h"
#include "cli/run/report.h"
#include "support/text.h"

#define ZEROS "zeros:"

const char *assignments_find(const Assignments *assignments, const char *name) {
    vec_each (assignment, assignments) {
        if (strcmp(assignment->name, name) == 0) return assignment->value;
    }
    return NULL;
}

int call_parameter(const Call *call, const char *name) {
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        if (strcmp(call->signature->parameters[i].name, name) == 0) return (int)i;
    }
    return -1;
}

static bool parameter_is_generic_in(const kcc_parameter *parameter, const char *type_name) {
    return parameter->type == KCC_NO_TYPE && strcmp(parameter->type_name, type_name) == 0;
}

static bool name_is_type_parameter(const Call *call, const char *name) {
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        if (parameter_is_generic_in(&call->signature->parameters[i], name)) return true;
    }
    return false;
}

// The type that is declared, or given as `T=int`, or that another tensor has determined. Else KCC_NO_TYPE.
static kcc_type parameter_type(const Call *call, const kcc_parameter *parameter) {
    if (parameter->type != KCC_NO_TYPE) return parameter->type;
    const char *chosen = assignments_find(&call->given, parameter->type_name);
    for (kcc_type type = KCC_BOOL; chosen && type <= KCC_F64; type++) {
        if (strcmp(kcc_type_name(type), chosen) == 0) return type;
    }
    if (chosen)
        report_misuse(call->signature, "%s: '%s' is not a type such as float, int or uint8_t",
                      parameter->type_name, chosen);
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        if (call->tensors[i] &&
            parameter_is_generic_in(&call->signature->parameters[i], parameter->type_name))
            return kcc_tensor_type(call->tensors[i]);
    }
    return KCC_NO_TYPE;
}

static kcc_tensor *literal_bind(const Call *call, Literal literal) {
    const kcc_parameter *parameter = literal.parameter;
    kcc_type type = parameter_type(call, parameter);
    if (type == KCC_NO_TYPE) type = KCC_F32;
    if (literal.text[0] == '[')
        return array_upload(call->device, call->signature, literal_array(literal, type));
    if (strncmp(literal.text, ZEROS, strlen(ZEROS)) != 0) {
        report_misuse(call->signature,
                      "%s takes a .npy or .png file, a list such as [1,2,3], or zeros:4x4, but not '%s'",
                      parameter->name, literal.text);
    }
    literal.text += strlen(ZEROS);
    kcc_shape shape = literal_extents(literal, KCC_MAX_RANK);
    bool lacks_lanes = parameter->lanes > 1 && shape.rank == (parameter->rank ? parameter->rank : 1);
    if (lacks_lanes && shape.rank < KCC_MAX_RANK) shape.extents[shape.rank++] = parameter->lanes;
    kcc_tensor *tensor;
    report_status(call->signature, kcc_tensor_create(call->device, type, shape, &tensor));
    return tensor;
}

static void tensor_set(Call *call, size_t index, kcc_tensor *tensor) {
    call->tensors[index] = tensor;
    call->arguments[index] = kcc_argument_tensor(tensor);
}

// Such as a functor, which takes a byte in C++.
static bool is_empty_struct(const kcc_parameter *parameter) {
    return parameter->kind == KCC_PARAMETER_VALUE && parameter->type != KCC_NO_TYPE &&
           !kcc_type_is_scalar(parameter->type) && !parameter->field_count && parameter->size <= 1;
}

static void given_bind(Call *call, bool files) {
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        const char *value = assignments_find(&call->given, parameter->name);
        bool is_value = parameter->kind == KCC_PARAMETER_VALUE;
        if (is_empty_struct(parameter)) {
            call->arguments[i] = kcc_argument_value("", parameter->size, parameter->alignment);
            continue;
        }
        if (!value || files != (!is_value && input_is_file(value))) continue;
        Literal literal = {call->arena, call->signature, parameter->name, value, parameter};
        if (is_value)
            call->arguments[i] = literal_value(literal, parameter_type(call, parameter));
        else
            tensor_set(call, i,
                       files ? input_load(call, i, parameter_type(call, parameter), value)
                             : literal_bind(call, literal));
    }
}

// Whether some brackets hold just this name. Tensors that are already there must agree with its value.
static bool extent_check(const Call *call, const char *name, const int64_t *value) {
    bool found = false;
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        kcc_shape shape = call->tensors[i] ? kcc_tensor_shape(call->tensors[i]) : (kcc_shape){0};
        for (int d = 0; d < parameter->rank; d++) {
            if (strcmp(parameter->extents[d], name) != 0) continue;
            found = true;
            if (value && d < shape.rank && shape.extents[d] != *value) {
                report_misuse(call->signature, "%s is given as %lld, but is %lld in %s", name,
                              (long long)*value, (long long)shape.extents[d], parameter->name);
            }
        }
    }
    return found;
}

// Checks before any file is read that each word means something, and that nothing needed is left out.
static void names_check(const Call *call) {
    vec_each (given, &call->given) {
        if (call_parameter(call, given->name) < 0 && !name_is_type_parameter(call, given->name) &&
            !extent_check(call, given->name, NULL))
            report_misuse(call->signature, "there is no parameter or extent '%s'", given->name);
    }
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        if (assignments_find(&call->given, parameter->name) || is_empty_struct(parameter) ||
            (parameter->kind == KCC_PARAMETER_TENSOR && parameter->writable))
            continue;
        report_misuse(call->signature, "%s is missing: give it as %s=%s", parameter->name, parameter->name,
                      parameter->kind == KCC_PARAMETER_VALUE ? "VALUE"
                                                             : "FILE, as a list, or as " ZEROS "SHAPE");
    }
}

// The extents on the command line, and the types of the generic tensors that are yet to be made.
static const kcc_extent *extents_given(const Call *call) {
    size_t count = call->signature->parameter_count;
    kcc_extent *extents = arena_array(call->arena, kcc_extent, call->given.count + count + 1),
               *next = extents;
    for (size_t i = 0; i < count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        if (parameter->type != KCC_NO_TYPE || call->arguments[i].kind != KCC_ARGUMENT_NONE) continue;
        kcc_type type = parameter_type(call, parameter);
        if (!type || kcc_type_is_scalar(type))
            *next++ = (kcc_extent){parameter->type_name, type ? (int64_t)type : KCC_F32};
    }
    vec_each (given, &call->given) {
        if (call_parameter(call, given->name) >= 0 || name_is_type_parameter(call, given->name)) continue;
        Literal literal = {call->arena, call->signature, given->name, given->value, NULL};
        *next = (kcc_extent){given->name, literal_extents(literal, 1).extents[0]};
        extent_check(call, given->name, &next++->value);
    }
    return extents;
}

static void rest_create(Call *call) {
    const kcc_extent *extents = extents_given(call);
    size_t count = call->signature->parameter_count;
    for (size_t i = 0; i < count; i++) {
        if (call->arguments[i].kind != KCC_ARGUMENT_NONE) continue;
        kcc_type type;
        kcc_shape shape;
        kcc_tensor *tensor;
        report_status(call->signature,
                      kcc_kernel_infer(call->kernel, call->arguments, count, extents, i, &type, &shape));
        report_status(call->signature, kcc_tensor_create(call->device, type, shape, &tensor));
        tensor_set(call, i, tensor);
    }
}

void call_bind(Call *call) {
    call->arguments = arena_array(call->arena, kcc_argument, call->signature->parameter_count);
    call->tensors = arena_array(call->arena, kcc_tensor *, call->signature->parameter_count);
    call->pictures = arena_array(call->arena, Picture *, call->signature->parameter_count);
    names_check(call);
    given_bind(call, true);
    given_bind(call, false);
    rest_create(call);
}

// The library names the members of kcc_config, which are options here.
static const char *message_for_shell(Arena *arena, const char *message) {
    Text text = {.arena = arena};
    for (const char *at = message; *at; at++) {
        bool is_member = at > message && at[-1] == ' ' && *at == '.' && isalpha((unsigned char)at[1]);
        text_add(&text, is_member ? "--" : (char[]){*at, 0});
    }
    return text.data;
}

void call_launch(const Call *call) {
    kcc_status status =
        kcc_launch_with(call->kernel, call->config, call->arguments, call->signature->parameter_count);
    if (status == KCC_ERROR_ARGUMENT)
        kcc_fail(status, "%s", message_for_shell(call->arena, kcc_last_error()));
    report_status(call->signature, status);
}
