// PTX goes to the assembler by way of LTO IR, and must come out as a whole program.
#include "nvvm/nvvm.h"
#include "tests/harness/harness.h"

static NvvmJob assembled(Arena *arena, bool optimize, const char *instruction) {
    NvvmJob job = {.arena = arena, .library_folder = "lib", .arch = 90, .optimize = optimize};
    job.ptx = job.cubin = (Text){.arena = arena};
    text_format(&job.ptx,
                ".version 8.0\n.target sm_75\n.address_size 64\n"
                ".visible .entry k(.param .u64 to) { // \"quoted\", and \\22\n"
                "\t.reg .b64 %%to; .reg .f32 %%f;\n"
                "\tld.param.u64 %%to, [to]; ld.global.f32 %%f, [%%to];\n"
                "\t%s %%f, %%f;\n"
                "\tst.global.f32 [%%to], %%f; ret;\n}\n",
                instruction);
    job.status = nvvm_assemble(&job, &job.ptx, &job.cubin);
    return job;
}

// In relocatable code, the slow path of a root is a function with a section of its own.
Test(assemble, makes_a_whole_program) {
    static const char own[] = ".text.k", foreign[] = ".text.__cuda";
    for (int optimize = 0; optimize < 2; optimize++) {
        Arena arena = {0};
        NvvmJob job = assembled(&arena, optimize, "sqrt.rn.f32");
        cr_assert_eq(job.status, NVVM_DONE, "%s", job.error);
        cr_assert_not_null(memmem(job.cubin.data, job.cubin.length, own, strlen(own)));
        cr_assert_null(memmem(job.cubin.data, job.cubin.length, foreign, strlen(foreign)));
        arena_free(&arena);
    }
}

Test(assemble, reports_an_error_at_its_line_of_the_ptx) {
    Arena arena = {0};
    NvvmJob job = assembled(&arena, true, "sqrt.rn.u32");
    cr_assert_eq(job.status, NVVM_REFUSED);
    assert_contains(job.error, "line 7;");
    arena_free(&arena);
}
