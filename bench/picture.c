// `kcc run` takes a 4K PNG to gray on cpu, compiling afresh each time. Its peer does no more than libpng
// must: decode the colour picture, and encode the gray one.
#include <math.h>
#include <png.h>
#include <stdlib.h>

#include "bench/process.h"

enum { WIDTH = 3840, HEIGHT = 2160, RUNS = 3 };

static void picture_write(const char *path, png_uint_32 format, const uint8_t *bytes) {
    png_image png = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = format};
    if (!png_image_write_to_file(&png, path, 0, bytes, 0, NULL)) errx(1, "%s: %s", path, png.message);
}

static void picture_read(const char *path, uint8_t *bytes) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path) || !png_image_finish_read(&png, NULL, bytes, 0, NULL))
        errx(1, "%s: %s", path, png.message);
}

// Smooth shapes under a little grain, which compress about as a photograph does.
static void picture_paint(uint8_t *rgb) {
    uint32_t random = 1;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
        int x = i / 3 % WIDTH, y = i / 3 / WIDTH;
        random = random * 1664525 + 1013904223;
        rgb[i] = (uint8_t)(120 + 100 * sinf(x / 200.0F + i % 3) * cosf(y / 130.0F) + (random >> 29));
    }
}

void section_picture(Bench *bench) {
    uint8_t *rgb = arena_array(&bench->arena, uint8_t, WIDTH *HEIGHT * 3);
    uint8_t *gray = arena_array(&bench->arena, uint8_t, WIDTH *HEIGHT);
    const char *in = arena_format(&bench->arena, "%s/color.png", bench->scratch);
    const char *out = arena_format(&bench->arena, "%s/gray.png", bench->scratch);
    picture_paint(rgb);
    picture_write(in, PNG_FORMAT_RGB, rgb);

    const char *command[] = {"/usr/bin/env",
                             "KCC_CACHE_DIR=/dev/null",
                             bench_path(bench, "bin/kcc"),
                             "run",
                             "--device=cpu",
                             bench_path(bench, "data/samples/grayscale.kc"),
                             arena_format(&bench->arena, "color=%s", in),
                             arena_format(&bench->arena, "--save=gray=%s", out),
                             NULL};
    double own = process_measure(bench, command).milliseconds, times[RUNS];
    picture_read(out, gray);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        bench->wrong |=
            fabs(0.299 * rgb[3 * i] + 0.587 * rgb[3 * i + 1] + 0.114 * rgb[3 * i + 2] - gray[i]) > 0.501;

    for (int i = 0; i < RUNS; i++) {
        double start = bench_seconds();
        picture_read(in, rgb);
        picture_write(out, PNG_FORMAT_GRAY, gray);
        times[i] = 1e3 * (bench_seconds() - start);
    }
    double peer = bench_median(times, RUNS);
    printf("libpng %.0f ms, kcc run %.0f ms: %.2fx\n", peer, own, own / peer);
}
