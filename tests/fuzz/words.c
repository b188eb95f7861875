// A mutator for formats that are lines of words. Most changes of single bytes only make such text unreadable,
// so most of these change a whole word or line, and reach the code behind the parser.
#include "support/arena.h"

#include <ctype.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

typedef struct Span {
    size_t start, length;
} Span;

typedef struct Mutation {
    uint8_t *data;
    size_t size, most;
    unsigned seed;
} Mutation;

static size_t random_below(Mutation *mutation, size_t limit) {
    return (size_t)rand_r(&mutation->seed) % limit;
}

static bool is_in_word(uint8_t byte) { return isalnum(byte) || (byte && strchr("_.%@-", byte)); }
static bool is_in_line(uint8_t byte) { return byte != '\n'; }

static Span span_pick(Mutation *mutation, bool (*belongs)(uint8_t)) {
    size_t start = random_below(mutation, mutation->size);
    while (start < mutation->size && !belongs(mutation->data[start])) start++;
    size_t end = start;
    while (start && belongs(mutation->data[start - 1])) start--;
    while (end < mutation->size && belongs(mutation->data[end])) end++;
    return (Span){start, end - start};
}

static Span line_pick(Mutation *mutation) {
    Span line = span_pick(mutation, is_in_line);
    line.length += line.start + line.length < mutation->size;
    return line;
}

static void span_replace(Mutation *mutation, Span span, const void *text, size_t length) {
    uint8_t copy[256], *at = mutation->data + span.start;
    if (length > sizeof copy || mutation->size - span.length + length > mutation->most) return;
    memcpy(copy, text, length);
    memmove(at + length, at + span.length, mutation->size - span.start - span.length);
    memcpy(at, copy, length);
    mutation->size += length - span.length;
}

static int word_class(const Mutation *mutation, Span word) {
    uint8_t first = word.length ? mutation->data[word.start] : 0;
    if (isdigit(first) || first == '-') return '0';
    return isalpha(first) && !(word.length > 1 && isdigit(mutation->data[word.start + 1])) ? 'a'
           : first == 'f' ? 'i' // f32 for i32
                          : first;
}

static void word_change(Mutation *mutation) {
    static const char *const numbers[] = {"0",           "1",
                                          "2",           "3",
                                          "4",           "5",
                                          "6",           "7",
                                          "8",           "16",
                                          "32",          "64",
                                          "255",         "1024",
                                          "65536",       "-1",
                                          "2147483647",  "2147483648",
                                          "4294967295",  "9223372036854775807",
                                          "-2147483648", "-9223372036854775808"};
    enum { TRIES = 64 };
    Span word = span_pick(mutation, is_in_word), other = word;
    if (word_class(mutation, word) == '0') {
        const char *number = numbers[random_below(mutation, COUNT_OF(numbers))];
        span_replace(mutation, word, number, strlen(number));
        return;
    }
    for (int i = 0; i < TRIES; i++) {
        other = span_pick(mutation, is_in_word);
        if (other.start != word.start && word_class(mutation, other) == word_class(mutation, word)) break;
    }
    span_replace(mutation, word, mutation->data + other.start, other.length);
}

// From nothing, libFuzzer mostly makes a word of its dictionary.
static void word_invent(Mutation *mutation) {
    uint8_t word[32] = {0};
    size_t length = LLVMFuzzerMutate(word, 0, sizeof word);
    Span old = span_pick(mutation, is_in_word);
    span_replace(mutation, old, word, length);
}

__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most,
                                                                      unsigned seed) {
    Mutation mutation = {data, size, most, seed};
    size_t kind = random_below(&mutation, 12);
    if (kind < 3 || !size || size > most) return LLVMFuzzerMutate(data, size, most);
    Span line = line_pick(&mutation), place = {line_pick(&mutation).start, 0};
    if (kind == 3)
        span_replace(&mutation, line, "", 0);
    else if (kind == 4)
        span_replace(&mutation, place, data + line.start, line.length);
    else if (kind < 8)
        word_invent(&mutation);
    else
        word_change(&mutation);
    return mutation.size;
}
