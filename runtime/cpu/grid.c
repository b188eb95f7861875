#include "runtime/cpu/grid.h"

Grid grid_make(uint64_t block_count, bool takes_turns) {
    return (Grid){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .running = block_count,
                  .takes_turns = takes_turns, .next_ticket = block_count};
}

static void turn_await(Grid *grid, uint64_t ticket) {
    while (grid->takes_turns && grid->serving != ticket) pthread_cond_wait(&grid->changed, &grid->lock);
}

static void turn_end(Grid *grid) {
    grid->serving++;
    pthread_cond_broadcast(&grid->changed);
}

static void turn_pass(Grid *grid) {
    turn_end(grid);
    turn_await(grid, grid->next_ticket++);
}

static void barrier_open_if_full(Grid *grid) {
    if (grid->waiting < grid->running) return;
    grid->waiting = 0;
    grid->round++;
    pthread_cond_broadcast(&grid->changed);
}

void grid_enter(Grid *grid, uint64_t block) {
    pthread_mutex_lock(&grid->lock);
    turn_await(grid, block);
    pthread_mutex_unlock(&grid->lock);
}

void grid_leave(Grid *grid) {
    pthread_mutex_lock(&grid->lock);
    grid->running--;
    barrier_open_if_full(grid);
    turn_end(grid);
    pthread_mutex_unlock(&grid->lock);
}

void grid_barrier(Grid *grid) {
    pthread_mutex_lock(&grid->lock);
    uint64_t round = grid->round;
    grid->waiting++;
    barrier_open_if_full(grid);
    while (grid->round == round) {
        if (grid->takes_turns)
            turn_pass(grid);
        else
            pthread_cond_wait(&grid->changed, &grid->lock);
    }
    pthread_mutex_unlock(&grid->lock);
}

void grid_yield(Grid *grid) {
    if (!grid->takes_turns) return;
    pthread_mutex_lock(&grid->lock);
    turn_pass(grid);
    pthread_mutex_unlock(&grid->lock);
}
