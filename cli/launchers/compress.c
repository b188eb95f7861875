// The images that are frames of Zstandard. Uncompressed, they would take the host's compiler longer to read
// than kcc takes to build them.
#include "cli/launchers/launchers.h"
#include "support/field.h"

#include <zstd.h>

enum { LEAST_BYTES = 32 << 10 }; // a smaller image loads sooner as it is

static void image_compress(Arena *arena, kcc_image *image) {
    size_t room = ZSTD_compressBound(image->size);
    unsigned char *frame = arena_array(arena, unsigned char, room);
    image->size = ZSTD_compress(frame, room, image->data, image->size, ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(image->size)) arena_exhausted();
    image->data = frame;
}

// One image has all of a kernel's for one architecture, as fields, since they have much in common.
void candidates_add(Launchers *launchers, const CompilerResult *result, int kind, Arch arch) {
    Text fields = {.arena = launchers->arena};
    vec_each (candidate, &result->candidates) {
        Bytes code = kind == KCC_IMAGE_CANDIDATE_PTX ? candidate->ptx : candidate->cubin;
        field_add(&fields, code.data, code.size);
        if (candidate < &vec_last(&result->candidates) && strcmp(candidate[1].symbol, candidate->symbol) == 0)
            continue;
        const char *symbol = arena_string(launchers->arena, candidate->symbol, strlen(candidate->symbol));
        vec_push(launchers->arena, &launchers->images,
                 (kcc_image){kind, (int)arch.number, arch.suffix, symbol, (const unsigned char *)fields.data,
                             fields.length});
        image_compress(launchers->arena, &vec_last(&launchers->images));
        fields.length = 0;
    }
}

void images_compress(Launchers *launchers) {
    vec_each (image, &launchers->images) {
        bool is_general =
            image->kind == KCC_IMAGE_CUBIN || image->kind == KCC_IMAGE_PTX || image->kind == KCC_IMAGE_IR;
        if (is_general && image->size >= LEAST_BYTES && image->size <= KCC_IMAGE_MOST_UNPACKED)
            image_compress(launchers->arena, image);
    }
}
