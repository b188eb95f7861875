// An image's contents. No cubin, parts, PTX or IR begins as a frame of Zstandard does.
#include "runtime/module/bundle.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

Bytes bundle_image_read(Arena *arena, const kcc_image *image) {
    const uint32_t magic = ZSTD_MAGICNUMBER;
    if (image->size < sizeof magic || memcmp(image->data, &magic, sizeof magic) != 0)
        return (Bytes){arena_string(arena, (const char *)image->data, image->size), image->size};
    unsigned long long size = ZSTD_getFrameContentSize(image->data, image->size);
    if (size > KCC_IMAGE_MOST_UNPACKED) return (Bytes){0};
    void *contents = arena_allocate(arena, size + 1, 1);
    size_t result = ZSTD_decompress(contents, size, image->data, image->size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) arena_exhausted();
    return result == size ? (Bytes){contents, size} : (Bytes){0};
}
