#include "runtime/core/environment.h"

#include "support/vec.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static _Thread_local char **adopted;

static char **environment_entries(void) { return adopted ? adopted : environ; }

const char *environment_get(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environment_entries(); entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return (*entry)[length + 1] && !getauxval(AT_SECURE) ? *entry + length + 1 : NULL;
    return NULL;
}

char **environment_copy(Arena *arena) {
    Vec(char *) copies = {0};
    for (char **entry = environment_entries(); entry && *entry; entry++)
        vec_push(arena, &copies, arena_string(arena, *entry, strlen(*entry)));
    vec_push(arena, &copies, NULL);
    return copies.items;
}

void environment_adopt(char **copy) { adopted = copy; }
