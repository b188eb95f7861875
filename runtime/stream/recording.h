// What a graph holds, for graph.c, which records it, and replay.c, which runs it.
#pragma once

#include "runtime/stream/graph.h"
#include "support/map.h"

// A command whose launch is still being tuned.
typedef struct Unsettled {
    uint32_t command; // its index
    const RecordedLaunch *launch;
} Unsettled;

// A graph that is being tuned goes through these in order, from REPLAY_COLD, and back to REPLAY_FINAL.
typedef enum Replaying {
    REPLAY_FINAL,   // nothing changes any more
    REPLAY_COLD,    // the first replay also uploads the graph
    REPLAY_WARM,    // the next replay is timed
    REPLAY_TIMED,   // its time is not yet known
    REPLAY_SINGLY,  // command by command, while the tuner runs its trials
    REPLAY_REBUILT, // the next replay is the first of the new graph
} Replaying;

enum { EVENT_START, EVENT_STOP, EVENT_LATEST, EVENT_COUNT };

struct kcc_graph {
    Object object;
    kcc_stream *origin; // while it is being recorded
    bool is_incomplete; // a command was lost for want of memory
    bool stays_whole;   // it holds work that a replay cannot queue singly
    bool may_fail;      // as in Work
    Text kernels;       // their names, for the message if the device is lost
    Uses uses;

    _Atomic Replaying replaying;
    pthread_mutex_t lock; // guards what follows, until REPLAY_FINAL
    Arena arena;
    Vec(const Command *) commands;
    // One for each owner and kind of access; all are retained but the first, which is the graph itself.
    Vec(Resource) resources;
    Map seen; // the resources' owners and the kernels' names
    Vec(Unsettled) unsettled;
    void *native, *outdated;   // `outdated` was replaced by `native`, and may still be running
    void *events[EVENT_COUNT]; // before and after the timed replay, and after the latest replay
    uint64_t replays_left;     // the most replays that may still run command by command
};

// These allocate in the graph's arena.
void graph_hold(kcc_graph *graph, Resource resource);
const Command *graph_clone(kcc_graph *graph, const Command *command);

// Hands the commands to the backend. Call it under error_guard.
kcc_status graph_instantiate(kcc_graph *graph, void **native);
