// It takes the steps of the tuner's search, for a paced program: each launch knows what came of the last.
#include "tests/tuner/simulation.h"

static const double load_price = 0.3e-3;

typedef struct Run {
    Simulation *simulation;
    Statistics statistics;
    Field field;
    Budget budget;
} Run;

static double launch_time(const Simulation *simulation, int candidate) {
    return simulation->general_time *
           (candidate == KCC_GENERAL ? 1 : simulation->candidates[candidate].ratio);
}

static void candidates_arrive(Run *run) {
    for (int i = 0; i < run->simulation->count; i++) {
        const SimulatedCandidate *own = &run->simulation->candidates[i];
        if (own->ready_at > run->simulation->clock || run->field.admitting & candidate_bit(i)) continue;
        run->field.admitting |= candidate_bit(i);
        run->statistics.candidates[i] =
            (CandidateStatistics){(float)own->predicted, .load_price = (float)load_price};
    }
}

static void trial_run(Run *run, const Pairing *pairing) {
    Simulation *simulation = run->simulation;
    CandidateStatistics *own = &run->statistics.candidates[pairing->challenger];
    double challenger = launch_time(simulation, pairing->challenger);
    double incumbent = launch_time(simulation, pairing->incumbent);
    double cost = own->load_price + challenger + simulation->overhead;
    own->load_price = 0;
    run->budget.balance -= cost;
    simulation->clock += cost + incumbent;
    simulation->trials[pairing->challenger]++;
    statistics_score(&run->statistics, pairing, challenger, incumbent);
    if (pairing->incumbent == KCC_GENERAL) run->field.checked |= candidate_bit(pairing->challenger);
}

int simulation_run(Simulation *simulation, int launches, double seconds) {
    Run run = {simulation,
               .field = {.overhead = simulation->overhead, .check_overhead = simulation->overhead}};
    int launch = 0;
    while (launch < launches && simulation->clock < seconds) {
        run.statistics.launches = (uint64_t)++launch;
        candidates_arrive(&run);
        int leader = simulation->leader = statistics_leader(&run.statistics, &run.field);
        double time = launch_time(simulation, leader);
        if (leader != KCC_GENERAL && !simulation->first_lead) simulation->first_lead = launch;
        Pairing pairing;
        if (launch > 1 && statistics_propose(&run.statistics, &run.field, &pairing) &&
            budget_affords(&run.budget, simulation->age + simulation->clock, 0, pairing.offer)) {
            if (!simulation->first_trial) simulation->first_trial = launch;
            trial_run(&run, &pairing);
        } else {
            simulation->clock += time;
            statistics_measure(&run.statistics, leader, time);
        }
        budget_earn(&run.budget, time, simulation->general_time - time);
    }
    return launch;
}
