// A transformer with GPT-2 small's shapes and random weights answers prompts of changing length: it reads
// each prompt in one step, the prefill, and then decodes a few tokens greedily from its cache of keys and
// values.
//   bench_transformer [tiny]
#include <math.h>

#include "bench/applications/application.h"
#include "samples/sample.h"

enum { BLOCK = 256, MOST_LAYERS = 12 };

typedef struct Sizes {
    int layers, width, heads, vocabulary, context;
    int prompts, decoded; // tokens, after each prompt
} Sizes;

static const Sizes full = {12, 768, 12, 50257, 1024, .prompts = 24, .decoded = 8};
static const Sizes tiny = {2, 48, 3, 101, 40, .prompts = 3, .decoded = 3};

// Of a linear layer or a normalization.
typedef struct Weights {
    kcc_tensor *factors, *bias;
} Weights;

typedef struct Layer {
    Weights attention_norm, to_qkv, projection, feed_norm, expansion, contraction;
    kcc_tensor *qkv; // of every position so far
} Layer;

typedef struct Model {
    Sizes sizes;
    kcc_device *device;
    kcc_module *module;
    unsigned seed;
    kcc_tensor *words, *positions;
    Layer layers[MOST_LAYERS];
    Weights final_norm;
    kcc_tensor *tokens, *stream, *normal, *scores, *attended, *hidden, *update, *logits; // a step's values
} Model;

static kcc_kernel *kernel(const Model *model, const char *name) {
    kcc_kernel *found;
    CHECK(kcc_module_kernel(model->module, name, &found));
    return found;
}

static kcc_config each_element(int count) { return KCC_CONFIG(.threads = {count}, .block = {BLOCK}); }

static kcc_config each_cell(int columns, int rows, int planes) {
    return KCC_CONFIG(.threads = {columns, rows, planes},
                      .block = {rows > 1 ? 16 : 64, rows > 1 ? 16 : 1, 1});
}

static kcc_config block_each_row(int rows, int planes) {
    return KCC_CONFIG(.grid = {rows, planes}, .block = {BLOCK});
}

// ---- Building the model

static kcc_tensor *matrix_create(const Model *model, int rows, int columns) {
    kcc_tensor *matrix;
    CHECK(kcc_tensor_create(model->device, KCC_F32, KCC_SHAPE(rows, columns), &matrix));
    return matrix;
}

static kcc_tensor *matrix_random(Model *model, int rows, int columns, float mean) {
    kcc_tensor *matrix = matrix_create(model, rows, columns);
    float spread = sqrtf(1.0f / (float)model->sizes.width); // GPT-2's deviation of 0.02, at its width
    CHECK(kcc_launch(kernel(model, "randomize"), each_element(rows * columns), matrix, rows * columns,
                     model->seed, mean, spread));
    model->seed++;
    return matrix;
}

static Weights weights_random(Model *model, int inputs, int outputs, float mean) {
    kcc_tensor *factors = matrix_random(model, inputs, outputs, mean);
    return (Weights){factors, matrix_random(model, 1, outputs, 0)};
}

static void layer_create(Model *model, Layer *layer) {
    int width = model->sizes.width;
    layer->attention_norm = weights_random(model, 1, width, 1);
    layer->to_qkv = weights_random(model, width, 3 * width, 0);
    layer->projection = weights_random(model, width, width, 0);
    layer->feed_norm = weights_random(model, 1, width, 1);
    layer->expansion = weights_random(model, width, 4 * width, 0);
    layer->contraction = weights_random(model, 4 * width, width, 0);
    layer->qkv = matrix_create(model, model->sizes.context, 3 * width);
}

static Model model_create(kcc_device *device, Sizes sizes) {
    Model model = {.sizes = sizes, .device = device};
    model.module = sample_module(device, "data/bench/applications/transformer.cu");
    model.words = matrix_random(&model, sizes.vocabulary, sizes.width, 0);
    model.positions = matrix_random(&model, sizes.context, sizes.width, 0);
    for (int i = 0; i < sizes.layers; i++) layer_create(&model, &model.layers[i]);
    model.final_norm = weights_random(&model, 1, sizes.width, 1);

    CHECK(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(sizes.context), &model.tokens));
    model.stream = matrix_create(&model, sizes.context, sizes.width);
    model.normal = matrix_create(&model, sizes.context, sizes.width);
    model.scores = matrix_create(&model, sizes.heads * sizes.context, sizes.context);
    model.attended = matrix_create(&model, sizes.context, sizes.width);
    model.hidden = matrix_create(&model, sizes.context, 4 * sizes.width);
    model.update = matrix_create(&model, sizes.context, sizes.width);
    model.logits = matrix_create(&model, 1, sizes.vocabulary);
    CHECK(kcc_sync(device));
    return model;
}

// ---- One step, over `count` positions after `start` earlier ones

static void normalize(const Model *model, Weights weights, const kcc_tensor *in, int count) {
    CHECK(kcc_launch(kernel(model, "normalize"), block_each_row(count, 1), in, weights.factors, weights.bias,
                     model->normal, model->sizes.width));
}

static void linear(const Model *model, Weights weights, const kcc_tensor *in, kcc_tensor *out, int count) {
    kcc_shape shape = kcc_tensor_shape(weights.factors);
    int inputs = (int)shape.extents[0], outputs = (int)shape.extents[1];
    CHECK(kcc_launch(kernel(model, "linear"), each_cell(outputs, count, 1), in, weights.factors, weights.bias,
                     out, count, inputs, outputs));
}

// Adds a linear layer's output to the residual stream.
static void stream_add(const Model *model, Weights weights, const kcc_tensor *in, int count) {
    int elements = count * model->sizes.width;
    linear(model, weights, in, model->update, count);
    CHECK(kcc_launch(kernel(model, "accumulate"), each_element(elements), model->stream, model->update,
                     elements));
}

static void attention(const Model *model, const Layer *layer, int start, int count) {
    int width = model->sizes.width, heads = model->sizes.heads, depth = width / heads;
    KCC_SCOPED(tensor) new_qkv = NULL;
    CHECK(kcc_tensor_slice(layer->qkv, 0, start, start + count, &new_qkv));
    normalize(model, layer->attention_norm, model->stream, count);
    linear(model, layer->to_qkv, model->normal, new_qkv, count);
    CHECK(kcc_launch(kernel(model, "score"), each_cell(start + count, count, heads), layer->qkv,
                     model->scores, start, count, width, depth));
    CHECK(kcc_launch(kernel(model, "softmax"), block_each_row(count, heads), model->scores, start, count));
    CHECK(kcc_launch(kernel(model, "attend"), each_cell(width, count, 1), model->scores, layer->qkv,
                     model->attended, start, count, width, depth));
    stream_add(model, layer->projection, model->attended, count);
}

static void feed_forward(const Model *model, const Layer *layer, int count) {
    int elements = count * 4 * model->sizes.width;
    normalize(model, layer->feed_norm, model->stream, count);
    linear(model, layer->expansion, model->normal, model->hidden, count);
    CHECK(kcc_launch(kernel(model, "gelu"), each_element(elements), model->hidden, elements));
    stream_add(model, layer->contraction, model->hidden, count);
}

// Gives the logits of the token that follows, and returns the likeliest.
static int model_step(const Model *model, const int *text, int start, int count, float *logits) {
    Sizes sizes = model->sizes;
    KCC_SCOPED(tensor) tokens = NULL;
    KCC_SCOPED(tensor) last = NULL;
    CHECK(kcc_tensor_slice(model->tokens, 0, 0, count, &tokens));
    CHECK(kcc_tensor_write(tokens, text + start, count * sizeof *text));
    CHECK(kcc_launch(kernel(model, "embed"), each_cell(sizes.width, count, 1), tokens, model->words,
                     model->positions, model->stream, start, count, sizes.width));
    for (int i = 0; i < sizes.layers; i++) {
        attention(model, &model->layers[i], start, count);
        feed_forward(model, &model->layers[i], count);
    }
    CHECK(kcc_tensor_row(model->stream, count - 1, &last));
    normalize(model, model->final_norm, last, 1);
    CHECK(kcc_launch(kernel(model, "unembed"), each_element(sizes.vocabulary), model->normal, model->words,
                     model->logits, sizes.vocabulary, sizes.width));
    CHECK(kcc_tensor_read(model->logits, logits, sizes.vocabulary * sizeof *logits));

    int best = 0;
    for (int word = 1; word < sizes.vocabulary; word++)
        if (logits[word] > logits[best]) best = word;
    return best;
}

// ---- The program

// Decoding from the cache must predict what a prefill of the same text does.
static void logits_check(const Model *model, const int *text, int length, const float *logits) {
    float *expected = sample_allocate(model->sizes.vocabulary, sizeof *expected);
    int best = model_step(model, text, 0, length, expected);
    sample_require(expected[best] > 0.5f, "the model predicts nothing");
    for (int word = 0; word < model->sizes.vocabulary; word++)
        sample_require(fabsf(logits[word] - expected[word]) < 1e-3f, "decoding and the prefill disagree");
    free(expected);
}

int main(int argc, char **argv) {
    Sizes sizes = wants_tiny(argc, argv) ? tiny : full;
    Model model = model_create(sample_device(), sizes);
    int *text = sample_allocate(sizes.context, sizeof *text), length = 0;
    float *logits = sample_allocate(sizes.vocabulary, sizeof *logits);
    unsigned short seed[3] = {1, 2, 3};
    double prefill = 0, decoding = 0, checksum = 0;

    for (int prompt = 0; prompt < sizes.prompts; prompt++) {
        length = sizes.context / 16 + (int)(nrand48(seed) % (sizes.context * 15 / 16 - sizes.decoded));
        for (int i = 0; i < length; i++) text[i] = (int)(nrand48(seed) % sizes.vocabulary);
        double start = clock_milliseconds();
        int next = model_step(&model, text, 0, length, logits);
        double prefilled = clock_milliseconds();
        for (int i = 0; i < sizes.decoded; i++, length++) {
            checksum += logits[next];
            text[length] = next;
            next = model_step(&model, text, length, 1, logits);
        }
        prefill += prefilled - start;
        decoding += clock_milliseconds() - prefilled;
    }

    logits_check(&model, text, length, logits);
    report_time("prefill", prefill);
    report_time("decoding", decoding);
    report_checksum(checksum);
    free(logits);
    free(text);
    CHECK(kcc_device_close(model.device));
}
