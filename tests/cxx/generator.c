#include "tests/cxx/generator.h"

#include <string.h>

#define CHOOSE(...) random_of(random, const char *, __VA_ARGS__)

static const char *const numbers[] = {"b",     "c",        "uc",       "s",        "i",          "ci",
                                      "u",     "l",        "f",        "d",        "plain",      "1",
                                      "2u",    "3L",       "'a'",      "2.0",      "1.5f",       "true",
                                      "PLAIN", "NARROW",   "ToInt{}",  "ToBool{}", "ToFloat{}",  "ToEither{}",
                                      "place", "box.held", "(short)2", "Tested{}", "Scoped::ONE"};
static const char *const pointers[] = {"p",       "pc",           "pv",    "array", "fixed",
                                       "&i",      "&ci",          "&base", "&leaf", "&middle",
                                       "nullptr", "ToPointer{p}", "0",     "&p",    "\"text\""};
static const char *const objects[] = {"base", "middle", "leaf",          "Base{}", "Leaf{}",
                                      "box",  "boxed",  "(Leaf &&)leaf", "place"};
static const char *const lists[] = {"{}", "{1}", "{'a'}", "{p}", "{1, 2}"};

// Each group has parameters that compete for such arguments.
static const char *const for_numbers[] = {
    "bool",     "char",  "unsigned char", "short",     "int",          "unsigned",       "long",  "float",
    "double",   "int &", "const int &",   "int &&",    "const long &", "double &&",      "Plain", "FromInt",
    "FromBase", "T",     "T &",           "const T &", "T &&",         "const FromInt &"};
static const char *const for_pointers[] = {"int *",
                                           "const int *",
                                           "void *",
                                           "const void *",
                                           "int *&",
                                           "int *const &",
                                           "const int *const &",
                                           "const int *&&",
                                           "Base *",
                                           "const Base *",
                                           "Middle *",
                                           "bool",
                                           "long",
                                           "int (&)[16]",
                                           "const int (&)[16]",
                                           "int **",
                                           "const int *const *",
                                           "const char *",
                                           "decltype(nullptr)",
                                           "T",
                                           "T *",
                                           "const T *",
                                           "T &",
                                           "const T &",
                                           "T *&",
                                           "T *const &",
                                           "T &&",
                                           "T (&)[16]",
                                           "T **"};
static const char *const for_objects[] = {
    "Base",    "Base &",    "const Base &", "Base &&",    "Middle",   "const Middle &", "Middle &",
    "Leaf &&", "FromBase",  "Box<int>",     "Box<T>",     "Box<T> &", "const Box<T> &", "T",
    "T &",     "const T &", "T &&",         "const T &&", "int",      "int &",          "const int &"};
static const char *const for_lists[] = {"int",     "long",     "double",     "const int &",
                                        "int *",   "Base",     "Base &&",    "const Base &",
                                        "FromInt", "Box<int>", "Box<double>"};

typedef struct Group {
    const char *const *arguments, *const *parameters;
    size_t argument_count, parameter_count;
} Group;

#define GROUP(name) {name, for_##name, COUNT_OF(name), COUNT_OF(for_##name)}
static const Group groups[] = {GROUP(numbers), GROUP(pointers), GROUP(objects), GROUP(lists)};

static const char *item_choose(Random *random, const char *const *items, size_t count) {
    return items[random_bits(random) % count];
}

static const char *head_for(const char *text) {
    bool has_t = strchr(text, 'T'), has_u = strchr(text, 'U');
    return has_t && has_u ? "template <class T, class U>"
           : has_t        ? "template <class T>"
           : has_u        ? "template <class U>"
                          : "";
}

// A call that is ambiguous or fits nothing is a substitution failure, so those are compared too.
void case_of_overloads(Text *text, Random *random, const char *space) {
    (void)space;
    const Group *first = &random_item(random, groups);
    const Group *second = random_chance(random, 30) ? &random_item(random, groups) : NULL;
    text_add(text, "struct S { ");
    for (int count = (int)random_between(random, 2, 4); count; count--) {
        const char *parameters = item_choose(random, first->parameters, first->parameter_count);
        if (second)
            parameters = arena_format(text->arena, "%s, %s", parameters,
                                      item_choose(random, second->parameters, second->parameter_count));
        bool deduces = strchr(parameters, 'T');
        text_format(text, "%s static __device__ Is<%d%s> f(%s); ", head_for(parameters), count,
                    deduces ? " + 10 * Code<T>::value" : "", parameters);
    }
    text_add(text, "}; __device__ void run() { VARIABLES ");
    for (int i = 0; i < 3; i++) {
        text_format(text, "SHOW(chosen<S>([&](auto probe) -> decltype(decltype(probe)::f(%s",
                    item_choose(random, first->arguments, first->argument_count));
        if (second) text_format(text, ", %s", item_choose(random, second->arguments, second->argument_count));
        text_add(text, ")) { return {}; }, 0)); ");
    }
    text_add(text, "}");
}

// `leaf` gives what stands innermost.
static const char *type_make(Arena *arena, Random *random, const char *leaf, int depth) {
    if (!depth) return leaf;
    const char *inner = type_make(arena, random, leaf, depth - 1);
    if (strchr(inner, '[')) return inner;
    switch (random_between(random, 0, 7)) {
    case 0:
    case 1: return arena_format(arena, "%s const", inner);
    case 2:
    case 3: return arena_format(arena, "%s *", inner);
    case 4: return arena_format(arena, "%s %s", inner, CHOOSE("&", "&&", "volatile"));
    case 5: return arena_format(arena, "%s[2]", inner);
    default: return arena_format(arena, "Box<%s>", inner);
    }
}

// The patterns are prefixes of one another's choices often enough to compete.
void case_of_specializations(Text *text, Random *random, const char *space) {
    (void)space;
    Arena *arena = text->arena;
    Random shapes[] = {{random_bits(random)}, {random_bits(random)}};
    text_add(text, "template <class A, class B = int> struct S : Is<0> {}; ");
    for (int count = (int)random_between(random, 2, 3); count >= 0; count--) {
        const char *parts[2];
        for (int i = 0; i < 2; i++) {
            Random shape = random_chance(random, 75) ? shapes[i] : (Random){random_bits(random)};
            const char *leaf = !count ? CHOOSE("int", "int", "const int", "int *")
                               : i    ? CHOOSE("T", "U", "U", "int")
                                      : CHOOSE("T", "T", "T", "int");
            parts[i] = type_make(arena, &shape, leaf, (int)random_between(random, !count, 2 - i));
        }
        const char *pattern = arena_format(arena, "%s, %s", parts[0], parts[1]), *head = head_for(pattern);
        if (count)
            text_format(text, "%s struct S<%s> : Is<%d%s> {}; ", *head ? head : "template <>", pattern, count,
                        strchr(pattern, 'T') ? " + 10 * Code<T>::value" : "");
        else
            text_format(text, "__device__ void run() { SHOW(S<%s>::value); }", pattern);
    }
}

static const char *operand_choose(Random *random, const Group *group) {
    if (random_chance(random, 15)) group = &groups[random_between(random, 0, 2)];
    return item_choose(random, group->arguments, group->argument_count);
}

// A cast down to a class that the object is not would be undefined.
static const char *target_choose(Random *random, const Group *group) {
    const char *type = item_choose(random, group->parameters, group->parameter_count);
    return strstr(type, "Leaf") ? "Base &&" : type;
}

// Nothing is changed twice, and nothing is divided or shifted by a result.
static const char *expression_make(Arena *arena, Random *random) {
    const Group *group = &groups[random_of(random, int, 0, 0, 0, 1, 2)];
    const char *left = operand_choose(random, group), *right = operand_choose(random, group);
    switch (random_between(random, 0, 7)) {
    case 0:
    case 1:
        return arena_format(arena, "%s ? %s : %s", CHOOSE("b", "!b", "true", "0", "Tested{}"), left, right);
    case 2:
        return arena_format(arena, "%s%s %s", left,
                            strchr(left, '}') || strchr(left, ')') ? "," : CHOOSE(",", " ="), right);
    case 3: return arena_format(arena, "%s(%s)", CHOOSE("+", "-", "!", "~", "&", "++"), left);
    case 4:
        return arena_format(arena, "%s %s %s", left, CHOOSE("+=", "|=", "<<", "/", "%"),
                            CHOOSE("2", "'\\3'", "NARROW", "ToInt{}", "ToEither{}", "1.5f"));
    case 5: return arena_format(arena, "static_cast<%s>(%s)", target_choose(random, group), left);
    default:
        return arena_format(arena, "%s %s %s", left, CHOOSE("+", "*", "&", "==", "!=", "&&", "||"), right);
    }
}

void case_of_operators(Text *text, Random *random, const char *space) {
    (void)space;
    const char *expression = expression_make(text->arena, random);
    text_format(
        text, "__device__ void run() { VARIABLES SHOW(Kind<decltype((%s))>::value); SHOW(number((%s), 0)); }",
        expression, expression);
}

static const char *path_make(Arena *arena, Random *random, const char *space, const char *last) {
    const char *start = random_chance(random, 20) ? arena_format(arena, "::%s::", space) : "";
    return arena_format(arena, "%s%s%s", start, CHOOSE("", "", "", "A::", "B::", "A::B::"), last);
}

static void scope_write(Text *text, Random *random, int depth);

static void namespace_write(Text *text, Random *random, const char *head, int depth) {
    text_format(text, "%s { ", head);
    scope_write(text, random, depth - 1);
    text_add(text, "} ");
}

// Each thing has a number of its own, which is its place in the text.
static void scope_write(Text *text, Random *random, int depth) {
    if (random_chance(random, 50)) text_format(text, "constexpr int x = %zu; ", text->length);
    if (random_chance(random, 50))
        text_format(text, random_chance(random, 60) ? "struct T : Is<%zu> {}; " : "using T = Is<%zu>; ",
                    text->length);
    if (depth == 2) namespace_write(text, random, "namespace A", depth);
    if (depth) namespace_write(text, random, "namespace B", 1);
    if (depth && random_chance(random, 40))
        namespace_write(text, random, CHOOSE("namespace", "inline namespace I"), 1);
    if (random_chance(random, 70))
        text_format(text, "__device__ int f(%s) { return %zu; } ", CHOOSE("int", "double", "Base", "T"),
                    text->length);
    if (random_chance(random, 30)) text_format(text, "using namespace %s; ", CHOOSE("A", "B", "A::B"));
    if (depth && random_chance(random, 15)) text_format(text, "using B::%s; ", CHOOSE("x", "f"));
}

void case_of_lookup(Text *text, Random *random, const char *space) {
    Arena *arena = text->arena;
    text_add(text, "namespace A { namespace B {} } namespace B {} ");
    scope_write(text, random, 2);
    const char *place = CHOOSE("A", "B", "A::B", "C");
    text_format(text, "namespace %s { __device__ void use() { %s", place,
                CHOOSE("", "", "using namespace A; ", "using namespace B; ", "using A::f; "));
    const char *use = CHOOSE("x", "T::value", "f(1)", "f(1.f)", "f(Leaf{})");
    if (random_chance(random, 20)) use = arena_format(arena, "f(%s{})", path_make(arena, random, space, "T"));
    text_format(text, "SHOW(%s); } } __device__ void run() { ::%s::%s::use(); }",
                path_make(arena, random, space, use), space, place);
}

// Each constructor or assignment that runs leaves its digit in `how`.
void case_of_construction(Text *text, Random *random, const char *space) {
    (void)space;
    const char *use =
        CHOOSE("K k(x); SHOW(k.how);", "K k = x; SHOW(k.how);", "K k{x}; SHOW(k.how);", "K k{}; SHOW(k.how);",
               "K k = K(x), copy = k; SHOW(copy.how);", "K k(x), moved((K &&)k); SHOW(moved.how);",
               "K k(1); k = x; SHOW(k.how);", "K ks[2] = {x}; SHOW(10 * ks[0].how + ks[1].how);",
               "const K &k = x; SHOW(k.how);", "Box<K> one{x}, copy = one; SHOW(copy.held.how);",
               "Box<K> one{x}, other{x}; other = one; SHOW(other.held.how);",
               "K k(1); SHOW([k] { return k.how; }());", "K k(1); SHOW((b ? k : K(x)).how);");
    // Against the standard, g++ lets `?:` copy with an explicit constructor.
    const char *strict = strchr(use, '?') ? "K" : "explicit K";
    text_add(text, "struct K { int how = 0; ");
    for (int digit = 1; digit <= 3; digit++) {
        const char *parameter = CHOOSE("", "int", "long", "double", "char, int = 0", "T", "T &", "const T &",
                                       "T &&", "const K &other", "const K &other", "K &&other");
        bool assigns = *parameter && !strchr(parameter, ',') && random_chance(random, 25);
        text_format(text, "%s __device__ %s(%s) { how = %s%d; } ", head_for(parameter),
                    assigns ? "void operator=" : CHOOSE("K", "K", "K", strict), parameter,
                    strchr(parameter, 'K') ? "10 * other.how + " : "", digit);
    }
    text_format(text, "}; __device__ void run() { VARIABLES auto &&x = %s; %s }",
                random_item(random, numbers), use);
}

// Each `@` in a form is an operand, and each `#` a digit.
static void order_write(Text *text, Random *random, int depth) {
    const char *form =
        !depth ? "step(#)"
               : CHOOSE("step(#)", "(@, @)", "(@ && @)", "(@ || @)", "(@ ? @ : @)", "((@ & 1) << (@ & 1))",
                        "(array[step(#)] = step(#))", "(array[step(#)] += step(#))", "(@, array)[@ & 1]",
                        "Box<int[2]>{@, @}.held[0]", "(int)sizeof(@)", "(@, Is<1>()).value");
    for (; *form; form++)
        if (*form == '@')
            order_write(text, random, depth - 1);
        else if (*form == '#')
            text_format(text, "%d", (int)random_between(random, 1, 9));
        else
            text_append(text, form, 1);
}

void case_of_order(Text *text, Random *random, const char *space) {
    (void)space;
    text_add(text,
             "__device__ void run() { int trace = 0, array[2] = {}; "
             "auto step = [&](int digit) { trace = trace % 10000000 * 10 + digit; return digit & 1; }; ");
    order_write(text, random, 3);
    text_add(text, "; SHOW(trace); }");
}
