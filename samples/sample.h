// What the samples share, so that each shows only its use of kcc. Any failure ends the program.
#pragma once

#include <kcc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) sample_require((call) == KCC_OK, kcc_last_error())

_Noreturn void sample_fail(const char *message);

// A macro, so that the message is read only after the condition has run.
#define sample_require(condition, message) ((condition) ? (void)0 : sample_fail(message))

// Zeroed memory.
void *sample_allocate(size_t count, size_t size);

// A command-line argument that must be a positive number, or `fallback` if there are too few arguments.
int sample_number(int argc, char **argv, int index, int fallback);

// Opens the default device and prints its name.
kcc_device *sample_device(void);

// Loads a file, whose path is relative to the folder that holds bin/; or one kernel of it.
kcc_module *sample_module(kcc_device *device, const char *path);
kcc_kernel *sample_kernel(kcc_device *device, const char *path, const char *name);

typedef struct Picture {
    int width, height;
    int channels; // 1 for gray, 4 for RGBA
    uint8_t *bytes;
} Picture;

Picture picture_create(int width, int height, int channels);
size_t picture_size(Picture picture);
Picture picture_read(const char *path); // any PNG, as RGBA
void picture_write(Picture picture, const char *path);
