// Atomic replacement of a file. A draft is a temporary file in the same folder, which then takes its name.
// These functions set errno on failure.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct Draft {
    int folder;              // borrowed
    const char *target;      // the file's name there
    int file;                // open for writing
    char name[NAME_MAX + 1]; // "" while it has none
    enum { DRAFT_PENDING, DRAFT_CREATED, DRAFT_SWAPPED, DRAFT_RENAMED } state;
} Draft;

// The file gets `mode`, less the umask. Only after success must the draft be closed.
bool draft_open(Draft *draft, int folder, const char *target, unsigned mode);

// Takes over the owner, the permissions and the attributes of the file at `path`, as far as this user may.
void draft_inherit(const Draft *draft, const char *path, const struct stat *old);

// Gives the draft its target's name, in one step.
bool draft_commit(Draft *draft);

// Puts back what a commit replaced, where the file system has kept it.
void draft_revert(Draft *draft);

// Removes a draft that is not committed, or else the file that it replaced. Keeps errno.
void draft_close(Draft *draft);

// Removes a folder's entry if it is a draft whose writer has died.
void draft_reap(int folder, const char *name);

// The same for all of a folder's entries.
void drafts_sweep(int folder);
