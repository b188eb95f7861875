// A contest looks at its state only every so many launches, so that it costs the others nothing.
#include "runtime/tuner/contest.h"

#include "runtime/core/log.h"
#include "runtime/tuner/tuning.h"

#include <math.h>

enum { FIRST_LOOK = 8 };          // no fewer launches could pay for a trial
enum { LONGEST_GAP = 128 };       // between looks, in launches
enum { RACE_INTERVAL = 2000000 }; // between the starts of an instance's races, in nanoseconds

static const double look_interval = 0.5e-3; // of device time

typedef struct Step {
    Tuner *tuner;
    Contest *contest;
    Pace pace;
    Arena scratch;
    Build build;
} Step;

static Race *contest_race(const Contest *contest) { return contest->is_settled ? NULL : contest->race; }

Variant contest_leader(const Contest *contest) {
    const Race *race = contest_race(contest);
    return race ? race_variant(race, race->standings.leader) : contest->winner;
}

void contest_reject(Contest *contest, Variant variant) {
    Race *race = contest_race(contest);
    for (int i = 0; race && i < race->standings.count; i++)
        if (race->entries[i].variant.unit == variant.unit) race_disqualify(race, i, true);
    if (contest->winner.unit == variant.unit) contest->winner.function = NULL;
}

// If code cannot be loaded now, the program's next wait is another chance.
static bool tuner_may_load(Tuner *tuner) {
    bool is_calm = device_is_calm(tuner->device);
    if (is_calm)
        roster_sweep(&tuner->roster);
    else
        tuner->device->tuning->deferred = tuner;
    return is_calm;
}

static kcc_status winner_load(Step *step, const Verdict *verdict) {
    Contest *contest = step->contest;
    TRY(verdict_build(&step->scratch, &step->tuner->archive, verdict, &step->build));
    TRY(variant_load(step->tuner->instance, &contest->print.geometry, &step->build, &contest->winner));
    contest->candidate_count = (int)contest->winner.function->image->variant->candidate_count;
    return KCC_OK;
}

// Takes up the verdict of an earlier run. If its code will not load, the contest is tuned afresh.
static void contest_inherit(Step *step) {
    Tuner *tuner = step->tuner;
    Contest *contest = step->contest;
    const Verdict *verdict = contest->inheritance;
    bool has_code = verdict->winner != KCC_GENERAL;
    if (!roster_make_room(&tuner->roster, tuner->device, step->pace >= PACE_HURRY)) return;
    if (has_code && !tuner_may_load(tuner)) return;
    contest->inheritance = NULL;
    contest->candidate_count = verdict->candidate_count;
    if (has_code && winner_load(step, verdict) != KCC_OK) {
        log_line("cannot use the stored variant of %s: %s", tuner->instance->function.image->symbol,
                 kcc_last_error());
        return;
    }
    contest->is_settled = contest->is_inherited = true;
    contest->report = verdict->report;
    verdict_record(&step->scratch, &tuner->archive, verdict);
}

static void contest_close(Contest *contest) {
    Race *race = contest->race;
    int leader = race->standings.leader;
    race_stop(race);
    contest->winner = race_variant(race, leader);
    if (leader != KCC_GENERAL) race->entries[leader].variant = (Variant){0};
    contest->candidate_count = race->standings.count;
    contest->report = "";
    contest->is_settled = true;
}

static void contest_settle(Step *step) {
    Contest *contest = step->contest;
    const Race *race = contest->race;
    const Standings *standings = &race->standings;
    contest_close(contest);
    const Function *function = contest->winner.function;
    log_line("tuned %s: %s, %.2f times as fast", race->instance->function.image->symbol,
             function ? function->image->variant->title : "general",
             1 / standings_ratio(standings, standings->leader));
    Text report = {.arena = &contest->arena}, packed = {.arena = &step->scratch};
    race_report(&report, race);
    contest->report = text_string(&report);
    if (function) build_pack(&packed, &contest->winner.unit->build);
    Verdict verdict = {contest->print, .winner = standings->leader, .candidate_count = standings->count,
                       .report = contest->report, .build = {packed.data, packed.length}};
    if (!race->is_inconclusive) verdict_store(&step->scratch, &step->tuner->archive, &verdict);
    verdict_record(&step->scratch, &step->tuner->archive, &verdict);
}

// The device cannot have spent more time than has passed, so a young contest is not even measured.
static bool tuner_is_due(Tuner *tuner) {
    int64_t now = system_nanoseconds();
    bool is_due = now >= tuner->next_race;
    if (is_due) tuner->next_race = now + RACE_INTERVAL;
    return is_due;
}

static void contest_start(Step *step) {
    Tuner *tuner = step->tuner;
    if (step->pace == PACE_BUDGET && !tuner_is_due(tuner)) return;
    if (archive_has_compiler(&tuner->archive, &step->scratch) && step->pace != PACE_WATCH &&
        roster_make_room(&tuner->roster, tuner->device, step->pace >= PACE_HURRY))
        step->contest->race = race_create(tuner->instance, &step->contest->print);
}

static void contest_run(Step *step) {
    Contest *contest = step->contest;
    Race *race = contest->race;
    if (step->pace >= PACE_HURRY) {
        race->standings.is_hurried = true;
        contest->next_look = 0;
    }
    race_update(race, contest->launches);
    if (step->pace == PACE_WAIT) batch_wait(race->batch);
    if (race_has_arrivals(race) && tuner_may_load(step->tuner)) race_load(race);
    if (step->pace == PACE_WAIT && device_is_calm(step->tuner->device))
        duels_harvest(&race->duels, &race->standings, true);
    if (race_is_over(race)) contest_settle(step);
}

static void step_take(void *context) {
    Step *step = context;
    const Contest *contest = step->contest;
    if (contest->inheritance) contest_inherit(step);
    if (!contest->inheritance && !contest->is_settled && !contest->race) contest_start(step);
    if (contest_race(contest)) contest_run(step);
    if (contest->is_settled && contest->race && step->pace == PACE_WAIT) (void)tuner_may_load(step->tuner);
}

void contest_advance(Tuner *tuner, Contest *contest, Pace pace) {
    Step step = {.tuner = tuner, .contest = contest, .pace = pace};
    char *message = error_set_aside();
    if (!arena_try(step_take, &step) && contest_race(contest)) contest_close(contest);
    error_put_back(message);
    arena_free(&step.scratch);
    arena_free(&step.build.arena);
}

// NULL if memory runs out.
static Contest *contest_select(Tuner *tuner, const Fingerprint *launched) {
    Roster *roster = &tuner->roster;
    if (!roster->count) tuner->next_race = system_nanoseconds() + RACE_INTERVAL;
    uint32_t hash = fingerprint_hash(launched);
    Contest *contest = roster_find(roster, launched, hash);
    if (contest) return contest;
    contest = roster_enter(roster, launched, hash, archive_find(&tuner->archive, launched, hash));
    if (contest && tuner->device->tuning->mode != TUNE_NOW) contest->next_look = FIRST_LOOK;
    return contest;
}

static uint64_t contest_gap(const Contest *contest) {
    const Standings *standings = contest->race ? &contest->race->standings : NULL;
    if (standings && standings->is_hurried) return 1;
    if (!standings || !standings->general_time)
        return contest->launches < LONGEST_GAP ? FIRST_LOOK : LONGEST_GAP;
    double time = standings->general_time * standings_ratio(standings, standings->leader);
    return 1 + (uint64_t)fmin(look_interval / time, LONGEST_GAP);
}

static void contest_look(Tuner *tuner, Contest *contest) {
    bool is_now = tuner->device->tuning->mode == TUNE_NOW;
    if (++contest->launches < contest->next_look) return;
    contest_advance(tuner, contest, is_now ? PACE_WAIT : PACE_BUDGET);
    if (contest_race(contest)) race_arrange(contest->race);
    contest->next_look = contest->launches + (is_now ? 0 : contest_gap(contest));
}

static Pick contest_deliberate(Tuner *tuner, Contest *contest, kcc_stream *stream) {
    if (contest->inheritance) contest_advance(tuner, contest, PACE_WATCH);
    if (!contest->is_settled) {
        // Another library's graph would not keep a variant alive, and the leader may yet be unloaded.
        if (stream_is_captured(stream)) return (Pick){0};
        if (stream->recording) return (Pick){.variant = contest_leader(contest)};
        contest_look(tuner, contest);
    }
    Race *race = contest_race(contest);
    int candidate = KCC_GENERAL;
    if (race && race_next_trial(race, &candidate))
        return (Pick){race_variant(race, candidate), .trial = race};
    return (Pick){.variant = contest_leader(contest)};
}

// Whether the launch needs only to be counted. If so, it runs the general variant.
static bool contest_is_quiet(const Contest *contest) {
    const Race *race = contest->race;
    return contest->launches + 1 < contest->next_look && !contest->inheritance &&
           (!race || (!race->batch && !race->duels.count));
}

Pick contest_pick(Tuner *tuner, const Fingerprint *launched, kcc_stream *stream) {
    Contest *contest = tuner->roster.latest;
    if (!contest || !fingerprint_admits(&contest->print, launched))
        contest = tuner->roster.latest = contest_select(tuner, launched);
    if (!contest) return (Pick){0};
    contest->last_used = ++tuner->roster.clock;
    Pick pick = {.variant = contest->winner};
    if (!contest->is_settled && contest_is_quiet(contest))
        contest->launches += !stream->recording;
    else if (!contest->is_settled)
        pick = contest_deliberate(tuner, contest, stream);
    if (stream->is_exposed && stream->native) contest->is_exposed |= contest->is_settled;
    pick.is_settled = contest->is_settled;
    return pick;
}
