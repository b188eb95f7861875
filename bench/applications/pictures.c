// Makes previews of pictures that all differ in size: each is uploaded, sharpened, outlined, shrunk and read
// back. The host works out some pixels of every preview for itself.
//   bench_pictures [tiny]
#include <string.h>

#include "bench/applications/application.h"
#include "samples/sample.h"

enum { RADIUS = 3, SIDE = 2 * RADIUS + 1, FACTOR = 4, CHANNELS = 3 };

static const int binomial[SIDE] = {1, 6, 15, 20, 15, 6, 1};

// ---- On the device

typedef struct Pipeline {
    kcc_device *device;
    kcc_kernel *blur, *sharpen, *to_gray, *outline, *shrink;
    kcc_tensor *weights;
} Pipeline;

static Pipeline pipeline_create(kcc_device *device) {
    Pipeline pipeline = {.device = device};
    kcc_module *module = sample_module(device, "data/bench/applications/pictures.cu");
    CHECK(kcc_module_kernel(module, "blur", &pipeline.blur));
    CHECK(kcc_module_kernel(module, "sharpen", &pipeline.sharpen));
    CHECK(kcc_module_kernel(module, "to_gray", &pipeline.to_gray));
    CHECK(kcc_module_kernel(module, "outline", &pipeline.outline));
    CHECK(kcc_module_kernel(module, "shrink", &pipeline.shrink));
    int weights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) weights[i] = binomial[i / SIDE] * binomial[i % SIDE];
    CHECK(kcc_tensor_upload(device, KCC_I32, KCC_SHAPE(SIDE, SIDE), weights, &pipeline.weights));
    return pipeline;
}

static kcc_config each_element(int count) { return KCC_CONFIG(.threads = {count}, .block = {256}); }

static kcc_config each_pixel(Picture picture) {
    return KCC_CONFIG(.threads = {picture.width, picture.height}, .block = {16, 16});
}

static kcc_shape picture_shape(Picture picture) { return KCC_SHAPE(picture.height, picture.width, CHANNELS); }

static void pipeline_run(const Pipeline *pipeline, Picture in, Picture preview) {
    int width = in.width, height = in.height, pixels = width * height;
    KCC_SCOPED(tensor) picture = NULL;
    KCC_SCOPED(tensor) blurred = NULL;
    KCC_SCOPED(tensor) gray = NULL;
    KCC_SCOPED(tensor) small = NULL;
    CHECK(kcc_tensor_upload(pipeline->device, KCC_U8, picture_shape(in), in.bytes, &picture));
    CHECK(kcc_tensor_create(pipeline->device, KCC_U8, picture_shape(in), &blurred));
    CHECK(kcc_tensor_create(pipeline->device, KCC_U8, KCC_SHAPE(height, width), &gray));
    CHECK(kcc_tensor_create(pipeline->device, KCC_U8, picture_shape(preview), &small));

    CHECK(kcc_launch(pipeline->blur, each_pixel(in), picture, pipeline->weights, blurred, width, height,
                     RADIUS));
    CHECK(
        kcc_launch(pipeline->sharpen, each_element(CHANNELS * pixels), picture, blurred, CHANNELS * pixels));
    CHECK(kcc_launch(pipeline->to_gray, each_element(pixels), picture, gray, pixels));
    CHECK(kcc_launch(pipeline->outline, each_pixel(in), picture, gray, width, height));
    CHECK(kcc_launch(pipeline->shrink, each_pixel(preview), picture, small, width, height, FACTOR));
    CHECK(kcc_tensor_read(small, preview.bytes, picture_size(preview)));
}

// ---- The same for one pixel, on the host

static int clamp(int value, int most) { return value < 0 ? 0 : value > most ? most : value; }

static int original(Picture in, int x, int y, int channel) {
    return in.bytes[CHANNELS * (clamp(y, in.height - 1) * in.width + clamp(x, in.width - 1)) + channel];
}

static int sharpened(Picture in, int x, int y, int channel) {
    int sum = 0;
    for (int v = 0; v < SIDE; v++)
        for (int u = 0; u < SIDE; u++)
            sum += binomial[v] * binomial[u] * original(in, x + u - RADIUS, y + v - RADIUS, channel);
    return clamp(2 * original(in, x, y, channel) - (sum >> 4 * RADIUS), 255);
}

static int luma(Picture in, int x, int y) {
    x = clamp(x, in.width - 1);
    y = clamp(y, in.height - 1);
    return (77 * sharpened(in, x, y, 0) + 150 * sharpened(in, x, y, 1) + 29 * sharpened(in, x, y, 2)) / 256;
}

static int outlined(Picture in, int x, int y, int channel) {
    int across = 0, down = 0;
    for (int i = -1; i <= 1; i++) {
        across += (2 - abs(i)) * (luma(in, x + 1, y + i) - luma(in, x - 1, y + i));
        down += (2 - abs(i)) * (luma(in, x + i, y + 1) - luma(in, x + i, y - 1));
    }
    return sharpened(in, x, y, channel) * (255 - clamp((abs(across) + abs(down)) / 4, 255)) / 255;
}

static void pixel_check(Picture in, Picture preview, int x, int y, int channel) {
    int sum = 0;
    for (int v = 0; v < FACTOR; v++)
        for (int u = 0; u < FACTOR; u++) sum += outlined(in, x * FACTOR + u, y * FACTOR + v, channel);
    sample_require(original(preview, x, y, channel) == sum / (FACTOR * FACTOR), "a preview is wrong");
}

// ---- The program

static uint32_t picture_hash(Picture picture) {
    uint64_t hash = 0, word;
    for (size_t i = 0; i + sizeof word <= picture_size(picture); i += sizeof word) {
        memcpy(&word, picture.bytes + i, sizeof word);
        hash += word ^ i;
    }
    return (uint32_t)(hash ^ hash >> 32);
}

int main(int argc, char **argv) {
    bool tiny = wants_tiny(argc, argv);
    int count = tiny ? 5 : 400, longest = tiny ? 80 : 5000, shortest = longest / 8;
    // Every picture is the start of these bytes, so that decoding files is no part of the time.
    Picture in = picture_create(longest, longest, CHANNELS);
    Picture preview = picture_create(longest / FACTOR, longest / FACTOR, CHANNELS);
    for (size_t i = 0; i < picture_size(in); i++) in.bytes[i] = (uint8_t)(i / 64 + (i * i >> 3) % 32);
    Pipeline pipeline = pipeline_create(sample_device());
    unsigned short seed[3] = {1, 2, 3};

    double checksum = 0, start = clock_milliseconds();
    for (int i = 0; i < count; i++) {
        in.width = shortest + (int)(nrand48(seed) % (longest - shortest));
        in.height = shortest + (int)(nrand48(seed) % (longest - shortest));
        preview.width = in.width / FACTOR;
        preview.height = in.height / FACTOR;
        pipeline_run(&pipeline, in, preview);
        pixel_check(in, preview, 0, 0, 0);
        pixel_check(in, preview, preview.width / 2, preview.height / 3, 1);
        pixel_check(in, preview, preview.width - 1, preview.height - 1, 2);
        checksum += picture_hash(preview);
    }
    report_time("previews", clock_milliseconds() - start);
    report_checksum(checksum);
    free(in.bytes);
    free(preview.bytes);
    CHECK(kcc_device_close(pipeline.device));
}
