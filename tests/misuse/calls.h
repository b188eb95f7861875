// One sound call of each public function that takes a handle and returns a status. A test spoils one of the
// things that the calls are given, and judges every call that mentions it.
#pragma once

#include "tests/runtime/fixture.h"

#include <kcc/bundle.h>

// clang-format off
#define GIVEN_HANDLES(X)                                                                                     \
    X(kcc_device, device) X(kcc_module, module) X(kcc_kernel, kernel) X(kcc_graph, graph) X(kcc_queue, queue) \
    X(kcc_event, event) X(kcc_event, later_event) X(kcc_stream, stream) X(kcc_tensor, vector)                \
    X(kcc_tensor, second_vector) X(kcc_tensor, third_vector) X(kcc_tensor, scalar) X(kcc_tensor, count)      \
    X(kcc_tensor, matrix) X(kcc_tensor, second_matrix)
#define GIVEN_POINTERS(X)                                                                                    \
    X(const char, source) X(const char, source_path) X(const char, array_path) X(const char, kernel_name)    \
    X(const char, variable_name) X(const char, expression) X(const char, identity) X(const char, plan) \
    X(const kcc_bundle, bundle) \
    X(const kcc_argument, arguments) X(const kcc_attachment, kind) X(kcc_stream_function, function)          \
    X(void, host) X(void, result)
// clang-format on

typedef struct Given {
#define MEMBER(T, name) T *name;
    GIVEN_HANDLES(MEMBER)
    GIVEN_POINTERS(MEMBER)
#undef MEMBER
    kcc_stream *stream_or_null;
} Given;

Given given_create(kcc_device *device);

typedef void Judge(const char *call, kcc_status status);

// Makes the calls whose text holds `mention`, such as "given.device", and returns how many they are.
int calls_make(Given given, const char *mention, Judge *judge);
