// Fuzzes what the runtime reads back: the cache's entries past their checksum, the tuner's history, the
// manifest in PTX and cubins, a bundle's choices and the helper's messages. An input's first byte says which.
// So that a mutation need not mend lengths, `<` and `>` then stand for the start and end of a field
// (support/field.h).
#include "runtime/module/module.h"
#include "runtime/tuner/compile_job.h"
#include "support/field.h"
#include "tests/fuzz/cache/launches.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/inert.h"

#include <errno.h>
#include <kcc/bundle.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEEPEST_FIELD = 8 };

static kcc_device *device;
static Bytes entries; // the cache answers each look-up with the next of these fields

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. There is no disk and no compiler.
Bytes __wrap_cache_get(Arena *arena, CacheKey key) {
    (void)key;
    Bytes entry = field_take(&entries);
    return entry.size ? (Bytes){arena_copy(arena, entry.data, entry.size), entry.size} : (Bytes){0};
}

void __wrap_cache_put(CacheKey key, Bytes value) { (void)key, (void)value; }

bool __wrap_cache_lock(int *lock) {
    *lock = -1;
    return true;
}

CacheKey __wrap_cache_key(const void *description, size_t size) {
    (void)description, (void)size;
    CacheKey key;
    memcpy(&key, "the-compiler-key", sizeof key);
    return key;
}

bool __wrap_compiler_identify(Text *identity, uint32_t target) {
    (void)identity, (void)target;
    return true;
}

const Compiler *__wrap_compiler_open(const char **error) {
    *error = "there is no compiler";
    return NULL;
}

bool __real_file_read(int folder, const char *path, Text *text);

bool __wrap_file_read(int folder, const char *path, Text *text) {
    if (!entries.data) return __real_file_read(folder, path, text); // between inputs
    errno = *path ? ENOENT : EINVAL;
    return false;
}
// NOLINTEND(bugprone-reserved-identifier)

static Bytes fields_expand(Arena *arena, Bytes *rest, int depth) {
    Text text = {.arena = arena};
    while (rest->size) {
        char byte = *(const char *)rest->data;
        *rest = (Bytes){(const char *)rest->data + 1, rest->size - 1};
        if (byte == '>' && depth) break;
        if (byte == '<' && depth < DEEPEST_FIELD) {
            Bytes field = fields_expand(arena, rest, depth + 1);
            field_add(&text, field.data, field.size);
        } else {
            text_append(&text, &byte, 1);
        }
    }
    return (Bytes){text_string(&text), text.length};
}

static void entries_try(void) {
    kcc_module *module;
    if (kcc_module_compile(device, "", NULL, &module) == KCC_OK) module_exercise(device, module);
}

static void image_try(Bytes image) {
    kcc_module *module;
    if (kcc_module_load_image(device, image.data, image.size, &module) == KCC_OK)
        module_exercise(device, module);
}

// The fields are a cubin, its IR, a choice and its variant; then come the cache's entries.
static void bundle_try(void) {
    Bytes general = field_take(&entries), ir = field_take(&entries), choice = field_take(&entries),
          variant = field_take(&entries);
    if (!variant.data) return;
    int arch = device->info.arch;
    kcc_image images[] = {{KCC_IMAGE_CUBIN, arch, .data = general.data, .size = general.size},
                          {KCC_IMAGE_IR, arch, .data = ir.data, .size = ir.size},
                          {KCC_IMAGE_VARIANT, arch, 0, choice.data, variant.data, variant.size}};
    kcc_bundle bundle = {KCC_BUNDLE_VERSION, .name = "k.kc", .images = images,
                         .image_count = COUNT_OF(images)};
    kcc_kernel *kernel;
    if (kcc_bundle_kernel(&bundle, device, "k", &kernel) == KCC_OK) kernel_exercise(device, kernel);
    device->bundles = NULL;
}

static void message_try(Arena *arena, Bytes message) {
    int file = memfd_create("message", MFD_CLOEXEC);
    fuzz_require(write(file, message.data, message.size) == (ssize_t)message.size, "%s", strerror(errno));
    CompileJob job;
    Text text = {.arena = arena};
    if (compile_job_receive(arena, file, &job)) {
        const CompilerVariant *variant = job.request.variant;
        text_format(&text, "%s %s %s", job.request.path, job.request.text, variant->symbol);
        text_append(&text, (const char *)variant->facts.slots,
                    variant->facts.slot_count * sizeof(ImageSlotFact));
    }
    CompileReply reply = {0};
    if (reply_receive(file, 0, &reply))
        reply.error ? text_add(&text, reply.error) : build_pack(&text, &reply.build);
    arena_free(&reply.build.arena);
    close(file);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    unsetenv("KCC_TUNE"); // `now` would start helpers
    unsetenv("KCC_TUNE_RECORD");
    fuzz_require(kcc_device_open("cpu", &device) == KCC_OK, "%s", kcc_last_error());
    device_make_inert(device);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return -1;
    Arena arena = {0};
    Bytes rest = {data + 1, size - 1};
    entries = *data == 'I' ? (Bytes){"", 0} : fields_expand(&arena, &rest, 0);
    switch (*data) {
    case 'I': image_try(rest); break;
    case 'B': bundle_try(); break;
    case 'M': message_try(&arena, entries); break;
    default: entries_try();
    }
    entries = (Bytes){0};
    while (device->handles[HANDLE_PLAIN]) handle_free(device->handles[HANDLE_PLAIN]);
    arena_free(&arena);
    return 0;
}
