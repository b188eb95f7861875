// nvcc lets libNVVM and the assembler fuse any multiplication with an addition, within libdevice too. kcc
// forbids that, since what they fuse depends on the code around it, and variants would then differ in bits.
// But a few of libdevice's functions give other last bits unfused. The choice holds for a whole compilation,
// so these get one of their own. The assembler inlines no function, so every caller runs the same code.
#include "nvvm/fused_math.h"

#include <string.h>

#define LIBDEVICE_PREFIX "__nv_"
#define FUSED_PREFIX "kcc_fused_"

static const char *const fused_names[] = {"pow", "tgamma", "j0", "j1", "y0", "y1", "jn", "yn", "jnf"};

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static void attribute_add(LLVMValueRef function, const char *name) {
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
}

static void wrapper_write(Writer *writer, LLVMValueRef function, const char *name) {
    Text list = {.arena = writer->text->arena};
    Writer parameters = {.text = &list};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        writer_print(&parameters, "%s%T %sp%u", i ? ", " : "", LLVMTypeOf(LLVMGetParam(function, i)), "%", i);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    writer_print(writer, "declare %T @" LIBDEVICE_PREFIX "%s(%s)\n", type, name, list.data);
    writer_print(writer, "define %T @" FUSED_PREFIX "%s(%s) {\n", type, name, list.data);
    writer_print(writer, "  %sr = call %T @" LIBDEVICE_PREFIX "%s(%s)\n  ret %T %sr\n}\n", "%", type, name,
                 list.data, type, "%");
}

void fused_math_extract(NvvmJob *job, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS]) {
    Writer writer = {.text = &job->fused_source};
    for (size_t i = 0; i < COUNT_OF(fused_names); i++) {
        const char *name = fused_names[i], *own = arena_format(job->arena, FUSED_PREFIX "%s", name);
        LLVMValueRef function =
            LLVMGetNamedFunction(module, arena_format(job->arena, LIBDEVICE_PREFIX "%s", name));
        if (!function) continue;
        if (!job->fused_source.length) writer_target(&writer, module);
        wrapper_write(&writer, function, name);
        LLVMSetValueName2(function, own, strlen(own));
        attribute_add(function, "nounwind");
        attribute_add(function, "memory"); // of zero, for none
    }
    if (!job->fused_source.length) return;
    writer_version(&writer, version);
    job->uses_libdevice = false; // loading it is much of a small compilation
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        job->uses_libdevice |= starts_with(LLVMGetValueName2(at, &(size_t){0}), LIBDEVICE_PREFIX);
}

// Leaves out the linkage of the fused functions, so that they are private to the module.
static void lines_copy(Text *to, const char *from, const char *linkage) {
    for (size_t length; *from; from += length) {
        if (starts_with(from, linkage) &&
            memmem(from, strcspn(from, "\n"), " " FUSED_PREFIX, strlen(" " FUSED_PREFIX)))
            from += strlen(linkage);
        length = strcspn(from, "\n");
        length += from[length] == '\n';
        text_append(to, from, length);
    }
}

// libdevice's own helpers and tables may be in both, so those of the functions get other names.
void fused_math_link(Text *ptx, const Text *functions) {
    static const char last_directive[] = ".address_size 64\n";
    Text linked = {.arena = ptx->arena}, renamed = {.arena = ptx->arena};
    for (const char *at = strstr(functions->data, last_directive) + strlen(last_directive); *at; at++) {
        if (starts_with(at, "__internal_") || starts_with(at, "__cudart_")) text_add(&renamed, "kcc");
        text_append(&renamed, at, 1);
    }
    lines_copy(&linked, ptx->data, ".extern ");
    lines_copy(&linked, text_string(&renamed), ".visible ");
    *ptx = linked;
}
