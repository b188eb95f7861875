// How the blocks of a cooperative launch, each on a thread of its own, wait for each other.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Grid {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t running, waiting, round; // of the barrier; a block that has ended counts as arrived
    // On the check device one block runs at a time. Blocks queue for their turns by ticket, so the order is
    // fixed.
    bool takes_turns;
    uint64_t next_ticket, serving;
} Grid;

Grid grid_make(uint64_t block_count, bool takes_turns);
// A block calls these first and last. No block starts while the lock is held.
void grid_enter(Grid *grid, uint64_t block);
void grid_leave(Grid *grid);

void grid_barrier(Grid *grid);
// From a block that may be waiting for another.
void grid_yield(Grid *grid);
