// Collectives on tensors. Each is a command that calls NCCL, so it is tracked and recorded as a launch is.
#include "runtime/comm/communicator.h"
#include "runtime/tensor/tensor.h"

struct kcc_comm {
    Object object;
    int rank, ranks;
    Communicator communicator;
};

typedef struct Operation {
    enum { OPERATION_REDUCE, OPERATION_BROADCAST, OPERATION_GATHER, OPERATION_EXCHANGE } kind;
    kcc_comm *comm;
    void *to;
    const void *from;
    size_t to_bytes, from_bytes, count; // all but a reduction move bytes, whatever the type
    int type, reduction, target, source;
} Operation;

static int exchange_call(const Nccl *nccl, void *comm, void *stream, const Operation *operation) {
    int result = nccl->GroupStart();
    if (!result && operation->from)
        result = nccl->Send(operation->from, operation->from_bytes, NCCL_U8, operation->target, comm, stream);
    if (!nccl_has_failed(result) && operation->to)
        result = nccl->Recv(operation->to, operation->to_bytes, NCCL_U8, operation->source, comm, stream);
    int ending = nccl->GroupEnd();
    return nccl_has_failed(result) ? result : ending;
}

static int operation_call(const Nccl *nccl, void *comm, void *stream, const void *data) {
    const Operation *operation = data;
    const void *from = operation->from;
    void *to = operation->to;
    switch (operation->kind) {
    case OPERATION_REDUCE:
        return nccl->AllReduce(from, to, operation->count, operation->type, operation->reduction, comm,
                               stream);
    case OPERATION_BROADCAST:
        return nccl->Broadcast(to, to, operation->to_bytes, NCCL_U8, operation->source, comm, stream);
    case OPERATION_GATHER: return nccl->AllGather(from, to, operation->from_bytes, NCCL_U8, comm, stream);
    case OPERATION_EXCHANGE: break;
    }
    return exchange_call(nccl, comm, stream, operation);
}

static kcc_status operation_run(void *stream, const void *data) {
    return communicator_queue(&((const Operation *)data)->comm->communicator, stream, operation_call, data);
}

static kcc_status operation_queue(Operation operation, const kcc_tensor *to, const kcc_tensor *from,
                                  kcc_stream *stream) {
    kcc_comm *comm = operation.comm;
    TRY(device_enter(comm->object.device));
    TRY(stream_resolve(comm->object.device, &stream));
    Resource resources[4] = {{&comm->communicator.uses, &comm->object, ACCESS_JOINS},
                             open_ended_resource(comm->object.device)};
    size_t count = 2;
    const kcc_tensor *tensors[] = {to, from};
    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        if (!tensors[i]) continue;
        TRY(tensor_check_device(tensors[i], comm->object.device, "the tensor"));
        if (!tensors[i]->is_contiguous)
            return fail(KCC_ERROR_ARGUMENT, "a tensor that goes to or from other ranks must be contiguous");
        resources[count++] = tensor_resource(tensors[i], tensors[i] == to);
    }
    if (to && to->storage->is_constant)
        return fail(KCC_ERROR_ARGUMENT, "cannot receive into a [constant] variable");
    operation.to = to ? to->data : NULL;
    operation.from = from ? from->data : NULL;
    operation.to_bytes = kcc_tensor_bytes(to);
    operation.from_bytes = kcc_tensor_bytes(from);
    Command command = {COMMAND_CALL, &operation, sizeof operation, .call = operation_run};
    TRY(stream_enqueue(stream, &(Work){command, resources, count, .may_fail = true}));
    return communicator_check(&comm->communicator); // the watchdog may have acted before this work was noted
}

static kcc_status rank_check(int rank, int ranks) {
    return rank >= 0 && rank < ranks ? KCC_OK
                                     : fail(KCC_ERROR_ARGUMENT, "there is no rank %d among %d", rank, ranks);
}

kcc_status kcc_comm_id_create(kcc_comm_id *id) {
    REQUIRE(id);
    const Nccl *nccl = NULL;
    TRY(nccl_open(&nccl));
    return nccl_check(nccl, nccl->GetUniqueId(id));
}

static void comm_finish(void *object) { communicator_end(&((kcc_comm *)object)->communicator); }

kcc_status kcc_comm_join(kcc_device *device, const kcc_comm_id *id, int rank, int ranks, kcc_comm **comm) {
    REQUIRE_RESULT(comm);
    REQUIRE(device);
    REQUIRE(id);
    TRY(device_enter(device));
    TRY(rank_check(rank, ranks));
    if (!device->info.is_gpu)
        return fail(KCC_ERROR_UNAVAILABLE, "NCCL needs a GPU, and %s is none", device->info.id);
    kcc_comm *created = object_create(device, sizeof *created, comm_finish);
    if (!created) return fail_memory();
    created->object.waits_for_kernels = true;
    created->rank = rank;
    created->ranks = ranks;
    TRY(handle_finish(&created->object, HANDLE_PLAIN,
                      communicator_join(&created->communicator, device, id, rank, ranks)));
    *comm = created;
    return KCC_OK;
}

void kcc_comm_free(kcc_comm *comm) { handle_free(comm); }

// `to` must hold `parts` times what `from` does. NCCL lets them overlap only where `from` is the rank's own
// part.
static kcc_status pair_check(const kcc_tensor *to, const kcc_tensor *from, int parts, int part) {
    if (to->type != from->type || to->bytes != from->bytes * (size_t)parts)
        return fail(KCC_ERROR_ARGUMENT, "the result must hold %zu elements of %s, but holds %zu of %s",
                    from->bytes / from->element_size * (size_t)parts, kcc_type_name(from->type),
                    to->bytes / to->element_size, kcc_type_name(to->type));
    if (kcc_tensors_overlap(to, from) && from->data != to->data + (size_t)part * from->bytes)
        return fail(KCC_ERROR_ARGUMENT, "the result overlaps the input, which is not its own part of it");
    return KCC_OK;
}

kcc_status kcc_comm_all_reduce(kcc_comm *comm, kcc_tensor *to, const kcc_tensor *from,
                               kcc_reduction reduction, kcc_stream *stream) {
    static const kcc_type types[] = {
        [NCCL_I8] = KCC_I8,   [NCCL_U8] = KCC_U8,    [NCCL_I32] = KCC_I32, [NCCL_U32] = KCC_U32,
        [NCCL_I64] = KCC_I64, [NCCL_U64] = KCC_U64,  [NCCL_F16] = KCC_F16, [NCCL_F32] = KCC_F32,
        [NCCL_F64] = KCC_F64, [NCCL_BF16] = KCC_BF16};
    REQUIRE(comm);
    REQUIRE(to);
    REQUIRE(from);
    TRY(pair_check(to, from, 1, 0));
    if ((unsigned)reduction > KCC_MIN) return fail(KCC_ERROR_ARGUMENT, "%d is no reduction", reduction);
    Operation operation = {OPERATION_REDUCE, comm, .count = to->bytes / to->element_size,
                           .reduction = (int)reduction};
    for (; operation.type < (int)COUNT_OF(types); operation.type++)
        if (types[operation.type] == to->type) return operation_queue(operation, to, from, stream);
    return fail(KCC_ERROR_ARGUMENT, "NCCL cannot reduce %s", kcc_type_name(to->type));
}

kcc_status kcc_comm_broadcast(kcc_comm *comm, kcc_tensor *tensor, int root, kcc_stream *stream) {
    REQUIRE(comm);
    REQUIRE(tensor);
    TRY(rank_check(root, comm->ranks));
    return operation_queue((Operation){OPERATION_BROADCAST, comm, .source = root}, tensor, NULL, stream);
}

kcc_status kcc_comm_all_gather(kcc_comm *comm, kcc_tensor *to, const kcc_tensor *from, kcc_stream *stream) {
    REQUIRE(comm);
    REQUIRE(to);
    REQUIRE(from);
    TRY(pair_check(to, from, comm->ranks, comm->rank));
    return operation_queue((Operation){OPERATION_GATHER, .comm = comm}, to, from, stream);
}

kcc_status kcc_comm_exchange(kcc_comm *comm, const kcc_tensor *send, int to, kcc_tensor *receive, int from,
                             kcc_stream *stream) {
    REQUIRE(comm);
    if (send) TRY(rank_check(to, comm->ranks));
    if (receive) TRY(rank_check(from, comm->ranks));
    if ((send && to == comm->rank) != (receive && from == comm->rank))
        return fail(KCC_ERROR_ARGUMENT,
                    "a rank can send to itself only by receiving in the same kcc_comm_exchange");
    return operation_queue((Operation){OPERATION_EXCHANGE, comm, .target = to, .source = from}, receive, send,
                           stream);
}

kcc_status kcc_comm_send(kcc_comm *comm, const kcc_tensor *tensor, int peer, kcc_stream *stream) {
    REQUIRE(tensor);
    return kcc_comm_exchange(comm, tensor, peer, NULL, 0, stream);
}

kcc_status kcc_comm_receive(kcc_comm *comm, kcc_tensor *tensor, int peer, kcc_stream *stream) {
    REQUIRE(tensor);
    return kcc_comm_exchange(comm, NULL, 0, tensor, peer, stream);
}
