// One file for each entry, renamed into place and checksummed, so that processes need no lock and a torn file
// is only a miss. Each writer also appends a byte to the usage file for each page that it adds. That file's
// length thus bounds the cache's size, and the folder is scanned only when it is time to evict.
#include "runtime/module/cache.h"

#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "runtime/core/log.h"
#include "support/draft.h"
#include "support/vec.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define ENTRY_ENDING ".entry"
#define USAGE_FILE "kcc.ledger"

enum { KEY_DIGITS = 32, NAME_SIZE = KEY_DIGITS + sizeof ENTRY_ENDING, PAGE = 4096 };
enum { DEFAULT_MEBIBYTES = 256 };

CacheKey cache_key(const void *description, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(description, size);
    return (CacheKey){hash.low64, hash.high64};
}

static size_t cache_limit(void) {
    const char *setting = environment_get("KCC_CACHE_MB");
    char *end = NULL;
    unsigned long mebibytes = setting ? strtoul(setting, &end, 10) : 0;
    bool is_valid = setting && end != setting && !*end && mebibytes <= UINT32_MAX;
    return (is_valid ? mebibytes : DEFAULT_MEBIBYTES) << 20;
}

static bool folder_name(char path[PATH_MAX]) {
    const char *own = environment_get("KCC_CACHE_DIR"), *xdg = environment_get("XDG_CACHE_HOME");
    const char *home = environment_get("HOME");
    int length = own                  ? snprintf(path, PATH_MAX, "%s", own)
                 : xdg && *xdg == '/' ? snprintf(path, PATH_MAX, "%s/kcc", xdg)
                 : home               ? snprintf(path, PATH_MAX, "%s/.cache/kcc", home)
                                      : -1;
    return length > 0 && length < PATH_MAX;
}

static void folder_create(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

// Entries hold code that will run, so a folder that another user can write is not used. Sets errno.
static int folder_open(bool create) {
    char path[PATH_MAX];
    errno = ENOENT;
    if (!folder_name(path)) return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && errno == ENOENT && create) {
        folder_create(path);
        folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    struct stat status;
    if (folder < 0) return -1;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    log_line("not using the cache in %s: other users can write to it", path);
    close(folder);
    errno = EPERM;
    return -1;
}

static const char *entry_name(CacheKey key, char name[NAME_SIZE]) {
    (void)snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 ENTRY_ENDING, key.high, key.low);
    return name;
}

static XXH128_hash_t entry_checksum(CacheKey key, Bytes value) {
    return XXH3_128bits_withSeed(value.data, value.size, key.low);
}

Bytes cache_get(Arena *arena, CacheKey key) {
    int folder = folder_open(false);
    if (folder < 0) return (Bytes){0};
    Text file = {.arena = arena};
    char name[NAME_SIZE];
    bool found = file_read(folder, entry_name(key, name), &file);
    close(folder);
    if (!found || file.length < sizeof(XXH128_hash_t)) return (Bytes){0};
    Bytes value = {file.data + sizeof(XXH128_hash_t), file.length - sizeof(XXH128_hash_t)};
    XXH128_hash_t checksum = entry_checksum(key, value);
    if (memcmp(file.data, &checksum, sizeof checksum) == 0) return value;
    log_line("the cache's entry %s is damaged", name);
    return (Bytes){0};
}

typedef struct Entry {
    const char *name;
    size_t bytes;
    struct timespec used;
} Entry;

typedef struct Scan {
    int folder;
    DIR *listing; // of `folder`, which it owns
    Arena arena;
    Vec(Entry) entries;
    size_t bytes;
} Scan;

static size_t pages_of(size_t bytes) { return (bytes + PAGE - 1) / PAGE; }

// Lists only kcc's own files, since the user may have named any folder. Removes what killed writers left.
static void scan_read(void *context) {
    Scan *scan = context;
    int folder = scan->folder;
    for (const struct dirent *file; (file = readdir(scan->listing));) {
        const char *name = file->d_name;
        bool is_entry =
            strspn(name, "0123456789abcdef") == KEY_DIGITS && !strcmp(name + KEY_DIGITS, ENTRY_ENDING);
        if (!is_entry) draft_reap(folder, name);
        struct stat status;
        if (!is_entry || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        Entry entry = {arena_string(&scan->arena, name, strlen(name)), pages_of(status.st_size) * PAGE,
                       status.st_atime >= status.st_mtime ? status.st_atim : status.st_mtim};
        vec_push(&scan->arena, &scan->entries, entry);
        scan->bytes += entry.bytes;
    }
}

static int entry_compare(const void *left, const void *right) {
    struct timespec a = ((const Entry *)left)->used, b = ((const Entry *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

// Removes the least recently used entries until `allowed` bytes are left, and counts what remains. Closes
// `folder`. Returns false, with errno set, if something could not be read or removed.
static bool folder_shrink(int folder, size_t allowed, kcc_cache_info *left) {
    Scan scan = {.folder = folder, .listing = fdopendir(folder)};
    if (!scan.listing) {
        close(folder);
        return false;
    }
    int error = arena_try(scan_read, &scan) ? 0 : ENOMEM;
    if (scan.bytes > allowed) qsort(scan.entries.items, scan.entries.count, sizeof(Entry), entry_compare);
    while (scan.bytes > allowed) {
        Entry oldest = vec_pop(&scan.entries);
        if (unlinkat(folder, oldest.name, 0) != 0 && errno != ENOENT) error = errno;
        scan.bytes -= oldest.bytes;
    }
    left->entries = scan.entries.count;
    left->bytes = scan.bytes;
    closedir(scan.listing);
    arena_free(&scan.arena);
    errno = error;
    return !error;
}

// Returns the bytes that the usage file now accounts for.
static size_t usage_add(int usage, size_t bytes) {
    static const char marks[PAGE];
    for (size_t pages = pages_of(bytes); pages;) {
        Bytes some = {marks, pages < PAGE ? pages : PAGE};
        if (!file_write(usage, some)) return SIZE_MAX;
        pages -= some.size;
    }
    return (size_t)lseek(usage, 0, SEEK_CUR) * PAGE;
}

static void cache_account(int folder, size_t bytes, size_t limit) {
    int usage = openat(folder, USAGE_FILE, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (usage < 0) return;
    kcc_cache_info left;
    if (usage_add(usage, bytes) > limit &&
        folder_shrink(fcntl(folder, F_DUPFD_CLOEXEC, 0), limit / 4 * 3, &left) &&
        ftruncate(usage, (off_t)pages_of(left.bytes)) != 0)
        log_line("cannot update the cache's usage file: %s", strerror(errno));
    close(usage);
}

void cache_put(CacheKey key, Bytes value) {
    size_t limit = cache_limit();
    int folder = value.size < limit / 2 ? folder_open(true) : -1;
    if (folder < 0) return;
    XXH128_hash_t checksum = entry_checksum(key, value);
    char name[NAME_SIZE];
    Bytes parts[] = {{&checksum, sizeof checksum}, value};
    if (file_replace(folder, entry_name(key, name), parts, COUNT_OF(parts), S_IRUSR | S_IWUSR))
        cache_account(folder, sizeof checksum + value.size, limit);
    else
        log_line("cannot write to the cache: %s", strerror(errno));
    close(folder);
}

bool cache_lock(int *lock) {
    *lock = cache_limit() ? folder_open(true) : -1;
    if (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    close(*lock);
    return false;
}

void cache_unlock(int lock) {
    if (lock < 0) return;
    flock(lock, LOCK_UN); // a forked child may hold the descriptor too
    close(lock);
}

static kcc_status cache_scan(size_t allowed, kcc_cache_info *info) {
    *info = (kcc_cache_info){.limit_bytes = cache_limit()};
    if (!folder_name(info->path))
        return fail(KCC_ERROR_FILE, "the cache has no folder: set KCC_CACHE_DIR, XDG_CACHE_HOME or HOME");
    int folder = folder_open(false);
    if (folder >= 0 && allowed == 0) unlinkat(folder, USAGE_FILE, 0);
    if (folder < 0 ? errno == ENOENT : folder_shrink(folder, allowed, info)) return KCC_OK;
    return fail_file("cannot use the cache in '%s': %s", info->path,
                     folder < 0 && errno == EPERM ? "other users can write to it" : strerror(errno));
}

kcc_status kcc_cache_describe(kcc_cache_info *info) {
    REQUIRE(info);
    return cache_scan(SIZE_MAX, info);
}

kcc_status kcc_cache_clear(void) { return cache_scan(0, &(kcc_cache_info){0}); }
