// Other libraries' graphs, which they make by capturing a stream that kcc also queues on.
//
// Captured work does not run until that library replays it, as often as it likes, so its graph holds what the
// work uses. A wait for the captured stream, or for an outside event within it, would ruin the capture. So
// such waits are refused or made by the host, and frees, which may need them, are put off.
#pragma once

#include "runtime/stream/stream.h"

// The default stream counts as captured while any blocking stream is, since it cannot be used then.
bool stream_is_captured(kcc_stream *stream);
bool device_is_captured(kcc_device *device);

// Fails if the stream is captured, so that nothing can wait for it.
kcc_status stream_refuse_captured(kcc_stream *stream);

// Takes the place of ordering and tracking, for work on a captured stream. Gives the fault log in which to
// number the work.
kcc_status capture_prepare(kcc_stream *stream, const Work *work, FaultLog **fault_log);

// A handle whose graph has been destroyed, or NULL. The caller holds the device's lock.
Object *capture_find_ended(kcc_device *device);
