// Each thread's last message lives on the heap, since a compiler's diagnostics have no bound.
#include "runtime/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_key_t message_key;
static pthread_once_t message_once = PTHREAD_ONCE_INIT;
static _Thread_local bool message_lost;

static void message_key_create(void) { pthread_key_create(&message_key, free); }

static char *message_get(void) {
    pthread_once(&message_once, message_key_create);
    return pthread_getspecific(message_key);
}

void error_set(const char *format, ...) {
    char *old = message_get(), *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    message_lost = vasprintf(&message, format, arguments) < 0;
    va_end(arguments);
    if (message_lost) return;
    message_lost = pthread_setspecific(message_key, message) != 0;
    free(message_lost ? message : old);
}

char *error_set_aside(void) {
    char *message = message_get();
    if (message) pthread_setspecific(message_key, NULL);
    return message;
}

void error_put_back(char *message) {
    free(message_get());
    pthread_setspecific(message_key, message);
}

const char *kcc_last_error(void) {
    if (message_lost) return "out of host memory";
    const char *message = message_get();
    return message ? message : "";
}

const char *kcc_status_name(kcc_status status) {
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(KCC_OK),
        NAME(KCC_ERROR_ARGUMENT),
        NAME(KCC_ERROR_NOT_FOUND),
        NAME(KCC_ERROR_COMPILE),
        NAME(KCC_ERROR_MEMORY),
        NAME(KCC_ERROR_FILE),
        NAME(KCC_ERROR_UNAVAILABLE),
        NAME(KCC_ERROR_FAULT),
        NAME(KCC_ERROR_DEVICE),
        NAME(KCC_ERROR_TIMEOUT),
        NAME(KCC_ERROR_STOPPED),
    };
#undef NAME
    return (size_t)status < COUNT_OF(names) ? names[status] : "an unknown status";
}

const char *kcc_version(void) { return KCC_VERSION_TEXT; }

typedef struct Guarded {
    kcc_status (*work)(void *context);
    void *context;
    kcc_status status;
} Guarded;

static void guarded_run(void *context) {
    Guarded *guarded = context;
    guarded->status = guarded->work(guarded->context);
}

kcc_status error_guard(kcc_status (*work)(void *context), void *context) {
    Guarded guarded = {work, context, KCC_OK};
    return arena_try(guarded_run, &guarded) ? guarded.status : fail_memory();
}

bool log_is_on(void) {
    const char *setting = getenv("KCC_LOG");
    return setting && *setting && strcmp(setting, "0") != 0;
}

void log_line(const char *format, ...) {
    if (!log_is_on()) return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kcc: %s\n", line);
}
