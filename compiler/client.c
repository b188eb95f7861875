// Finds, identifies and loads the compiler's libraries. Programs that never compile link only this.
#include "compiler/compiler.h"
#include "compiler/libraries.h"
#include "nvvm/toolkit.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];

static void folder_find(void) {
    static const char beside[] = "/../lib";
    Dl_info info;
    struct link_map *self = NULL;
    dladdr1(folder, &info, (void **)&self, RTLD_DL_LINKMAP);
    // The loader's own record stays right after a change of directory.
    if (self && self->l_name[0] && dlinfo(self, RTLD_DI_ORIGIN, folder) == 0) return;
    ssize_t length = readlink("/proc/self/exe", folder, sizeof folder - sizeof beside);
    char *slash = length > 0 ? memrchr(folder, '/', (size_t)length) : NULL;
    if (slash) memcpy(slash, beside, sizeof beside);
}

const char *library_folder(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, folder_find);
    return folder;
}

const void *library_load(LibraryTable *loaded, const char *name, const char *symbol) {
    static pthread_mutex_t error_lock = PTHREAD_MUTEX_INITIALIZER;
    if (loaded->table) return loaded->table;
    char path[PATH_MAX + NAME_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", library_folder(), name);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL), *table = library ? dlsym(library, symbol) : NULL;
    if (table) return loaded->table = table;
    const char *reason = dlerror();
    pthread_mutex_lock(&error_lock);
    if (!*loaded->error)
        (void)snprintf(loaded->error, sizeof loaded->error, "kcc's compiler cannot be loaded: %s", reason);
    pthread_mutex_unlock(&error_lock);
    return NULL;
}

const Compiler *compiler_open(const char **error) {
    static LibraryTable compiler;
    const Compiler *table = library_load(&compiler, LIBRARY_COMPILER, LIBRARY_COMPILER_SYMBOL);
    if (table && table->version == COMPILER_TABLE_VERSION) return table;
    *error = table ? LIBRARY_COMPILER " belongs to another version of kcc" : compiler.error;
    return NULL;
}

// The head of a library holds its build id. Size and time stand in where there is none.
static bool file_identify(Text *identity, const char *path) {
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    char head[1024];
    struct stat status = {0};
    ssize_t length = fstat(file, &status) == 0 ? read(file, head, sizeof head) : -1;
    close(file);
    if (length < 0) return false;
    text_format(identity, "%lld %lld ", (long long)status.st_size, (long long)status.st_mtime);
    text_append(identity, head, (size_t)length);
    return true;
}

static void processor_identify(Text *identity) {
    text_format(identity, "%lx %lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(leaves[i][0], leaves[i][1], &a, &b, &c, &d);
        text_format(identity, " %x %x %x %x", a, i ? b : 0, c, d); // the first b names the core
    }
}

bool compiler_identify(Text *identity, uint32_t target) {
    Arena *arena = identity->arena;
    if (!file_identify(identity, arena_format(arena, "%s/" LIBRARY_COMPILER, library_folder()))) return false;
    Toolkit toolkit;
    if (target == COMPILER_CPU) {
        file_identify(identity, arena_format(arena, "%s/" LIBRARY_JIT, library_folder()));
        processor_identify(identity);
    } else if (!toolkit_find(arena, library_folder(), &toolkit)) {
        file_identify(identity, toolkit.nvvm);
        file_identify(identity, toolkit.jit_link);
    }
    return true;
}
