// Files are compared by identity, so that no link or other spelling of an input's path gets it replaced.
#include "cli/run/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/run/picture.h"
#include "cli/run/report.h"
#include "support/file.h"

static bool files_are_one(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Whether two paths, which need not exist yet, are one name in one folder.
static bool paths_are_one(Arena *arena, const char *left, const char *right) {
    const char *left_name = basename(left), *right_name = basename(right);
    return strcmp(left_name, right_name) == 0 &&
           files_are_one(arena_format(arena, "%.*s.", (int)(left_name - left), left),
                         arena_format(arena, "%.*s.", (int)(right_name - right), right));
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
        const char *own_input = assignments_find(&call->given, save->name);
        bool in_place = own_input && files_are_one(own_input, save->value);
        if (files_are_one(source_path, save->value))
            report_misuse(NULL, "--save: %s is the kernel's source", save->value);
        vec_each (given, &call->given) {
            if (!in_place && files_are_one(given->value, save->value))
                report_misuse(NULL, "--save: %s would replace %s, the input for %s", save->name, given->value,
                              given->name);
        }
        for (const Assignment *other = saves->items; other < save; other++) {
            if (paths_are_one(call->arena, other->value, save->value))
                report_misuse(NULL, "--save: both %s and %s go to %s", other->name, save->name, save->value);
        }
    }
}

void outputs_deliver(const Call *call, const Assignments *saves) {
    vec_each (save, saves) {
        const kcc_tensor *tensor = call->tensors[call_parameter(call, save->name)];
        if (path_ends_with(save->value, ".npy")) {
            report_status(NULL, kcc_tensor_save(tensor, save->value));
        } else {
            Array array = array_download(call->arena, tensor);
            picture_save(call->arena, save->value, &array);
        }
    }
    for (size_t i = 0; i < call->signature->parameter_count; i++) {
        const kcc_parameter *parameter = &call->signature->parameters[i];
        if (!call->tensors[i] || !parameter->writable || assignments_find(saves, parameter->name)) continue;
        Array array = array_download(call->arena, call->tensors[i]);
        array_print(&array, parameter);
    }
}
