// What k.c holds beside the declarations: the images, the bundle that lists them, and the launchers.
#include "cli/launchers/launchers.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LINE_WIDTH = 106, ESCAPE_SIZE = 4 };

// Octal escapes have at most three digits, so they cannot swallow what follows. `?` could start a trigraph.
static size_t byte_write(char *to, unsigned char byte) {
    bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    to[0] = (char)(is_plain ? byte : '\\');
    to[1] = (char)('0' + byte / 64);
    to[2] = (char)('0' + byte / 8 % 8);
    to[3] = (char)('0' + byte % 8);
    return is_plain ? 1 : ESCAPE_SIZE;
}

static void literal_write(Text *text, const unsigned char *bytes, size_t size) {
    text_add(text, "\"");
    for (const unsigned char *end = bytes + size; bytes < end;) {
        char line[LINE_WIDTH + ESCAPE_SIZE];
        size_t length = 0;
        while (length < LINE_WIDTH && bytes < end) length += byte_write(line + length, *bytes++);
        text_append(text, line, length);
        if (bytes < end) text_add(text, "\"\n\"");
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

// The host's optimizer takes three times as long over launchers that each build their own arguments.
static void call_write(const Launchers *launchers, Text *text) {
    uint32_t most = 1;
    vec_each (kernel, &launchers->kernels)
        if ((*kernel)->parameters.count > most) most = (*kernel)->parameters.count;
    text_format(
        text,
        "\n#include <stdarg.h>\n"
        "\nstatic kcc_status kcc_launcher_call(size_t kernel, const kcc_config *config,\n"
        "                                    const char *types, ...) {\n"
        "    kcc_argument arguments[%u];\n"
        "    size_t count = 0;\n"
        "    va_list values;\n"
        "    va_start(values, types);\n"
        "    for (; types[count]; count++) {\n"
        "        kcc_argument *argument = &arguments[count];\n"
        "        switch (types[count]) {\n"
        "        case 'i': *argument = kcc_argument_signed(va_arg(values, int64_t)); break;\n"
        "        case 'u': *argument = kcc_argument_unsigned(va_arg(values, uint64_t)); break;\n"
        "        case 'f': *argument = kcc_argument_float(va_arg(values, double)); break;\n"
        "        case 'a': *argument = va_arg(values, kcc_argument); break;\n"
        "        default:\n"
        "            *argument = kcc_argument_tensor(va_arg(values, const kcc_tensor *));\n"
        "            if (types[count] == 'p' && !argument->as.tensor) *argument = KCC_POINTER(NULL);\n"
        "        }\n"
        "    }\n"
        "    va_end(values);\n"
        "    return kcc_bundle_launch(&kcc_kernels_%s, kernel, *config, count ? arguments : NULL, count);\n"
        "}\n",
        most, launchers->prefix);
}

static void launcher_write(const Launchers *launchers, uint32_t index, Text *text) {
    const ImageKernel *kernel = launchers->kernels.items[index];
    Text types = {.arena = text->arena}, values = types;
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        HostParameter parameter = parameter_for_host(launchers, kernel, i);
        text_append(&types, &parameter.letter, 1);
        text_format(&values, ", %s", parameter.argument);
    }
    text_add(text, "\n");
    prototype_write(launchers, kernel, text);
    text_format(text, " {\n    return kcc_launcher_call(%u, &config, \"%s\"%s);\n}\n", index,
                text_string(&types), text_string(&values));
}

void definitions_write(const Launchers *launchers, Text *text) {
    bundle_write(launchers, text);
    if (launchers->kernels.count) call_write(launchers, text);
    for (uint32_t i = 0; i < launchers->kernels.count; i++) launcher_write(launchers, i, text);
}
