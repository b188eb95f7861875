// Files are compared by identity, so that no link or other spelling of an input's path gets it replaced.
#include "cli/run/outputs.h"

#include <string.h>

#include "cli/run/inputs.h"
#include "cli/run/picture.h"
#include "cli/run/report.h"
#include "support/file.h"

static bool save_is_in_place(const Call *call, const Assignment *save) {
    const char *own = assignments_find(&call->given, save->name);
    return own && path_ends_with(own, strrchr(save->value, '.')) &&
           paths_are_one_file(input_path(own), save->value);
}

static void save_check_form(const Call *call, const Assignment *save) {
    int index = call_parameter(call, save->name);
    const kcc_tensor *tensor = index < 0 ? NULL : call->tensors[index];
    if (!tensor) report_misuse(call->signature, "--save: there is no tensor '%s'", save->name);
    if (path_ends_with(save->value, ".npy")) return;
    if (!path_ends_with(save->value, ".png"))
        report_misuse(NULL, "--save: '%s' must end in .npy or .png", save->value);
    if (!picture_fits(kcc_tensor_type(tensor), kcc_tensor_shape(tensor)))
        report_misuse(call->signature,
                      "--save: %s is no picture: a PNG holds [H][W] or [H][W][1 to 4], and is not empty",
                      save->name);
}

void outputs_check(const Call *call, const Assignments *saves, const char *source_path) {
    vec_each (save, saves) {
        save_check_form(call, save);
        bool in_place = save_is_in_place(call, save);
        const Picture *picture = call->pictures[call_parameter(call, save->name)];
        if (in_place && picture) picture_check_replacement(call->arena, picture, save->name);
        if (paths_are_one_file(source_path, save->value))
            report_misuse(NULL, "--save: %s is the kernel's source", save->value);
        vec_each (given, &call->given) {
            if (!in_place && paths_are_one_file(input_path(given->value), save->value))
                report_misuse(NULL, "--save: %s would replace %s, the input for %s", save->name,
                              input_path(given->value), given->name);
        }
        for (const Assignment *other = saves->items; other < save; other++) {
            if (paths_collide(other->value, save->value))
                report_misuse(NULL, "--save: both %s and %s go to %s", other->name, save->name, save->value);
        }
    }
}

// The first input picture with the greatest bit depth.
static const Picture *picture_choose(const Call *call) {
    const Picture *chosen = NULL;
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const Picture *picture = call->pictures[i];
        if (picture && (!chosen || picture->raster.format.depth > chosen->raster.format.depth))
            chosen = picture;
    }
    return chosen;
}

static kcc_file picture_prepare(const Call *call, const Assignment *save, size_t index, bool clamps) {
    const Picture *own = call->pictures[index];
    SourceRole role = !own ? SOURCE_OTHER : save_is_in_place(call, save) ? SOURCE_REPLACED : SOURCE_OWN;
    Array array = array_download(call->arena, call->tensors[index]);
    Bytes encoded = picture_encode(
        call->arena, &array,
        (PictureSave){save->name, save->value, own ? own : picture_choose(call), role, clamps});
    return (kcc_file){save->value, .bytes = encoded.data, .size = encoded.size};
}

// Vectors and structs can be saved in several forms, so they follow the first file that had their type.
static kcc_file array_prepare(const Call *call, const Assignment *save, size_t index) {
    const kcc_parameter *parameters = call->signature->parameters, *own = &parameters[index];
    const char *given = assignments_find(&call->given, own->name);
    bool follows = (own->lanes > 1 || own->field_count) && !(given && input_is_file(given));
    kcc_file file = {save->value, call->tensors[index], .parameter = own};
    for (size_t i = 0; follows && !file.like && i < call->signature->parameter_count; i++) {
        given = assignments_find(&call->given, parameters[i].name);
        if (given && path_ends_with(given, ".npy") && parameters[i].type == own->type &&
            parameters[i].lanes == own->lanes)
            file.like = call->tensors[i];
    }
    return file;
}

void outputs_deliver(const Call *call, const Assignments *saves, bool clamps) {
    Vec(kcc_file) files = {0};
    vec_each (save, saves) {
        size_t index = (size_t)call_parameter(call, save->name);
        vec_push(call->arena, &files,
                 path_ends_with(save->value, ".npy") ? array_prepare(call, save, index)
                                                     : picture_prepare(call, save, index, clamps));
    }
    report_status(NULL, kcc_files_save(files.items, files.count));
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        if (!call->tensors[i] || !parameter->writable || assignments_find(saves, parameter->name)) continue;
        Array array = array_download(call->arena, call->tensors[i]);
        array_print(&array, parameter);
    }
}
