// Compiles the compare kernel while libkcc is being built, and writes it as a bundle in C. The kcc command
// cannot do that, since it links libkcc.
//   kcc-generator compare.kc OUTPUT.c
#include "compiler/compiler.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void image_write(FILE *file, const char *kind, int arch, const char *data, size_t size) {
    (void)fprintf(file, "{%s, %d, .size = %zu, .data = (const unsigned char[]){", kind, arch, size);
    for (size_t i = 0; i < size; i++) (void)fprintf(file, i % 32 ? "%u," : "\n%u,", (unsigned char)data[i]);
    (void)fputs("}},\n", file);
}

// A cubin serves the later GPUs of its major version. Each toolkit knows only some of these, and the PTX of
// its oldest serves the GPUs that come after them all. The cpu compiles the IR.
static bool images_write(FILE *file, const Compiler *compiler, const char *path) {
    static const int archs[] = {50, 60, 70, 75, 80, 90, 100, 110, 120};
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(archs); i++) {
        CompilerRequest request = {path, .target = archs[i], .emit = COMPILER_EMIT_BINARY, .keep_ir = true,
                                   .keep_ptx = true};
        CompilerResult result;
        if (compiler->compile(&request, &result) == COMPILER_OK) {
            image_write(file, "KCC_IMAGE_CUBIN", archs[i], result.output, result.output_size);
            if (!has_any) {
                image_write(file, "KCC_IMAGE_PTX", archs[i], result.ptx.data, result.ptx.length);
                image_write(file, "KCC_IMAGE_IR", COMPILER_CPU, result.ir, strlen(result.ir));
            }
            has_any = true;
        } else if (!has_any && i + 1 == COUNT_OF(archs)) {
            (void)fputs(result.diagnostics, stderr);
        }
        arena_free(&result.arena);
    }
    return has_any;
}

int main(int count, char **arguments) {
    const char *error = "usage: kcc-generator compare.kc OUTPUT.c";
    const Compiler *compiler = count == 3 ? compiler_open(&error) : NULL;
    FILE *file = compiler ? fopen(arguments[2], "we") : NULL;
    if (!file) {
        (void)fprintf(stderr, "%s\n", compiler ? strerror(errno) : error);
        return EXIT_FAILURE;
    }
    (void)fputs("#include <kcc/bundle.h>\nstatic const kcc_image images[] = {\n", file);
    bool has_images = images_write(file, compiler, arguments[1]);
    (void)fputs("};\nconst kcc_bundle compare_bundle = {KCC_BUNDLE_VERSION, .name = \"compare.kc\", "
                ".images = images, .image_count = sizeof images / sizeof *images};\n",
                file);
    return fclose(file) == 0 && has_images ? EXIT_SUCCESS : EXIT_FAILURE;
}
