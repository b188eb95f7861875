// Runs a program as if kcc were not in between: it has kcc's streams and gets its signals, and kcc ends as
// it did.
#include "cli/tune/tune.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// A terminal signals the program itself, so only what another process sends is passed on.
static int program_wait(pid_t program, const sigset_t *awaited) {
    int ending;
    for (siginfo_t received; waitpid(program, &ending, WNOHANG) != program;)
        if (sigwaitinfo(awaited, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL && received.si_pid != program)
            kill(program, received.si_signo);
    return ending;
}

int program_run(char **words, int *ending) {
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaddset(&awaited, signals[i]);
    (void)signal(SIGCHLD, SIG_DFL); // where it is ignored, a child leaves no status
    pthread_sigmask(SIG_BLOCK, &awaited, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t program;
    int error = posix_spawnp(&program, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error) {
        *ending = program_wait(program, &awaited);
        return 0; // the signals stay blocked, or the one that ended the program could still end kcc too soon
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    command_fail("cannot run '%s': %s", words[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int program_imitate(int ending) {
    if (WIFEXITED(ending)) return WEXITSTATUS(ending);
    int number = WTERMSIG(ending);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // or kcc's dump would replace the program's
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    return 128 + number;
}
