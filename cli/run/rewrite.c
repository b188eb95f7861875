// The samples are encoded anew, and the old file's chunks are copied around them byte for byte, in their
// order. Whether a format holds the pixels is found by reading them back.
#include "cli/run/rewrite.h"

#include <ctype.h>
#include <string.h>

#include "cli/run/report.h"

enum { WHITE = UINT16_MAX, BYTE_TO_WORD = 257 };

// Which rewritten files a chunk stays valid in, from all of them to none.
typedef enum Reach {
    REACH_DERIVED,     // any picture made from this one
    REACH_EDITED,      // this picture, whatever its samples become
    REACH_SAME_FORMAT, // if their format stays too
    REACH_SAME_DATA,   // it describes the compressed data
    REACH_UNKNOWN,     // a program that does not know it may not copy it, as its name says
    REACH_ANIMATION,
} Reach;

static Reach chunk_reach(const Chunk *chunk) {
    static const char *const types[] = {[REACH_DERIVED] = "gAMA cHRM sRGB iCCP cICP",
                                        [REACH_EDITED] = "mDCV mDCv cLLI cLLi sPLT tIME sCAL sTER IEND",
                                        [REACH_SAME_FORMAT] = "PLTE tRNS bKGD sBIT hIST pCAL",
                                        [REACH_SAME_DATA] = "IHDR IDAT iDOT",
                                        [REACH_ANIMATION] = "acTL fcTL fdAT"};
    for (Reach reach = 0; reach < COUNT_OF(types); reach++)
        if (types[reach] && strstr(types[reach], chunk->type)) return reach;
    return islower((unsigned char)chunk->type[3]) ? REACH_EDITED : REACH_UNKNOWN;
}

const char *rewrite_obstacle(Arena *arena, const Raster *raster) {
    vec_each (chunk, &raster->chunks) {
        if (chunk_reach(chunk) == REACH_ANIMATION) return "its animation";
        if (chunk_reach(chunk) == REACH_UNKNOWN)
            return arena_format(arena, "its chunk '%s', which holds only for the pixels as they are",
                                chunk->type);
    }
    return NULL;
}

static bool chunk_is(const Chunk *chunk, const char *type) { return strcmp(chunk->type, type) == 0; }
static bool format_has_color(RasterFormat format) { return format.color_type & PNG_COLOR_MASK_COLOR; }
static void bytes_add(Text *file, Bytes bytes) { text_append(file, bytes.data, bytes.size); }

// A profile is for gray or for colour, and never for both.
static bool profile_is_lost(const Raster *old, RasterFormat format) {
    return raster_chunk(old, "iCCP") && format_has_color(old->format) != format_has_color(format);
}

static Bytes chunks_merge(Arena *arena, const Raster *old, const Raster *new, Reach closeness) {
    Text file = {.arena = arena};
    const Bytes *header = &new->chunks.items[0].whole;
    const char *start = new->file.data;
    bytes_add(&file, (Bytes){start, (size_t)((const char *)header->data - start) + header->size});
    const Chunk *first_data = raster_chunk(old, "IDAT");
    bool drops_profile = profile_is_lost(old, new->format);
    vec_each (chunk, &old->chunks) {
        if (chunk == first_data) {
            vec_each (made, &new->chunks)
                if (chunk_is(made, "bKGD") || chunk_is(made, "IDAT")) bytes_add(&file, made->whole);
        } else if (chunk_is(chunk, "IEND") ||
                   (chunk_reach(chunk) <= closeness && !(drops_profile && chunk_is(chunk, "iCCP")))) {
            bytes_add(&file, chunk->whole);
        }
    }
    if (closeness >= REACH_EDITED) bytes_add(&file, old->trailer);
    return (Bytes){file.data, file.length};
}

static RasterFormat format_of(const Array *samples) {
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                      PNG_COLOR_TYPE_RGB_ALPHA};
    return (RasterFormat){color_types[samples->shape.extents[2] - 1], samples->type == KCC_U16 ? 16 : 8,
                          PNG_INTERLACE_NONE};
}

Bytes rewrite_derived(Arena *arena, const char *path, const Raster *old, const Array *samples) {
    Raster new = raster_encode(arena, path, format_of(samples), samples, NULL);
    return old ? chunks_merge(arena, old, &new, REACH_DERIVED) : new.file;
}

Bytes rewrite_copy(Arena *arena, const char *path, const Raster *old, const Array *samples) {
    Raster new = raster_encode(arena, path, format_of(samples), samples, NULL);
    bool is_same = new.format.color_type == old->format.color_type &&new.format.depth == old->format.depth;
    // A transparent colour would hide pixels that the kernel gave that colour.
    return chunks_merge(arena, old, &new,
                        is_same && !raster_chunk(old, "tRNS") ? REACH_SAME_FORMAT : REACH_EDITED);
}

Bytes rewrite_stored(Arena *arena, const Raster *old, const Array *numbers) {
    Raster new = raster_encode(arena, old->path, old->format, numbers, NULL);
    return chunks_merge(arena, old, &new, REACH_SAME_FORMAT);
}

// ---- Pixels, whatever their format

typedef struct Pixel {
    uint16_t red, green, blue, alpha;
} Pixel;

static size_t pixels_count(const Array *samples) {
    return (size_t)(samples->shape.extents[0] * samples->shape.extents[1]);
}

static Pixel pixel_get(const Array *samples, size_t index) {
    size_t channels = (size_t)samples->shape.extents[2], first = index * channels, step = channels >= 3;
    unsigned factor = samples->type == KCC_U8 ? BYTE_TO_WORD : 1;
    return (Pixel){factor * sample_get(samples, first), factor * sample_get(samples, first + step),
                   factor * sample_get(samples, first + 2 * step),
                   channels % 2 ? WHITE : factor * sample_get(samples, first + channels - 1)};
}

static bool pixel_has_color(Pixel pixel) { return pixel.red != pixel.green || pixel.red != pixel.blue; }
static bool pixels_are_equal(Pixel a, Pixel b) { return memcmp(&a, &b, sizeof a) == 0; }

Loss raster_compare(Arena *arena, const Raster *raster, const Array *samples) {
    Array own = raster_decode(arena, raster, CHANNELS_OWN);
    int64_t channels = samples->shape.extents[2];
    Loss worst = LOSS_NONE;
    for (size_t i = 0, count = pixels_count(samples); i < count; i++) {
        Pixel pixel = pixel_get(&own, i);
        if (pixels_are_equal(pixel, pixel_get(samples, i))) continue;
        Loss loss = channels < 3 && pixel_has_color(pixel) ? LOSS_COLOR
                    : channels % 2 && pixel.alpha != WHITE ? LOSS_ALPHA
                                                           : LOSS_DEPTH;
        if (loss > worst) worst = loss;
    }
    return worst;
}

typedef struct Palette {
    Pixel colors[PNG_MAX_PALETTE_LENGTH];
    unsigned count;
} Palette;

static Palette palette_read(const Raster *raster) {
    const Chunk *colors = raster_chunk(raster, "PLTE"), *alphas = raster_chunk(raster, "tRNS");
    Palette palette = {0};
    for (unsigned i = 0; i < colors->size / 3 && i < 1U << raster->format.depth; i++) {
        const unsigned char *color = colors->data + 3 * i;
        palette.colors[palette.count++] =
            (Pixel){color[0] * BYTE_TO_WORD, color[1] * BYTE_TO_WORD, color[2] * BYTE_TO_WORD,
                    alphas && i < alphas->size ? alphas->data[i] * BYTE_TO_WORD : WHITE};
    }
    return palette;
}

// Two indices may have one colour, so a pixel keeps its own while it can. False if a colour is missing.
static bool indices_update(const Raster *old, const Array *samples, Array *indices) {
    Palette palette = palette_read(old);
    for (size_t i = 0, count = pixels_count(samples); i < count; i++) {
        Pixel pixel = pixel_get(samples, i);
        unsigned index = indices->bytes[i];
        if (index < palette.count && pixels_are_equal(pixel, palette.colors[index])) continue;
        for (index = 0; index < palette.count && !pixels_are_equal(pixel, palette.colors[index]);) index++;
        if (index == palette.count) return false;
        indices->bytes[i] = (unsigned char)index;
    }
    return true;
}

// The nearest numbers in a format that has no palette.
static Array numbers_of(Arena *arena, const Array *samples, RasterFormat format) {
    bool has_color = format_has_color(format), has_alpha = format.color_type & PNG_COLOR_MASK_ALPHA;
    kcc_shape shape = samples->shape;
    shape.extents[2] = 1 + 2 * has_color + has_alpha;
    Array numbers = array_create(arena, format.depth == 16 ? KCC_U16 : KCC_U8, shape);
    int shift = 16 - format.depth;
    for (size_t i = 0, next = 0, count = pixels_count(samples); i < count; i++) {
        Pixel pixel = pixel_get(samples, i);
        sample_set(&numbers, next++, pixel.red >> shift);
        if (has_color) sample_set(&numbers, next++, pixel.green >> shift);
        if (has_color) sample_set(&numbers, next++, pixel.blue >> shift);
        if (has_alpha) sample_set(&numbers, next++, pixel.alpha >> shift);
    }
    return numbers;
}

// The least format without a palette that has all that the old one has, and all that the pixels need.
static RasterFormat format_widen(RasterFormat format, const Array *samples) {
    format.color_type &= ~PNG_COLOR_MASK_PALETTE;
    if (format.depth < 8) format.depth = 8;
    for (size_t i = 0, count = pixels_count(samples); i < count; i++) {
        Pixel pixel = pixel_get(samples, i);
        if (pixel_has_color(pixel)) format.color_type |= PNG_COLOR_MASK_COLOR;
        if (pixel.alpha != WHITE) format.color_type |= PNG_COLOR_MASK_ALPHA;
        if (pixel.red % BYTE_TO_WORD || pixel.green % BYTE_TO_WORD || pixel.blue % BYTE_TO_WORD ||
            pixel.alpha % BYTE_TO_WORD)
            format.depth = 16;
    }
    return format;
}

// The old file's background, at a depth of 8 or 16 bits. False if it has none.
static bool background_convert(const Raster *old, int depth, png_color_16 *background) {
    const Chunk *chunk = raster_chunk(old, "bKGD");
    bool has_palette = old->format.color_type == PNG_COLOR_TYPE_PALETTE;
    size_t step = format_has_color(old->format) ? 2 : 0;
    if (!chunk || chunk->size != (has_palette ? 1 : 2 + 2 * step)) return false;
    unsigned factor = WHITE / ((1U << old->format.depth) - 1);
    Pixel color = has_palette ? palette_read(old).colors[*chunk->data]
                              : (Pixel){factor * png_get_uint_16(chunk->data),
                                        factor * png_get_uint_16(chunk->data + step),
                                        factor * png_get_uint_16(chunk->data + 2 * step), WHITE};
    int shift = 16 - depth;
    *background =
        (png_color_16){0, color.red >> shift, color.green >> shift, color.blue >> shift, color.red >> shift};
    return true;
}

static bool old_format_try(Arena *arena, const Raster *old, const Array *samples, Bytes *file) {
    bool has_palette = old->format.color_type == PNG_COLOR_TYPE_PALETTE;
    Array numbers =
        has_palette ? raster_decode(arena, old, CHANNELS_STORED) : numbers_of(arena, samples, old->format);
    if (has_palette && !indices_update(old, samples, &numbers)) return false;
    *file = rewrite_stored(arena, old, &numbers);
    Raster written = raster_parse(arena, old->path, *file);
    return raster_compare(arena, &written, samples) == LOSS_NONE;
}

Bytes rewrite_in_place(Arena *arena, const Raster *old, const Array *samples) {
    Bytes file;
    if (old_format_try(arena, old, samples, &file)) return file;
    RasterFormat format = format_widen(old->format, samples);
    if (profile_is_lost(old, format))
        report_failure("saving over %s would lose its profile, which is for gray and not for colour; save to "
                       "another file",
                       old->path);
    png_color_16 background;
    Array numbers = numbers_of(arena, samples, format);
    Raster new = raster_encode(arena, old->path, format, &numbers,
                               background_convert(old, format.depth, &background) ? &background : NULL);
    return chunks_merge(arena, old, &new, REACH_EDITED);
}
