// What k.c holds beside the declarations: the images, the bundle that lists them, and the launchers.
#include "cli/launchers/launchers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LINE_WIDTH = 106 };

// Octal escapes have at most three digits, so they cannot swallow what follows. `?` could start a trigraph.
static void literal_write(Text *text, const unsigned char *bytes, size_t size) {
    text_add(text, "\"");
    for (size_t i = 0, line_end = text->length + LINE_WIDTH; i < size; i++) {
        if (text->length >= line_end) {
            text_add(text, "\"\n\"");
            line_end = text->length + LINE_WIDTH;
        }
        unsigned char byte = bytes[i];
        char escape[] = {'\\', (char)('0' + byte / 64), (char)('0' + byte / 8 % 8), (char)('0' + byte % 8)};
        if (isprint(byte) && !strchr("\"\\?", byte))
            text_append(text, (const char *)&byte, 1);
        else
            text_append(text, escape, sizeof escape);
    }
    text_add(text, "\"");
}

static void string_write(Text *text, const char *string) {
    literal_write(text, (const unsigned char *)string, strlen(string));
}

// The host's compiler reads a string 25 times as fast as a list of numbers.
static void bytes_write(Text *text, uint32_t index, const kcc_image *image) {
    text_format(text, "\n__extension__ static const unsigned char kcc_image_%u[] =\n", index);
    literal_write(text, image->data, image->size);
    text_add(text, ";\n");
}

static void images_write(const Launchers *launchers, Text *text) {
    static const char *const kinds[] = {[KCC_IMAGE_CUBIN] = "CUBIN",
                                        [KCC_IMAGE_PTX] = "PTX",
                                        [KCC_IMAGE_IR] = "IR",
                                        [KCC_IMAGE_VARIANT] = "VARIANT",
                                        [KCC_IMAGE_CANDIDATE_CUBIN] = "CANDIDATE_CUBIN",
                                        [KCC_IMAGE_CANDIDATE_PTX] = "CANDIDATE_PTX"};
    for (uint32_t i = 0; i < launchers->images.count; i++) bytes_write(text, i, &launchers->images.items[i]);
    text_add(text, "\nstatic const kcc_image kcc_images[] = {\n");
    vec_each (image, &launchers->images) {
        text_format(text, "    {KCC_IMAGE_%s, %d, %d, ", kinds[image->kind], image->arch, image->suffix);
        if (image->choice)
            string_write(text, image->choice);
        else
            text_add(text, "NULL");
        text_format(text, ", kcc_image_%td, %zu},\n", image - launchers->images.items, image->size);
    }
    text_add(text, "};\n");
}

static void bundle_write(const Launchers *launchers, Text *text) {
    size_t start = text->length;
    images_write(launchers, text);
    text_add(text, "\nstatic const char *const kcc_kernel_names[] = {");
    vec_each (kernel, &launchers->kernels) {
        string_write(text, (*kernel)->name);
        text_add(text, ", ");
    }
    text_add(text, "NULL};\n");
    uint64_t hash = XXH3_64bits(text->data + start, text->length - start);
    text_format(text, "\nconst kcc_bundle kcc_kernels_%s = {%d, 0x%016" PRIx64 "U, ", launchers->prefix,
                KCC_BUNDLE_VERSION, hash);
    string_write(text, basename(launchers->command->request.path));
    text_format(text, ", kcc_kernel_names, %u, kcc_images, %u};\n", launchers->kernels.count,
                launchers->images.count);
}

static void launcher_write(const Launchers *launchers, uint32_t index, Text *text) {
    const ImageKernel *kernel = launchers->kernels.items[index];
    uint32_t count = kernel->parameters.count;
    text_add(text, "\n");
    prototype_write(launchers, kernel, text);
    text_add(text, count ? " {\n    const kcc_argument kcc_arguments[] = {\n" : " {\n");
    for (uint32_t i = 0; i < count; i++)
        text_format(text, "        %s,\n", parameter_for_host(launchers, kernel, i).argument);
    text_format(text, "%s    return kcc_bundle_launch(&kcc_kernels_%s, %u, config, %s, %u);\n}\n",
                count ? "    };\n" : "", launchers->prefix, index, count ? "kcc_arguments" : "NULL", count);
}

void definitions_write(const Launchers *launchers, Text *text) {
    bundle_write(launchers, text);
    for (uint32_t i = 0; i < launchers->kernels.count; i++) launcher_write(launchers, i, text);
}
