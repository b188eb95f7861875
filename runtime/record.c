#include "runtime/record.h"

#include "runtime/error.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// One write a line keeps the lines of several threads or processes apart.
kcc_status record_choice(Arena *scratch, const ImageChoice *choice) {
    const char *path = secure_getenv("KCC_TUNE_RECORD");
    if (!path || !*path) return KCC_OK;
    Text line = {.arena = scratch};
    choice_write(&line, choice);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    bool is_written = file >= 0 && file_write(file, (Bytes){line.data, line.length});
    int error = errno;
    if (file >= 0) close(file);
    return is_written ? KCC_OK
                      : fail(KCC_ERROR_FILE, "cannot write KCC_TUNE_RECORD '%s': %s", path, strerror(error));
}
