// Other libraries' graphs, which they make by capturing a stream that kcc also queues on.
//
// Captured work does not run until that library replays it, as often as it likes, so its graph holds what the
// work uses. A wait for the captured stream, or for an outside event within it, would ruin the capture. So
// such waits are refused or made by the host, and frees, which may need them, are put off.
#pragma once

#include "runtime/stream/stream.h"

// For the default stream, whether it is out of use: it is while a stream that follows it is captured.
bool stream_is_captured(kcc_stream *stream);
bool device_is_captured(kcc_device *device);

// Fails if the stream is captured, so that nothing can wait for it.
kcc_status stream_refuse_captured(kcc_stream *stream);

// On a captured stream, replaces the ordering and tracking of work. Gives the fault log that numbers it.
kcc_status capture_prepare(kcc_stream *stream, const Work *work, FaultLog **fault_log);

// A handle whose graph has been destroyed, or NULL. The caller holds the device's lock.
Object *capture_find_ended(kcc_device *device);
