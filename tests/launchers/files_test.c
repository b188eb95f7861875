// The files that `kcc -o k.c` writes, as the host's compilers and build tools see them.
#include "support/file.h"
#include "tests/harness/harness.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define assert_succeeds(call)                                                                                \
    do {                                                                                                     \
        TestRun run = call;                                                                                  \
        cr_assert_eq(run.status, 0, "%s%s", run.output, run.errors);                                         \
    } while (0)

#define assert_refuses(call, part)                                                                           \
    do {                                                                                                     \
        TestRun run = call;                                                                                  \
        cr_assert_neq(run.status, 0);                                                                        \
        assert_contains(run.errors, part);                                                                   \
    } while (0)

#define host_compile(compiler, ...)                                                                          \
    test_run(compiler, "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-I", KCC_HEADERS, "-I", \
             test_built("include"), __VA_ARGS__)

static void scratch_enter(void) { cr_assert_eq(chdir(test_scratch(".")), 0); }

TestSuite(files, .init = scratch_enter);

static const char shared_header[] = "#ifndef REAL\n#define REAL float\n#endif\n"
                                    "typedef struct Pair { char tag; REAL value; } Pair;\n";
static const char kernel[] = "[kernel] void set(float out[1 /* a\n\\\n b */ +\n0], Pair pair) {\n"
                             "    float secret_name = pair.value; // a secret remark\n"
                             "    printf(\"\\\"*/\\\\ ?\\?/\\n\");\n"
                             "    out[globalIdx.x] = secret_name;\n"
                             "}\n";

static void sources_write(void) {
    test_write("pair.h", shared_header);
    test_write("k.kc", test_format("#include \"pair.h\"\n%s", kernel));
}

Test(files, compile_cleanly_as_c11_and_cpp17) {
    assert_succeeds(
        test_kcc(test_data("tests/launchers/typed.kc"), "-o", "typed.c", "--instance", "scale=float", "-w"));
    assert_succeeds(host_compile("cc", "-std=c11", "-c", "typed.c"));
    test_write("none.kc", "");
    assert_succeeds(test_kcc("none.kc", "-o", "2 empty.c"));
    assert_succeeds(host_compile("cc", "-std=c11", "-c", "2 empty.c"));
    assert_contains(test_read("2 empty.h", NULL), "kcc_kernels_k2_empty;");
    test_require_tool("c++");
    assert_succeeds(host_compile("c++", "-std=c++17", "-xc++", "-c", "typed.c"));
}

Test(files, take_no_code_from_the_names_in_ir) {
    test_write("k.kc", "[kernel] void k(int *target) { *target = 1; }");
    assert_succeeds(test_kcc("k.kc", "-o", "k.kir"));
    char *ir = test_read("k.kir", NULL), *name = strstr(ir, "parameter \"target\"");
    cr_assert_not_null(name);
    name[strlen("parameter \"tar")] = ';';
    TestRun run = test_kcc(test_write("k.kir", ir), "-o", "k.c", "--arch", "cpu");
    cr_assert_eq(run.status, 1);
    assert_contains(run.errors, "a name that C cannot spell");
}

Test(files, are_reproducible_and_hold_no_source) {
    sources_write();
    assert_succeeds(test_kcc("k.kc", "-o", "k.c", "--arch", "sm_90,sm_75", "--arch", "cpu"));
    const char *first = test_read("k.c", NULL);
    cr_assert_eq(mkdir("elsewhere", 0700), 0);
    assert_succeeds(test_run("cp", "k.kc", "pair.h", "elsewhere"));
    cr_assert_eq(chdir("elsewhere"), 0);
    assert_succeeds(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu,sm_75,sm_90,sm_75"));
    cr_assert_str_eq(first, test_read("k.c", NULL));

    size_t size;
    assert_succeeds(host_compile("cc", "-c", "k.c"));
    const char *object = test_read("k.o", &size);
    cr_assert(memmem(object, size, "kcc-ir", strlen("kcc-ir")));
    cr_assert_null(memmem(object, size, "secret", strlen("secret")));
}

Test(files, hold_the_same_candidates_on_any_cores_and_none_below_o2) {
    const char *source = test_data("tests/driver/offered.kc");
    assert_succeeds(test_kcc(source, "-o", "k.c"));
    const char *first = test_read("k.c", NULL);
    cr_assert_eq(occurrences(first, "{KCC_IMAGE_CANDIDATE_CUBIN, 90, 0, \"product\""), 1);
    cr_assert_eq(occurrences(first, "{KCC_IMAGE_CANDIDATE_PTX, 75, 0, \"product\""), 1);
    cr_assert_eq(occurrences(first, "{KCC_IMAGE_CANDIDATE"), 2);
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    assert_succeeds(test_kcc(source, "-o", "k.c"));
    cr_assert(strcmp(first, test_read("k.c", NULL)) == 0);
    for (int level = 0; level < 2; level++) {
        assert_succeeds(test_kcc(source, "-o", "k.c", test_format("-O%d", level)));
        cr_assert_eq(occurrences(test_read("k.c", NULL), "{KCC_IMAGE_CANDIDATE"), 0);
    }
}

// The default's cubin for sm_90 is code for sm_75, which a choice for sm_90 must not run beside.
Test(files, rebuild_for_the_architecture_of_a_choice_if_the_source_asks_for_it) {
    test_write("k.kc", "[kernel] void k(int *a) { *a = __KCC_ARCH__ + 12300000; }");
    test_write(
        "k.tuned",
        "kcc-choice 2 \"k\" arch 90 processors 1 grid 1 1 1 block 1 1 1 slots 1 *16,1 plan \"specialized\"");
    for (int is_tuned = 0; is_tuned < 2; is_tuned++) {
        assert_succeeds(test_kcc("k.kc", "-o", "k.c", is_tuned ? "--tuned=k.tuned" : NULL));
        cr_assert_eq(occurrences(test_read("k.c", NULL), "{KCC_IMAGE_CUBIN, 90,"), 1);
        cr_assert_eq(occurrences(test_read("k.c", NULL), "{KCC_IMAGE_IR, 90,"), 1);
        assert_succeeds(host_compile("cc", "-c", "k.c"));
        size_t size;
        const char *object = test_read("k.o", &size);
        cr_assert_eq(memmem(object, size, "12300090", strlen("12300090")) != NULL, is_tuned);
    }
}

Test(files, let_the_host_compiler_check_calls_and_layouts) {
    sources_write();
    assert_succeeds(test_kcc("k.kc", "-o", "k.c"));
    test_write("call.c", "#include \"k.h\"\n"
                         "kcc_status call(kcc_config config, kcc_tensor *out, Pair pair) {\n"
                         "    return (void)out, (void)pair, k_set(config, ARGUMENTS);\n"
                         "}\n");
    assert_succeeds(host_compile("cc", "-c", "call.c", "-DARGUMENTS=out, pair"));
    assert_refuses(host_compile("cc", "-c", "call.c", "-DARGUMENTS=out"), "too few arguments");
    assert_refuses(host_compile("cc", "-c", "call.c", "-DARGUMENTS=out, 1"), "incompatible type");
    assert_refuses(host_compile("cc", "-c", "call.c", "-DARGUMENTS=(const kcc_tensor *)out, pair"), "const");
    assert_refuses(host_compile("cc", "-c", "k.c", "-DREAL=double"), "differs between host and kernel");
}

Test(files, configs_know_a_written_zero_in_cpp) {
    test_require_tool("c++");
    test_write("config.cpp",
               "#include <kcc.h>\n"
               "template <int A, int B> constexpr int sum = A + B;\n"
               "constexpr kcc_config row = KCC_CONFIG(.threads = {sum<1, 2>}), none = KCC_CONFIG(.grid = {3, "
               "1 - 1, 0});\n"
               "static_assert(row.threads[0] == 3 && row.threads[1] == 0 && row.grid[0] == 0);\n"
               "static_assert(none.grid[1] == KCC_EMPTY && none.grid[2] == 0);\n"
               "struct Size { constexpr operator long() const { return 5; } };\n"
               "static_assert(KCC_CONFIG(.threads = {Size()}).threads[0] == 5);\n");
    assert_succeeds(host_compile("c++", "-std=c++20", "-c", "config.cpp"));
}

Test(files, replace_only_what_kcc_wrote) {
    sources_write();
    test_write("k.h", "int mine;\n");
    test_write("host.c", "int main(void) {}\n");
    assert_refuses(test_kcc("k.kc", "-o", "k.c"), "'k.h' exists, and kcc did not write it");
    assert_refuses(test_kcc("k.kc", "-o", "host.c"), "'host.c' exists, and kcc did not write it");
    assert_refuses(test_kcc("k.kc", "-o", "pair.c"), "would replace the input");
    assert_refuses(test_kcc("k.kc", "-o", "out.c", "-DREAL=real"), "error:");
    assert_refuses(test_kcc("k.kc", "-o", "absent/out.c"), "No such file");
    cr_assert_str_eq(test_run("ls").output, "host.c\nk.h\nk.kc\npair.h\n");
    cr_assert_str_eq(test_read("k.h", NULL), "int mine;\n");
}

#define shell_run(script) test_run("sh", "-c", script, test_built("bin/kcc"))

Test(files, are_replaced_together_or_not_at_all) {
    sources_write();
    assert_succeeds(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "-MD"));
    const char *before = shell_run("ls -A; cat k.c k.h k.d").output;
    test_write("k.kc", "[kernel] void other(int *p) { *p = 1; }");
    // Room for k.h, but not for k.c.
    assert_refuses(shell_run("ulimit -f 2; $0 k.kc -o k.c -MD"), "cannot write 'k.c': File too large");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "-MD", "-MF", "absent/k.d"), "No such file");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "-MD", "-MF", "/dev/full"), "No space left");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "-MD", "-MF", "./k.h"), "'k.h' and './k.h' are one file");
    cr_assert_eq(chmod("k.c", 0444), 0);
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "-MD"), "cannot write 'k.c': Permission denied");
    cr_assert_str_eq(shell_run("ls -A; cat k.c k.h k.d").output, before);
}

Test(files, are_written_to_a_descriptor_where_it_stands) {
    sources_write();
    const char *ptx = test_kcc("k.kc", "-o", "-").output;
    test_write("log", "first\n");
    assert_succeeds(shell_run("$0 k.kc -o /dev/stdout -MD >>log && $0 k.kc -o /dev/fd/7 7>>log"));
    cr_assert_str_eq(test_read("log", NULL), test_format("first\n%s%s", ptx, ptx));
    assert_contains(test_read("k.d", NULL), "k.ptx:");
    assert_succeeds(
        shell_run("ln -s /dev/stderr e.ptx; { echo a >&2; $0 k.kc -o e.ptx; echo b >&2; } 2>log"));
    cr_assert_str_eq(test_read("log", NULL), test_format("a\n%sb\n", ptx));
    assert_refuses(shell_run("$0 k.kc -o /dev/stdin <log"), "Bad file descriptor");
    assert_refuses(shell_run("$0 k.kc -o /dev/stdout >>k.kc"), "would replace the input");
    assert_refuses(test_kcc("k.kc", "--emit", "c", "-o", "/dev/stdout"), "C output is two files");
}

// Builds main.c with k.c, and returns what it prints.
static const char *program_run(void) {
    assert_succeeds(host_compile("cc", "-std=c11", "main.c", "k.c", test_built("lib/libkcc.so"),
                                 test_format("-Wl,-rpath,%s", test_built("lib"))));
    return test_run("./a.out").output;
}

// Builds a program whose kernel and header lie in a folder of this name, and asks Make what it depends on.
static void name_check(const char *name) {
    const char *source = test_format("%s/%s.kc", name, strchr(name, '/') ? "k" : name);
    const char *header = test_format("%s/pair.h", name);
    assert_succeeds(test_run("mkdir", "-p", "--", name));
    test_write(header, shared_header);
    test_write(source, test_format("#include \"pair.h\"\n%s", kernel));
    assert_succeeds(test_kcc("-g", "-o", "k.ptx", "--", source));
    assert_succeeds(test_kcc("-g", "-MD", "-o", "k.c", "--", source));
    const char *output = program_run();
    assert_contains(output, "\"*/\\ ?\?/\n");
    assert_contains(output, source);

    cr_assert_eq(test_run("make", "--question").status, 0, "%s", test_read("k.d", NULL));
    assert_succeeds(test_run("touch", "--date=tomorrow", "--", header));
    cr_assert_eq(test_run("make", "--question").status, 1, "%s", test_read("k.d", NULL));
}

Test(files, keep_names_and_strings_as_text) {
    test_write("Makefile", "k.c: ; true\ninclude k.d\n");
    test_write("main.c",
               "#include \"k.h\"\n#include <stdio.h>\n"
               "int main(void) {\n"
               "    kcc_device *device;\n"
               "    kcc_tensor *out;\n"
               "    Pair pair = {0, 0};\n"
               "    if (kcc_device_open(NULL, &device) ||\n"
               "        kcc_tensor_create(device, KCC_F32, KCC_SHAPE(1), &out) ||\n"
               "        k_set(KCC_CONFIG(.grid = {1}, .block = {2}), out, pair) || kcc_sync(device))\n"
               "        puts(kcc_last_error());\n"
               "}\n");
    name_check("a \"quoted\" 'name'");
    name_check("back\\slash \\\\ #$HOME");
    name_check("ends*/a comment/*");
    name_check("-what?\?/%s%n: \xC3\xA9");
}

static const char fill_kernel[] =
    "[kernel] void fill(float a[N], int n) { if (globalIdx.x < N) a[globalIdx.x] = n; }\n";

// Long strings are cut into lines.
static const char *literals_join(char *source) {
    char *to = source;
    for (const char *from = source; *from;)
        if (strncmp(from, "\"\n\"", 3) == 0)
            from += 3;
        else
            *to++ = *from++;
    *to = '\0';
    return source;
}

Test(files, embed_the_choices_of_a_trial_run) {
    test_write("k.kc", fill_kernel);
    const char *launch = "arch 90 processors 132 grid 4096 1 1 block 256 1 1";
    test_write("k.tuned",
               test_format("kcc-choice 2 \"fill\" %s slots 3 *16,1 ? =1048576 plan \"tile 2x1\"\n"
                           "kcc-choice 2 \"fill\" %s slots 3 *16,1 ? =1048576 plan \"tile 3x1\"\r\n"
                           "kcc-choice 2 \"fill\" %s slots 3 =1 ? ? plan \"specialized\"\n"
                           "kcc-choice 2 \"other\" %s slots 0 plan \"specialized\"\n",
                           launch, launch, launch, launch));
    TestRun run = test_kcc("k.kc", "-o", "k.c", "--tuned", "k.tuned", "-MD");
    cr_assert_str_eq(run.errors, "kcc: note: a choice for 'fill' in 'k.tuned' is left out: line 3: "
                                 "the kernel has changed since the tuning run\n");
    const char *source = literals_join(test_read("k.c", NULL));
    assert_contains(source, "{KCC_IMAGE_CUBIN, 90, ");
    assert_contains(source, "tile 3x1");
    cr_assert_null(strstr(source, "tile 2x1"));
    assert_contains(test_read("k.d", NULL), "k.tuned");

    test_write("k.tuned", "\nkcc-choice 1 \"fill\" arc 90");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--tuned", "k.tuned"), "not a tuning record: line 2");
    cr_assert(file_replace(AT_FDCWD, "k.tuned", &(Bytes){"\n\0kcc-choice", 12}, 1, 0));
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--tuned", "k.tuned"), "NUL byte");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--tuned", "absent"), "cannot read 'absent'");
}

#define SIGNATURE(extent) " \"fill\" arch 0 processors 1 grid 1 1 1 block 256 1 1 slots 3 *16,1 ? =" #extent
#define PLANNED(extent, plan) "kcc-choice 2" SIGNATURE(extent) " plan \"" plan "\""
#define RANKED(extent, rank) "kcc-choice 1" SIGNATURE(extent) " candidate " #rank
#define CHOICE(extent) PLANNED(extent, "specialized, unroll 16")

// Returns k.c, and requires this many notes.
static const char *record_build(const char *record, int notes) {
    test_write("k.tuned", record);
    TestRun run = test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned");
    cr_assert_eq(run.status, 0, "%s in:\n%s", run.errors, record);
    cr_assert_eq(occurrences(run.errors, "is cut short"), notes, "%s in:\n%s", run.errors, record);
    return test_read("k.c", NULL);
}

Test(files, take_a_record_as_people_edit_it) {
    test_write("k.kc", fill_kernel);
    const char *plain = record_build(CHOICE(64) "\n" CHOICE(32) "\n", 0);
    cr_assert_str_neq(plain, record_build("# nothing yet", 0));
    cr_assert_str_eq(plain, record_build("\xEF\xBB\xBF# caf\xE9 \"\r\n\r\n \t" CHOICE(
                                             64) " # fast\r\n"
                                                 "// " CHOICE(8) "\r#" CHOICE(16) "\n" CHOICE(32) "#",
                                         0));
    test_write("k.tuned", CHOICE(64) "\xC2\xA0\n");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned"), "no-break space");
    test_write("k.tuned", "# one\n" CHOICE(64) " fast\n");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned"),
                   "line 2: expected the end");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.kc"), "not a tuning record");
}

static void tearing_try(const char *torn) {
    test_write("k.kc", fill_kernel);
    const char *plain = record_build(CHOICE(64) "\n" CHOICE(32) "\n", 0);
    // At the end, before a line that starts afresh, and before one that was appended right to it.
    for (int length = 1; torn[length]; length++) {
        const char *record = test_format(CHOICE(64) "\n%.*s\n%.*s" CHOICE(32) "\n%.*s", length, torn, length,
                                         torn, length, torn);
        cr_assert_str_eq(record_build(record, 3), plain, "%s", record);
    }
}

Test(files, give_up_only_the_torn_line_of_a_record) { tearing_try(CHOICE(-16)); }
Test(files, give_up_only_a_torn_line_of_version_1) { tearing_try(RANKED(-16, 0)); }

Test(files, take_a_record_whose_lines_have_both_versions) {
    test_write("k.kc", fill_kernel);
    const char *ranked = record_build(RANKED(64, 0) "\n" CHOICE(32), 0);
    cr_assert_null(strstr(literals_join(test_format("%s", ranked)), "kcc-choice 1"));
    cr_assert_str_neq(ranked, record_build(CHOICE(64) "\n" CHOICE(32), 0));
    cr_assert_str_eq(ranked,
                     record_build(CHOICE(64) "\n" RANKED(32, 0) "\n" RANKED(64, 0) "\n" CHOICE(32), 0));
}

Test(files, say_where_and_why_a_plan_is_refused) {
    static const char *const cases[][2] = {
        {PLANNED(64, "tile 2x1, 4 blocks in turn"),
         "\"tile 2x1, 4 blocks in turn\" is not legal, since only a kernel with barriers or shared memory"},
        {PLANNED(64, "tile 2x1, block 64x32"), "at most 1024 threads"},
        {PLANNED(64, "tile 1x2"), "no room for the tile"},
        {PLANNED(64, "tile 300x1"), "at most 256 threads"},
        {RANKED(64, 99), "candidate 99 cannot be built"},
    };
    test_write("k.kc", fill_kernel);
    const char *without = record_build(CHOICE(32), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_write("k.tuned", test_format("# one\n%s\n" CHOICE(32), cases[i][0]));
        TestRun run = test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned");
        cr_assert_eq(run.status, 0);
        assert_contains(run.errors, "a choice for 'fill' in 'k.tuned' is left out: line 2: ");
        assert_contains(run.errors, cases[i][1]);
        cr_assert_str_eq(test_read("k.c", NULL), without);
    }
    test_write("k.tuned", "\n" PLANNED(64, "tile 2x1, staged"));
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned"),
                   "'k.tuned' is not a tuning record: line 2: the plan has 'staged'");
    test_write("k.tuned", "kcc-choice 3");
    assert_refuses(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned"), "has version 3");
}

// Prints the result of its one launch, and how that ran.
static const char tuning_program[] =
    "#include \"k.h\"\n#include <stdio.h>\n#include <stdlib.h>\n"
    "int main(void) {\n"
    "    kcc_device *device;\n"
    "    kcc_tensor *a;\n"
    "    kcc_kernel *fill;\n"
    "    char *explanation;\n"
    "    float sums[64];\n"
    "    if (kcc_device_open(\"cpu\", &device) || kcc_tensor_create(device, KCC_F32, KCC_SHAPE(64), &a) ||\n"
    "        kcc_bundle_kernel(&kcc_kernels_k, device, \"fill\", &fill) ||\n"
    "        k_fill(KCC_CONFIG(.threads = {64}), a, 7) || kcc_tuning_explain(fill, &explanation) ||\n"
    "        kcc_tensor_read(a, sums, sizeof sums) || kcc_device_close(device))\n"
    "        return puts(kcc_last_error());\n"
    "    printf(\"%g from %s\", sums[63], explanation);\n"
    "    free(explanation);\n"
    "}\n";

static void tuned_run(const char *record, const char *variant) {
    test_write("k.tuned", record);
    assert_succeeds(test_kcc("k.kc", "-o", "k.c", "--arch", "cpu", "--tuned", "k.tuned"));
    const char *output = program_run();
    assert_contains(output, "7 from kernel: fill");
    assert_contains(output, variant);
}

Test(files, run_an_embedded_choice_from_the_first_launch_that_it_fits) {
    test_write("k.kc", fill_kernel);
    test_write("main.c", tuning_program);
    tuned_run(PLANNED(64, "tile 3x1, block 5x1"), "variant: tile 3x1, block 5x1\n");
    tuned_run(RANKED(64, 0), "settled, in an earlier run");
    tuned_run(PLANNED(63, "specialized"), "variant: general\n");
}
