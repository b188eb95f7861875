// The tuned device owns the memory, and the untuned one views it, so that every contender works on the same
// addresses. The kernels of data.kc run on the untuned device, out of the tuner's sight.
#include "bench/workload.h"

#include "data.h"
#include "support/file.h"

const char *const dialect_endings[DIALECT_COUNT] = {"cu", "kc"};

const char *source_path(Bench *bench, const Plain *plain, Dialect dialect) {
    return bench_path(bench, "data/bench/kernels/%s.%s", plain->name, dialect_endings[dialect]);
}

const char *sources_join(Bench *bench, size_t count, Dialect dialect) {
    const char *path = arena_format(&bench->arena, "%s/joined.%s", bench->scratch, dialect_endings[dialect]);
    Bytes *parts = arena_array(&bench->arena, Bytes, count);
    for (size_t i = 0; i < count; i++) {
        Text text = bench_read(bench, source_path(bench, &plains[i], dialect));
        parts[i] = (Bytes){text.data, text.length};
    }
    if (!file_replace(AT_FDCWD, path, parts, count, 0666)) err(1, "%s", path);
    return path;
}

Contender contender_compile(Bench *bench, kcc_device *device, const Plain *plain, Dialect dialect) {
    const char *path = source_path(bench, plain, dialect);
    return (Contender){
        .device = device, .kernel = bench_kernel(device, path, plain->name), .dialect = dialect};
}

Contender contender_baseline(Bench *bench, const Plain *plain) {
    Contender nvcc = {.peer = peer_load(bench, "plain", plain->name), .device = bench_untuned_device(bench)};
    return nvcc.peer.function ? nvcc : contender_compile(bench, nvcc.device, plain, DIALECT_CU);
}

bool dialect_wanted(Bench *bench, Dialect dialect) {
    return bench_lists(bench->dialects, dialect_endings[dialect]);
}

bool size_wanted(Bench *bench, Size size, const char *usual) {
    if (!kcc_device_describe(bench_device(bench))->is_gpu) usual = "small";
    return bench_lists(bench->sizes ? bench->sizes : usual, size_names[size]);
}

bool workload_wanted(Bench *bench, const Plain *plain, Size size) {
    return bench_lists(bench->kernels, plain->name) && size_wanted(bench, size, "round,ragged,small");
}

static int64_t tensor_count(const kcc_tensor *tensor) {
    return (int64_t)(kcc_tensor_bytes(tensor) / kcc_type_size(kcc_tensor_type(tensor)));
}

kcc_tensor *tensor_flatten(kcc_device *device, const kcc_tensor *tensor, kcc_type type) {
    kcc_tensor *flat;
    CHECK(
        kcc_tensor_wrap(device, type, KCC_SHAPE(tensor_count(tensor)), NULL, kcc_tensor_data(tensor), &flat));
    return flat;
}

static void operands_fill(Workload *workload, Role role) {
    CHECK(kcc_sync(workload->bench->tuned));
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Operand *operand = &workload->problem.operands[i];
        if (operand->role != role) continue;
        KCC_SCOPED(tensor)
        flat = tensor_flatten(workload->bench->untuned, workload->tuned.of[i], operand->type);
        CHECK(data_fill(KCC_CONFIG(.threads = {tensor_count(flat)}), flat, i, operand->value, operand->spread,
                        operand->slope));
    }
    CHECK(kcc_sync(workload->bench->untuned));
}

void workload_reset(Workload *workload) { operands_fill(workload, ROLE_OUTPUT); }

Workload workload_create(Bench *bench, Problem problem) {
    Workload workload = {.bench = bench, .problem = problem};
    bench_untuned_device(bench);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Operand *operand = &problem.operands[i];
        if (operand->role != ROLE_INPUT && operand->role != ROLE_OUTPUT) continue;
        CHECK(kcc_tensor_create(bench->tuned, operand->type, operand->shape, &workload.tuned.of[i]));
        CHECK(kcc_tensor_wrap(bench->untuned, operand->type, operand->shape, NULL,
                              kcc_tensor_data(workload.tuned.of[i]), &workload.untuned.of[i]));
    }
    operands_fill(&workload, ROLE_INPUT);
    operands_fill(&workload, ROLE_OUTPUT);
    return workload;
}

void tensors_free(Tensors *tensors) {
    for (int i = 0; i < MAX_OPERANDS; i++) kcc_tensor_free(tensors->of[i]);
    *tensors = (Tensors){0};
}

void workload_free(Workload *workload) {
    CHECK(kcc_sync(workload->bench->untuned));
    tensors_free(&workload->untuned);
    tensors_free(&workload->tuned);
}

void call_prepare(Call *call, const Problem *problem, const Tensors *tensors, Dialect dialect) {
    *call = (Call){.config = problem_config(problem)};
    for (int i = 0; i < MAX_OPERANDS && problem->operands[i].role != ROLE_END; i++) {
        const Operand *operand = &problem->operands[i];
        if (operand->role == ROLE_EXTENT && dialect == DIALECT_KC) continue;
        union Parameter *value = call->parameters[call->count] = &call->values[call->count];
        kcc_argument *argument = &call->arguments[call->count++];
        if (tensors->of[i]) {
            value->address = kcc_tensor_address(tensors->of[i]); // for a peer, whose tensors are wrapped
            *argument = kcc_argument_tensor(tensors->of[i]);
        } else if (operand->type == KCC_I32) {
            value->integer = (int)operand->value;
            *argument = kcc_argument_signed(value->integer);
        } else {
            value->real = (float)operand->value;
            *argument = kcc_argument_float(value->real);
        }
    }
}

void call_launch(Call *call, const Contender *contender) {
    if (contender->peer.function)
        peer_launch(contender->peer, &call->config, call->parameters);
    else
        CHECK(kcc_launch_with(contender->kernel, call->config, call->arguments, call->count));
}

double workload_launch(Workload *workload, const Contender *contender, int count) {
    Call call;
    call_prepare(&call, &workload->problem,
                 contender->device == workload->bench->tuned ? &workload->tuned : &workload->untuned,
                 contender->dialect);
    double start = bench_seconds();
    for (int i = 0; i < count; i++) call_launch(&call, contender);
    return bench_seconds() - start;
}

double workload_time(Workload *workload, const Contender *contender, int count) {
    KCC_SCOPED(event) start = NULL;
    KCC_SCOPED(event) stop = NULL;
    double milliseconds;
    CHECK(kcc_event_create(contender->device, &start));
    CHECK(kcc_event_create(contender->device, &stop));
    CHECK(kcc_event_record(start, NULL));
    workload_launch(workload, contender, count);
    CHECK(kcc_event_record(stop, NULL));
    CHECK(kcc_event_elapsed(start, stop, &milliseconds));
    CHECK(kcc_sync(contender->device));
    return milliseconds / count;
}

Tensors workload_snapshot(Workload *workload) {
    Tensors snapshot = {0};
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Operand *operand = &workload->problem.operands[i];
        if (operand->role != ROLE_OUTPUT) continue;
        CHECK(kcc_tensor_create(workload->bench->tuned, operand->type, operand->shape, &snapshot.of[i]));
        CHECK(kcc_tensor_copy(snapshot.of[i], workload->tuned.of[i]));
    }
    CHECK(kcc_sync(workload->bench->tuned));
    return snapshot;
}

bool workload_matches(Workload *workload, const Tensors *snapshot, Match match) {
    double allowed = 0;
    KCC_SCOPED(tensor) flag = NULL;
    CHECK(kcc_tensor_create(workload->bench->untuned, KCC_I32, KCC_SHAPE(1), &flag));
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (!snapshot->of[i]) continue;
        if (match == MATCH_CLOSELY)
            allowed += workload->problem.strays * (double)tensor_count(snapshot->of[i]);
        kcc_type type = workload->problem.operands[i].type;
        if (match == MATCH_BITS && type == KCC_F32) type = KCC_I32;
        double relative = type == KCC_F32 ? 1e-4 : 0,
               absolute = match == MATCH_BITS ? 0 : workload->problem.slack;
        KCC_SCOPED(tensor) found = tensor_flatten(workload->bench->untuned, workload->tuned.of[i], type);
        KCC_SCOPED(tensor) expected = tensor_flatten(workload->bench->untuned, snapshot->of[i], type);
        CHECK(data_compare(KCC_CONFIG(.threads = {tensor_count(found)}), found, expected, relative, absolute,
                           flag));
    }
    int differs;
    CHECK(kcc_tensor_read(flag, &differs, sizeof differs));
    return differs <= allowed;
}
