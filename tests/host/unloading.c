// A program that loads libkcc as a plug-in, and unloads it while a device and a thread's message remain.
//   unloading_host LIBRARY
#include <dlfcn.h>
#include <err.h>
#include <kcc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

static kcc_device *device;

static void *library_use(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) errx(1, "%s", dlerror());
    kcc_module *module = NULL;
    kcc_kernel *kernel = NULL;
    if (CALL(kcc_device_close, device) || CALL(kcc_device_open, NULL, &device) ||
        CALL(kcc_module_compile, device, "[kernel] void k(void) {}", NULL, &module) ||
        CALL(kcc_module_kernel, module, "k", &kernel) ||
        CALL(kcc_launch_with, kernel, KCC_CONFIG(.threads = {1 << 20}), NULL, 0) || !CALL(kcc_sync, NULL))
        errx(1, "%s", CALL(kcc_last_error, ));
    if (dlclose(library) != 0) errx(1, "%s", dlerror());
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "usage: unloading_host LIBRARY");
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, library_use, argv[1]) || pthread_join(thread, NULL))
            errx(1, "cannot run a thread");
    }
    int status = 1;
    pid_t child = fork(); // which calls the library's handler
    if (child == 0) _exit(0);
    return waitpid(child, &status, 0) != child || status != 0;
}
