#include "tests/ir/fixture.h"

#include "ir/text/text.h"

static void manifest_add(Text *text) {
    ImageParameter tensor = {"a", IMAGE_TENSOR, {IMAGE_I32, 1, 4, .alignment = 4}, .rank = 1};
    ImageSlot slot = {.size = sizeof(void *)};
    ImageKernel kernel = {.name = "k", .symbol = "k", .parameters = {&tensor, 1, 1}, .slots = {&slot, 1, 1}};
    ImageSite site = {.file = "k.kc", .line = 7, .text = "a"};
    manifest_write(text, &(ImageManifest){.kernels = {&kernel, 1, 1}, .sites = {&site, 1, 1}});
}

IrModule *module_try(Arena *arena, const char *text, const char **error) {
    Text whole = {.arena = arena};
    ir_print(&whole, ir_module_new(arena));
    whole.length = strcspn(whole.data, "\n"); // the version alone
    text_format(&whole, " %s\n", text);
    for (char *at = whole.data; (at = strstr(at, "; "));) *at = '\n';
    manifest_add(&whole);
    return ir_parse(arena, whole.data, error);
}

IrModule *module_parse(Arena *arena, const char *text) {
    const char *error;
    IrModule *module = module_try(arena, text, &error);
    cr_assert(module, "%s in:\n%s", error, text);
    return module;
}

const char *function_print(Arena *arena, const IrFunction *function) {
    Text text = {.arena = arena};
    ir_print_function(&text, function);
    return text.data;
}
