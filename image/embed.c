// Writes the manifest into PTX, and finds it again in PTX or in a cubin, which is an ELF file. Images come
// from disk, so every offset is checked.
#include "image/embed.h"

#include <elf.h>
#include <string.h>

static const char declaration[] = "\n.visible .global .align 1 .b8 " IMAGE_MANIFEST_SYMBOL "[";
static const char damaged[] = "the image is damaged or cut short";

enum { BYTES_PER_LINE = 32 };

void embed_manifest(Text *ptx, const ImageManifest *manifest) {
    Text text = {.arena = ptx->arena};
    manifest_write(&text, manifest);
    text_format(ptx, "%s%zu] = {", declaration, text.length);
    for (size_t i = 0; i < text.length; i++) {
        unsigned byte = (unsigned char)text.data[i];
        char digits[] = {(char)('0' + byte / 100), (char)('0' + byte / 10 % 10), (char)('0' + byte % 10),
                         ','};
        size_t skipped = byte < 10 ? 2 : byte < 100; // a leading zero would mean octal
        if (i % BYTES_PER_LINE == 0) text_add(ptx, "\n");
        text_append(ptx, digits + skipped, sizeof digits - skipped - (i + 1 == text.length));
    }
    text_add(ptx, "};\n");
}

static const char *ptx_extract(Text *text, const char *ptx, size_t size) {
    const char *end = ptx + size, *cursor = memmem(ptx, size, declaration, sizeof declaration - 1);
    if (!cursor) return NULL;
    cursor = memchr(cursor, '{', (size_t)(end - cursor));
    if (!cursor) return damaged;
    for (unsigned byte = 0; ++cursor < end;) {
        if (*cursor >= '0' && *cursor <= '9') byte = byte * 10 + (unsigned)(*cursor - '0');
        if (*cursor != ',' && *cursor != '}') continue;
        text_append(text, &(char){(char)byte}, 1);
        if (*cursor == '}') return NULL;
        byte = 0;
    }
    return damaged;
}

typedef struct FileRange {
    const char *data; // NULL if the range was outside its file
    uint64_t size;
} FileRange;

static FileRange range_slice(FileRange whole, uint64_t offset, uint64_t size) {
    if (!whole.data || offset > whole.size || size > whole.size - offset) return (FileRange){0};
    return (FileRange){whole.data + offset, size};
}

static bool range_read(FileRange table, uint64_t index, void *entry, size_t size) {
    FileRange slice = range_slice(table, index * size, size);
    if (slice.data) memcpy(entry, slice.data, size);
    return slice.data;
}

static FileRange section_range(FileRange file, FileRange sections, uint64_t index) {
    Elf64_Shdr section;
    if (!range_read(sections, index, &section, sizeof section)) return (FileRange){0};
    return range_slice(file, section.sh_offset, section.sh_size);
}

static const char *symbols_extract(Text *text, FileRange file, FileRange sections, const Elf64_Shdr *table) {
    FileRange symbols = range_slice(file, table->sh_offset, table->sh_size);
    FileRange names = section_range(file, sections, table->sh_link);
    if (!symbols.data || !names.data) return damaged;
    Elf64_Sym symbol;
    for (uint64_t i = 0; range_read(symbols, i, &symbol, sizeof symbol); i++) {
        FileRange name = range_slice(names, symbol.st_name, sizeof IMAGE_MANIFEST_SYMBOL);
        if (!name.data || memcmp(name.data, IMAGE_MANIFEST_SYMBOL, name.size) != 0) continue;
        FileRange value =
            range_slice(section_range(file, sections, symbol.st_shndx), symbol.st_value, symbol.st_size);
        if (!value.data) return damaged;
        text_append(text, value.data, value.size);
        break;
    }
    return NULL;
}

static const char *cubin_extract(Text *text, FileRange file) {
    Elf64_Ehdr header;
    if (!range_read(file, 0, &header, sizeof header)) return damaged;
    FileRange sections = range_slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    FileRange segments = range_slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    if (!sections.data || !segments.data) return damaged;
    Elf64_Shdr section;
    for (uint64_t i = 0; range_read(sections, i, &section, sizeof section); i++)
        if (section.sh_type == SHT_SYMTAB) return symbols_extract(text, file, sections, &section);
    return NULL;
}

const char *embed_extract(Arena *arena, const void *image, size_t size, ImageManifest *manifest,
                          bool *found) {
    Text text = {.arena = arena};
    bool is_cubin = size >= SELFMAG && memcmp(image, ELFMAG, SELFMAG) == 0;
    const char *error =
        is_cubin ? cubin_extract(&text, (FileRange){image, size}) : ptx_extract(&text, image, size);
    *found = text.length > 0;
    if (error || !*found) return error;
    const char *cursor = text.data;
    return manifest_read(arena, &cursor, manifest);
}
