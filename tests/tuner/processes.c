// Helpers that are caught in the middle of a compile, while the program closes, exits or forks.
#include "runtime/tuner/compile_job.h"
#include "tests/tuner/spy.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(processes, .fini = spy_close, .timeout = 120);

static bool file_holds(const char *folder, const char *name, const char *part) {
    char path[64], line[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file)) found = strstr(line, part);
    if (file) (void)fclose(file);
    return found;
}

// Stops a child of this process that has loaded the compiler, and returns its number; or zero.
static pid_t helper_stop(void) {
    char parent[32];
    (void)snprintf(parent, sizeof parent, "PPid:\t%d\n", getpid());
    glob_t folders;
    pid_t caught = 0;
    cr_assert_eq(glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &folders), 0);
    for (char **folder = folders.gl_pathv; *folder && !caught; folder++) {
        if (!file_holds(*folder, "status", parent) || !file_holds(*folder, "maps", "kcc-helper") ||
            !file_holds(*folder, "maps", "libkcc-compiler"))
            continue;
        pid_t process = (pid_t)strtol(*folder + strlen("/proc/"), NULL, 10);
        siginfo_t info = {0};
        kill(process, SIGSTOP);
        waitid(P_PID, (id_t)process, &info, WSTOPPED | WEXITED | WNOWAIT);
        if (info.si_code == CLD_STOPPED) caught = process;
    }
    globfree(&folders);
    return caught;
}

// Starts to tune, for one k after another, until a helper is caught. `*k` is then the one that it works on.
static pid_t helper_catch(Ramp *ramp, int *k) {
    for (*k = 1;; ++*k) {
        ramp_launch(ramp, *k, NULL);
        assert_ok(kcc_tuning_start(ramp->kernel));
        while (!tuning_of(ramp->kernel).candidates ||
               strstr(explanation_of(ramp->kernel), "not yet compiled")) {
            pid_t helper = helper_stop();
            if (helper) return helper;
        }
        ramp_settle(ramp, *k);
    }
}

static void assert_childless(void) { cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1); }

Test(processes, freeing_a_module_or_closing_the_device_kills_its_helpers) {
    spy_open("auto");
    int k;
    Ramp ramp = ramp_create();
    helper_catch(&ramp, &k);
    kcc_module_free(ramp.module);
    assert_childless();
    assert_ok(kcc_cache_clear());
    ramp = ramp_create();
    helper_catch(&ramp, &k);
    spy_close();
    assert_childless();
}

// False if a helper was done too soon to tell.
static bool early_helper_is_withdrawn(void) {
    Ramp ramp = ramp_create();
    do {
        ramp_launch(&ramp, 1, NULL);
        assert_ok(kcc_sync(spy.device));
    } while (strstr(explanation_of(ramp.kernel), "not begun"));
    pid_t helper = 0;
    while (!helper && !tuning_of(ramp.kernel).candidates) helper = helper_stop();
    for (int k = 2; k < 8; k++) ramp_launch(&ramp, k, NULL);
    bool is_withdrawn = helper && kill(helper, 0) != 0;
    ramp_check(&ramp);
    kcc_module_free(ramp.module);
    assert_ok(kcc_cache_clear());
    return is_withdrawn;
}

Test(processes, a_value_that_soon_changes_ends_the_helpers_that_fold_it) {
    spy_open("auto");
    spy.general_time = 10;
    for (int attempt = 0; !early_helper_is_withdrawn(); attempt++) cr_assert_lt(attempt, 10);
}

Test(processes, helpers_die_with_a_program_that_exits) {
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    test_scratch("cache"); // made here, so that this process removes it
    int status = 0, killed = 0;
    pid_t program = fork();
    if (program == 0) {
        int k;
        spy_open("auto");
        Ramp ramp = ramp_create();
        helper_catch(&ramp, &k);
        _exit(0);
    }
    cr_assert_eq(waitpid(program, &status, 0), program);
    cr_assert_eq(status, 0);
    while (wait(&status) > 0) killed += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    cr_assert_gt(killed, 0);
}

Test(processes, a_forked_child_leaves_the_parents_tuning_alone) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    int k, status = 0;
    Ramp ramp = ramp_create();
    pid_t helper = helper_catch(&ramp, &k), child = fork();
    if (child == 0) {
        bool is_refused = kcc_tuning_wait(ramp.kernel, NULL) == KCC_ERROR_DEVICE;
        kcc_module_free(ramp.module);
        _exit(!is_refused || kcc_device_close(spy.device) != KCC_ERROR_DEVICE);
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
    kill(helper, SIGCONT);
    ramp_settle(&ramp, k);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 0);
    cr_assert_null(strstr(explanation_of(ramp.kernel), "dropped"));
}

Test(processes, a_helper_that_dies_costs_one_candidate_in_one_run) {
    spy_open("auto");
    int k;
    Ramp ramp = ramp_create();
    kill(helper_catch(&ramp, &k), SIGKILL);
    ramp_settle(&ramp, k);
    ramp_check(&ramp);
    bool was_needed = strstr(explanation_of(ramp.kernel), "dropped: its compiler was killed");

    spy_open("auto");
    ramp = ramp_create();
    ramp_launch(&ramp, k, NULL);
    // It may have died after its reply.
    cr_assert_eq(tuning_of(ramp.kernel).settled, !was_needed);
    ramp_settle(&ramp, k);
    cr_assert_null(strstr(explanation_of(ramp.kernel), "dropped"));
}

// As a child does that the program forked while the helper was being started.
Test(processes, a_helpers_death_is_seen_while_another_process_holds_its_pipe) {
    spy_open("auto");
    int k;
    Ramp ramp = ramp_create();
    pid_t helper = helper_catch(&ramp, &k);
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", helper, COMPILE_NOTICE_FILENO);
    int held = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    cr_assert_geq(held, 0);
    kill(helper, SIGKILL);
    ramp_settle(&ramp, k);
    ramp_check(&ramp);
    close(held);
}

Test(processes, a_program_may_ignore_its_children) {
    cr_assert_neq(signal(SIGCHLD, SIG_IGN), SIG_ERR);
    spy_open("auto");
    spy.ratios[1] = 0.5;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 1);
}
