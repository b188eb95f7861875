// The images that hold candidates. One has all of a kernel's for one architecture, as fields in a frame of
// Zstandard: they have much in common, and uncompressed they would take the host's compiler longer to read
// than kcc takes to build them.
#include "cli/launchers/launchers.h"
#include "support/field.h"

#include <zstd.h>

static void image_compress(Launchers *launchers, kcc_image image, const Text *fields) {
    size_t room = ZSTD_compressBound(fields->length);
    unsigned char *frame = arena_array(launchers->arena, unsigned char, room);
    image.data = frame;
    image.size = ZSTD_compress(frame, room, fields->data, fields->length, ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(image.size)) arena_exhausted();
    vec_push(launchers->arena, &launchers->images, image);
}

void candidates_add(Launchers *launchers, const CompilerResult *result, int kind, Arch arch) {
    Text fields = {.arena = launchers->arena};
    vec_each (candidate, &result->candidates) {
        Bytes code = kind == KCC_IMAGE_CANDIDATE_PTX ? candidate->ptx : candidate->cubin;
        field_add(&fields, code.data, code.size);
        if (candidate < &vec_last(&result->candidates) && strcmp(candidate[1].symbol, candidate->symbol) == 0)
            continue;
        const char *symbol = arena_string(launchers->arena, candidate->symbol, strlen(candidate->symbol));
        image_compress(launchers, (kcc_image){kind, (int)arch.number, arch.suffix, .choice = symbol},
                       &fields);
        fields.length = 0;
    }
}
