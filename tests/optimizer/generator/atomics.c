// Atomics. Where threads contend, each tensor has one operation, which commutes, and its result is not used.
// Floats there are whole numbers, whose sums are exact.
#include "tests/optimizer/generator/generator.h"

typedef struct Operation {
    const char *name, *cuda_name;
} Operation;

enum { ADD, SUBTRACT, MIN, MAX, AND, OR, XOR, INCREMENT, DECREMENT, EXCHANGE, COMPARE };

enum { MANY_BINS = 12007 }; // more than a block gathers in shared memory

static const Operation operations[] = {{"add", "Add"}, {"sub", "Sub"},       {"min", "Min"}, {"max", "Max"},
                                       {"and", "And"}, {"or", "Or"},         {"xor", "Xor"}, {"inc", "Inc"},
                                       {"dec", "Dec"}, {"exchange", "Exch"}, {"cas", "CAS"}};

static const char *call_spell(Generator *generator, int64_t operation, Place place, const char *operands) {
    const Operation *names = &operations[operation];
    const char *order =
        generator->is_cuda || chance(generator, 85)
            ? ""
            : word_of(generator, ", memory_order_acq_rel", ", memory_order_seq_cst, memory_scope_system");
    return spell(generator, "%s%s(&%s, %s" KERNEL("%s") ")",
                 operation == COMPARE        ? TOPIC("compare_and_swap")
                 : place.element->real_count ? TOPIC("float_atomic")
                                             : "",
                 dialect_name(generator, spell(generator, "atomic_%s", names->name),
                              spell(generator, "atomic%s", names->cuda_name)),
                 place.text, operands, order);
}

// CUDA has fewer than kcc.
static const Element *bin_choose(Generator *generator) {
    if (chance(generator, 35)) return &elements[chance(generator, 70) ? ELEMENT_FLOAT : ELEMENT_DOUBLE];
    if (generator->is_cuda) return &elements[chance(generator, 70) ? ELEMENT_UNSIGNED : ELEMENT_INT];
    return &elements[number_of(generator, ELEMENT_UNSIGNED, ELEMENT_UNSIGNED, ELEMENT_INT, ELEMENT_UINT64,
                               ELEMENT_SHORT)];
}

static int64_t operation_choose(Generator *generator, const Element *element) {
    if (chance(generator, 35)) return ADD;
    if (element->real_count) return generator->is_cuda ? ADD : between(generator, ADD, MAX);
    return between(generator, ADD, element == word_element ? DECREMENT : XOR);
}

static void retry_make(Generator *generator, Place bin) {
    const char *type = bin.element->name;
    Scope outer = braces_open(generator, "");
    say(generator, "%s addend = %s, guess = 0, seen;", type, integer_make(generator, 1));
    const char *swap =
        call_spell(generator, COMPARE, bin, spell(generator, "guess, (%s)(0ul + guess + addend)", type));
    say_guarded(generator, bin.guard, "while ((seen = %s) != guess) guess = seen;", swap);
    braces_close(generator, outer, "");
}

void contention_make(Generator *generator) {
    Index count = size_make(generator, number_of(generator, 1, 7, 16, MANY_BINS));
    const Element *element = bin_choose(generator);
    Tensor *bins = tensor_new(generator, ROLE_HIDDEN, element, 1, &count);
    bins->is_pointer = generator->is_cuda;
    tensor_allocate_apart(generator, bins, CONTENT_BINS);
    Index index = index_make(generator, 1);
    if (count.low == MANY_BINS && index.low >= 0)
        index = index_multiply(generator, index_remainder(generator, index, index_constant(generator, 13)),
                               index_constant(generator, MANY_BINS / 13));
    Place bin = place_at(generator, bins, &index);
    // Retries grow with the square of the contenders.
    if (!element->real_count && !generator->is_large && generator->scope.trips <= 4 &&
        chance(generator, 40)) {
        retry_make(generator, bin);
        return;
    }
    int64_t operation = operation_choose(generator, element);
    const char *value = operation >= INCREMENT ? "1000u" : integer_make(generator, 1);
    if (element->real_count) value = spell(generator, "((int)(%s %% 3) - 1)", value);
    say_guarded(generator, bin.guard, "%s;",
                call_spell(generator, operation, bin, spell(generator, "(%s)%s", element->name, value)));
}

void bin_count(Generator *generator, Place bin) {
    say_guarded(generator, bin.guard, "%s;", call_spell(generator, ADD, bin, "u"));
}

bool cell_swap(Generator *generator, Place cell) {
    const char *result;
    if (cell.element == &elements[ELEMENT_FLOAT]) {
        result =
            spell(generator, "bitsf(%s)",
                  call_spell(generator, number_of(generator, ADD, EXCHANGE), cell, "(u % 100 + 1) / 7.0f"));
    } else if (cell.element == word_element) {
        int64_t operation = chance(generator, 30) ? COMPARE : between(generator, ADD, EXCHANGE);
        result = call_spell(generator, operation, cell,
                            operation == COMPARE ? spell(generator, "%s ^ (u & 1), u", cell.text) : "u");
    } else {
        return false;
    }
    say_guarded(generator, cell.guard, "w += %s;", result);
    return true;
}
