// libkcc: compile kernels, hold tensors and launch, on a GPU or on the CPU. Link with -lkcc.
//
// Every call that can fail returns a kcc_status and leaves its message in kcc_last_error(); a handle that it
// would have returned is set to NULL. Handles are thread-safe, belong to one device, and die with it. Every
// `_free` and `_close` accepts NULL. Where a call takes a stream, NULL is the device's default stream.
#ifndef KCC_H
#define KCC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KCC_API __attribute__((visibility("default")))

typedef struct kcc_device kcc_device;
typedef struct kcc_module kcc_module;
typedef struct kcc_kernel kcc_kernel;
typedef struct kcc_tensor kcc_tensor;
typedef struct kcc_stream kcc_stream;
typedef struct kcc_event kcc_event;
typedef struct kcc_graph kcc_graph;
typedef struct kcc_queue kcc_queue;
typedef struct kcc_comm kcc_comm;

// ---- Errors

typedef enum kcc_status {
    KCC_OK,
    KCC_ERROR_ARGUMENT,    // the call itself is wrong: a type, a shape, a launch size, a NULL handle
    KCC_ERROR_NOT_FOUND,   // no such device, kernel or variable
    KCC_ERROR_COMPILE,     // the message holds the compiler's diagnostics
    KCC_ERROR_MEMORY,      // host or device memory ran out
    KCC_ERROR_FILE,        // a file cannot be read or written, or is malformed
    KCC_ERROR_UNAVAILABLE, // the driver, toolkit, compiler or NCCL is missing, or the device cannot do it
    KCC_ERROR_FAULT,       // a kernel failed a bounds check or an assertion; the device is still usable
    KCC_ERROR_DEVICE,      // the driver failed, or the device is lost to a kernel or to fork
    KCC_ERROR_TIMEOUT,     // a queue stayed full or empty
    KCC_ERROR_STOPPED,     // a queue was stopped, or its kernel has faulted
} kcc_status;

// The message of this thread's last failed call. It lasts until the thread's next failure.
KCC_API const char *kcc_last_error(void);
KCC_API const char *kcc_status_name(kcc_status status);
KCC_API const char *kcc_version(void);

// For libraries that are built on kcc: sets this thread's message, which the arguments may quote, and returns
// `status`.
KCC_API kcc_status kcc_fail(kcc_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// ---- Devices

typedef struct kcc_device_info {
    char id[16];    // what kcc_device_open takes: "cuda:0", "cpu"
    char name[128]; // "NVIDIA H100 80GB HBM3"
    bool is_gpu;
    int arch;       // 90 for sm_90; 0 on cpu
    int processors; // multiprocessors or cores
    int warp_size;
    int max_block_threads;
    size_t max_shared_bytes; // of one block
    size_t memory_bytes;
} kcc_device_info;

// Describes the first `capacity` devices, GPUs first, and counts them all.
KCC_API kcc_status kcc_device_list(kcc_device_info *devices, size_t capacity, size_t *count);

// `id` is "cuda", "cuda:N", "cpu" or "check". NULL opens $KCC_DEVICE, else the first GPU, else cpu where the
// machine has no NVIDIA GPU.
KCC_API kcc_status kcc_device_open(const char *id, kcc_device **device);

// Stops the device's queues, waits for its work and frees all that it owns. Returns a fault not yet reported.
KCC_API kcc_status kcc_device_close(kcc_device *device);

KCC_API const kcc_device_info *kcc_device_describe(const kcc_device *device);
KCC_API kcc_status kcc_device_memory(kcc_device *device, size_t *free_bytes, size_t *total_bytes);

// Waits for the device, then hands the pool's unused memory back to the system.
KCC_API kcc_status kcc_device_trim(kcc_device *device);

// Lets kernels on `device` take tensors of `peer`, one way. Copies between devices work without it.
KCC_API kcc_status kcc_device_enable_peer(kcc_device *device, kcc_device *peer);

// Waits for all of the device's streams, and reports a kernel's fault.
KCC_API kcc_status kcc_sync(kcc_device *device);

typedef struct kcc_faults {
    unsigned reported; // how many calls have been the first to return one
    bool is_waiting;   // there is one that no call has returned, and kcc_sync will
} kcc_faults;

// Neither waits nor reports. It tells whether state that kernels keep between launches can still be trusted.
KCC_API kcc_faults kcc_device_faults(const kcc_device *device);

// ---- Element types and shapes

// One of the constants below, or KCC_STRUCT(T). Equal types compare equal.
typedef uintptr_t kcc_type;

enum {
    KCC_NO_TYPE,
    KCC_BOOL,
    KCC_I8,
    KCC_U8,
    KCC_I16,
    KCC_U16,
    KCC_I32,
    KCC_U32,
    KCC_I64,
    KCC_U64,
    KCC_F16,
    KCC_BF16,
    KCC_F32,
    KCC_F64,
};

#define KCC_STRUCT(T) kcc_type_struct(#T, sizeof(T), __alignof__(T))

// KCC_NO_TYPE if no struct has such a size and alignment, or if memory runs out.
KCC_API kcc_type kcc_type_struct(const char *name, size_t size, size_t alignment);
KCC_API size_t kcc_type_size(kcc_type type);
KCC_API const char *kcc_type_name(kcc_type type); // as a kernel spells it: "float", "Particle"

static inline bool kcc_type_is_scalar(kcc_type type) { return type >= KCC_BOOL && type <= KCC_F64; }
static inline bool kcc_type_is_float(kcc_type type) { return type >= KCC_F16 && type <= KCC_F64; }

static inline bool kcc_type_is_signed_integer(kcc_type type) {
    return type == KCC_I8 || type == KCC_I16 || type == KCC_I32 || type == KCC_I64;
}

enum { KCC_MAX_RANK = 6 };

// Written KCC_SHAPE(rows, columns): outermost first.
typedef struct kcc_shape {
    int rank;
    int64_t extents[KCC_MAX_RANK];
} kcc_shape;

// ---- Arguments

typedef enum kcc_argument_kind {
    KCC_ARGUMENT_NONE, // left out, for kcc_kernel_infer
    KCC_ARGUMENT_TENSOR,
    KCC_ARGUMENT_SIGNED,
    KCC_ARGUMENT_UNSIGNED,
    KCC_ARGUMENT_FLOAT,
    KCC_ARGUMENT_VALUE,   // the bytes at `pointer`: KCC_VALUE(params)
    KCC_ARGUMENT_POINTER, // an unchecked device address, or NULL, for a `T *`: KCC_POINTER(address)
} kcc_argument_kind;

// A value with its kind. kcc_launch and kcc_tensor_fill make these from plain C values.
typedef struct kcc_argument {
    kcc_argument_kind kind;
    uint32_t size, alignment; // of a value
    union {
        const kcc_tensor *tensor;
        int64_t integer;
        uint64_t natural;
        double real;
        const void *pointer;
    } as;
} kcc_argument;

// ---- Tensors
//
// Calls without a stream are ordered with everything: they follow earlier work on their tensors on any
// stream, and later work on any stream follows them. The `_async` calls are ordered by their stream alone.

typedef enum kcc_memory {
    KCC_MEMORY_DEVICE,  // from a stream-ordered pool
    KCC_MEMORY_PINNED,  // host memory that kernels reach too, and that copies at the bus's full speed
    KCC_MEMORY_UNIFIED, // moves to whichever side touches it
} kcc_memory;

// A new tensor is zeroed.
KCC_API kcc_status kcc_tensor_create(kcc_device *device, kcc_type type, kcc_shape shape, kcc_tensor **tensor);
KCC_API kcc_status kcc_tensor_create_in(kcc_device *device, kcc_memory memory, kcc_type type, kcc_shape shape,
                                        kcc_tensor **tensor);
KCC_API kcc_status kcc_tensor_upload(kcc_device *device, kcc_type type, kcc_shape shape, const void *host,
                                     kcc_tensor **tensor);

// The storage lives on while a view, a graph or queued work uses it.
KCC_API void kcc_tensor_free(kcc_tensor *tensor);

// Host memory is packed in row-major order, and `size` must be the tensor's size in bytes. Both calls are
// done with `host` when they return. A read reports the fault of a kernel that the data came from.
KCC_API kcc_status kcc_tensor_read(const kcc_tensor *tensor, void *host, size_t size);
KCC_API kcc_status kcc_tensor_write(kcc_tensor *tensor, const void *host, size_t size);

// The tensors have one type and shape, and may be on different devices.
KCC_API kcc_status kcc_tensor_copy(kcc_tensor *to, const kcc_tensor *from);

// `value` converts as a kernel's argument does.
#define kcc_tensor_fill(tensor, value) kcc_tensor_fill_with(tensor, KCC_ARGUMENT(value))
KCC_API kcc_status kcc_tensor_fill_with(kcc_tensor *tensor, kcc_argument value);

// `host` must stay valid until the stream gets there. On a GPU only pinned memory overlaps with the caller.
KCC_API kcc_status kcc_tensor_read_async(const kcc_tensor *tensor, void *host, size_t size,
                                         kcc_stream *stream);
KCC_API kcc_status kcc_tensor_write_async(kcc_tensor *tensor, const void *host, size_t size,
                                          kcc_stream *stream);
KCC_API kcc_status kcc_tensor_copy_async(kcc_tensor *to, const kcc_tensor *from, kcc_stream *stream);
#define kcc_tensor_fill_async(tensor, value, stream)                                                         \
    kcc_tensor_fill_with_async(tensor, KCC_ARGUMENT(value), stream)
KCC_API kcc_status kcc_tensor_fill_with_async(kcc_tensor *tensor, kcc_argument value, kcc_stream *stream);

// Views share their tensor's storage and keep it alive. A slice is indices `begin` to `end - 1` of one
// dimension; a row is tensor[index], one rank lower; only a contiguous tensor can be reshaped.
KCC_API kcc_status kcc_tensor_slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t end,
                                    kcc_tensor **view);
KCC_API kcc_status kcc_tensor_row(const kcc_tensor *tensor, int64_t index, kcc_tensor **view);
KCC_API kcc_status kcc_tensor_reshape(const kcc_tensor *tensor, kcc_shape shape, kcc_tensor **view);

KCC_API kcc_device *kcc_tensor_device(const kcc_tensor *tensor);
KCC_API kcc_type kcc_tensor_type(const kcc_tensor *tensor);
KCC_API kcc_shape kcc_tensor_shape(const kcc_tensor *tensor);
KCC_API int64_t kcc_tensor_stride(const kcc_tensor *tensor, int dimension); // in elements
KCC_API size_t kcc_tensor_bytes(const kcc_tensor *tensor);                  // when packed
KCC_API bool kcc_tensor_is_contiguous(const kcc_tensor *tensor);

// Whether kernels on `device` may take it: it is the device's own, or a peer's.
KCC_API bool kcc_tensor_is_reachable(const kcc_tensor *tensor, const kcc_device *device);

// The first element's address, to judge alignment by. To use the memory, call kcc_tensor_data.
KCC_API uintptr_t kcc_tensor_address(const kcc_tensor *tensor);

// Whether their spans meet, each from its lowest address to its highest.
KCC_API bool kcc_tensors_overlap(const kcc_tensor *a, const kcc_tensor *b);

// ---- NumPy's .npy files

typedef struct kcc_parameter kcc_parameter; // of a kernel's signature

// The tensor has the file's type. Complex numbers get a last extent of 2, as float2 and double2 take them.
KCC_API kcc_status kcc_tensor_load(kcc_device *device, const char *path, kcc_tensor **tensor);

// Converts to a scalar type. Floats are rounded; a value that is out of range, or a fraction for an integer
// type, is an error.
KCC_API kcc_status kcc_tensor_load_as(kcc_device *device, const char *path, kcc_type type,
                                      kcc_tensor **tensor);

// Converts to the parameter's type. A structured array fills a struct or a vector by its fields' names.
KCC_API kcc_status kcc_tensor_load_for(kcc_device *device, const char *path, const kcc_parameter *parameter,
                                       kcc_tensor **tensor);

// Replaces the file whole or not at all. A tensor that was loaded is saved in its file's type, if that can
// hold all that its own can. Over that file it always is, and a value that does not fit is an error.
KCC_API kcc_status kcc_tensor_save(const kcc_tensor *tensor, const char *path);

typedef struct kcc_file {
    const char *path;
    const kcc_tensor *tensor;
    const kcc_parameter *parameter; // names the fields of a struct that was not loaded; may be NULL
    const kcc_tensor *like;         // a loaded tensor of this type, whose file's type to follow; may be NULL
    const void *bytes;              // in place of a tensor: the contents of a file of any format
    size_t size;
} kcc_file;

// Replaces all of the files, or none.
KCC_API kcc_status kcc_files_save(const kcc_file *files, size_t count);

// ---- Modules

typedef struct kcc_header {
    const char *name; // as #include spells it
    const char *text;
} kcc_header;

// The command's flags. Zero is the default for each, and lists end in NULL.
typedef struct kcc_options {
    const char *name; // of the source in messages; one that ends in ".cu" selects CUDA's dialect
    const char *const *include_dirs; // -I
    const char *const *defines;      // -D: "NAME" or "NAME=value"
    const char *const *instances;    // --instance: "matmul=float,int"; others are built at their first launch
    const char *const *warnings;     // -W: "error", "no-unused-extent"
    const char *const *kernels;      // in CUDA source, build only these
    const kcc_header *headers;       // in-memory headers; the list ends at a NULL name
    bool no_optimize;                // -O0
    bool debug;                      // -g
    bool fast_math;                  // --fast-math
    bool no_cache;                   // neither read nor write the disk cache
} kcc_options;

KCC_API kcc_status kcc_module_compile(kcc_device *device, const char *source, const kcc_options *options,
                                      kcc_module **module);

// Loads a .kc, .cu, .ptx or .cubin file.
KCC_API kcc_status kcc_module_load(kcc_device *device, const char *path, const kcc_options *options,
                                   kcc_module **module);

// Loads PTX or a cubin from memory.
KCC_API kcc_status kcc_module_load_image(kcc_device *device, const void *image, size_t size,
                                         kcc_module **module);

// Ends the module's kernel handles. Its code lives on while a graph, a variable or queued work uses it.
KCC_API void kcc_module_free(kcc_module *module);

// The compiler's warnings, or "". Those of an instance that is built at its launch are then added at the end.
KCC_API const char *kcc_module_warnings(const kcc_module *module);

// The kernel belongs to the module, and is not freed.
KCC_API kcc_status kcc_module_kernel(kcc_module *module, const char *name, kcc_kernel **kernel);

// The name of each kernel in turn, then NULL.
KCC_API const char *kcc_module_kernel_name(const kcc_module *module, size_t index);

// A view of a [global] or [constant] variable. A scalar or a struct is a tensor of one element.
KCC_API kcc_status kcc_module_variable(kcc_module *module, const char *name, kcc_tensor **tensor);

// ---- Kernels' signatures

typedef struct kcc_field {
    const char *name; // "dt", or "origin.x" within a nested struct or a vector
    kcc_type type;    // always a scalar
    size_t offset, count;
} kcc_field;

typedef enum kcc_parameter_kind {
    KCC_PARAMETER_VALUE,
    KCC_PARAMETER_POINTER,
    KCC_PARAMETER_TENSOR
} kcc_parameter_kind;

struct kcc_parameter {
    const char *name;
    kcc_parameter_kind kind;
    kcc_type type;         // of the value or the element; KCC_NO_TYPE for a type parameter or void
    int lanes;             // 4 for float4, whose type is KCC_F32; else 1
    const char *type_name; // as the source spells it
    bool writable;
    int rank;
    const char *extents[KCC_MAX_RANK]; // what the brackets hold: "", "K", "N + 1"
    size_t field_count;                // of a struct; zero if it has tens of thousands
    const kcc_field *fields;
    size_t size, alignment; // of the value or the element, lanes included
};

typedef struct kcc_signature {
    const char *name;
    const char *text; // "add(const float a[N], const float b[N], float c[N])"
    size_t parameter_count;
    const kcc_parameter *parameters;
    int64_t block[3]; // from [block], or zeros
} kcc_signature;

KCC_API const kcc_signature *kcc_kernel_signature(const kcc_kernel *kernel);

typedef struct kcc_extent {
    const char *name;
    int64_t value;
} kcc_extent;

// The type and shape that tensor parameter `index` needs, given the arguments that are not KCC_ARGUMENT_NONE
// and `extents`: bound names' values and the scalar types of type parameters, as in {"T", KCC_F64}, in a list
// that ends at a NULL name, or NULL.
KCC_API kcc_status kcc_kernel_infer(kcc_kernel *kernel, const kcc_argument *arguments, size_t count,
                                    const kcc_extent *extents, size_t index, kcc_type *type,
                                    kcc_shape *shape);

// ---- Launches

// In place of a count.
#define KCC_AUTO (INT64_MIN + 1)  // in `threads`: as many as the kernel's guards let have an effect
#define KCC_EMPTY (INT64_MIN + 2) // in `threads` or `grid`: none, so the launch does no work

// Written KCC_CONFIG(.threads = {width, height}): x first. A count of zero is no work. In the struct itself
// trailing zeros are axes that are not used, so the macro stores a computed zero as KCC_EMPTY.
typedef struct kcc_config {
    int64_t threads[3]; // or give `grid`; {KCC_AUTO} also stands for the axes that are left out
    int64_t grid[3];
    // By default the kernel's [block], else 256, 16x16 or 8x8x4, narrowed where surplus threads would have an
    // effect and none depends on its neighbours. Threads are rounded up to whole blocks.
    int64_t block[3];
    kcc_stream *stream;
    size_t shared_bytes; // for `extern __shared__`
    bool cooperative;    // run all blocks at once; implied by a grid barrier
} kcc_config;

// kcc_launch(kernel, config, arguments...) queues a kernel. It takes up to 32 arguments: tensors, queues,
// numbers, NULL, KCC_VALUE(a_struct) and KCC_POINTER(address).
KCC_API kcc_status kcc_launch_with(kcc_kernel *kernel, kcc_config config, const kcc_argument *arguments,
                                   size_t count);

// The most blocks that run at once with these arguments and `config.block`: a cooperative launch's limit.
KCC_API kcc_status kcc_kernel_resident_blocks(kcc_kernel *kernel, kcc_config config,
                                              const kcc_argument *arguments, size_t count, int64_t *blocks);

// ---- Tuning
//
// A kernel's launches start on its general variant, and move to a faster one once that has given the same
// results on a copy of their data.

typedef enum kcc_tune_mode {
    KCC_TUNE_AUTO, // as the launches repay it
    KCC_TUNE_NOW,  // a launch with new sizes first waits until all candidates have been compiled and tried
    KCC_TUNE_OFF,  // only general variants run
} kcc_tune_mode;

// Overrides KCC_TUNE for the device's later launches.
KCC_API kcc_status kcc_device_tune(kcc_device *device, kcc_tune_mode mode);

// The other calls are about the signature of the kernel's latest launch: its sizes, integer arguments,
// alignments and overlaps.

enum { KCC_GENERAL = -1, KCC_UNPINNED = -2 }; // in place of a candidate's number

typedef struct kcc_tuning {
    bool settled;   // no more candidates will be tried
    int candidates; // how many there are; zero until one is compiled
    int finished;   // how many of them have had all their trials
    int chosen;     // the candidate that launches use for now, or KCC_GENERAL
} kcc_tuning;

KCC_API kcc_status kcc_tuning_describe(kcc_kernel *kernel, kcc_tuning *tuning);

// Has every candidate compiled in the background, and tried on the next launches, without waiting until the
// kernel has run long enough to repay it.
KCC_API kcc_status kcc_tuning_start(kcc_kernel *kernel);

// The same, but waits for the candidates and for the trials under way. To settle, launch and call this in
// turn. `tuning` may be NULL.
KCC_API kcc_status kcc_tuning_wait(kcc_kernel *kernel, kcc_tuning *tuning);

// Says, for people, what the optimizer did and how each candidate fared. The caller frees `*text` with free.
KCC_API kcc_status kcc_tuning_explain(kcc_kernel *kernel, char **text);

typedef enum kcc_code { KCC_CODE_IR, KCC_CODE_PTX } kcc_code;

// The text of the variant that launches use for now, which is compiled again for this. The caller frees
// `*text` with free.
KCC_API kcc_status kcc_tuning_code(kcc_kernel *kernel, kcc_code code, char **text);

// Makes all later launches run one candidate, counted from zero, or KCC_GENERAL, whatever KCC_TUNE says. It
// is not checked. A launch that it does not suit compiles it anew, and fails if it cannot. Candidate 0 always
// exists.
KCC_API kcc_status kcc_tuning_pin(kcc_kernel *kernel, int candidate);

// The same for any legal plan, given as text such as "tile 4x2, unroll 8".
KCC_API kcc_status kcc_tuning_pin_plan(kcc_kernel *kernel, const char *plan);

// ---- Streams and events
//
// Work on one stream runs in order. Streams, the default one too, run independently unless events join them.

KCC_API kcc_status kcc_stream_create(kcc_device *device, kcc_stream **stream);
KCC_API kcc_stream *kcc_device_stream(kcc_device *device); // the default stream, which is not freed
KCC_API void kcc_stream_free(kcc_stream *stream);          // waits for its work
KCC_API kcc_status kcc_stream_sync(kcc_stream *stream);
KCC_API kcc_status kcc_stream_wait(kcc_stream *stream, kcc_event *event); // later work follows the event
KCC_API kcc_device *kcc_stream_device(const kcc_stream *stream);

// A kind of data that a library keeps for each stream, such as scratch memory. It is known by its address.
typedef struct kcc_attachment {
    kcc_status (*create)(kcc_stream *stream, void **data);
    // Called when the stream or its device ends: the stream's work is done, and other handles are still open.
    void (*destroy)(void *data);
} kcc_attachment;

// The stream's data of this kind, which is created at the first call. `kind` must outlive the stream.
KCC_API kcc_status kcc_stream_attachment(kcc_stream *stream, const kcc_attachment *kind, void **data);

KCC_API kcc_status kcc_event_create(kcc_device *device, kcc_event **event);
KCC_API void kcc_event_free(kcc_event *event);
KCC_API kcc_status kcc_event_record(kcc_event *event, kcc_stream *stream);
KCC_API kcc_status kcc_event_sync(kcc_event *event);
KCC_API kcc_status kcc_event_done(kcc_event *event, bool *done);

// Waits for both events.
KCC_API kcc_status kcc_event_elapsed(kcc_event *start, kcc_event *stop, double *milliseconds);

// ---- Graphs
//
// Between begin and end, the launches and `_async` calls on a stream are recorded instead of run. A graph
// keeps the tensors and modules that it uses alive.

KCC_API kcc_status kcc_graph_begin(kcc_stream *stream);
KCC_API kcc_status kcc_graph_end(kcc_stream *stream, kcc_graph **graph);
KCC_API kcc_status kcc_graph_launch(kcc_graph *graph, kcc_stream *stream);
KCC_API void kcc_graph_free(kcc_graph *graph);
KCC_API bool kcc_stream_is_recording(const kcc_stream *stream);

// ---- Other libraries' memory and streams

// The first element's address on the device. The host may use it too on cpu, and for pinned and unified
// memory, once the work on the tensor is done.
KCC_API void *kcc_tensor_data(const kcc_tensor *tensor);

// Views memory that the caller owns, and keeps until the tensor and its views are freed. `strides` count
// elements, and are NULL for packed rows.
KCC_API kcc_status kcc_tensor_wrap(kcc_device *device, kcc_type type, kcc_shape shape, const int64_t *strides,
                                   void *data, kcc_tensor **tensor);

// `native` is a CUstream or cudaStream_t. On a GPU the default stream is CUDA's legacy default stream. On
// cpu streams have no native handle: it is NULL.
KCC_API kcc_status kcc_stream_wrap(kcc_device *device, void *native, kcc_stream **stream);
KCC_API void *kcc_stream_native(kcc_stream *stream);

// Adds another library's work on `tensors` to a stream, or to the graph that it is recording. On a GPU
// `function` is called to queue that work on `native`; on cpu, to do it, when the stream gets there. It must
// not ask kcc to queue, wait or free.
typedef void kcc_stream_function(void *native, void *context);
KCC_API kcc_status kcc_stream_call(kcc_stream *stream, kcc_stream_function *function, void *context,
                                   kcc_tensor *const *tensors, size_t count);

// DLPack, with no copy. A successful import takes over `managed`, and calls its deleter after the last use.
// An export waits for the work on the tensor, and keeps its storage until the deleter is called.
struct DLManagedTensor;
KCC_API kcc_status kcc_tensor_from_dlpack(kcc_device *device, struct DLManagedTensor *managed,
                                          kcc_tensor **tensor);
KCC_API kcc_status kcc_tensor_to_dlpack(const kcc_tensor *tensor, struct DLManagedTensor **managed);

// ---- Queues for persistent kernels
//
// A ring of fixed-size messages from one producer to one consumer, each of which is the host or kernels for
// good. A kernel includes <kcc/queue.h> and takes a queue as `kcc_queue *`.

typedef enum kcc_queue_ends {
    KCC_QUEUE_HOST,    // one end may be the host
    KCC_QUEUE_KERNELS, // both ends are kernels, on the device or on peers of it
} kcc_queue_ends;

#define KCC_FOREVER INT64_MAX // as a timeout

KCC_API kcc_status kcc_queue_create(kcc_device *device, kcc_queue_ends ends, size_t message_size,
                                    size_t capacity, kcc_queue **queue);
KCC_API kcc_status kcc_queue_push(kcc_queue *queue, const void *message, size_t size, int64_t timeout_ns);
KCC_API kcc_status kcc_queue_pop(kcc_queue *queue, void *message, size_t size, int64_t timeout_ns);

// From now on pushes fail, and pops fail once the queue is empty, at both ends.
KCC_API kcc_status kcc_queue_stop(kcc_queue *queue);
KCC_API void kcc_queue_free(kcc_queue *queue); // stops it
KCC_API kcc_argument kcc_argument_queue(const kcc_queue *queue);

// ---- Several machines, through NCCL
//
// One rank makes an id and sends it to the others by any means; then every rank joins. Tensors are
// contiguous.

typedef struct kcc_comm_id {
    char bytes[128];
} kcc_comm_id;

typedef enum kcc_reduction { KCC_SUM, KCC_PRODUCT, KCC_MAX, KCC_MIN } kcc_reduction;

KCC_API kcc_status kcc_comm_id_create(kcc_comm_id *id);
KCC_API kcc_status kcc_comm_join(kcc_device *device, const kcc_comm_id *id, int rank, int ranks,
                                 kcc_comm **comm);
KCC_API void kcc_comm_free(kcc_comm *comm);
KCC_API kcc_status kcc_comm_all_reduce(kcc_comm *comm, kcc_tensor *to, const kcc_tensor *from,
                                       kcc_reduction reduction, kcc_stream *stream);
KCC_API kcc_status kcc_comm_broadcast(kcc_comm *comm, kcc_tensor *tensor, int root, kcc_stream *stream);
KCC_API kcc_status kcc_comm_all_gather(kcc_comm *comm, kcc_tensor *to, const kcc_tensor *from,
                                       kcc_stream *stream);
KCC_API kcc_status kcc_comm_send(kcc_comm *comm, const kcc_tensor *tensor, int peer, kcc_stream *stream);
KCC_API kcc_status kcc_comm_receive(kcc_comm *comm, kcc_tensor *tensor, int peer, kcc_stream *stream);

// Sends and receives at once, so that neighbours do not wait for each other. Either tensor may be NULL.
KCC_API kcc_status kcc_comm_exchange(kcc_comm *comm, const kcc_tensor *send, int to, kcc_tensor *receive,
                                     int from, kcc_stream *stream);

// ---- The disk cache

typedef struct kcc_cache_info {
    char path[4096];
    size_t entries, bytes, limit_bytes;
} kcc_cache_info;

KCC_API kcc_status kcc_cache_describe(kcc_cache_info *info);
KCC_API kcc_status kcc_cache_clear(void);

#ifdef __cplusplus
}
#endif

#include <kcc/macros.h>

#endif
