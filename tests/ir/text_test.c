// The text form of the IR, and the verifier, which guards what is read.
#include "ir/text/text.h"
#include "ir/verify/portable.h"
#include "tests/ir/fixture.h"
#include "tests/ir/sketch.h"

static Arena arena;

static void arena_release(void) { arena_free(&arena); }

TestSuite(text, .fini = arena_release);

static const char *module_print(const IrModule *module) {
    Text text = {.arena = &arena};
    ir_print(&text, module);
    return text.data;
}

// Every kind of operand and detail, spelled as the printer does.
static const char everything[] =
    "fast_math\n"
    "file \"a \\22b\\22.kc\"\n"
    "data table @t size 8 align 8 = \"a\\00\\FF\\0Abcde\" address 0 @t -4\n"
    "data shared @s size 64 align 16\n"
    "\nfunction f64 @helper(i1 %0) inline never {\n"
    "b0:\n"
    "  %1 = f64 select(%0, f64 0x3ff0000000000000, f64 -4616189618054758400)\n"
    "  return(%1)\n"
    "}\n"
    "\nfunction void @k(ptr %0 restrict noalias readonly align=16 region=2, ptr %1 size=12 align=4) kernel 0 "
    "block 8 2 1 grid 3 1 1 logical_block 32 2 1 at 0:1:2 {\n"
    "b0:\n"
    "  %2 = ptr local size=8 align=4\n"
    "  %3 = ptr element(%0, globalIdx.y, i64 -9223372036854775808) scale=-4 at 0:3:9\n"
    "  %4 = tuple load_many(%3) size=2 type=f32 align=8\n"
    "  %5 = f32 extract(%4) index=1\n"
    "  store_many(@s, %5, f32 0xff800000) align=8\n"
    "  copy(%2, %1) volatile size=8 align=4\n"
    "  %6 = i32 atomic(%0, threadIdx.z, i32 -1) op=compare order=acq_rel scope=system\n"
    "  %7 = tuple asm \"mov.u32 $0, $1;\" \"=r,r\" i32(%6)\n"
    "  %8 = f64 call @helper(i1 1)\n"
    "  %9 = i32 printf(@t, %8)\n"
    "  jump b1\n"
    "b1: unroll 3\n"
    "  %10 = i64 phi(b0 i64 0, b1 %11)\n"
    "  %11 = i64 add(%10, i64 1) nsw\n"
    "  check(%11, globalDim.x)\n"
    "  builtin sync_threads\n"
    "  %12 = i1 ult(%11, i64 9)\n"
    "  branch(%12) b1 b2 uniform\n"
    "b2:\n"
    "  return\n"
    "}\n";

Test(text, prints_what_it_read) {
    assert_contains(module_print(module_parse(&arena, everything)), everything);
}

Test(text, reads_what_it_printed) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const char *text = module_print(sketch_make(&arena, seed)), *error;
        IrModule *module = ir_parse(&arena, text, &error);
        cr_assert(module, "%s in:\n%s", error, text);
        cr_assert_str_eq(module_print(module), text);
    }
}

// Cached IR may be cut short or damaged. Each such text is refused with a message, or is valid.
Test(text, survives_damage) {
    const char *whole = module_print(module_parse(&arena, everything)), *error;
    for (size_t length = strlen(whole), at = 0; at + 1 < length; at++) {
        Arena scratch = {0};
        cr_assert_null(ir_parse(&scratch, arena_string(&scratch, whole, at), &error), "cut at %zu", at);
        char *damaged = arena_string(&scratch, whole, length);
        for (const char *byte = "019 \n%@(x"; *byte; byte++) {
            damaged[at] = *byte;
            if (!ir_parse(&scratch, damaged, &error) && !error)
                cr_assert_fail("no message for:\n%s", damaged);
        }
        arena_free(&scratch);
    }
}

static void refusals_check(const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *error;
        cr_assert_null(module_try(&arena, cases[i][0], &error), "accepted: %s", cases[i][0]);
        assert_contains(error, cases[i][1]);
    }
}

#define BODY(text) "function void @f(i32 %x, ptr %p, i1 %c) {; a: " text "; }"

Test(text, malformed_text_is_refused) {
    static const char *const cases[][2] = {
        {BODY("%y = i32 frob(%x); return"), "line 2: expected an operation"},
        {BODY("%y = i32 add(%x, %z); return"), "never defined"},
        {BODY("jump nowhere"), "never defined"},
        {BODY("%x = i32 add(i32 1, i32 1); return"), "defined twice"},
        {BODY("jump a; a: return"), "defined twice"},
        {BODY("%y = i32 add(%x, threadIdx.w); return"), "expected an operand"},
        {BODY("%y = i32 add(%x, %x) align=4; return"), "add takes no such detail"},
        {BODY("builtin frob; return"), "expected a builtin"},
        {BODY("jump b; b: %y = i32 phi(b %x); return"), "each predecessor"},
        {"data table @t size 3 align 1 = \"ab\"", "wrong size"},
    };
    refusals_check(cases, COUNT_OF(cases));
    const char *error;
    cr_assert_null(ir_parse(&arena, "kcc-ir 999", &error));
    assert_contains(error, "version 999");
}

Test(text, the_verifier_refuses_broken_rules) {
    static const char *const cases[][2] = {
        {BODY("%y = i32 add(%x, i64 1); return"), "add in b0, from line 0, is ill-formed"},
        {BODY("%y = i32 add(%x); return"), "wrong number of operands"},
        {BODY("%y = i32 add(%y, %x); return"), "does not dominate"},
        {BODY("branch(%c) b c; b: %y = i32 add(%x, %x); jump c; c: store(%p, %y) align=4; return"),
         "does not dominate"},
        {BODY("%y = i8 sext(%x); return"), "ill-formed"},
        {BODY("%y = i32 load(%p) align=3; return"), "ill-formed"},
        {BODY("store(%p, %c) align=1; return"), "ill-formed"},
        {BODY("check(i64 0, i64 1) site=1; return"), "ill-formed"},
        {BODY("%y = f32 builtin sqrtf(%x); return"), "ill-formed"},
        {BODY("jump b; b: %l = ptr local size=4 align=4; return"), "ill-formed"},
        {BODY("branch(%x) b c; b: return; c: return"), "ill-formed"},
        {BODY("return(%x)"), "ill-formed"},
        {BODY("%y = i32 store(%p, %x) align=4; return"), "ill-formed"},
        {BODY("%y = i32 add(%x, %x) volatile; return"), "ill-formed"},
        {BODY("%y = i8 atomic(%p, i8 1) op=add; return"), "ill-formed"},
        {BODY("%y = f32 atomic(%p, f32 1) op=xor; return"), "ill-formed"},
        {BODY("%y = tuple load_many(%p) type=i8 align=1; return"), "ill-formed"},
        {BODY("%y = i32 printf(%p, %c); return"), "ill-formed"},
        {BODY("watch(%p, %c, %p, %p, %p); return"), "ill-formed"},
        {BODY("%y = i64 quiet_bytes(i64 0); return"), "ill-formed"},
        {BODY("asm \"\" \"l\"(%x); return"), "ill-formed"},
        {BODY("asm \"\" \"r,r\"(%x); return"), "ill-formed"},
        {BODY("%y = tuple asm \"\" \"=r,1\" i32(%x); return"), "ill-formed"},
        {"function void @f(void %x) {; a: return; }", "a parameter is ill-formed"},
        {"function void @f(ptr %p size=4 align=4) {; a: return; }", "a parameter is ill-formed"},
        {"function i32 @k() kernel 0 {; a: return(i32 0); }", "cannot return that type"},
        {"function void @f() at 1:0:0 {; a: return; }", "names a file"},
        {"data table @g size 16 align 8 address 8 @g 0 address 4 @g 0", "@g is ill-formed"},
        {"data shared @g size 1 align 1 = \"a\"", "@g is ill-formed"},
        {BODY("return at 3:1:1"), "names a file"},
        {BODY("branch(%c) b b; b: return"), "do not fit its terminator"},
        {BODY("jump a"), "the entry has a predecessor"},
        {BODY("call @f(%x, %p, %c); return"), "@f calls itself"},
        {BODY("%t = i1 eq(threadIdx.x, %x); branch(%t) b c uniform; b: jump c; c: return"),
         "thread-dependent"},
        {"function void @k() kernel 1 {; a: return; }", "not in the manifest"},
        {"data global @g size 4 align 0", "@g is ill-formed"},
    };
    refusals_check(cases, COUNT_OF(cases));
}

#define KERNEL(heading, text) "function void @k" heading " {; a: " text "return; }; "

Test(text, only_portable_ir_enters_the_pipelines) {
    static const char *const cases[][2] = {
        {"", "must have one function"},
        {KERNEL("(ptr %p) kernel 0", "") KERNEL("2(ptr %p) kernel 0", ""), "must have one function"},
        {KERNEL("() kernel 0", ""), "does not fit the manifest"},
        {KERNEL("(i64 %p) kernel 0", ""), "does not fit the manifest"},
        {KERNEL("(ptr %p) kernel 0 block 2 1 1", ""), "does not fit the manifest"},
        {KERNEL("(ptr %p) kernel 0 grid 2 1 1", ""), "already built"},
        {KERNEL("(ptr %p) kernel 0", "%s = ptr shared_at(i64 0) align=4; "), "already built"},
        {"data global @g size 4 align 4; " KERNEL("(ptr %p) kernel 0", ""), "@g does not fit"},
    };
    IrModule *sound = module_parse(&arena, KERNEL("(ptr %p) kernel 0", ""));
    cr_assert_null(ir_check_portable(sound));
    vec_push(&arena, &sound->manifest.kernels, (ImageKernel){.name = "k", .is_template = true});
    assert_contains(ir_check_portable(sound), "the instances of 'k' differ");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *error = ir_check_portable(module_parse(&arena, cases[i][0]));
        cr_assert(error, "accepted: %s", cases[i][0]);
        assert_contains(error, cases[i][1]);
    }
}
