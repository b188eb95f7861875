// Both ends come from one build of kcc, which the version confirms, so structs travel as they are.
#include "runtime/tuner/compile_job.h"

#include "support/field.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool text_send(int file, const Text *text) {
    return file_write(file, (Bytes){text->data, text->length});
}

static Bytes rest_read(Arena *arena, int file, size_t offset) {
    struct stat status;
    if (fstat(file, &status) != 0 || (size_t)status.st_size <= offset) return (Bytes){0};
    size_t size = (size_t)status.st_size - offset;
    void *data = arena_allocate(arena, 1, size);
    return pread(file, data, size, (off_t)offset) == (ssize_t)size ? (Bytes){data, size} : (Bytes){0};
}

size_t compile_job_send(Arena *scratch, int file, const CompileJob *job) {
    const CompilerVariant *variant = job->request.variant;
    Text text = {.arena = scratch};
    field_add_string(&text, KCC_VERSION_TEXT);
    field_add(&text, job, sizeof *job);
    field_add(&text, variant, sizeof *variant);
    field_add(&text, variant->facts.slots, variant->facts.slot_count * sizeof(ImageSlotFact));
    field_add_string(&text, variant->symbol);
    field_add_string(&text, job->request.only);
    field_add_string(&text, job->request.path);
    field_add_string(&text, job->request.text);
    return text_send(file, &text) ? text.length : 0;
}

bool compile_job_receive(Arena *arena, int file, CompileJob *job) {
    Bytes rest = rest_read(arena, file, 0);
    const char *version = field_take(&rest).data;
    CompilerVariant *variant = arena_new(arena, CompilerVariant);
    if (!version || strcmp(version, KCC_VERSION_TEXT) != 0 || !field_copy(&rest, job, sizeof *job) ||
        !field_copy(&rest, variant, sizeof *variant))
        return false;
    Bytes slots = field_take(&rest);
    variant->facts.slots = slots.data;
    variant->plan = NULL;
    variant->symbol = field_take(&rest).data;
    job->request.variant = variant;
    Bytes only = field_take(&rest);
    job->request.only = only.size ? only.data : NULL;
    job->request.path = field_take(&rest).data;
    job->request.text = field_take(&rest).data;
    return job->request.text && slots.size == variant->facts.slot_count * sizeof(ImageSlotFact);
}

bool reply_send(Arena *scratch, int file, const CompileReply *reply) {
    Text packed = {.arena = scratch}, text = packed;
    if (!reply->error) build_pack(&packed, &reply->build);
    field_add(&text, &reply->key, sizeof reply->key);
    field_add_string(&text, reply->error);
    field_add(&text, packed.data, packed.length);
    return text_send(file, &text);
}

bool reply_receive(int file, size_t offset, CompileReply *reply) {
    Bytes rest = rest_read(&reply->build.arena, file, offset);
    if (!field_copy(&rest, &reply->key, sizeof reply->key)) return false;
    const char *reason = field_take(&rest).data;
    Bytes packed = field_take(&rest);
    reply->error = packed.size ? NULL : reason;
    return packed.data && (!packed.size || build_unpack(packed, &reply->build));
}
