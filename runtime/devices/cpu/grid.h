// The barrier of a cooperative launch.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Grid {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    uint64_t running, waiting, round; // a block that has ended counts as arrived
    bool takes_turns;                 // its blocks share one thread; else each has its own
} Grid;

Grid grid_make(uint64_t block_count, bool takes_turns);
// A block calls this last.
void grid_leave(Grid *grid);

// Returns the round to wait out.
uint64_t grid_arrive(Grid *grid);
// Returns whether the round is over. Unless blocks take turns, it waits for that.
bool grid_await(Grid *grid, uint64_t round);
