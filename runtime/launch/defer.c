// Launches that go to the device's backlog. Other CUDA code knows nothing of that, and may rely on the
// stream's order. So a launch is deferred only if kcc alone can see what it does.
#include "runtime/launch/launch.h"

#include "runtime/tuner/tuner.h"

#include <stdlib.h>

// Its tensors and its module outlive it, since to free them joins the backlog. The slots follow the
// arguments.
typedef struct DeferredLaunch {
    Deferred deferred;
    kcc_kernel *kernel;
    Instance *instance;
    kcc_stream *stream;
    Dispatch dispatch;
    size_t extra_shared, resource_count;
    kcc_argument *arguments;
    Resource resources[];
} DeferredLaunch;

static bool kernel_is_contained(const ImageKernel *image) {
    const ImageEffects *effects = &image->effects;
    return effects->is_known && !effects->obstacle && !effects->reads_anywhere && !image->prints &&
           !image->polls;
}

bool launch_may_defer(const Launch *launch) {
    if (!kernel_is_contained(launch->image) || !stream_may_defer(launch->stream)) return false;
    for (size_t i = 0; i < launch->resource_count; i++)
        if (launch->resources[i].uses->is_exposed || launch->resources[i].access & ACCESS_JOINS) return false;
    for (uint32_t i = 0; i < launch->image->parameters.count; i++)
        if (launch->arguments[i].kind == KCC_ARGUMENT_POINTER && launch->arguments[i].as.pointer)
            return false;
    return true;
}

void launch_restore(Launch *launch, Instance *instance, const Dispatch *general, size_t extra_shared,
                    const void *slots) {
    launch->instance = instance;
    launch->image = general->function->image;
    launch->arguments = NULL;
    launch->dispatch = *general;
    launch->recorded = NULL;
    launch->extra_shared = extra_shared;
    launch->resource_count = 0;
    launch->values[0] = 0;
    memcpy(launch->slots, slots, general->function->slot_bytes);
}

static void deferred_launch_run(const Deferred *deferred) {
    const DeferredLaunch *own = (const DeferredLaunch *)deferred;
    if (device_check(own->stream->object.device) != KCC_OK) return;
    Launch launch;
    launch_restore(&launch, own->instance, &own->dispatch, own->extra_shared,
                   own->arguments + own->dispatch.function->image->parameters.count);
    launch.stream = own->stream;
    launch.arguments = own->arguments;
    launch.resource_count = own->resource_count;
    memcpy(launch.resources, own->resources, own->resource_count * sizeof(Resource));
    kcc_status status = tuner_launch(own->kernel, &launch, &(Hold){own->stream, .launch = NULL});
    if (status == KCC_OK) return;
    stream_post_failure(
        own->stream, &(Work){{.kind = COMMAND_LAUNCH}, own->resources, .resource_count = own->resource_count},
        fail(status, "cannot launch '%s': %s", launch.image->name, kcc_last_error()));
}

// A pinned candidate may fail to compile, which its launch must report.
bool launch_defer(const Launch *launch, kcc_kernel *kernel) {
    if (kernel->pin != KCC_UNPINNED && kernel->pin != KCC_GENERAL) return false;
    size_t count = launch->image->parameters.count, slot_bytes = launch->dispatch.function->slot_bytes;
    size_t resource_bytes = launch->resource_count * sizeof(Resource);
    DeferredLaunch *own = malloc(sizeof *own + resource_bytes + count * sizeof(kcc_argument) + slot_bytes);
    if (!own) return false;
    *own = (DeferredLaunch){{.run = deferred_launch_run},
                            kernel,
                            launch->instance,
                            launch->stream,
                            launch->dispatch,
                            launch->extra_shared,
                            launch->resource_count,
                            (kcc_argument *)(own->resources + launch->resource_count)};
    memcpy(own->resources, launch->resources, resource_bytes);
    for (size_t i = 0; i < count; i++) own->arguments[i] = launch->arguments[i];
    memcpy(own->arguments + count, launch->slots, slot_bytes);
    return backlog_add(&launch->stream->object.device->backlog, &own->deferred);
}
