// Which threads a fault is delivered to. It is a plain program because Criterion cannot start under TSan.
#include <err.h>
#include <kcc.h>
#include <kcc/algorithms.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { ROUNDS = 500, KEYS = 20000, COUNTERS = 256 };

#define EXPECT(call, wanted)                                                                                 \
    do {                                                                                                     \
        kcc_status status_ = (call);                                                                         \
        if (status_ != (wanted))                                                                             \
            errx(1, "line %d: %s gave %s: %s", __LINE__, #call, kcc_status_name(status_), kcc_last_error()); \
    } while (0)
#define OK(call) EXPECT(call, KCC_OK)

static kcc_device *device;
static kcc_kernel *put, *forward, *count, *echo;
static atomic_bool is_over;

static kcc_config on(kcc_stream *stream) { return KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream); }

static kcc_tensor *holding(int value) {
    kcc_tensor *tensor = NULL;
    OK(kcc_tensor_upload(device, KCC_I32, KCC_SHAPE(1), &value, &tensor));
    return tensor;
}

static kcc_stream *stream_new(void) {
    kcc_stream *stream = NULL;
    OK(kcc_stream_create(device, &stream));
    return stream;
}

static kcc_status read_one(const kcc_tensor *tensor) {
    return kcc_tensor_read(tensor, &(int){0}, sizeof(int));
}

static void expect_value(const kcc_tensor *tensor, int wanted) {
    int value = 0;
    OK(kcc_tensor_read(tensor, &value, sizeof value));
    if (value != wanted) errx(1, "a correct launch gave %d, not %d", value, wanted);
}

static pthread_t thread_start(void *(*run)(void *), void *context) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0) errx(1, "cannot start a thread");
    return thread;
}

// Every other round faults, and each waits in its own way.
static void faults_make(kcc_stream *stream) {
    kcc_tensor *out = holding(0);
    kcc_event *event = NULL;
    OK(kcc_event_create(device, &event));
    for (int round = 0; round < ROUNDS; round++) {
        kcc_status wanted = round % 2 ? KCC_ERROR_FAULT : KCC_OK;
        OK(kcc_launch(put, on(stream), out, round % 2 ? -1 : round));
        OK(kcc_event_record(event, stream));
        switch (round / 2 % 4) {
        case 0: EXPECT(read_one(out), wanted); break;
        case 1: EXPECT(kcc_stream_sync(stream), wanted); break;
        case 2: EXPECT(kcc_event_sync(event), wanted); break;
        default: EXPECT(kcc_sync(device), wanted);
        }
        OK(read_one(out));
    }
}

static void *bystander_main(void *stream) {
    kcc_tensor *out = holding(0), *no = holding(0), *open = holding(1);
    for (int round = 0; !is_over; round++) {
        OK(kcc_launch(put, on(stream), out, round));
        expect_value(out, round);
        OK(kcc_tensor_fill(out, 0));
        OK(kcc_launch(count, KCC_CONFIG(.threads = {COUNTERS}, .stream = stream), out, open, no));
        if (stream) OK(kcc_stream_sync(stream));
        expect_value(out, COUNTERS);
    }
    return NULL;
}

static void *sorter_main(void *stream) {
    static int keys[KEYS];
    do {
        KCC_SCOPED(tensor) tensor = NULL;
        for (int i = 0; i < KEYS; i++) keys[i] = i * 7919 % KEYS;
        OK(kcc_tensor_upload(device, KCC_I32, KCC_SHAPE(KEYS), keys, &tensor));
        OK(kcc_sort(KCC_ASCENDING, tensor, tensor, stream));
        OK(kcc_tensor_read(tensor, keys, sizeof keys));
        for (int i = 0; i < KEYS; i++)
            if (keys[i] != i) errx(1, "the sort lost key %d", i);
    } while (!is_over);
    return NULL;
}

static void *thief_main(void *context) {
    (void)context;
    while (!is_over)
        if (kcc_sync(device) == KCC_ERROR_DEVICE) errx(1, "%s", kcc_last_error());
    return NULL;
}

static void faults_make_beside(kcc_stream *stream, void *(*run)(void *), void *context) {
    is_over = false;
    pthread_t thread = thread_start(run, context);
    faults_make(stream);
    is_over = true;
    pthread_join(thread, NULL);
}

static void *faulty_read_main(void *tensor) {
    EXPECT(read_one(tensor), KCC_ERROR_FAULT);
    OK(read_one(tensor));
    return NULL;
}

static void *faulty_read_async_main(void *tensor) {
    int value = 0;
    OK(kcc_tensor_read_async(tensor, &value, sizeof value, NULL));
    EXPECT(kcc_stream_sync(kcc_device_stream(device)), KCC_ERROR_FAULT);
    return NULL;
}

static void *clean_read_main(void *tensor) {
    OK(read_one(tensor));
    OK(kcc_sync(device));
    return NULL;
}

static void readers_follow(kcc_stream *stream) {
    kcc_tensor *out = holding(0);
    OK(kcc_launch(put, on(stream), out, -1));
    pthread_join(thread_start(faulty_read_main, out), NULL);
    EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
    pthread_join(thread_start(faulty_read_main, out), NULL);
    OK(kcc_launch(put, on(stream), out, 1));
    pthread_join(thread_start(clean_read_main, out), NULL);

    OK(kcc_launch(put, on(stream), out, -1));
    EXPECT(kcc_sync(device), KCC_ERROR_FAULT);
    OK(kcc_tensor_write(out, &(int){1}, sizeof(int)));
    pthread_join(thread_start(clean_read_main, out), NULL);
}

// The launches come with no wait between them.
static void readers_follow_a_run(kcc_stream *stream) {
    kcc_tensor *before = holding(0), *out = holding(0), *derived = holding(0);
    for (int round = 0; round < 4; round++) {
        OK(kcc_launch(put, on(stream), before, round));
        OK(kcc_launch(put, on(stream), out, round == 3 ? -1 : round));
        OK(kcc_launch(forward, on(stream), out, derived));
    }
    EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
    pthread_join(thread_start(faulty_read_main, out), NULL);
    pthread_join(thread_start(faulty_read_main, derived), NULL);
    pthread_join(thread_start(clean_read_main, before), NULL);
}

static void *clean_after_write_main(void *tensor) {
    OK(kcc_tensor_write(tensor, &(int){1}, sizeof(int)));
    return clean_read_main(tensor);
}

static void *clean_after_fill_main(void *tensor) {
    KCC_SCOPED(stream) stream = stream_new();
    OK(kcc_tensor_fill_async(tensor, 1, stream));
    OK(kcc_stream_sync(stream));
    return clean_read_main(tensor);
}

static void *faulty_after_part_main(void *tensor) {
    KCC_SCOPED(tensor) part = NULL;
    OK(kcc_tensor_slice(tensor, 0, 1, 2, &part));
    OK(kcc_tensor_fill(part, 1));
    return faulty_read_main(part);
}

// The writers have not received the fault.
static void others_rewrite(kcc_stream *stream) {
    void *(*const writers[])(void *) = {clean_after_write_main, clean_after_fill_main};
    kcc_tensor *out = holding(0), *pair = NULL;
    for (int i = 0; i < 2; i++) {
        OK(kcc_launch(put, on(stream), out, -1));
        EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
        pthread_join(thread_start(writers[i], out), NULL);
    }
    OK(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(2), &pair));
    OK(kcc_tensor_slice(pair, 0, 0, 1, &out));
    OK(kcc_launch(put, on(stream), out, -1));
    EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
    pthread_join(thread_start(faulty_after_part_main, pair), NULL);
}

static void *clean_wait_main(void *stream) {
    KCC_SCOPED(event) event = NULL;
    OK(kcc_event_create(device, &event));
    OK(kcc_stream_sync(stream));
    OK(kcc_sync(device));
    OK(kcc_event_record(event, stream));
    OK(kcc_event_sync(event));
    return NULL;
}

static void *faulty_wait_main(void *stream) {
    EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
    return NULL;
}

// Once the thread that joined two streams knows of the fault, the follower is as good as new.
static void followers_recover(kcc_stream *stream, kcc_stream *follower) {
    kcc_event *event = NULL;
    OK(kcc_event_create(device, &event));
    OK(kcc_launch(put, on(stream), holding(0), -1));
    OK(kcc_event_record(event, stream));
    OK(kcc_stream_wait(follower, event));
    pthread_join(thread_start(faulty_wait_main, stream), NULL);
    pthread_join(thread_start(faulty_wait_main, follower), NULL);
    EXPECT(kcc_stream_sync(follower), KCC_ERROR_FAULT);
    pthread_join(thread_start(clean_wait_main, follower), NULL);
}

static void a_read_of_another_tensor_hides_nothing(kcc_stream *stream) {
    kcc_tensor *out = holding(0), *other = holding(0);
    for (int rewrites = 0; rewrites < 2; rewrites++) {
        OK(kcc_launch(put, on(stream), out, -1));
        OK(kcc_launch(put, on(stream), other, 1));
        EXPECT(read_one(other), KCC_ERROR_FAULT);
        OK(read_one(other));
        OK(kcc_sync(device));
        if (rewrites) OK(kcc_launch(put, on(stream), out, 1));
        EXPECT(read_one(out), rewrites ? KCC_OK : KCC_ERROR_FAULT);
        OK(read_one(out));
    }
}

// There are more faults than a stream keeps apart. Another thread may have had each of them first.
static void many_outputs_are_all_faulty(kcc_stream *stream, bool has_thief) {
    enum { OUTPUTS = 50 };
    kcc_tensor *outputs[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++) outputs[i] = holding(0);
    for (int i = 0; i < OUTPUTS; i++) {
        OK(kcc_launch(put, on(stream), outputs[i], -1));
        if (has_thief) pthread_join(thread_start(faulty_wait_main, stream), NULL);
    }
    for (int i = OUTPUTS; i--;) EXPECT(read_one(outputs[i]), KCC_ERROR_FAULT);
    OK(kcc_sync(device));
}

// The sorts share the stream's scratch memory.
static void algorithms_pass_no_fault_on(kcc_stream *stream) {
    kcc_tensor *keys = NULL, *first = NULL;
    OK(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(KEYS), &keys));
    OK(kcc_tensor_slice(keys, 0, 0, 1, &first));
    OK(kcc_launch(put, on(stream), first, -1));
    EXPECT(kcc_stream_sync(stream), KCC_ERROR_FAULT);
    kcc_tensor *sorted = NULL;
    OK(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(KEYS), &sorted));
    OK(kcc_sort(KCC_ASCENDING, sorted, keys, stream));
    pthread_join(thread_start(sorter_main, stream), NULL);
    OK(kcc_tensor_slice(sorted, 0, 0, 1, &first));
    pthread_join(thread_start(faulty_read_main, first), NULL);
}

static void *empty_pop_main(void *queue) {
    EXPECT(kcc_queue_pop(queue, &(long){0}, sizeof(long), 0), KCC_ERROR_TIMEOUT);
    return NULL;
}

// Nobody waits for the stream of the kernel that failed.
static void a_queue_recovers_with_its_next_kernel(kcc_stream *stream) {
    KCC_SCOPED(queue) in = NULL;
    KCC_SCOPED(queue) out = NULL;
    OK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(long), 1, &in));
    OK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(long), 1, &out));
    long poison = 5;
    OK(kcc_launch(echo, on(stream), in, out, poison));
    OK(kcc_queue_push(in, &poison, sizeof poison, KCC_FOREVER));
    EXPECT(kcc_queue_pop(out, &(long){0}, sizeof(long), KCC_FOREVER), KCC_ERROR_FAULT);
    OK(kcc_launch(echo, on(stream), in, out, -1));
    pthread_join(thread_start(empty_pop_main, out), NULL);
    OK(kcc_queue_stop(in));
    OK(kcc_stream_sync(stream));
}

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: test_runtime_delivery faults.kc [DEVICE]");
    kcc_module *module = NULL;
    OK(kcc_device_open(argv[2], &device));
    OK(kcc_module_load(device, argv[1], NULL, &module));
    OK(kcc_module_kernel(module, "put", &put));
    OK(kcc_module_kernel(module, "forward", &forward));
    OK(kcc_module_kernel(module, "count", &count));
    OK(kcc_module_kernel(module, "echo", &echo));
    kcc_stream *bad = stream_new(), *good = stream_new(), *common = kcc_device_stream(device);
    is_over = true;
    sorter_main(good); // compiles
    faults_make_beside(bad, bystander_main, good);
    faults_make_beside(bad, bystander_main, NULL);
    faults_make_beside(common, bystander_main, good);
    faults_make_beside(common, bystander_main, NULL);
    faults_make_beside(bad, sorter_main, good);
    faults_make_beside(bad, thief_main, NULL);
    readers_follow(bad);
    readers_follow_a_run(bad);
    others_rewrite(bad);
    algorithms_pass_no_fault_on(bad);
    a_queue_recovers_with_its_next_kernel(bad);
    followers_recover(bad, good);
    a_read_of_another_tensor_hides_nothing(bad);
    many_outputs_are_all_faulty(bad, false);
    many_outputs_are_all_faulty(bad, true);
    kcc_tensor *out = holding(0);
    OK(kcc_launch(put, on(common), out, -1));
    EXPECT(kcc_sync(device), KCC_ERROR_FAULT);
    pthread_join(thread_start(faulty_read_async_main, out), NULL);
    OK(kcc_device_close(device));
    puts("each fault reached its own delivery");
    return 0;
}
