// Each thread's last message lives on the heap, since a compiler's diagnostics have no bound.
#include "runtime/core/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_key_t message_key;
static bool has_key;
static char lost_message[] = "out of host memory"; // stands in for one that there is no room for

static void message_free(void *message) {
    if (message != lost_message) free(message);
}

static void message_key_create(void) { has_key = pthread_key_create(&message_key, message_free) == 0; }

static char *message_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, message_key_create);
    return has_key ? pthread_getspecific(message_key) : NULL;
}

static void message_replace(char *message) {
    char *old = message_get();
    message_free(has_key && pthread_setspecific(message_key, message) == 0 ? old : message);
}

static void message_format(const char *format, va_list arguments) {
    int error = errno;
    char *message = NULL;
    message_replace(vasprintf(&message, format, arguments) < 0 ? lost_message : message);
    errno = error;
}

void error_set(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    message_format(format, arguments);
    va_end(arguments);
}

kcc_status kcc_fail(kcc_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    message_format(format ? format : "", arguments);
    va_end(arguments);
    return status;
}

char *error_set_aside(void) {
    char *message = message_get();
    if (message) pthread_setspecific(message_key, NULL);
    return message;
}

void error_put_back(char *message) { message_replace(message); }

kcc_status error_put_back_unless(kcc_status status, char *message) {
    if (status == KCC_OK)
        error_put_back(message);
    else
        message_free(message);
    return status;
}

const char *kcc_last_error(void) {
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
