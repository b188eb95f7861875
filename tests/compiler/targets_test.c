// Old GPUs, and toolkits that lack something. These need no CUDA 12; with it, other tests assemble for old
// GPUs.
#include "nvvm/toolkit.h"
#include "tests/compiler/fixture.h"

#include <stdlib.h>

static const char *lowered(const char *path, const char *text, uint32_t target, CompilerStatus expected) {
    return request_expect(
        (CompilerRequest){.path = path, .text = text, .target = target, .emit = COMPILER_EMIT_LLVM},
        expected);
}

Test(targets, what_a_gpu_lacks_is_an_error_at_the_users_line) {
    static const char *const cases[][3] = {
        {"k.kc", "[kernel] void k(void) {\n\n sync_grid(); }", "'sync_grid'"},
        {"k.cu",
         "#include <cooperative_groups.h>\n__global__ void k() {\n cooperative_groups::this_grid().sync(); }",
         "'sync_grid'"},
        {"k.kc",
         "[kernel] void k(half a[1]) {\n\n atomic_add(a, 1, memory_order_relaxed, memory_scope_system); }",
         "memory_scope_system"},
        {"k.cu", "__global__ void k(int *a) {\n\n atomicAdd_system(a, 1); }", "memory_scope_system"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int plain = 0; plain < 2; plain++) {
            CompilerRequest request = {.path = cases[i][0],
                                       .text = cases[i][1],
                                       .options.no_optimize = plain,
                                       .target = 52,
                                       .emit = COMPILER_EMIT_LLVM};
            const char *errors = request_expect(request, COMPILER_BAD_SOURCE);
            assert_contains(errors, test_format("%s:3:", cases[i][0]));
            assert_contains(errors,
                            test_format("%s needs sm_60 or later, but the target is sm_52", cases[i][2]));
        }
        lowered(cases[i][0], cases[i][1], 60, COMPILER_OK);
    }
    lowered("k.kc", "[kernel] void k(void) { if (__KCC_ARCH__ >= 60) sync_grid(); }", 52, COMPILER_OK);
}

// The accesses and fences of a statement, in order.
static const char *ordering(const char *statement, uint32_t target) {
    static const char *const steps[] = {"membar.cta",  "membar.gl", "membar.sys", "ld.volatile",
                                        "st.volatile", "atom.sys",  "atomicrmw"};
    const char *source = test_format("[kernel] void k(int *p) { %s; }", statement), *found = "";
    for (const char *at = lowered("k.kc", source, target, COMPILER_OK); *at; at++)
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if (strncmp(at, steps[i], strlen(steps[i])) == 0) found = test_format("%s%s ", found, steps[i]);
    return found;
}

Test(targets, fences_stand_in_for_orders) {
    static const char *const cases[][2] = {
        {"p[1] = atomic_load(p)", "ld.volatile "},
        {"p[1] = atomic_load(p, memory_order_acquire, memory_scope_system)", "ld.volatile membar.sys "},
        {"p[1] = atomic_load(p, memory_order_seq_cst)", "membar.gl ld.volatile membar.gl "},
        {"atomic_store(p, 1, memory_order_release, memory_scope_block)", "membar.cta st.volatile "},
        {"atomic_add(p, 1)", "atomicrmw "},
        {"atomic_add(p, 1, memory_order_acquire)", "atomicrmw membar.gl "},
        {"atomic_add(p, 1, memory_order_release)", "membar.gl atomicrmw "},
        {"atomic_or(p, 1, memory_order_acq_rel, memory_scope_system)", "membar.sys atom.sys membar.sys "},
        {"atomic_fence()", "membar.gl "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *found = ordering(cases[i][0], 61);
        cr_expect_str_eq(found, cases[i][1], "%s gives: %s", cases[i][0], found);
    }
}

Test(targets, an_old_gpu_works_or_asks_for_cuda_12) {
    TestRun run = test_kcc(test_write("k.kc", ADD_SOURCE), "--arch", "sm_60", "-o", "-");
    if (run.status)
        assert_contains(run.errors, "does not support sm_60; GPUs before sm_75 need CUDA 12");
    else
        assert_contains(run.output, ".target sm_60");
}

Test(targets, the_assemblers_complaints_keep_their_lines) {
    CompilerRequest request = {.text =
                                   "[kernel] void k(void) { asm(\"first.wrong;\"); asm(\"second.wrong;\"); }",
                               .target = 90,
                               .emit = COMPILER_EMIT_BINARY};
    const char *errors = request_expect(request, COMPILER_BAD_SOURCE);
    assert_contains(errors, "error: the PTX does not assemble: ");
    assert_contains(errors, "\nnote: ptxas");
}

Test(targets, a_fetched_toolkit_comes_before_installed_ones) {
    cr_assert_eq(
        test_run("mkdir", "-p", test_scratch("kcc/cuda/nvvm/lib64"), test_scratch("kcc/cuda/nvvm/libdevice"))
            .status,
        0);
    test_write("kcc/cuda/nvvm/lib64/libnvvm.so", "");
    test_write("kcc/cuda/nvvm/libdevice/libdevice.10.bc", "");
    cr_assert(unsetenv("CUDA_PATH") == 0 && unsetenv("CUDA_HOME") == 0);
    Arena arena = {0};
    Toolkit toolkit;
    cr_assert_null(toolkit_find(&arena, test_scratch("."), &toolkit));
    assert_contains(toolkit.nvvm, test_scratch("./kcc/cuda/"));
    arena_free(&arena);
}

static const char bounded[] = "__global__ void __launch_bounds__(64, 4, 2) fitted(float *__restrict__ a) {\n"
                              "    a[blockIdx.x * blockDim.x + threadIdx.x] += 1;\n"
                              "}\n"
                              "__global__ void __maxnreg__(32) lean(float *a) { *a = 1; }\n";

Test(targets, launch_bounds_survive_the_text_of_the_ir) {
    CompilerRequest request = {.path = "k.cu", .text = bounded, .target = 90, .emit = COMPILER_EMIT_IR};
    request.text = request_expect(request, COMPILER_OK);
    request.is_prepared = true;
    request.emit = COMPILER_EMIT_PTX;
    const char *ptx = request_expect(request, COMPILER_OK);
    static const char *const directives[] = {".maxntid 64", ".minnctapersm 4", ".maxclusterrank 2",
                                             ".maxnreg 32"};
    for (size_t i = 0; i < COUNT_OF(directives); i++) assert_contains(ptx, directives[i]);
    request.target = 80; // which has no clusters
    request.emit = COMPILER_EMIT_BINARY;
    request_expect(request, COMPILER_OK);
}

Test(targets, each_launch_bound_is_the_last_given) {
    static const char *const cases[][3] = {
        {"__global__ void __launch_bounds__(128, 2) __launch_bounds__(64) k() {}", ".maxntid 64",
         ".minnctapersm 2"},
        {"__launch_bounds__(32, 2) __global__ void __launch_bounds__(64, 3) k() {}", ".maxntid 64",
         ".minnctapersm 3"},
        {"__global__ void __launch_bounds__(128, 2) k(); __global__ void __launch_bounds__(64) k() {}",
         ".maxntid 64", ".minnctapersm 2"},
        {"__global__ void __maxnreg__(32) __maxnreg__(64) k() {}", ".maxnreg 64", ".entry k"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *ptx = request_expect(
            (CompilerRequest){.path = "k.cu", .text = cases[i][0], .target = 90, .emit = COMPILER_EMIT_PTX},
            COMPILER_OK);
        assert_contains(ptx, cases[i][1]);
        assert_contains(ptx, cases[i][2]);
    }
}

Test(targets, variants_keep_launch_bounds) {
    ImageSlotFact pointer = {.alignment = 16, .region = 1};
    CompilerVariant variant = {"fitted",
                               {{1 << 16, 1, 1}, {64, 1, 1}, 4, 1, .slots = &pointer},
                               .plan = &(ImagePlan){.tile = {4, 1}}};
    CompilerRequest request = {
        .path = "k.cu", .text = bounded, .target = 90, .emit = COMPILER_EMIT_PTX, .variant = &variant};
    const char *ptx = request_expect(request, COMPILER_OK);
    assert_contains(ptx, ".v4."); // so it is a tile
    assert_contains(ptx, ".reqntid 64, 1, 1");
    assert_contains(ptx, ".minnctapersm 4");

    // The plans that are ranked for it shrink their blocks to fit.
    variant.plan = NULL;
    assert_contains(request_expect(request, COMPILER_OK), ".v4.");
}
