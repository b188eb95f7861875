// Options, generic instances, variables and prebuilt images.
#include "tests/runtime/fixture.h"

#include <unistd.h>

TestSuite(modules, .timeout = 120);

static kcc_module *load(const char *path) {
    kcc_module *module = NULL;
    assert_ok(kcc_module_load(test_device(), path, NULL, &module));
    return module;
}

Test(modules, options_reach_the_compiler) {
    static const char source[] = "#include <first.h>\n#include <second.h>\n"
                                 "[kernel] void sum(int out[1]) { out[0] = FIRST + SECOND + THIRD; }";
    test_write("second.h", "#define SECOND 20\n");
    kcc_options options = {.headers = (kcc_header[]){{"first.h", "#define FIRST 1\n"}, {0}},
                           .include_dirs = (const char *[]){test_scratch("."), NULL},
                           .defines = (const char *[]){"THIRD=300", NULL}};
    kcc_module *module = NULL;
    kcc_kernel *missing = NULL;
    assert_ok(kcc_module_compile(test_device(), source, &options, &module));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(test_kernel(module, "sum"), ONE_THREAD, out));
    assert_holds(out, int, 321);
    cr_assert_str_eq(kcc_module_kernel_name(module, 0), "sum");
    cr_assert_null(kcc_module_kernel_name(module, 1));
    assert_status(kcc_module_kernel(module, "total", &missing), KCC_ERROR_NOT_FOUND,
                  "no kernel named 'total'; it has sum");

    assert_status(kcc_module_compile(test_device(), "[kernel] void f(void) { x; }",
                                     &(kcc_options){.name = "mine.kc"}, &module),
                  KCC_ERROR_COMPILE, "mine.kc:1:25: error");
    cr_assert_null(module);
    assert_status(kcc_module_load(test_device(), test_scratch("none.kc"), NULL, &module), KCC_ERROR_FILE,
                  "No such file");
    assert_ok(kcc_module_compile(test_device(), "#warning mind\n", NULL, &module));
    assert_contains(kcc_module_warnings(module), "mind");
}

// The second module comes from the cache. One header has two names, and one is absent until later.
Test(modules, instances_see_the_files_that_their_module_saw) {
    static const char source[] = "#include \"value.h\"\n#include \"./value.h\"\n"
                                 "#if __has_include(\"later.h\")\n#error too late\n#endif\n"
                                 "[kernel, generic(T)] void k(T a[1]) { a[0] = VALUE; }";
    test_write("k.kc", source);
    test_write("value.h", "#pragma once\nenum { VALUE = 1 };");
    cr_assert_eq(chdir(test_scratch(".")), 0);
    kcc_module *modules[] = {load("k.kc"), load("k.kc"), NULL};
    test_write("value.h", "#pragma once\nenum { VALUE = 2 };");
    modules[2] = load("k.kc");
    test_write("value.h", "#error gone");
    test_write("later.h", "");
    kcc_tensor *ints = zeros(KCC_I32, KCC_SHAPE(1)), *floats = zeros(KCC_F32, KCC_SHAPE(1));
    assert_ok(kcc_launch(test_kernel(modules[0], "k"), ONE_THREAD, ints));
    assert_holds(ints, int, 1);
    cr_assert_eq(chdir("/"), 0);
    assert_ok(kcc_launch(test_kernel(modules[1], "k"), ONE_THREAD, floats));
    assert_holds(floats, float, 1);
    assert_ok(kcc_launch(test_kernel(modules[2], "k"), ONE_THREAD, ints));
    assert_holds(ints, int, 2);
}

// The second round comes from the cache.
Test(modules, instances_add_their_warnings_once) {
    const char *path = test_write(
        "warns.kc", "#warning mind\n"
                    "[kernel, generic(T)] void k(T a[1]) { if (a[0] > 9) printf(\"%ld\", a[0]); }");
    for (int round = 0; round < 2; round++) {
        kcc_module *module = load(path);
        const char *first = kcc_module_warnings(module);
        assert_ok(kcc_launch(test_kernel(module, "k"), ONE_THREAD, zeros(KCC_I64, KCC_SHAPE(1))));
        cr_assert_str_eq(kcc_module_warnings(module), first);
        assert_ok(kcc_launch(test_kernel(module, "k"), ONE_THREAD, zeros(KCC_I32, KCC_SHAPE(1))));
        cr_assert_eq(occurrences(first, "warning:"), 1, "%s", first);
        cr_assert_eq(occurrences(kcc_module_warnings(module), "warning:"), 2, "%s",
                     kcc_module_warnings(module));
    }
    TestRun run = test_kcc("run", path, "--threads", "1", "a=[3]");
    cr_assert_eq(occurrences(run.errors, "warning:"), 2, "%s", run.errors);
}

Test(modules, instances_share_variables) {
    kcc_module *module = load(test_data("tests/runtime/generics.kc"));
    kcc_kernel *scale = test_kernel(module, "scale");
    kcc_tensor *integers = counting(KCC_SHAPE(2)), *reals = upload(KCC_F64, KCC_SHAPE(2), (double[]){1, 2});
    kcc_tensor *calls = NULL, *table = NULL;
    assert_ok(kcc_module_variable(module, "calls", &calls));
    assert_ok(kcc_module_variable(module, "table", &table));
    assert_status(kcc_module_variable(module, "other", &(kcc_tensor *){0}), KCC_ERROR_NOT_FOUND, "'other'");

    assert_ok(kcc_launch(scale, KCC_CONFIG(.threads = {2}), integers, integers, 2));
    assert_holds(integers, int, 3, 5);
    assert_ok(kcc_tensor_fill(table, 100)); // after one instance was loaded, and before the next
    assert_ok(kcc_launch(scale, KCC_CONFIG(.threads = {2}), reals, reals, 0.5));
    assert_ok(kcc_launch(scale, KCC_CONFIG(.threads = {2}), integers, integers, 1));
    assert_holds(reals, double, 100.5, 101);
    assert_holds(integers, int, 103, 105);
    assert_refused(kcc_launch(scale, ONE_THREAD, integers, reals, 1),
                   "out holds double, but T is int from in");
    assert_refused(kcc_launch(scale, ONE_THREAD, integers, integers, 0.5), "factor must be int");
    assert_refused(kcc_launch(scale, ONE_THREAD, table, table, 1), "[constant]");
    kcc_module_free(module);
    assert_holds(calls, long, 3);
}

Test(modules, arguments_select_the_instance) {
    kcc_module *module = load(test_data("tests/runtime/generics.kc"));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(test_kernel(module, "measure"), ONE_THREAD, zeros(KCC_U8, KCC_SHAPE(5, 4)), out));
    assert_holds(out, int, 20);
    for (int steps = 1; steps < 5; steps++) {
        assert_ok(kcc_launch(test_kernel(module, "ladder"), ONE_THREAD, out, 1 + steps % 2));
        assert_holds(out, int, 4 + steps % 2 * 4);
    }
}

static const char *prebuilt(const char *name) {
    const char *path = test_scratch(name);
    int arch = test_on_gpu() ? kcc_device_describe(test_device())->arch : 90;
    TestRun run = test_kcc(test_data("tests/runtime/generics.kc"), "--instance", "scale=int", "--arch",
                           test_format("sm_%d", arch), "-o", path);
    cr_assert_eq(run.status, 0, "%s", run.errors);
    return path;
}

Test(modules, prebuilt_images_are_checked_as_sources_are) {
    if (!test_on_gpu()) {
        assert_status(kcc_module_load(test_device(), prebuilt("k.ptx"), NULL, &(kcc_module *){0}),
                      KCC_ERROR_UNAVAILABLE, "only on a GPU");
        return;
    }
    const char *paths[] = {prebuilt("k.ptx"), prebuilt("k.cubin")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        kcc_kernel *scale = test_kernel(load(paths[i]), "scale");
        kcc_tensor *a = counting(KCC_SHAPE(2)), *reals = zeros(KCC_F32, KCC_SHAPE(2));
        assert_ok(kcc_launch(scale, KCC_CONFIG(.threads = {2}), a, a, 2));
        assert_holds(a, int, 3, 5);
        assert_refused(kcc_launch(scale, ONE_THREAD, a, slice(a, 0, 0, 1), 2), "N is 2 from in");
        assert_status(kcc_launch(scale, ONE_THREAD, reals, reals, 2), KCC_ERROR_NOT_FOUND,
                      "--instance scale=float");
        size_t size = 0;
        const char *image = test_read(paths[i], &size);
        assert_status(kcc_module_load_image(test_device(), image, size - 100, &(kcc_module *){0}),
                      KCC_ERROR_FILE, "image");
    }
}

static const char *foreign_ptx(const char *version) {
    return test_write("foreign.ptx",
                      test_format(".version %s\n.target sm_50\n.address_size 64\n"
                                  ".visible .entry put(.param .u64 to, .param .u32 value) {\n"
                                  "  .reg .u64 a; .reg .u32 v;\n"
                                  "  ld.param.u64 a, [to]; ld.param.u32 v, [value]; st.u32 [a], v; ret;\n}\n",
                                  version));
}

Test(modules, foreign_ptx_gets_size_checks) {
    test_require_gpu();
    kcc_kernel *put = test_kernel(load(foreign_ptx("7.0")), "put");
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(put, ONE_THREAD, out, -5));
    assert_holds(out, int, -5);
    assert_refused(kcc_launch(put, ONE_THREAD, out), "takes 2 arguments");
    assert_refused(kcc_launch(put, ONE_THREAD, out, out), "argument 2 has 4 bytes");
    assert_refused(kcc_launch(put, ONE_THREAD, out, 1L << 32), "does not fit");

    assert_status(kcc_module_load(test_device(), foreign_ptx("99.9"), NULL, &(kcc_module *){0}),
                  KCC_ERROR_UNAVAILABLE, "version 99.9, which is too new for a driver of CUDA ");
    assert_status(kcc_module_load(test_device(), test_write("bad.ptx", "nonsense"), NULL, &(kcc_module *){0}),
                  KCC_ERROR_FILE, "bad.ptx");
}

Test(modules, a_template_kernel_takes_an_instance_of_a_class_template) {
    kcc_module *module = load(test_write("pair.cu", "template <class T> struct Pair { T first, second; };\n"
                                                    "template <class T> __global__ void sum(T *out, "
                                                    "Pair<int> pair) { *out = pair.first + pair.second; }"));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1));
    static const char *const names[] = {"sum", "sum<int>"};
    for (int i = 0; i < 2; i++) {
        struct {
            int first, second;
        } pair = {40, i};
        assert_ok(kcc_launch(test_kernel(module, names[i]), ONE_THREAD, out, KCC_VALUE(pair)));
        assert_holds(out, int, 40 + i);
    }
}

Test(modules, spaces_do_not_matter_in_an_overloaded_name) {
    kcc_module *module = load(test_write("put.cu", "__global__ void put(int *out, int) { *out = 1; }\n"
                                                   "__global__ void put(int *out, float) { *out = 2; }"));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(test_kernel(module, "put(int*,float)"), ONE_THREAD, out, 0));
    assert_holds(out, int, 2);
    assert_ok(kcc_launch(test_kernel(module, "put( int * , int )"), ONE_THREAD, out, 0));
    assert_holds(out, int, 1);
}

// The instances are compiled apart, and only the names of their variables tell those apart.
Test(modules, variables_of_cxx_keep_their_identities) {
    kcc_module *module = load(test_write(
        "counts.cu",
        "namespace a { struct Tag {}; __device__ int twin = 1, only = 5; }\n"
        "namespace b { struct Tag {}; __device__ int twin = 2; }\n"
        "template <class T> __global__ void count(int *out) {\n"
        "    *out = [] { static int calls; return ++calls; }() + 0 * (a::twin + b::twin + a::only);\n"
        "}"));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1)), *variable = NULL;
    static const char *const instances[] = {"count<int *>", "count<int &>", "count<a::Tag>", "count<b::Tag>"};
    for (size_t i = 0; i < 2 * COUNT_OF(instances); i++) {
        assert_ok(kcc_launch(test_kernel(module, instances[i % COUNT_OF(instances)]), ONE_THREAD, out));
        assert_holds(out, int, (int)(1 + i / COUNT_OF(instances)));
    }
    assert_ok(kcc_module_variable(module, "b::twin", &variable));
    assert_holds(variable, int, 2);
    assert_ok(kcc_module_variable(module, "::a::only", &variable));
    assert_holds(variable, int, 5);
    assert_ok(kcc_module_variable(module, "only", &variable));
    assert_status(kcc_module_variable(module, "b::only", &variable), KCC_ERROR_NOT_FOUND, "b::only");
}

Test(modules, a_variable_template_is_set_once_its_kernel_is_named) {
    kcc_module *module =
        load(test_write("gains.cu", "template <class T> __constant__ T gain = 1;\n"
                                    "template <class T> __global__ void get(T *out) { *out = gain<T>; }"));
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(1)), *gain = NULL;
    assert_status(kcc_module_variable(module, "gain<int>", &gain), KCC_ERROR_NOT_FOUND,
                  "first give kcc_module_kernel");
    test_kernel(module, "get<int>");
    assert_ok(kcc_module_variable(module, "gain<int>", &gain));
    assert_ok(kcc_tensor_fill(gain, 7));
    assert_ok(kcc_launch(test_kernel(module, "get"), ONE_THREAD, out));
    assert_holds(out, int, 7);
}
