// Errors, arguments, paths and PNG files for the samples.
#include "sample.h"

#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <png.h>

void sample_fail(const char *message) { errx(1, "%s", message); }

void *sample_allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    sample_require(memory, "out of memory");
    return memory;
}

int sample_number(int argc, char **argv, int index, int fallback) {
    if (index >= argc) return fallback;
    char *end;
    long number = strtol(argv[index], &end, 10);
    if (*end || number < 1 || number > INT_MAX) errx(2, "'%s' is not a positive number", argv[index]);
    return (int)number;
}

kcc_device *sample_device(void) {
    kcc_device *device;
    CHECK(kcc_device_open(NULL, &device));
    printf("%s: %s\n", kcc_device_describe(device)->id, kcc_device_describe(device)->name);
    return device;
}

kcc_module *sample_module(kcc_device *device, const char *path) {
    char program[PATH_MAX], file[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program)) err(1, "/proc/self/exe");
    snprintf(file, sizeof file, "%s/%s", dirname(dirname(program)), path);

    kcc_module *module;
    CHECK(kcc_module_load(device, file, NULL, &module));
    return module;
}

kcc_kernel *sample_kernel(kcc_device *device, const char *path, const char *name) {
    kcc_kernel *kernel;
    CHECK(kcc_module_kernel(sample_module(device, path), name, &kernel));
    return kernel;
}

size_t picture_size(Picture picture) { return (size_t)picture.width * picture.height * picture.channels; }

Picture picture_create(int width, int height, int channels) {
    Picture picture = {width, height, channels, NULL};
    picture.bytes = sample_allocate(picture_size(picture), 1);
    return picture;
}

Picture picture_read(const char *path) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path)) errx(1, "%s: %s", path, png.message);
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    Picture picture = picture_create((int)png.width, (int)png.height, 4);
    if (!png_image_finish_read(&png, NULL, picture.bytes, 0, NULL)) errx(1, "%s: %s", path, png.message);
    return picture;
}

void picture_write(Picture picture, const char *path) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = picture.width,
                     .height = picture.height,
                     .format = picture.channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&png, path, 0, picture.bytes, 0, NULL)) errx(1, "%s: %s", path, png.message);
    printf("wrote %s, %d x %d\n", path, picture.width, picture.height);
}
