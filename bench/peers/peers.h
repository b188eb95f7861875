// What the algorithms are measured against. Each peer is a function of peers.so, queued on the default
// stream.
#pragma once

#include <stddef.h>

enum { PEER_BINS = 256 };

typedef struct PeerCall {
    void *out, *second_out;
    const void *in, *second_in;
    int count, columns, depth; // a matrix has `count` rows
    void *scratch;             // allocated beforehand, so that the peer does not pay for it
    size_t scratch_size;
} PeerCall;

// Returns zero if all is well.
typedef int PeerFunction(const PeerCall *call);
