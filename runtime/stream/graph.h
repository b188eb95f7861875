// What streams and events need of graphs that are being recorded.
#pragma once

#include "runtime/stream/stream.h"

kcc_status graph_record(kcc_stream *stream, const Work *work);

// The graph that the work launches, which is its first resource.
kcc_graph *work_graph(const Work *work);

// Queues a graph's commands one by one, since a capture cannot take a graph's launch. The context is the
// graph.
PartsSubmit graph_submit_singly;

// The graph that the stream is recording, retained; or NULL.
kcc_graph *graph_being_recorded(kcc_stream *stream);

// Makes `stream` record into `graph` too. Returns false if it cannot. The caller holds the device's lock.
bool graph_join(kcc_graph *graph, kcc_stream *stream);

// Takes the stream out of any recording, and drops the graph if the recording began there.
void graph_abandon(kcc_stream *stream);
