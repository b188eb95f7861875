#include "image/signature.h"

static void parameter_write(Text *text, const ImageParameter *parameter) {
    bool is_const = parameter->kind != IMAGE_BY_VALUE && !parameter->writable;
    text_format(text, "%s%s %s%s", is_const ? "const " : "", parameter->type.name,
                parameter->kind == IMAGE_POINTER ? "*" : "", parameter->name);
    for (uint32_t i = 0; i < parameter->rank; i++) text_format(text, "[%s]", parameter->extents[i].text);
}

void signature_write(Text *text, const ImageKernel *kernel) {
    text_format(text, "%s(", kernel->name);
    vec_each (parameter, &kernel->parameters) {
        if (parameter > kernel->parameters.items) text_add(text, ", ");
        parameter_write(text, parameter);
    }
    text_add(text, ")");
}
