// At most half of the contests have a race or are settled, so there is always one to give way to a newcomer.
#include "runtime/tuner/roster.h"

#include "runtime/tuner/tuning.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHANGES = 4 };     // an argument may take this many values, each with variants of its own
enum { IDLE_LAUNCHES = 4096 }; // of the instance, after which an unused contest may be cleared

static bool contest_is_invested(const Contest *contest) { return contest->race || contest->is_settled; }

// Takes a contest back to being counted.
static void contest_clear(Contest *contest) {
    race_free(contest->race);
    variant_release(&contest->winner);
    arena_free(&contest->arena);
    *contest = (Contest){.print = contest->print};
}

// A settled contest comes first, and then the contest that folds least: an argument was freed because it kept
// changing.
static bool contest_outranks(const Contest *contest, const Contest *other) {
    if (contest->is_settled != other->is_settled) return contest->is_settled;
    int order = memcmp(contest->print.roles, other->print.roles, other->print.count);
    return contest->is_settled ? order > 0 : order < 0;
}

// A whole sweep with no branch takes a few vector instructions, and settles the matter for new sizes.
static bool roster_may_know(const Roster *roster, uint32_t hash) {
    uint32_t matches = 0;
    for (int i = 0; i < MAX_CONTESTS; i++) matches += roster->hashes[i] == hash;
    return matches;
}

Contest *roster_find(const Roster *roster, const Fingerprint *launched, uint32_t hash) {
    if (!roster_may_know(roster, hash)) return NULL;
    Contest *found = NULL;
    for (uint32_t i = 0; i < roster->count; i++) {
        Contest *contest = roster->contests[i];
        if (roster->hashes[i] == hash && fingerprint_admits(&contest->print, launched) &&
            (!found || contest_outranks(contest, found)))
            found = contest;
    }
    return found;
}

static Contest *contest_create(uint32_t count) {
    Contest *contest = calloc(1, sizeof *contest + count * (sizeof(int64_t) + sizeof(uint8_t)));
    if (!contest) return NULL;
    contest->print.words = (int64_t *)(contest + 1);
    contest->print.roles = (uint8_t *)(contest->print.words + count);
    return contest;
}

// The victim is picked at random: any fixed order would starve a program that cycles through more
// fingerprints than fit.
static Contest *roster_place(Roster *roster, const Fingerprint *print, const uint8_t *roles, uint32_t hash) {
    uint32_t index = roster->count;
    if (index < MAX_CONTESTS) {
        if (!(roster->contests[index] = contest_create(print->count))) return NULL;
        roster->count++;
    } else {
        index = (uint32_t)(roster->clock * 0x9e3779b97f4a7c15 >> 32) % MAX_CONTESTS;
        while (contest_is_invested(roster->contests[index])) index = (index + 1) % MAX_CONTESTS;
    }
    Contest *contest = roster->contests[index];
    contest->launches = contest->next_look = 0;
    fingerprint_copy(&contest->print, print, roles);
    roster->hashes[index] = hash;
    return contest;
}

// The last used contest that differs from the launch only in integers. A settled one does not count, since
// its values held long enough to be worth folding.
static const Contest *roster_sibling(const Roster *roster, const Fingerprint *launched, uint32_t hash) {
    if (!roster_may_know(roster, hash)) return NULL;
    const Contest *found = NULL;
    for (uint32_t i = 0; i < roster->count; i++) {
        const Contest *contest = roster->contests[i];
        if (roster->hashes[i] == hash && (!found || contest->last_used > found->last_used) &&
            fingerprint_is_sibling(&contest->print, launched))
            found = contest;
    }
    return found && !found->is_settled ? found : NULL;
}

Contest *roster_enter(Roster *roster, const Fingerprint *launched, uint32_t hash, const Verdict *verdict) {
    const Contest *sibling = verdict ? NULL : roster_sibling(roster, launched, hash);
    for (uint32_t i = 0; sibling && i < launched->count; i++)
        if (roster->roles[i] == SLOT_FOLDED && sibling->print.roles[i] == SLOT_FOLDED &&
            sibling->print.words[i] != launched->words[i] && ++roster->changes[i] == MOST_CHANGES)
            roster->roles[i] = SLOT_FREE;
    Contest *contest = roster_place(roster, launched, verdict ? verdict->print.roles : roster->roles, hash);
    if (contest) contest->inheritance = verdict;
    return contest;
}

bool roster_make_room(Roster *roster, kcc_device *device, bool insist) {
    Contest *idlest = NULL;
    int invested = 0;
    for (uint32_t i = 0; i < roster->count; i++) {
        Contest *contest = roster->contests[i];
        if (!contest_is_invested(contest)) continue;
        invested++;
        if (!contest->is_exposed && (!idlest || contest->last_used < idlest->last_used)) idlest = contest;
    }
    if (invested < MAX_INVESTED) return true;
    if (!idlest) return false;
    bool is_idle = roster->clock - idlest->last_used > IDLE_LAUNCHES;
    if (!(is_idle || insist) || !device_is_calm(device)) return false;
    contest_clear(idlest);
    return true;
}

void roster_sweep(Roster *roster) {
    for (uint32_t i = 0; i < roster->count; i++) {
        Contest *contest = roster->contests[i];
        if (contest->race) race_unload_losers(contest->race);
        if (!contest->is_settled) continue;
        race_free(contest->race);
        contest->race = NULL;
    }
}

void roster_free(Roster *roster) {
    for (uint32_t i = 0; i < roster->count; i++) {
        contest_clear(roster->contests[i]);
        free(roster->contests[i]);
    }
}
