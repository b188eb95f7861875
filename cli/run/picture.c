// libpng's transformations bring every colour type, depth and interlacing to the wanted form. Samples keep
// their stored values: no gamma is applied, and dropped alpha is not blended.
#include "cli/run/picture.h"

#include <errno.h>
#include <png.h>
#include <string.h>

#include "cli/run/report.h"
#include "support/file.h"

static _Noreturn void on_error(png_structp png, const char *message) {
    report_failure("%s: %s", (const char *)png_get_error_ptr(png), message);
}

// Warnings concern chunks that do not affect the samples.
static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }

// An error leaves at once, so libpng's memory is the arena's.
static png_voidp on_allocate(png_structp png, png_alloc_size_t size) {
    return arena_allocate(png_get_mem_ptr(png), (size + sizeof(max_align_t) - 1) / sizeof(max_align_t),
                          sizeof(max_align_t));
}

static void on_free(png_structp png, png_voidp memory) { (void)png, (void)memory; }

static void on_read(png_structp png, png_bytep bytes, size_t size) {
    Bytes *rest = png_get_io_ptr(png);
    if (size > rest->size) png_error(png, "it is cut short");
    memcpy(bytes, rest->data, size);
    *rest = (Bytes){(const char *)rest->data + size, rest->size - size};
}

static png_bytep *rows_of(Arena *arena, const Array *samples) {
    size_t height = (size_t)samples->shape.extents[0];
    size_t row_bytes = array_count(samples) / height * kcc_type_size(samples->type);
    png_bytep *rows = arena_array(arena, png_bytep, height);
    for (size_t y = 0; y < height; y++) rows[y] = samples->bytes + y * row_bytes;
    return rows;
}

static double white_of(kcc_type type) {
    return kcc_type_is_float(type) || type == KCC_BOOL ? 1 : type == KCC_U16 ? UINT16_MAX : UINT8_MAX;
}

// Samples have few values, so each is converted once.
static Array samples_convert(Arena *arena, const Array *samples, kcc_type type) {
    size_t size = kcc_type_size(type), levels = (size_t)white_of(samples->type) + 1;
    unsigned char *table = arena_allocate(arena, levels, size);
    for (size_t i = 0; i < levels; i++) {
        double value = (double)i * white_of(type) / white_of(samples->type);
        if (!kcc_type_is_float(type))
            value = (int)(value + 0.5); // NOLINT(bugprone-incorrect-roundings): never negative
        if (!element_store(type, table + i * size, value))
            report_failure("%s cannot hold a PNG's samples", kcc_type_name(type));
    }
    Array array = array_create(arena, type, samples->shape);
    const uint16_t *wide = (const uint16_t *)samples->bytes;
    for (size_t i = 0, count = array_count(&array); i < count; i++)
        memcpy(array.bytes + i * size, table + (samples->type == KCC_U8 ? samples->bytes[i] : wide[i]) * size,
               size);
    return array;
}

static void channels_request(png_structp png, int channels) {
    if (channels >= 3) png_set_gray_to_rgb(png);
    if (channels <= 2) png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, 29900, 58700); // BT.601
    if (channels % 2 == 0)
        png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    else
        png_set_strip_alpha(png);
}

Array picture_load(Arena *arena, const char *path, int channels, kcc_type type) {
    Text file = {.arena = arena};
    if (!file_read(AT_FDCWD, path, &file)) report_failure("cannot read %s: %s", path, strerror(errno));
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, (void *)path, on_error, on_warning,
                                               arena, on_allocate, on_free);
    png_infop info = png_create_info_struct(png);
    if (!info) report_failure("the installed libpng is not the one that kcc was built for");
    png_set_read_fn(png, &(Bytes){file.data, file.length}, on_read);
    // All but the samples and transparency.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);

    png_set_expand(png);
    png_set_swap(png);
    png_set_interlace_handling(png);
    if (channels) channels_request(png, channels);
    png_read_update_info(png, info);

    kcc_shape shape = KCC_SHAPE(png_get_image_height(png, info), png_get_image_width(png, info),
                                png_get_channels(png, info));
    Array samples = array_create(arena, png_get_bit_depth(png, info) == 16 ? KCC_U16 : KCC_U8, shape);
    png_read_image(png, rows_of(arena, &samples));
    png_read_end(png, NULL);
    return !type || type == samples.type ? samples : samples_convert(arena, &samples, type);
}

bool picture_fits(kcc_type type, kcc_shape shape) {
    int64_t channels = shape.rank == 2 ? 1 : shape.rank == 3 ? shape.extents[2] : 0;
    return type_is_number(type) && channels >= 1 && channels <= 4 && shape.extents[0] > 0 &&
           shape.extents[1] > 0 && shape.extents[0] <= PNG_USER_HEIGHT_MAX &&
           shape.extents[1] <= PNG_USER_WIDTH_MAX;
}

static Array samples_of(Arena *arena, const Array *array) {
    if (array->type == KCC_U8 || array->type == KCC_U16) return *array;
    Array samples = array_create(arena, KCC_U8, array->shape);
    size_t size = kcc_type_size(array->type);
    double scale = UINT8_MAX / white_of(array->type);
    for (size_t i = 0, count = array_count(array); i < count; i++) {
        double value = (double)element_load(array->type, array->bytes + i * size) * scale + 0.5;
        samples.bytes[i] = value >= UINT8_MAX ? UINT8_MAX : value > 0 ? (uint8_t)value : 0;
    }
    return samples;
}

static void on_write(png_structp png, png_bytep bytes, size_t size) {
    text_append(png_get_io_ptr(png), (const char *)bytes, size);
}

static void on_flush(png_structp png) { (void)png; }

void picture_save(Arena *arena, const char *path, const Array *array) {
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                      PNG_COLOR_TYPE_RGB_ALPHA};
    Array samples = samples_of(arena, array);
    const int64_t *extents = samples.shape.extents;
    Text encoded = {.arena = arena};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)path, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) arena_exhausted();
    png_set_write_fn(png, &encoded, on_write, on_flush);
    png_set_IHDR(png, info, extents[1], extents[0], samples.type == KCC_U16 ? 16 : 8,
                 color_types[samples.shape.rank == 2 ? 0 : extents[2] - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(png, info, rows_of(arena, &samples));
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    png_destroy_write_struct(&png, &info);
    if (!file_replace(AT_FDCWD, path, &(Bytes){encoded.data, encoded.length}, 1, 0666))
        report_failure("cannot write %s: %s", path, strerror(errno));
}
