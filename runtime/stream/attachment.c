// What libraries keep for a stream. The list only grows while the stream lives, so it needs no lock.
#include "runtime/core/device.h"

#include <stdlib.h>

struct Attachment {
    Attachment *next;
    const kcc_attachment *kind;
    void *data;
};

static Attachment *attachment_find(Attachment *attachment, const kcc_attachment *kind) {
    while (attachment && attachment->kind != kind) attachment = attachment->next;
    return attachment;
}

static void attachment_free(Attachment *attachment) {
    attachment->kind->destroy(attachment->data);
    free(attachment);
}

// Several threads may create the same kind at once, and all must end up with the same attachment.
static Attachment *attachment_publish(kcc_stream *stream, Attachment *added) {
    added->next = stream->attachments;
    Attachment *earlier;
    while (!(earlier = attachment_find(added->next, added->kind)))
        if (atomic_compare_exchange_weak(&stream->attachments, &added->next, added)) return added;
    attachment_free(added);
    return earlier;
}

static kcc_status attachment_add(kcc_stream *stream, const kcc_attachment *kind, Attachment **attachment) {
    Attachment *added = malloc(sizeof *added);
    if (!added) return fail_memory();
    *added = (Attachment){.kind = kind};
    kcc_status status = kind->create(stream, &added->data);
    if (status == KCC_OK)
        *attachment = attachment_publish(stream, added);
    else
        free(added);
    return status;
}

kcc_status kcc_stream_attachment(kcc_stream *stream, const kcc_attachment *kind, void **data) {
    REQUIRE_RESULT(data);
    REQUIRE(stream);
    REQUIRE(kind);
    REQUIRE(kind->create);
    REQUIRE(kind->destroy);
    TRY(device_check(stream->object.device));
    Attachment *attachment = attachment_find(stream->attachments, kind);
    if (!attachment) TRY(device_enter(stream->object.device));
    if (!attachment) TRY(attachment_add(stream, kind, &attachment));
    *data = attachment->data;
    return KCC_OK;
}

void stream_detach(kcc_stream *stream) {
    for (Attachment *newest; (newest = stream->attachments);) {
        stream->attachments = newest->next;
        attachment_free(newest);
    }
}
