// Fuzzes the kcc command's words and settings. An input is a command line, as a shell would take it but with
// no quoting: settings, then words. After the byte 0x1C may come the text of the file `record`. It runs in a
// scratch folder that no word can leave, writes no output, makes no machine code and starts no program.
#include "cli/run/picture.h"
#include "cli/subcommands.h"
#include "cli/tune/tune.h"
#include "support/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/inert.h"
#include "tests/fuzz/scratch.h"

#include <errno.h>
#include <getopt.h>

enum { MOST_WORDS = 32 };

static const char *const settings[] = {"KCC_CACHE_MB",    "KCC_DEVICE", "KCC_LOG", "KCC_TUNE",
                                       "KCC_TUNE_RECORD", "NO_COLOR",   "TERM"};

typedef struct Run {
    Arena arena;
    char *words[MOST_WORDS + 1];
    int count, status;
    bool is_internal_error;
    kcc_device *device;
} Run;

static Run *current; // NULL between inputs

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
_Noreturn void __real_exit(int status);
size_t __real_files_replace(const NewFile *files, size_t count, unsigned mode);
kcc_status __real_kcc_device_open(const char *id, kcc_device **device);
kcc_status __real_kcc_device_close(kcc_device *device);
const Compiler *__real_compiler_open(const char **error);

_Noreturn void __wrap_exit(int status) {
    if (!current) __real_exit(status);
    current->status = status;
    arena_exhausted(); // which leaves the run
}

int __wrap_posix_spawn(void) { return ENOENT; }
int __wrap_posix_spawnp(void) { return ENOENT; }

// The cache's entries are written, since they spare most runs a compile.
size_t __wrap_files_replace(const NewFile *files, size_t count, unsigned mode) {
    return current ? count : __real_files_replace(files, count, mode);
}

kcc_status __wrap_kcc_device_open(const char *id, kcc_device **device) {
    kcc_status status = __real_kcc_device_open(id, device);
    if (status == KCC_OK && kcc_device_describe(*device)->is_gpu) {
        __real_kcc_device_close(*device);
        status = __real_kcc_device_open("cpu", device);
    }
    if (status == KCC_OK) device_make_inert(*device);
    if (current) current->device = *device;
    return status;
}

kcc_status __wrap_kcc_device_close(kcc_device *device) {
    return current ? KCC_OK : __real_kcc_device_close(device);
}

static CompilerStatus compile_without_code(const CompilerRequest *request, CompilerResult *result) {
    CompilerRequest lesser = *request;
    if (lesser.emit > COMPILER_EMIT_IR) lesser.emit = COMPILER_EMIT_NOTHING;
    const char *error;
    const Compiler *compiler = __real_compiler_open(&error);
    fuzz_require(compiler, "%s", error);
    CompilerStatus status = compiler->compile(&lesser, result);
    current->is_internal_error |= status == COMPILER_INTERNAL_ERROR;
    return status;
}

const Compiler *__wrap_compiler_open(const char **error) {
    static const Compiler lesser = {.compile = compile_without_code};
    (void)error;
    return &lesser;
}
// NOLINTEND(bugprone-reserved-identifier)

static void files_make(void *arena) {
    Text source = {.arena = arena};
    fuzz_require(file_read(AT_FDCWD, FUZZ_SOURCE, &source), "cannot read " FUZZ_SOURCE);
    scratch_write("k.kc", source.data, source.length);
    Array picture = array_create(arena, KCC_U8, KCC_SHAPE(2, 2, 3));
    Bytes encoded = picture_encode(arena, &picture, (PictureSave){.path = "in.png"});
    scratch_write("in.png", encoded.data, encoded.size);
    kcc_device *device;
    kcc_tensor *tensor;
    fuzz_require(!kcc_device_open("cpu", &device) &&
                     !kcc_tensor_create(device, KCC_F32, KCC_SHAPE(3), &tensor) &&
                     !kcc_tensor_save(tensor, "in.npy") && !kcc_device_close(device),
                 "%s", kcc_last_error());
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    scratch_enter();
    setenv("KCC_CACHE_DIR", "../cache", true);
    Arena arena = {0};
    fuzz_require(arena_try(files_make, &arena) && freopen("/dev/null", "w", stdout), "cannot start");
    arena_free(&arena);
    return 0;
}

static bool setting_apply(const char *word) {
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        size_t length = strlen(settings[i]);
        if (strncmp(word, settings[i], length) == 0 && word[length] == '=')
            return setenv(settings[i], word + length + 1, true) == 0;
    }
    return false;
}

// With no slashes, a path reaches no further than the folder's parent. A tab stands for a space within a
// word.
static void line_split(Run *run, char *line) {
    for (size_t i = 0; i < COUNT_OF(settings); i++) unsetenv(settings[i]);
    setenv("KCC_DEVICE", "cpu", true);
    run->words[run->count++] = "kcc";
    for (char *word; run->count < MOST_WORDS && (word = strsep(&line, " \n"));) {
        for (char *at = word; *at; at++) *at = *at == '/' ? '_' : *at == '\t' ? ' ' : *at;
        if (*word && (run->count > 1 || !setting_apply(word)))
            run->words[run->count++] = arena_string(&run->arena, word, strlen(word));
    }
}

static void run_work(void *context) {
    Run *run = context;
    optind = 0; // getopt starts afresh
    run->status = command_dispatch(&run->arena, run->count, run->words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Run run = {.status = -1};
    char *record = arena_string(&run.arena, (const char *)data, size), *messages = NULL;
    line_split(&run, strsep(&record, "\x1C"));
    if (record) scratch_write("record", record, strlen(record));
    FILE *errors = stderr;
    size_t length;
    stderr = open_memstream(&messages, &length);
    current = &run;
    (void)arena_try(run_work, &run);
    current = NULL;
    kcc_device_close(run.device);
    (void)fclose(stderr);
    stderr = errors;
    fuzz_require((run.status >= 0 && run.status <= EXIT_USAGE) || run.status == EXIT_NOT_FOUND,
                 "the status is %d: %s", run.status, messages);
    fuzz_require(!run.status || strstr(messages, "error"), "a failure has no message: %s", messages);
    fuzz_require(!run.is_internal_error, "%s", messages);
    if (record) remove("record");
    free(messages);
    arena_free(&run.arena);
    return 0;
}
