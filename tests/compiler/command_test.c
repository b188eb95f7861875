// The compiling form of the command: its flags, its exit status and the files that it leaves.
#include "tests/compiler/fixture.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static void scratch_enter(void) {
    test_write("k.kc", ADD_SOURCE);
    cr_assert_eq(chdir(test_scratch(".")), 0);
    test_kcc("--version"); // so that the files which catch its output exist
}

TestSuite(command, .init = scratch_enter);

static TestRun status_expect(TestRun run, int status, const char *part) {
    cr_assert_eq(run.status, status, "status %d:\n%s", run.status, run.errors);
    assert_contains(status ? run.errors : run.output, part);
    return run;
}

static size_t files_count(void) {
    glob_t found;
    cr_assert_eq(glob("*", GLOB_PERIOD, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

Test(command, the_ending_or_emit_chooses_the_form) {
    static const char *const cases[][2] = {{"o.kir", "kcc-ir"},
                                           {"o.ll", "(ptr"},
                                           {"o.nvvm", "(i8*"},
                                           {"o.ptx", ".target sm_75"},
                                           {"o.cubin", "\177ELF"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_str_empty(status_expect(test_kcc("k.kc", "-o", cases[i][0]), 0, "").errors);
        assert_contains(test_read(cases[i][0], NULL), cases[i][1]);
    }
    status_expect(test_kcc("o.kir", "--arch", "sm_90a", "-o", "-"), 0, ".target sm_90a");
    test_write("marked.kir", test_format("\xEF\xBB\xBF%s", test_read("o.kir", NULL)));
    status_expect(test_kcc("marked.kir", "--emit", "ir"), 0, "kcc-ir");
    status_expect(test_kcc("o.ptx", "-o", "again.cubin"), 2, "already compiled");
    status_expect(test_kcc("k.kc", "--emit", "ast"), 0, "add");
    status_expect(test_kcc("k.kc", "--emit", "llvm", "--arch", "cpu"), 0, "@kcc.add");
    status_expect(test_kcc("k.kc"), 0, "");
    assert_contains(test_read("k.ptx", NULL), ".entry add(");
    status_expect(test_kcc("--version"), 0, "kcc " KCC_VERSION_TEXT);
    status_expect(test_kcc("--help"), 0, "usage:");
}

Test(command, only_a_checked_kernel_without_tensors_is_built_twice) {
    test_write("entries.kc", "[kernel] void plain(int *a) { *a = 1; }\n"
                             "[kernel] void checked(int *a) { assert(*a); }\n"
                             "[kernel] void shaped(int a[N]) { a[a[0]] = 1; }\n");
    status_expect(test_kcc("entries.kc"), 0, "");
    const char *ptx = test_read("entries.ptx", NULL);
    assert_contains(ptx, ".entry checked(");
    assert_contains(ptx, ".entry kcc_ticketed_checked(");
    assert_contains(ptx, ".entry shaped(");
    assert_contains(ptx, ".entry kcc_small_shaped(");
    cr_assert_eq(occurrences(ptx, ".entry "), 5);
}

Test(command, bad_usage_is_status_two) {
    static const char *const cases[][4] = {{"no source file", "-g"},
                                           {"one source at a time", "k.kc", "l.kc"},
                                           {"'--colour'", "k.kc", "--colour"},
                                           {"-o needs a value", "k.kc", "-o"},
                                           {"'-O7'", "k.kc", "-O7"},
                                           {"'sm_x'", "k.kc", "--arch=sm_x"},
                                           {"'elf'", "k.kc", "--emit=elf"},
                                           {"cannot tell what to write", "k.kc", "-ok.txt"},
                                           {"KERNEL=TYPES", "k.kc", "--instance=add"},
                                           {"several architectures", "k.kc", "--arch=75,90"},
                                           {"--arch cpu has no ptx", "k.kc", "--arch=cpu"}};
    size_t before = files_count();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        status_expect(test_kcc(cases[i][1], cases[i][2]), 2, cases[i][0]);
    cr_assert_eq(files_count(), before);
}

Test(command, a_failure_is_status_one_and_leaves_the_output_alone) {
    test_write("bad.kc", "[kernel] void k(int *p) {\n    *p = q;\n}\n");
    test_write("out.ptx", "as it was");
    size_t before = files_count();
    TestRun run = status_expect(test_kcc("bad.kc", "-o", "out.ptx", "-MD"), 1, "bad.kc:2:10: error:");
    assert_contains(run.errors, "    *p = q;\n");
    assert_contains(run.errors, "^");
    status_expect(test_kcc("absent.kc", "-o", "out.ptx"), 1, "absent.kc");
    status_expect(test_kcc("k.kc", "-o", "out.ptx", "--arch", "sm_91"), 1, "sm_91");
    status_expect(test_kcc("k.kc", "-o", "out.ptx", "-Wnonsense"), 1, "-Wnonsense");
    status_expect(test_kcc("k.kc", "-o", "absent/out.ptx"), 1, "cannot write 'absent/out.ptx'");
    status_expect(test_kcc("k.kc", "--emit", "ptx", "-o", "./k.kc"), 1, "would replace the input");
    status_expect(
        test_run("sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" k.kc -o out.ptx", test_built("bin/kcc")),
        1, "cannot write");
    status_expect(test_run("sh", "-c", "exec \"$0\" k.kc -o - >/dev/full", test_built("bin/kcc")), 1,
                  "standard output");
    setenv("CUDA_PATH", test_scratch("nothing"), true);
    status_expect(test_kcc("k.kc", "-o", "out.ptx"), 1, "holds no CUDA toolkit");
    status_expect(test_kcc("k.kc", "-fsyntax-only"), 0, "");
    cr_assert_str_eq(test_read("out.ptx", NULL), "as it was");
    cr_assert_str_eq(test_read("k.kc", NULL), ADD_SOURCE);
    cr_assert_eq(files_count(), before);
}

Test(command, macros_folders_and_dependencies) {
    test_write("a b.h", "#define VALUE (BASE + 1)\n");
    test_write("uses.kc", "#include <a b.h>\n[kernel] void k(int *p) { *p = VALUE; }\n");
    status_expect(test_kcc("uses.kc", "-I.", "-D", "BASE=4320", "-MD", "-MP", "-o", "uses.ptx"), 0, "");
    assert_contains(test_read("uses.ptx", NULL), "4321");
    const char *rule = test_read("uses.d", NULL);
    assert_contains(rule, "uses.ptx: \\\n uses.kc \\\n");
    assert_contains(rule, "a\\ b.h:\n");
}

Test(command, instances_are_built_when_named) {
    test_write("g.kc", "[kernel, generic(T)] void zero(T a[]) { a[0] = 0; }\n");
    assert_contains(status_expect(test_kcc("g.kc", "-o", "-"), 0, "").errors, "'zero' is left out");
    TestRun run = status_expect(
        test_kcc("g.kc", "-o", "-", "--instance", "zero=double", "--instance", "zero=char"), 0, ".entry");
    cr_assert_not_null(strstr(strstr(run.output, ".entry") + 1, ".entry"));
    status_expect(test_kcc("g.kc", "-o", "-", "--instance", "one=int"), 1, "one");
}

Test(command, warnings_can_be_errors_or_silent) {
    test_write("w.kc", "[kernel] void k(void) { if (threadIdx.x) sync_threads(); }\n");
    assert_contains(status_expect(test_kcc("w.kc", "-fsyntax-only"), 0, "").errors, "warning:");
    status_expect(test_kcc("w.kc", "-fsyntax-only", "-Werror"), 1, "barrier");
    cr_assert_str_empty(status_expect(test_kcc("w.kc", "-fsyntax-only", "-w"), 0, "").errors);
}
