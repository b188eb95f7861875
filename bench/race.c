// Medians over interleaved rounds.
#include "bench/race.h"

#include <math.h>

void race_run(Bench *bench, Racer *racers, size_t count, int rounds, void *context) {
    double *times = arena_array(&bench->arena, double, count *rounds);
    for (int round = -1; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            double start = bench_seconds();
            if (racers[i].run) racers[i].run(context);
            if (round >= 0) times[i * rounds + round] = bench_seconds() - start;
        }
    }
    for (size_t i = 0; i < count; i++)
        racers[i].seconds = racers[i].run ? bench_median(&times[i * rounds], rounds) : NAN;
}

void race_print(const Racer *racers, size_t count, int repeats) {
    for (const Racer *racer = racers; racer < racers + count; racer++) {
        printf("%-44s", racer->name);
        bench_cell(10, 2, 1e6 * racer->seconds / repeats, " us");
        bench_cell(8, 2, racers->seconds / racer->seconds, "x");
        putchar('\n');
    }
}
