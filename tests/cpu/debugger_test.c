// With -g, gdb stops on a line of a kernel that runs on the cpu.
#include "tests/harness/harness.h"

Test(debugger, stops_on_a_line) {
    test_require_tool("gdb");
    const char *path = test_write("k.kc", "[kernel] void squares(int out[N]) {\n"
                                          "    int t = threadIdx.x;\n"
                                          "    sync_threads();\n"
                                          "    out[t] = t * t;\n"
                                          "}\n");
    TestRun run = test_run("gdb", "-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break k.kc:4",
                           "-ex", "run", "-ex", "kill", "--args", test_built("bin/kcc"), "run", path, "-g",
                           "--device", "cpu", "--block", "4", "N=4");
    assert_contains(run.output, "squares");
    assert_contains(run.output, "k.kc:4");
    assert_contains(run.output, "out[t] = t * t;");
}
