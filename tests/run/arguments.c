// Values on the command line, what is printed, and what a mistake gets.
#include "tests/run/run.h"

Test(run, creates_and_prints_writable_tensors) {
    assert_prints("c = [5, 7.1, -3e+10]\n", "add", "a=[1, 2,-3e10]", "b=[4,5.1,0,]");
    assert_prints("c = [0, 0]\n", "add", "a=zeros:2", "b=zeros:2");
    assert_prints("c[0] = []\n", "add", "a=[]", "b=[]");
    assert_prints("out = [[0, 1, 2],\n       [3, 4, 5]]\n", "count", "H=2", "W=3");
    assert_prints("out[1][1000] = [[0, 1, 2, ..., 997, 998, 999]]\n", "count", "H=1", "W=1000");
    assert_prints("p = [2, 3, 3]\n", "bump", "p=[1,2,3]", "n=2");
    assert_prints("p = [2, 2, 3]\n", "bump", "p=[1,2,3]", "n=3", "--grid", "1", "--block", "1");
}

Test(run, chooses_generic_types) {
    assert_prints("out = [1.5, 3]\n", "scale", "in=[1,2]", "factor=1.5");
    assert_prints("out = [9007199254740993]\n", "scale", "T=long", "in=[9007199254740993]", "factor=1");
    assert_prints("out = [0.1, inf]\n", "scale", "T=half", "in=[0.05,60000]", "factor=2");
    assert_stops(2, "a value that int can hold at '1.5]'", "scale", "T=int", "in=[1.5]", "factor=1");
    assert_stops(2, "'real' is not a type", "scale", "T=real", "in=[1]", "factor=1");
}

Test(run, reads_structs_as_c_does) {
    const char *moved = "out = [{.tag=1, .at.x=2.5, .at.y=5, .marks={4, 0}, .id=18446744073709551615}]\n";
    assert_prints(moved, "move", "body={1, {2, 3}, {4}, 18446744073709551615}", "by={.5, 2}");
    assert_prints(moved, "move", "body={.id=0xffffffffffffffff, .at={.y=5}, 4, .tag=1}", "by={.x=2.5f}");
    assert_prints(moved, "move", "body={1, .at.x=2.5, 5, 4, 0, 18446744073709551615}", "by={}");
    assert_stops(2, "one of the fields tag, at.x", "move", "body={.mass=1}", "by={}");
    assert_stops(2, "no more fields", "move", "body={}", "by={1,2,3}");
}

Test(run, reads_a_tensor_of_vectors_in_brackets_or_braces) {
    const char *pixels = "p = [[[1, 2, 3, 4],\n      [0, 6, 0, 0]]]\n";
    assert_prints(pixels, "rgba", "p=[[[1,2,3,4],[0,6,0,0]]]", "--threads=1");
    assert_prints(pixels, "rgba", "p=[[{1,2,3,4},{.y=6}]]", "--threads=1");
    assert_stops(2, "no more fields", "rgba", "p=[[{1,2,3,4,5}]]");
    assert_stops(2, "expected '{'", "rgba", "p=[[{1},2]]");
}

Test(run, explains_mistakes) {
    const char *signature = "add(const float a[N], const float b[N], float c[N])";
    assert_stops(2, signature, "add", "a=[1]");
    assert_stops(2, signature, "add", "a=[1]", "b=[1]", "d=[1]");
    assert_stops(2, signature, "add", "a=[1]", "b=[1,2]");
    assert_stops(2, signature, "add", "a=[1]", "b=4");
    assert_stops(2, "N is given as 2, but is 1 in a", "add", "a=[1]", "b=[1]", "N=2");
    assert_stops(2, "expected ',' or ']' at the end", "add", "a=[1", "b=[1]");
    assert_stops(2, "one row has 2 elements, and another has 1", "count", "out=[[1,2],[3]]");
    assert_stops(2, "W", "count", "H=2");
    assert_stops(2, "n must be int", "bump", "p=[1]", "n=1.5");
    assert_stops(2, "a value that float can hold at '1e50]'", "add", "a=[1e50]", "b=[1]");
    assert_stops(2, "a value that half can hold", "scale", "T=half", "in=[1]", "factor=70000");
    assert_stops(2, "unknown option '-Ofast'", "add", "-Ofast");
    assert_stops(2, "given twice", "bump", "n=1", "n=2");
    assert_stops(2, "name one of the kernels: add, ", "a=[1]");
    assert_stops(2, "unknown option '--quick'", "add", "--quick");
    assert_stops(2, "unknown option '-explain'", "add", "-explain");
    assert_stops(1, "absent.npy", "add", "a=absent.npy", "b=[1]");
    assert_stops(1, "kernels.kc:17", "overrun", "N=3", "--threads=4");
}

Test(run, times_each_launch_on_the_same_tensors) {
    TestRun run = run_kernel("append", "--time");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assert_contains(run.output, "next = [1]\nlist = [7]\nappend: ");
    assert_contains(run.output, " ms, the median of ");
}

Test(arguments, show_prints_the_chosen_variants_code) {
    TestRun run = run_kernel("bump", "p=[1,2]", "n=2", "--show", "ir");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assert_contains(run.output, "[2, 3]\nkcc-ir ");
    assert_contains(run.output, "function void @bump(");
    assert_stops(2, "--show ptx needs a GPU", "bump", "p=[1,2]", "n=2", "--show", "ptx");
    assert_stops(2, "--show takes ir or ptx", "bump", "p=[1,2]", "n=2", "--show", "sass");
}
