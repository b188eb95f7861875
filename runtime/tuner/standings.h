// Who is winning a contest, and what may be spent to find out. This is arithmetic alone: times, in seconds,
// come from outside.
//
// A candidate is timed in duels: two launches in a row, one its own and one the leader's. So a kernel whose
// work drifts, or a clock that does, meets both alike. Of several times the least counts, since all that
// disturbs a launch makes it longer.
#pragma once

#include <kcc.h>

enum { MAX_CANDIDATES = 16 };

typedef enum Stage { STAGE_AWAITED, STAGE_TRIED, STAGE_LEADING, STAGE_BEATEN, STAGE_FAILED } Stage;

typedef struct Entrant {
    Stage stage;
    bool is_suspect; // it may well be many times slower
    int duels, pending;
    double time, baseline; // its own, and what the general variant would have taken in the same duels
} Entrant;

// Starts as {.leader = KCC_GENERAL}.
typedef struct Standings {
    int count; // zero until it is known
    int leader;
    double general_time, last_baseline;
    double credit;   // how much tuning may still cost
    bool is_hurried; // the program asked for the result, whatever it costs
    Entrant entrants[MAX_CANDIDATES];
} Standings;

// Either side may be KCC_GENERAL. When both are, the duel only measures the kernel.
typedef struct Match {
    int challenger, rival;
    bool challenger_starts;
    double price; // what was set aside for it
} Match;

// A candidate's time as a multiple of the general variant's.
double standings_ratio(const Standings *standings, int candidate);

// Credits the launches that were made since the last call.
void standings_earn(Standings *standings, uint64_t launches);

// Takes `price` from the credit if that leaves `reserve`.
bool standings_spend(Standings *standings, double price, double reserve);

// The next duel that is worth having and can be paid for.
bool standings_pick(Standings *standings, Match *match);

void standings_score(Standings *standings, Match match, double challenger_time, double rival_time);

// For a duel that tells nothing.
void standings_annul(Standings *standings, Match match);

// Takes out a candidate that cannot be compiled, loaded or launched.
void standings_disqualify(Standings *standings, int candidate);

// The candidates that need no more duels.
int standings_finished(const Standings *standings);
