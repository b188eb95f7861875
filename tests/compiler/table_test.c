// The table of functions through which the command and the runtime compile.
#include "image/cpu.h"
#include "image/embed.h"
#include "tests/compiler/fixture.h"

#include <pthread.h>
#include <stdlib.h>

Test(table, each_form_is_made) {
    static const char *const signs[] = {[COMPILER_EMIT_AST] = "add",
                                        [COMPILER_EMIT_IR] = "function void @add",
                                        [COMPILER_EMIT_FINISHED_IR] = "function void @add",
                                        [COMPILER_EMIT_LLVM] = "@add(ptr",
                                        [COMPILER_EMIT_NVVM] = "@add(i8*",
                                        [COMPILER_EMIT_PTX] = ".entry add(",
                                        [COMPILER_EMIT_BINARY] = "\177ELF"};
    for (CompilerEmit emit = COMPILER_EMIT_AST; emit <= COMPILER_EMIT_BINARY; emit++)
        assert_contains(
            request_expect((CompilerRequest){.text = ADD_SOURCE, .target = 90, .emit = emit}, COMPILER_OK),
            signs[emit]);
    cr_assert_str_empty(request_expect((CompilerRequest){.text = ADD_SOURCE, .target = 90}, COMPILER_OK));
}

Test(table, the_manifest_travels_in_ptx_and_cubins) {
    for (CompilerEmit emit = COMPILER_EMIT_PTX; emit <= COMPILER_EMIT_BINARY; emit++) {
        CompilerResult result;
        cr_assert_eq(
            test_compiler()->compile(
                &(CompilerRequest){.path = "k.kc", .text = ADD_SOURCE, .target = 75, .emit = emit}, &result),
            COMPILER_OK);
        ImageManifest manifest = {0};
        bool found;
        cr_assert_null(embed_extract(&result.arena, result.output, result.output_size, &manifest, &found));
        cr_assert(found && manifest.kernels.count == 1);
        Text carried = {.arena = &result.arena}, given = carried;
        manifest_write(&carried, &manifest);
        manifest_write(&given, &result.manifest);
        cr_assert_str_eq(carried.data, given.data);
        arena_free(&result.arena);
    }
}

Test(table, only_kernels_with_tensors_get_32_bit_versions) {
    CompilerRequest request = {.path = "k.kc",
                               .text = ADD_SOURCE "[kernel] void bare(int *p) { *p = 1; }",
                               .target = 90,
                               .emit = COMPILER_EMIT_PTX,
                               .launches = IMAGE_BOTH_LAUNCHES};
    CompilerResult result;
    cr_assert_eq(test_compiler()->compile(&request, &result), COMPILER_OK);
    ImageManifest manifest = {0};
    cr_assert_null(embed_extract(&result.arena, result.output, result.output_size, &manifest, &(bool){0}));
    cr_assert_eq(manifest.kernels.count, 2);
    const ImageKernel *add = manifest.kernels.items, *version32 = add->version32;
    cr_assert(!add->assumes_small && version32 && version32->assumes_small && !add[1].version32);
    cr_assert_str_eq(add->entry, "add");
    cr_assert_str_eq(version32->symbol, "add");
    assert_contains(result.output, ".entry add(");
    assert_contains(result.output, test_format(".entry %s(", version32->entry));
    cr_assert_str_neq(version32->entry, add->entry);
    arena_free(&result.arena);
}

Test(table, kept_ir_compiles_to_the_same_code) {
    CompilerRequest request = {
        .path = "k.kc", .text = ADD_SOURCE, .target = 90, .emit = COMPILER_EMIT_PTX, .keep_ir = true};
    CompilerResult result;
    cr_assert_eq(test_compiler()->compile(&request, &result), COMPILER_OK);
    request.text = result.ir;
    request.is_prepared = true;
    cr_assert_str_eq(request_expect(request, COMPILER_OK), result.output);
    arena_free(&result.arena);
}

Test(table, each_failure_has_its_status) {
    assert_contains(
        request_expect((CompilerRequest){.text = "[kernel] void k(void) { x = 1; }"}, COMPILER_BAD_SOURCE),
        "k.kc:1:25: error:");
    assert_contains(request_expect((CompilerRequest){.path = "absent.kc"}, COMPILER_NO_FILE), "absent.kc");
    assert_contains(request_expect((CompilerRequest){.path = "absent.kir"}, COMPILER_NO_FILE), "absent.kir");
    assert_contains(
        request_expect((CompilerRequest){.path = "k.kir", .text = "nonsense"}, COMPILER_BAD_SOURCE), "k.kir");
    assert_contains(
        request_expect((CompilerRequest){.text = ADD_SOURCE, .target = 91, .emit = COMPILER_EMIT_PTX},
                       COMPILER_BAD_SOURCE),
        "does not support sm_91");
    assert_contains(
        request_expect((CompilerRequest){.text = ADD_SOURCE, .emit = COMPILER_EMIT_PTX}, COMPILER_BAD_SOURCE),
        "not for the cpu");
    const char *assembly = "[kernel] void k(void) { asm(\"frobnicate;\"); }";
    assert_contains(
        request_expect((CompilerRequest){.text = assembly, .target = 90, .emit = COMPILER_EMIT_BINARY},
                       COMPILER_BAD_SOURCE),
        "frobnicate");
    assert_contains(request_expect((CompilerRequest){.text = assembly, .emit = COMPILER_EMIT_BINARY},
                                   COMPILER_BAD_SOURCE),
                    "inline PTX cannot run on the cpu");
}

Test(table, a_missing_toolkit_is_named_and_then_looked_for_again) {
    const char *original = getenv("CUDA_PATH");
    original = test_format("%s", original ? original : "");
    CompilerRequest request = {.text = ADD_SOURCE, .target = 90, .emit = COMPILER_EMIT_PTX};
    setenv("CUDA_PATH", test_scratch("nothing"), true);
    assert_contains(request_expect(request, COMPILER_NO_TOOLKIT), "CUDA_PATH");
    request_expect((CompilerRequest){.text = ADD_SOURCE, .emit = COMPILER_EMIT_BINARY}, COMPILER_OK);
    setenv("CUDA_PATH", original, true);
    request_expect(request, COMPILER_OK);
}

Test(table, a_cpu_object_loads_and_runs_a_block) {
    const Compiler *compiler = test_compiler();
    CompilerRequest request = {
        .path = "k.kc",
        .emit = COMPILER_EMIT_BINARY,
        .text = "[kernel] void exit(int *out) { out[threadIdx.x] = blockIdx.x + threadIdx.x; }"};
    CompilerResult result;
    char message[COMPILER_MESSAGE_SIZE];
    cr_assert_eq(compiler->compile(&request, &result), COMPILER_OK, "%s", result.diagnostics);
    CompilerCode *code = compiler->load(result.output, result.output_size, message);
    cr_assert_not_null(code, "%s", message);
    void *entry = NULL;
    cr_assert(compiler->find(code, "absent", &entry) && !entry);
    cr_assert(compiler->find(code, "exit", &entry) && entry);
    int values[4] = {0}, *slots[] = {values};
    ((const CpuKernel *)entry)
        ->entry((const void *)slots,
                &(CpuThread){.block = {10}, .block_size = {3, 1, 1}, .grid_size = {11, 1, 1}});
    cr_assert_arr_eq(values, ((int[]){10, 11, 12, 0}), sizeof values);
    compiler->unload(code);
    arena_free(&result.arena);

    cr_assert_null(compiler->load("no object", sizeof "no object", message));
    cr_assert_str_not_empty(message);
}

static void *compile_elsewhere(void *result) {
    const char *error;
    compiler_open(&error)->compile(
        &(CompilerRequest){.path = "k.kc", .text = ADD_SOURCE, .target = 90, .emit = COMPILER_EMIT_PTX},
        result);
    return NULL;
}

Test(table, threads_with_small_stacks_compile_at_once) {
    enum { THREADS = 4, STACK_SIZE = 256 << 10 };
    pthread_t threads[THREADS];
    CompilerResult results[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], &attributes, compile_elsewhere, &results[i]), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert_contains(results[0].output, ".entry add(");
    for (int i = 1; i < THREADS; i++) cr_assert_str_eq(results[i].output, results[0].output);
    for (int i = 0; i < THREADS; i++) arena_free(&results[i].arena);
}
