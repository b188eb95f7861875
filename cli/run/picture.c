// Brings samples to a parameter's scale and back.
#include "cli/run/picture.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "cli/run/orientation.h"
#include "cli/run/report.h"
#include "cli/run/rewrite.h"

static unsigned white_of_depth(int depth) { return (1U << depth) - 1; }

static bool type_follows_depth(kcc_type type) {
    return !kcc_type_is_float(type) && type != KCC_U16 && kcc_type_size(type) > 1;
}

// White in an array of `type`, for samples of 8 or 16 bits.
static double white_of(kcc_type type, int depth) {
    if (kcc_type_is_float(type) || type == KCC_BOOL) return 1;
    return white_of_depth(type_follows_depth(type) ? depth : 8 * (int)kcc_type_size(type));
}

// Samples have few values, so each is converted once.
static Array samples_convert(Arena *arena, const Picture *picture, const Array *samples, kcc_type type) {
    int depth = samples->type == KCC_U16 ? 16 : 8;
    size_t size = kcc_type_size(type), levels = white_of_depth(depth) + 1;
    unsigned char *table = arena_allocate(arena, levels, size);
    bool *fits = arena_array(arena, bool, levels);
    for (size_t i = 0; i < levels; i++) {
        double value =
            picture->is_indices ? (double)i : (double)i * white_of(type, depth) / white_of_depth(depth);
        fits[i] = element_store(type, table + i * size, kcc_type_is_float(type) ? value : round(value)) &&
                  (!picture->is_indices || element_load(type, table + i * size) == value);
    }
    Array array = array_create(arena, type, samples->shape);
    for (size_t i = 0, count = array_count(&array); i < count; i++) {
        unsigned sample = sample_get(samples, i);
        if (!fits[sample])
            report_failure(
                "%s: it has a sample of %u, which does not fit in %s; declare a wider type, such as int",
                picture->raster.path, sample, kcc_type_name(type));
        memcpy(array.bytes + i * size, table + sample * size, size);
    }
    return array;
}

Picture *picture_load(Arena *arena, const char *path, int channels, kcc_type type) {
    Text file = {.arena = arena};
    if (!file_read(AT_FDCWD, path, &file)) report_failure("cannot read %s: %s", path, strerror(errno));
    Picture *picture = arena_new(arena, Picture);
    picture->raster = raster_parse(arena, path, (Bytes){file.data, file.length});
    picture->orientation = orientation_read(&picture->raster);
    picture->is_indices = channels == CHANNELS_STORED;
    Array samples = raster_decode(arena, &picture->raster, channels);
    if (picture->is_indices && samples.shape.extents[2] != 1)
        report_failure("%s: it has no indices, which only a palette or plain gray can have", path);
    samples = orientation_apply(arena, &samples, picture->orientation);
    picture->array =
        !type || type == samples.type ? samples : samples_convert(arena, picture, &samples, type);
    return picture;
}

bool picture_fits(kcc_type type, kcc_shape shape) {
    int64_t channels = shape.rank == 2 ? 1 : shape.rank == 3 ? shape.extents[2] : 0;
    return type_is_number(type) && channels >= 1 && channels <= 4 && shape.extents[0] > 0 &&
           shape.extents[1] > 0 && shape.extents[0] <= PNG_USER_HEIGHT_MAX &&
           shape.extents[1] <= PNG_USER_WIDTH_MAX;
}

// How an array's values become samples.
typedef struct Scale {
    int depth;     // of the samples: 8 or 16
    double white;  // the largest value
    unsigned most; // its sample
} Scale;

// Sixteen bits that reached the kernel are kept. An integer has them only if it shares the input's scale.
static Scale scale_choose(kcc_type type, const PictureSave *save) {
    const Picture *source = save->source;
    int depth = source ? source->raster.format.depth : 8;
    if (source && source->is_indices && save->role != SOURCE_OTHER) {
        bool has_palette = source->raster.format.color_type == PNG_COLOR_TYPE_PALETTE;
        unsigned colors =
            has_palette ? (unsigned)raster_chunk(&source->raster, "PLTE")->size / 3 : UINT32_MAX;
        unsigned most = colors - 1 < white_of_depth(depth) ? colors - 1 : white_of_depth(depth);
        return (Scale){depth == 16 ? 16 : 8, most, most};
    }
    bool is_deep = depth == 16 && (kcc_type_is_float(type)
                                       ? kcc_type_size(source->array.type) > 1
                                       : type_follows_depth(type) && type_follows_depth(source->array.type));
    depth = is_deep || type == KCC_U16 ? 16 : 8;
    return (Scale){depth, white_of(type, depth), white_of_depth(depth)};
}

static _Noreturn void value_refuse(const Array *array, size_t index, Scale scale, const PictureSave *save) {
    size_t pixel = index / (size_t)array->shape.extents[2], width = (size_t)array->shape.extents[1];
    long double value = element_load(array->type, array->bytes + index * kcc_type_size(array->type));
    bool can_deepen = type_follows_depth(array->type) && scale.most == UINT8_MAX && value > 0;
    report_failure("cannot save %s: %s[%zu][%zu] holds %.*Lg, outside the picture's range of 0 to %g; "
                   "save it as .npy, %sor allow the loss with --clamp",
                   save->path, save->name, pixel / width, pixel % width,
                   kcc_type_is_float(array->type) ? 7 : 20, value, scale.white,
                   can_deepen ? "declare it uint16_t, " : "");
}

static Array samples_of(Arena *arena, Array array, const PictureSave *save) {
    if (array.shape.rank == 2) array.shape.extents[array.shape.rank++] = 1;
    Scale scale = scale_choose(array.type, save);
    kcc_type type = scale.depth == 16 ? KCC_U16 : KCC_U8;
    if (array.type == type && scale.most == white_of_depth(scale.depth)) return array;
    Array samples = array_create(arena, type, array.shape);
    size_t size = kcc_type_size(array.type);
    double factor = scale.most ? scale.most / scale.white : 1;
    for (size_t i = 0, count = array_count(&array); i < count; i++) {
        double value = (double)element_load(array.type, array.bytes + i * size) * factor + 0.5;
        if (!(value >= 0 && value < scale.most + 1) && !save->clamps) value_refuse(&array, i, scale, save);
        sample_set(&samples, i, value >= scale.most ? scale.most : value > 0 ? (unsigned)value : 0);
    }
    return samples;
}

void picture_check_replacement(Arena *arena, const Picture *picture, const char *name) {
    const Raster *raster = &picture->raster;
    const char *loss = rewrite_obstacle(arena, raster);
    if (loss) report_failure("saving over %s would lose %s; save to another file", raster->path, loss);
    if (picture->is_indices) return;
    Array samples =
        samples_of(arena, picture->array, &(PictureSave){name, raster->path, picture, SOURCE_OWN, true});
    samples = orientation_undo(arena, &samples, picture->orientation);
    static const char *const words[][2] = {
        [LOSS_ALPHA] = {"transparency", "with a channel for alpha, as [H][W][4]"},
        [LOSS_COLOR] = {"colour", "with channels for colour, as [H][W][3]"},
        [LOSS_DEPTH] = {"depth", "as uint16_t, int or float"}};
    Loss lost = raster_compare(arena, raster, &samples);
    if (lost)
        report_failure("saving over %s would lose its %s, which %s does not hold; save to another file, or "
                       "declare %s %s",
                       raster->path, words[lost][0], name, name, words[lost][1]);
}

Bytes picture_encode(Arena *arena, const Array *array, PictureSave save) {
    Array samples = samples_of(arena, *array, &save);
    const Picture *source = save.source;
    if (save.role == SOURCE_OTHER)
        return rewrite_derived(arena, save.path, source ? &source->raster : NULL, &samples);
    samples = orientation_undo(arena, &samples, source->orientation);
    if (source->is_indices) return rewrite_stored(arena, &source->raster, &samples);
    return save.role == SOURCE_OWN ? rewrite_copy(arena, save.path, &source->raster, &samples)
                                   : rewrite_in_place(arena, &source->raster, &samples);
}
