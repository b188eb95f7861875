// Questions that a kernel answers: by a launch for each, which writes to pinned memory, or by a persistent
// kernel.
#include "bench/race.h"

enum { MESSAGES = 1000, WINDOW = 64, ROUNDS = 11 };

typedef struct Service {
    Bench *bench;
    kcc_kernel *once;
    kcc_tensor *answer;
    kcc_queue *questions, *answers;
} Service;

static void ask_by_launch(void *context) {
    const Service *service = context;
    const long *answer = kcc_tensor_data(service->answer);
    kcc_stream *stream = kcc_device_stream(service->bench->tuned);
    for (long i = 0; i < MESSAGES; i++) {
        CHECK(kcc_launch(service->once, KCC_CONFIG(.grid = {1}, .block = {1}), i, service->answer));
        CHECK(kcc_stream_sync(stream));
        service->bench->wrong |= *answer != i + 1;
    }
}

static void ask_by_queue(const Service *service, long in_flight) {
    for (long asked = 0, answered = 0, answer; answered < MESSAGES; answered++) {
        for (; asked < MESSAGES && asked - answered < in_flight; asked++)
            CHECK(kcc_queue_push(service->questions, &asked, sizeof asked, KCC_FOREVER));
        CHECK(kcc_queue_pop(service->answers, &answer, sizeof answer, KCC_FOREVER));
        service->bench->wrong |= answer != answered + 1;
    }
}

static void ask_in_turn(void *service) { ask_by_queue(service, 1); }
static void ask_in_a_stream(void *service) { ask_by_queue(service, WINDOW); }

void section_queue(Bench *bench) {
    kcc_device *device = bench_device(bench);
    const char *path = bench_path(bench, "data/bench/queue.kc");
    Service service = {bench, .once = bench_kernel(device, path, "answer_once")};
    kcc_kernel *all = bench_kernel(device, path, "answer_all");
    Racer racers[] = {{.name = "launch and wait", .run = ask_by_launch},
                      {.name = "queue, round trip", .run = ask_in_turn},
                      {.name = "queue, 64 messages in flight", .run = ask_in_a_stream}};
    CHECK(kcc_tensor_create_in(device, KCC_MEMORY_PINNED, KCC_I64, KCC_SHAPE(1), &service.answer));
    race_run(bench, racers, 1, ROUNDS, &service); // first, so that no spinning kernel disturbs it

    CHECK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(long), WINDOW, &service.questions));
    CHECK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(long), WINDOW, &service.answers));
    CHECK(kcc_launch(all, KCC_CONFIG(.grid = {1}, .block = {1}), service.questions, service.answers));
    race_run(bench, racers + 1, COUNT_OF(racers) - 1, ROUNDS, &service);
    kcc_queue_free(service.questions);
    kcc_queue_free(service.answers);
    kcc_tensor_free(service.answer);
    race_print(racers, COUNT_OF(racers), MESSAGES);
    printf("messages a second: %.0f by launches, %.0f by queue\n", MESSAGES / racers[0].seconds,
           MESSAGES / racers[2].seconds);
}
