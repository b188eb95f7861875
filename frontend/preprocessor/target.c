// The macros that tell CUDA's device code which architecture it is built for.
#include "frontend/preprocessor/state.h"

// Device code must see some GPU, so the cpu poses as the oldest that kcc targets. The toolkit's headers have
// PTX for that one: cuRAND's have C for an older GPU, and those of the small floats for the host.
enum { CPU_CUDA_ARCH = 750, PLAIN_CUDA_ARCH = 500 };

static const OpenFile *toolkit_file(const Preprocessor *pp) {
    return pp->files.count && vec_last(&pp->files).contents->is_toolkits ? &vec_last(&pp->files) : NULL;
}

uint32_t target_cuda_arch(const Preprocessor *pp) {
    return pp->options->arch ? pp->options->arch * 10 : toolkit_file(pp) ? PLAIN_CUDA_ARCH : CPU_CUDA_ARCH;
}

bool target_poses_as_host(Preprocessor *pp) {
    if (!toolkit_file(pp) || !strstr(strrchr(toolkit_file(pp)->path, '/'), "cuda_fp")) return false;
    pp->result.used_arch = true;
    return !pp->options->arch;
}

uint32_t target_macro_value(Preprocessor *pp, const Name *name) {
    static const char prefix[] = "__CUDA_ARCH_";
    if (!pp->options->cuda || strncmp(name->text, prefix, sizeof prefix - 1) != 0) return 0;
    const char *rest = name->text + sizeof prefix - 1;
    char suffix = pp->options->arch_suffix;
    pp->result.used_arch = true; // even if it is not defined for this one
    if (!strcmp(rest, "LIST__") || (suffix && !strcmp(rest, "FAMILY_SPECIFIC__")) ||
        (suffix == 'a' && !strcmp(rest, "SPECIFIC__")))
        return target_cuda_arch(pp);
    return suffix == 'a' && !strcmp(rest, arena_format(pp->arena, "FEAT_SM%u_ALL", pp->options->arch));
}
