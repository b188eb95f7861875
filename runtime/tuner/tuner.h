// All that the rest of the runtime sees of the tuner. The layers below call it at a few points, so it names
// their types and includes nothing above streams.
#pragma once

#include "runtime/stream/stream.h"

typedef struct Instance Instance;
typedef struct Launch Launch;
typedef struct Tuner Tuner;

// A device's part. tuning_stop also follows a start that failed.
kcc_status tuning_start(kcc_device *device);
void tuning_stop(kcc_device *device);

// For when the program is about to wait for a stream, and when it has waited for the device.
void tuning_pause(kcc_stream *stream);
void tuning_resume(kcc_device *device);

// Whether all that is queued will end without the host's help, and no capture is under way. Only then may
// the tuner wait for the device, which loading or unloading code can do.
bool device_is_quiescent(kcc_device *device);

// Whether every launch is to be tuned at once.
bool tuning_is_immediate(const kcc_device *device);

// Records a timed event, which is created on first use.
bool event_mark(kcc_stream *stream, void **event);

// An instance's part.
kcc_status tuner_create(Instance *instance);
void tuner_free(Tuner *tuner);

// For when the program has asked for the kernel, and may soon launch it.
void tuner_guess(Tuner *tuner);

// A launch's waits for its stream. If the launch may be deferred they are cut short, and it is not queued.
typedef struct Hold {
    kcc_stream *stream;
    const Launch *launch; // NULL if it must wait
    bool is_cut;
} Hold;

// Queues a launch, with whichever variant it should run.
kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch, Hold *hold);

// A graph's part. A RecordedLaunch was recorded before its tuning had settled: with its command's slots, it
// is all that the tuner needs to make the launch again.
const RecordedLaunch *recorded_launch_copy(Arena *arena, const RecordedLaunch *recorded);

// Queues it as if the program had launched it. The caller tracks the use of its tensors and its module.
kcc_status recorded_launch_submit(const RecordedLaunch *recorded, const void *slots, kcc_stream *stream,
                                  bool *is_settled);

// Says how to launch the variant that leads, and adds its derived arguments to `slots`, which have room for
// any. Returns its code, whose owner the caller releases, or a zeroed resource for the general variant.
Resource recorded_launch_leader(const RecordedLaunch *recorded, char *slots, Dispatch *dispatch);
