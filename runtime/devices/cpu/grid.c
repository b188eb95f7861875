#include "runtime/devices/cpu/grid.h"

Grid grid_make(uint64_t block_count, bool takes_turns) {
    return (Grid){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .running = block_count,
                  .takes_turns = takes_turns};
}

static void barrier_open_if_full(Grid *grid) {
    if (grid->waiting < grid->running) return;
    grid->waiting = 0;
    grid->round++;
    pthread_cond_broadcast(&grid->opened);
}

void grid_leave(Grid *grid) {
    pthread_mutex_lock(&grid->lock);
    grid->running--;
    barrier_open_if_full(grid);
    pthread_mutex_unlock(&grid->lock);
}

uint64_t grid_arrive(Grid *grid) {
    pthread_mutex_lock(&grid->lock);
    uint64_t round = grid->round;
    grid->waiting++;
    barrier_open_if_full(grid);
    pthread_mutex_unlock(&grid->lock);
    return round;
}

bool grid_await(Grid *grid, uint64_t round) {
    pthread_mutex_lock(&grid->lock);
    while (grid->round == round && !grid->takes_turns) pthread_cond_wait(&grid->opened, &grid->lock);
    bool is_over = grid->round != round;
    pthread_mutex_unlock(&grid->lock);
    return is_over;
}
