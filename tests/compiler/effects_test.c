// What a manifest says that a kernel does to memory.
#include "tests/compiler/fixture.h"

typedef struct EffectsCase {
    const char *helpers, *body;
    const char *accesses; // to a, b and c: each is `-`, or some of r, w and ~ for inexact
    ImageObstacle obstacle;
    bool is_unordered, is_fast, reads_anywhere;
} EffectsCase;

#define NOT_INLINED "__device__ __noinline__ "

static const EffectsCase cases[] = {
    {"", "a[i] = b[i];", .accesses = "w r -"},
    {"", "a[i] += 1; float t[9] = {0}; t[c[i]] = 1; b[i] = t[n];", .accesses = "rw w r"},
    {"", "for (int k = 0; k < n; k++) { a[i] = c[k]; float *t = a; a = b; b = t; }", .accesses = "w w r"},
    {"", "float *p = n ? a : 0; if (p) *p = 1;", .accesses = "w - -"},
    {"", "sincosf(n, a, b);", .accesses = "w w -"},
    {"struct S { float x[64]; };", "((S *)a)[i] = ((S *)b)[i];", .accesses = "w r -"},
    {NOT_INLINED "void put(float *to, float *from) { *to = *from; }\n" NOT_INLINED
                 "void pass(float *from, float *to) { put(to, from); }",
     "pass(a + i, b + i);", .accesses = "r w -"},
    {"", "a[i] = *((float **)c)[i];", .accesses = "rw r r", .reads_anywhere = true},
    {"__device__ int v;", "a[i] = v;", .accesses = "w - -"},
    {"", "__shared__ volatile float s[32]; s[i] = b[i]; a[i] = s[i ^ 1];", .accesses = "w r -"},
    {"", "int x; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(x)); c[i] = x;", .accesses = "- - w"},

    {"", "atomicAdd(c, 1); b[i] = 1;", .accesses = "- w rw"},
    {"", "atomicAdd(a, 1.0f); b[i] = 1;", .accesses = "rw~ w -"},
    {"", "__shared__ float s; atomicAdd(&s, b[i]); __syncthreads(); *a = s;", .accesses = "w~ r~ ~"},
    {"", "a[i] = b[i] * n;", "w~ r~ ~", .is_fast = true},
    {"", "a[atomicAdd(c, 1)] = i;", "w - rw", .is_unordered = true},
    {NOT_INLINED "int next(int *p) { return atomicAdd(p, 1); }", "a[next(c)] = i;", "w - rw",
     .is_unordered = true},

    {"", "*((float **)c)[i] = 1;", "rw rw rw", .obstacle = IMAGE_WRITES_ANYWHERE},
    {NOT_INLINED "float *id(float *p) { return p + 1; }", "*id(a) = 1;", "rw rw rw",
     .obstacle = IMAGE_WRITES_ANYWHERE},
    {"__device__ int v;" NOT_INLINED "void put(int *p) { *p = 1; }", "put(&v);", "rw rw rw",
     .obstacle = IMAGE_WRITES_VARIABLES},
    {"", "*(volatile int *)c = 1;", "- - w", .obstacle = IMAGE_IS_WATCHED},
    {"", "atomicAdd_system(c, 1);", "- - rw", .obstacle = IMAGE_IS_WATCHED},
    {"", "c[i] = clock();", "rw rw rw", .obstacle = IMAGE_READS_CLOCKS},
    {"", "asm volatile(\"st.u32 [%0], 1;\" :: \"l\"(c));", "rw rw rw", .obstacle = IMAGE_HAS_MEMORY_PTX},
};

static void effects_check(Arena *arena, const ImageEffects *effects, const EffectsCase *expected) {
    Text text = {.arena = arena};
    for (int i = 0; i < 3; i++) {
        unsigned access = effects->accesses.items[i];
        text_format(&text, "%s%s%s%s%s", i ? " " : "", access & IMAGE_READS ? "r" : "",
                    access & IMAGE_WRITES ? "w" : "", access & IMAGE_INEXACT ? "~" : "", access ? "" : "-");
    }
    cr_expect_str_eq(text.data, expected->accesses, "%s: %s", expected->body, text.data);
    cr_expect_eq(effects->obstacle, expected->obstacle, "%s", expected->body);
    cr_expect_eq(effects->is_unordered, expected->is_unordered, "%s", expected->body);
    if (!effects->obstacle)
        cr_expect_eq(effects->reads_anywhere, expected->reads_anywhere, "%s", expected->body);
}

Test(effects, follow_pointers_to_their_parameters) {
    Arena arena = {0};
    for (const EffectsCase *one = cases; one < cases + COUNT_OF(cases); one++) {
        const char *text = arena_format(
            &arena, "%s\n__global__ void k(float *a, float *b, int *c, int n) { int i = threadIdx.x; %s }",
            one->helpers, one->body);
        CompilerRequest request = {"k.cu", text, .options.fast_math = one->is_fast, .target = 90};
        CompilerResult result;
        cr_assert_eq(test_compiler()->compile(&request, &result), COMPILER_OK, "%s", result.diagnostics);
        effects_check(&arena, &result.manifest.kernels.items->effects, one);
        arena_free(&result.arena);
    }
    arena_free(&arena);
}
