// Runs a scenario under each shortage, and judges every run.
#include "tests/allocation/sweep.h"

#include "support/arena.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Manner {
    const char *name;
    bool lasts;
    bool retries; // the shortage ends once a step fails; or else the devices must close in spite of it
} Manner;

static const Manner manners[] = {
    {"alone", false, true}, {"with all after it", true, false}, {"with all until a retry", true, true}};

static struct {
    const Scenario *scenario;
    const Manner *manner;
} current;

void sweep_fail(const char *format, ...) {
    (void)fprintf(stderr, "%s, failing allocation %ld %s: ", current.scenario->name, shortage_victim(),
                  current.manner->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\nThe last message: %s\n", kcc_last_error());
    shortage_print_stack();
    _exit(1);
}

// Returns whether it is a success.
static bool status_judge(kcc_status status, const char *what) {
    if (locks_held_here) sweep_fail("%s returned with a lock held", what);
    bool is_excused =
        status == KCC_ERROR_MEMORY || (status == KCC_ERROR_UNAVAILABLE && shortage_hit_loader());
    if (status != KCC_OK && !(is_excused && shortage_victim()))
        sweep_fail("%s gave %s", what, kcc_status_name(status));
    return status == KCC_OK;
}

static void step_retry(Step *step, Scene *scene) {
    shortage_end();
    if (scene->device) status_judge(kcc_sync(scene->device), "the wait"); // queued work may have failed too
    kcc_status status = step(scene);
    if (status != KCC_OK) sweep_fail("the retry gave %s", kcc_status_name(status));
}

static void steps_take(Scene *scene) {
    Step *const *steps = current.scenario->steps;
    for (int i = 0; i < MOST_STEPS && steps[i]; i++) {
        if (status_judge(steps[i](scene), "a step")) continue;
        if (!current.manner->retries || current.scenario->is_compile) return;
        step_retry(steps[i], scene);
    }
}

enum { HELD_DESCRIPTORS = HELD_KINDS, HELD_CHILDREN, INVENTORY_SIZE };

static void inventory_take(long inventory[INVENTORY_SIZE]) {
    (void)kcc_sync(NULL); // so that the thread holds one message
    for (int kind = 0; kind < HELD_KINDS; kind++) inventory[kind] = holdings[kind];
    DIR *descriptors = opendir("/proc/self/fd");
    EXPECT(descriptors);
    for (inventory[HELD_DESCRIPTORS] = 0; readdir(descriptors);) inventory[HELD_DESCRIPTORS]++;
    closedir(descriptors);
    inventory[HELD_CHILDREN] = waitpid(-1, NULL, WNOHANG) >= 0;
}

// Returns what kcc holds more of than before, or NULL.
static const char *scenario_run(Shortage shortage) {
#define TEXT(name, text) text,
    static const char *const names[] = {HOLDINGS(TEXT) "descriptors", "child processes"};
    long before[INVENTORY_SIZE], after[INVENTORY_SIZE];
    Scene scene = {.subject = current.scenario->subject};
    if (current.scenario->before_each) EXPECT(current.scenario->before_each(&scene) == KCC_OK);
    inventory_take(before);
    shortage_begin(shortage);
    steps_take(&scene);
    status_judge(kcc_device_close(scene.device), "closing");
    status_judge(kcc_device_close(scene.peer), "closing the peer");
    shortage_end();
    inventory_take(after);
    for (int kind = 0; kind < INVENTORY_SIZE; kind++)
        if (after[kind] != before[kind]) return names[kind];
    return NULL;
}

// What is set up at first use stays, so only what a second run loses too is a leak.
static long shortage_try(Shortage shortage) {
    const char *leak = scenario_run(shortage);
    long victim = shortage_victim();
    if (!leak) return victim;
    if (victim) shortage = (Shortage){victim - 1, shortage.lasts, .coverage = COVER_EVERY};
    if ((leak = scenario_run(shortage))) sweep_fail("%s leaked", leak);
    return victim;
}

long sweep(const Scenario *scenario, Coverage coverage) {
    long runs = 0;
    current.scenario = scenario;
    for (current.manner = manners; current.manner < manners + COUNT_OF(manners); current.manner++) {
        if (scenario->is_compile && current.manner->lasts && current.manner->retries) continue;
        // Scenarios on one device share their first steps, which need failing only once.
        unsigned sort = 2 * (unsigned)(current.manner - manners) + (scenario->subject != NULL);
        Shortage shortage = {0, current.manner->lasts, coverage, sort, !scenario->is_compile};
        while ((shortage.after = shortage_try(shortage))) runs++;
        if (!runs) sweep_fail("nothing failed, so kcc's libraries are not the wrapped ones");
    }
    return runs;
}
