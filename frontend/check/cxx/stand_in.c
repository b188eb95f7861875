// One builtin or generic function of kcc's stands for all of CUDA's overloads of its name, and takes more
// than they do. Beside the user's own overloads it must fit only as well as the best of CUDA's would.
#include "frontend/check/cxx.h"

#include <fnmatch.h>

enum { MOST_PARAMETERS = 3 };

// Each word has the types of one overload's parameters. After `*`, the first points to the type of the rest.
static const struct {
    const char *pattern, *overloads;
} families[] = {
    {"@(min|max)", "ii uu iu ui ll LL lL Ll qq QQ qQ Qq ff dd fd df"},
    {"abs", "i l q f d"},
    {"@(r@(sqrt|cbrt)|exp10|@(sin|cos)pi|erf@(inv|cinv|cx)|normcdf?(inv))", "f d"},
    {"atomicAdd?(_*)", "*i *u *Q *f *d *h"},
    {"atomicSub?(_*)", "*i *u"},
    {"atomicExch?(_*)", "*i *u *Q *f"},
    {"atomic@(Min|Max|And|Or|Xor)?(_*)", "*i *u *q *Q"},
    {"atomic@(Inc|Dec)?(_*)", "*u"},
    {"atomicCAS?(_*)", "*i *u *Q *S"},
};

// `h` is any 16-bit float or pair of them, so it is that which the first argument points to; or else NULL.
static const Type *letter_type(Checker *checker, char letter, const CallSite *site) {
    static const char letters[] = "SiulLqQfd";
    static const TypeKind kinds[] = {TYPE_UNSIGNED_SHORT, TYPE_INT,       TYPE_UNSIGNED,           TYPE_LONG,
                                     TYPE_UNSIGNED_LONG,  TYPE_LONG_LONG, TYPE_UNSIGNED_LONG_LONG, TYPE_FLOAT,
                                     TYPE_DOUBLE};
    if (letter != 'h') return &basic_types[kinds[strchr(letters, letter) - letters]];
    const Type *target = site->arguments.items[0]->type->base;
    return target && type_has_float16_form(target) ? type_unqualified(checker->arena, target) : NULL;
}

static bool overload_rank(Checker *checker, const char *word, const CallSite *site, Conversion *conversions) {
    bool points = *word == '*';
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        const Type *type = letter_type(checker, word[points ? 1 : i], site);
        if (!type) return false;
        conversions[i] =
            conversion_rank(checker, site->arguments.items[i],
                            points && !i ? type_pointer(checker->arena, type) : type, ALLOW_IMPLICIT);
        if (conversions[i].rank == RANK_NONE) return false;
    }
    return true;
}

static const char *word_next(const char *word) {
    word = strchr(word, ' ');
    return word ? word + 1 : NULL;
}

// Returns whether one overload is better than all the others.
static bool overloads_rank(Checker *checker, const char *overloads, const CallSite *site, Conversion *best) {
    const char *chosen = NULL;
    uint32_t count = site->arguments.count;
    Conversion own[MOST_PARAMETERS];
    bool is_better = false;
    for (const char *word = overloads; word; word = word_next(word)) {
        if (!overload_rank(checker, word, site, own) ||
            (chosen && !(conversions_match(own, best, count, &is_better) && is_better)))
            continue;
        chosen = word;
        memcpy(best, own, count * sizeof *own);
    }
    for (const char *word = overloads; chosen && word; word = word_next(word))
        if (word != chosen && overload_rank(checker, word, site, own) &&
            !(conversions_match(best, own, count, &is_better) && is_better))
            return false;
    return chosen;
}

// The letters of a builtin's parameters, if all are among these; else NULL.
static const char *builtin_parameters(const Symbol *symbol, const char *letters) {
    const char *parameters = symbol->kind == SYMBOL_BUILTIN ? ir_builtins[symbol->index].signature + 1 : "";
    return *parameters && !parameters[strspn(parameters, letters)] ? parameters : NULL;
}

// <cmath> has a template for integers and for a mix of types, which takes each argument as it is.
static bool is_math_template(const Symbol *symbol, const CallSite *site) {
    if (!builtin_parameters(symbol, "d")) return false;
    bool is_mixed = false;
    vec_each (argument, &site->arguments) {
        const Type *type = (*argument)->type;
        if (!type_is_arithmetic(type) || type_is_float16(type) || type->tag) return false;
        is_mixed |= type_is_integer(type) || type->kind != site->arguments.items[0]->type->kind;
    }
    return is_mixed && *symbol->name->text != '_';
}

StandIn stand_in_rank(Checker *checker, const Symbol *symbol, const CallSite *site, Conversion *conversions) {
    // Such as sqrtf or __fmul_rd. One that takes a double has overloads for float and for the integers too.
    const char *overloads = builtin_parameters(symbol, "fiu");
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (fnmatch(families[i].pattern, symbol->name->text, FNM_EXTMATCH) == 0)
            overloads = families[i].overloads;
    if (site->arguments.count > MOST_PARAMETERS || (!overloads && !is_math_template(symbol, site)))
        return STANDS_FOR_UNKNOWN;
    if (overloads && overloads_rank(checker, overloads, site, conversions)) return STANDS_FOR_FUNCTION;
    for (uint32_t i = 0; i < site->arguments.count; i++)
        conversions[i] = (Conversion){.rank = overloads ? RANK_ELLIPSIS : RANK_EXACT};
    return overloads ? STANDS_FOR_FUNCTION : STANDS_FOR_TEMPLATE;
}
