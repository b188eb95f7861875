// Launches a kernel `(const float *in, const int *radii, float *out, int side)` over a square, and counts the
// launches whose results are not the general variant's.
//   program FILE pinned   once with each candidate
//   program FILE tuned    on the same data until tuning settles, then on other data; prints the explanation
#include <kcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, CELLS = SIDE * SIDE, MOST_ROUNDS = 1000 };

typedef struct Program {
    kcc_kernel *kernel, *general;
    kcc_tensor *in, *radii, *out, *expected;
    int wrong;
} Program;

static kcc_status square_launch(const Program *program, kcc_kernel *kernel, kcc_tensor *out) {
    return kcc_launch(kernel, KCC_CONFIG(.threads = {SIDE, SIDE}, .block = {16, 16}), program->in,
                      program->radii, out, SIDE);
}

static kcc_status data_renew(const Program *program, int seed) {
    static float in[CELLS];
    static int radii[CELLS];
    for (int i = 0; i < CELLS; i++) {
        in[i] = (float)((i * 31 + seed * 7) % 101);
        radii[i] = (i + seed) % 5;
    }
    KCC_TRY(kcc_tensor_write(program->in, in, sizeof in));
    KCC_TRY(kcc_tensor_write(program->radii, radii, sizeof radii));
    return square_launch(program, program->general, program->expected);
}

static kcc_status launch_check(Program *program) {
    static unsigned char held[2][CELLS * sizeof(float)];
    KCC_TRY(square_launch(program, program->kernel, program->out));
    KCC_TRY(kcc_tensor_read(program->out, held[0], sizeof *held));
    KCC_TRY(kcc_tensor_read(program->expected, held[1], sizeof *held));
    program->wrong += memcmp(held[0], held[1], sizeof *held) != 0;
    return KCC_OK;
}

static kcc_status pinned_run(Program *program) {
    kcc_tuning tuning = {.candidates = 1};
    for (int candidate = 0; candidate < tuning.candidates && !program->wrong; candidate++) {
        KCC_TRY(data_renew(program, candidate));
        KCC_TRY(kcc_tuning_pin(program->kernel, candidate));
        KCC_TRY(launch_check(program));
        KCC_TRY(kcc_tuning_describe(program->kernel, &tuning));
    }
    return KCC_OK;
}

static kcc_status tuned_run(Program *program) {
    KCC_TRY(data_renew(program, 0));
    kcc_tuning tuning = {0};
    for (int round = 0; round < MOST_ROUNDS && !tuning.settled; round++) {
        KCC_TRY(launch_check(program));
        KCC_TRY(kcc_tuning_wait(program->kernel, &tuning));
    }
    for (int seed = 1; seed < 4; seed++) {
        KCC_TRY(data_renew(program, seed));
        KCC_TRY(launch_check(program));
    }
    char *text;
    KCC_TRY(kcc_tuning_explain(program->kernel, &text));
    printf("%s\nsettled: %d\n", text, tuning.settled);
    free(text);
    return KCC_OK;
}

static kcc_status kernel_load(kcc_device *device, const char *path, kcc_kernel **kernel) {
    kcc_module *module;
    KCC_TRY(kcc_module_load(device, path, NULL, &module));
    return kcc_module_kernel(module, kcc_module_kernel_name(module, 0), kernel);
}

static kcc_status program_run(kcc_device *device, const char *path, bool is_pinned) {
    Program program = {0};
    KCC_TRY(kernel_load(device, path, &program.kernel));
    KCC_TRY(kernel_load(device, path, &program.general));
    KCC_TRY(kcc_tuning_pin(program.general, KCC_GENERAL));
    KCC_TRY(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(CELLS), &program.in));
    KCC_TRY(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(CELLS), &program.radii));
    KCC_TRY(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(CELLS), &program.out));
    KCC_TRY(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(CELLS), &program.expected));
    KCC_TRY(is_pinned ? pinned_run(&program) : tuned_run(&program));
    printf("wrong launches: %d\n", program.wrong);
    return KCC_OK;
}

int main(int count, char **arguments) {
    kcc_device *device = NULL;
    bool is_done = count == 3 && kcc_device_open(NULL, &device) == KCC_OK &&
                   program_run(device, arguments[1], strcmp(arguments[2], "pinned") == 0) == KCC_OK;
    if (!is_done) (void)fprintf(stderr, "%s\n", kcc_last_error());
    return kcc_device_close(device) == KCC_OK && is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
