// kcc-helper compiles one candidate for libkcc's tuner. As a process it can be killed at any moment, which a
// thread inside libNVVM cannot, and its crash costs the program only that candidate.
#include "runtime/tuner/compile_job.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NICENESS = 5 };

// Keeps the process out of the program's way.
static void process_confine(void) {
    closefrom(COMPILE_NOTICE_FILENO + 1); // an inherited pipe or lock would be held until the compile ends
    setrlimit(RLIMIT_CPU, &(struct rlimit){COMPILE_MOST_SECONDS, COMPILE_MOST_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

// Ties it to the program's life. False if that is already over.
static bool process_tie(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent;
}

// Goes on in a child, which libkcc does not know of. The parent stays, for libkcc to wait for or to kill.
static void process_detach(void) {
    pid_t child = fork();
    if (child == 0) close(COMPILE_NOTICE_FILENO);
    if (child <= 0) return;
    (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    _exit(0);
}

static void notice_send(void) {
    double seconds = (double)clock() / CLOCKS_PER_SEC;
    (void)file_write(COMPILE_NOTICE_FILENO, (Bytes){&seconds, sizeof seconds});
}

static void job_run(void *context) {
    int *exit_status = context;
    Arena arena = {0};
    CompileJob job;
    if (!compile_job_receive(&arena, STDIN_FILENO, &job)) {
        (void)fputs("kcc-helper is run by libkcc " KCC_VERSION_TEXT ", and has no use of its own\n", stderr);
        *exit_status = 2;
        return;
    }
    process_confine();
    if (job.may_outlive)
        process_detach();
    else if (!process_tie(job.parent))
        return;
    CompileReply reply = {0};
    kcc_status status = build_obtain(&job.request, job.uses_cache, &reply.build);
    if (status == KCC_ERROR_MEMORY) return; // no fault of the candidate's
    if (status != KCC_OK) reply.error = kcc_last_error();
    if (job.uses_cache) (void)build_key(&arena, &job.request, &reply.key);
    *exit_status = !reply_send(&arena, STDIN_FILENO, &reply);
    if (!job.may_outlive) notice_send();
}

int main(void) {
    int exit_status = 1;
    (void)arena_try(job_run, &exit_status);
    _exit(exit_status); // nothing needs the libraries' destructors, which are slow
}
