#include "runtime/tuner/record.h"

#include "runtime/core/error.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

kcc_status record_choice(Arena *scratch, const ImageChoice *choice) {
    const char *path = secure_getenv("KCC_TUNE_RECORD");
    if (!path || !*path) return KCC_OK;
    Text line = {.arena = scratch};
    choice_write(&line, choice);
    if (file_append_line(path, (Bytes){line.data, line.length})) return KCC_OK;
    return fail(KCC_ERROR_FILE, "cannot write KCC_TUNE_RECORD '%s': %s", path, strerror(errno));
}
