// An instance's history is one entry of the cache, in text. Each variant's code has an entry of its own. To
// save, a process first merges in what others have saved meanwhile.
//
//   variant KEY KEY TRUST NUMBER COUNT PREDICTED REGISTERS "reason" (embedded | CHOICE)
//   class COOPERATIVE LAUNCHES TIME CREDIT CHOICE
//   request COUNT ASKED ENDED OUTLIVED_AT CHOICE
//   candidate VARIANT OWN JUDGED PREDICTED TRIALS RATIO...
//
// A CHOICE is a line of a tuning record, which stands for its facts. Times and ratios are in billionths.
#include "runtime/tuner/history.h"

#include "runtime/tuner/facts.h"
#include "support/field.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

// What is kept leaves a later run room for classes and variants of its own.
enum { MOST_KEPT_CLASSES = MAX_CLASSES / 2, MOST_KEPT_VARIANTS = MOST_VARIANTS / 2 };
enum { LOCK_TRIES = 20, LOCK_NAP = 500000 };

static const double unit = 1e9, most_real = 1e6;

typedef struct Parser {
    Reader reader;
    Tuner *tuner;
    Vec(Variant *) variants; // by their place in the text; NULL for those that are left out
} Parser;

static uint32_t number_read(Reader *reader, uint32_t most) {
    return (uint32_t)reader_integer(reader, 0, most);
}

static double real_read(Reader *reader) {
    return (double)reader_integer(reader, 0, (int64_t)(most_real * unit)) / unit;
}

static ImageChoice facts_read(Parser *parser) {
    ImageChoice choice = choice_read(&parser->reader);
    if (!parser->reader.error &&
        !(choice.plan && choice_fits(&choice, parser->tuner->instance->function.image)))
        reader_fail(&parser->reader, "the facts are of another kernel");
    return choice;
}

// A drop outweighs a check. A variant that this process has begun to doubt stays unchecked.
static void variant_parse(Parser *parser) {
    Reader *reader = &parser->reader;
    Pool *pool = &parser->tuner->pool;
    Variant read = {0};
    read.key.low = (uint64_t)reader_integer(reader, INT64_MIN, INT64_MAX);
    read.key.high = (uint64_t)reader_integer(reader, INT64_MIN, INT64_MAX);
    read.trust = number_read(reader, TRUST_DROPPED);
    read.number = number_read(reader, INT16_MAX);
    read.count = number_read(reader, INT16_MAX);
    read.predicted = (float)real_read(reader);
    read.registers = (int)number_read(reader, INT16_MAX);
    Text reason = reader_string(reader);
    strncpy(read.reason, text_string(&reason), sizeof read.reason - 1);
    ImageChoice choice = reader_accept(reader, "embedded") ? (ImageChoice){0} : facts_read(parser);
    if (reader->error) return;
    Variant *variant = pool_find(pool, read.key);
    if (!variant && choice.plan) {
        read.example = facts_copy(pool->arena, &choice.facts);
        read.plan = *choice.plan;
        variant = pool_add(pool, &read);
    } else if (variant && (read.trust == TRUST_DROPPED || !parser->tuner->is_open)) {
        variant->trust = read.trust;
        variant->registers = read.registers;
        memcpy(variant->reason, read.reason, sizeof read.reason);
    }
    vec_push(reader->arena, &parser->variants, variant);
}

static void request_parse(Parser *parser, SizeClass *size_class) {
    Reader *reader = &parser->reader;
    Request read = {.count = number_read(reader, INT16_MAX)};
    read.asked = number_read(reader, UINT32_MAX);
    read.ended = number_read(reader, UINT32_MAX);
    read.outlived_at = reader_integer(reader, 0, INT64_MAX / 2);
    read.was_cut_short = read.asked & ~read.ended;
    read.asked = 0;
    ImageChoice choice = facts_read(parser);
    if (reader->error || !size_class) return;
    Request *vacant = NULL;
    for (Request *own = size_class->requests + MAX_REQUESTS; own-- > size_class->requests;) {
        if (!own->facts.grid[0]) {
            vacant = own;
        } else if (facts_equal(&own->facts, &choice.facts)) {
            own->count = own->count ? own->count : read.count;
            own->ended |= read.ended;
            return;
        }
    }
    if (!vacant) return;
    read.facts = facts_copy(&parser->tuner->arena, &choice.facts);
    *vacant = read;
}

// Whichever process has timed a candidate more is believed.
static void candidate_parse(Parser *parser, SizeClass *size_class) {
    Reader *reader = &parser->reader;
    uint32_t index = (uint32_t)reader_integer(reader, 0, (int64_t)parser->variants.count - 1);
    bool is_own = number_read(reader, 1);
    CandidateStatistics read = {.is_judged = number_read(reader, 1)};
    read.predicted = (float)real_read(reader);
    read.trials = (int)number_read(reader, read.is_judged ? MAX_TRIALS : MAX_TRIALS - 1);
    for (int i = 0; i < read.trials; i++) read.ratios[i] = (float)fmax(real_read(reader), 1 / unit);
    if (reader->error || !size_class || !parser->variants.items[index]) return;
    int candidate = class_enrol(size_class, parser->variants.items[index]);
    if (candidate == KCC_GENERAL) return;
    CandidateStatistics *own = &size_class->statistics.candidates[candidate];
    read.load_price = own->load_price;
    if (!own->is_judged && read.trials >= own->trials) *own = read;
    if (is_own) size_class->own |= candidate_bit(candidate);
}

static void class_parse(Parser *parser) {
    Reader *reader = &parser->reader;
    Tuner *tuner = parser->tuner;
    bool is_cooperative = number_read(reader, 1);
    uint64_t launches = (uint64_t)reader_integer(reader, 0, INT64_MAX / 2);
    double time = real_read(reader), credit = real_read(reader);
    ImageChoice first = facts_read(parser);
    if (reader->error) return;
    SizeClass *size_class = class_find(&tuner->classes, &tuner->pool, &first.facts, is_cooperative);
    if (size_class && !size_class->signatures) {
        size_class->statistics.launches = launches;
        size_class->statistics.general_time = time;
        size_class->credit = credit;
        size_class->next_measure = 2;
    }
    while (reader_accept(reader, "request")) request_parse(parser, size_class);
    while (reader_accept(reader, "candidate")) candidate_parse(parser, size_class);
}

static void history_merge(Tuner *tuner, Arena *scratch) {
    Bytes stored = cache_get(scratch, tuner->history.key);
    if (!stored.size) return;
    CacheKey digest = cache_key(stored.data, stored.size);
    if (tuner->is_open && memcmp(&digest, &tuner->history.digest, sizeof digest) == 0) return;
    const char *text = arena_string(scratch, stored.data, stored.size);
    Parser parser = {{scratch, text, .cursor = text}, .tuner = tuner};
    tuner->version++;
    while (reader_accept(&parser.reader, "variant")) variant_parse(&parser);
    while (reader_accept(&parser.reader, "class")) class_parse(&parser);
    tuner->history.digest = digest;
}

// What wins and what is right depend on the code, the compiler, the model of the device and its driver.
void history_open(Tuner *tuner, Arena *scratch) {
    const Instance *instance = tuner->instance;
    const Build *build = &instance->unit->build;
    CacheKey code;
    CompilerRequest request = variant_request(scratch, instance, NULL, NULL, 0);
    tuner->has_compiler = build->ir && build_key(scratch, &request, &code);
    if (!instance->unit->module->uses_cache || (!tuner->has_compiler && !tuner->pool.variants.count)) return;
    if (!tuner->has_compiler) code = cache_key(build->image.data, build->image.size);
    Text text = {.arena = scratch};
    field_add_string(&text, "kcc history " KCC_VERSION_TEXT);
    field_add(&text, &code, sizeof code);
    field_add_string(&text, instance->function.image->symbol);
    field_add_number(&text, instance->function.image->assumes_small);
    field_add_string(&text, tuner->device->info.name);
    field_add_number(&text, (uint64_t)tuner->device->info.processors);
    field_add_number(&text, (uint64_t)tuner->device->driver_version);
    tuner->history = (History){true, .key = cache_key(text.data, text.length)};
    history_merge(tuner, scratch);
}

typedef struct Writer {
    Tuner *tuner;
    Arena scratch;
    Text variants, classes;
    Vec(const Variant *) written;
} Writer;

static void real_write(Text *text, double value) {
    text_format(text, " %" PRId64, (int64_t)(fmin(fmax(value, 0), most_real) * unit));
}

static void facts_write(Text *text, const ImageFacts *facts, ImagePlan plan) {
    text_add(text, " ");
    choice_write(text, &(ImageChoice){"", .facts = *facts, .plan = &plan});
}

// Returns its place in the text.
static uint32_t variant_write(Writer *writer, const Variant *variant) {
    vec_each (written, &writer->written)
        if (*written == variant) return (uint32_t)(written - writer->written.items);
    Text *text = &writer->variants;
    text_format(text, "variant %" PRId64 " %" PRId64 " %d %u %u", (int64_t)variant->key.low,
                (int64_t)variant->key.high, variant->trust, variant->number, variant->count);
    real_write(text, variant->predicted);
    text_format(text, " %d ", variant->registers);
    text_quote(text, variant->reason, variant->trust == TRUST_DROPPED ? strlen(variant->reason) : 0);
    if (variant->preset)
        text_add(text, " embedded\n");
    else
        facts_write(text, &variant->example, variant->plan);
    vec_push(&writer->scratch, &writer->written, variant);
    return writer->written.count - 1;
}

static bool variant_is_kept(const Variant *variant) {
    return !variant->is_lost || variant->trust == TRUST_DROPPED;
}

// A candidate that has left no code is asked for again.
static void request_write(Text *text, const SizeClass *size_class, const Request *request) {
    uint32_t lost = 0;
    for (int i = -1; candidate_next(size_class->own, &i);) {
        const Variant *variant = size_class->variants[i];
        if (!variant_is_kept(variant) && variant->number < MAX_REQUESTED) lost |= 1U << variant->number;
    }
    uint32_t asked = request->was_cut_short && !request->count ? ~0U : request->asked;
    text_format(text, "request %u %u %u %" PRId64, request->ended & ~lost ? request->count : 0, asked & ~lost,
                request->ended & ~lost, request->outlived_at);
    facts_write(text, &request->facts, (ImagePlan){0});
}

static void class_write(Writer *writer, const SizeClass *size_class) {
    const Statistics *statistics = &size_class->statistics;
    Text *text = &writer->classes;
    // Half, so that two runs' credit spent in one stays near the limit.
    double earned = budget_share(statistics->general_time * (double)size_class->launches) / 2;
    text_format(text, "class %d %" PRIu64, size_class->is_cooperative, statistics->launches);
    real_write(text, statistics->general_time);
    real_write(text, size_class->credit + fmax(earned - size_class->spent, 0));
    facts_write(text, &size_class->first, (ImagePlan){0});
    for (int i = 0; i < MAX_REQUESTS; i++)
        if (size_class->requests[i].facts.grid[0]) request_write(text, size_class, &size_class->requests[i]);
    for (int i = -1; candidate_next(size_class->candidates, &i);) {
        const CandidateStatistics *own = &statistics->candidates[i];
        if (!variant_is_kept(size_class->variants[i])) continue;
        text_format(text, "candidate %u %d %d", variant_write(writer, size_class->variants[i]),
                    (int)(size_class->own >> i & 1), own->is_judged);
        real_write(text, own->predicted);
        text_format(text, " %d", own->trials);
        for (int trial = 0; trial < own->trials; trial++) real_write(text, own->ratios[trial]);
        text_add(text, "\n");
    }
}

// The classes that this run has used come first, so those that are left out have been idle for longest.
static void history_write(void *context) {
    Writer *writer = context;
    Tuner *tuner = writer->tuner;
    history_merge(tuner, &writer->scratch);
    vec_each (variant, &tuner->pool.variants)
        if ((*variant)->preset) variant_write(writer, *variant);
    int kept = 0;
    for (int is_used = 1; is_used >= 0; is_used--)
        for (uint32_t i = 0; i < tuner->classes.count; i++) {
            SizeClass *size_class = tuner->classes.classes[i];
            if ((size_class->signatures > 0) != is_used || !size_class->statistics.general_time) continue;
            if (kept++ < MOST_KEPT_CLASSES && writer->written.count < MOST_KEPT_VARIANTS)
                class_write(writer, size_class);
            size_class->saved_at = size_class->launches;
        }
    vec_each (variant, &tuner->pool.variants)
        if ((*variant)->trust == TRUST_DROPPED && writer->written.count < MOST_KEPT_VARIANTS)
            variant_write(writer, *variant);
    Text *text = &writer->variants;
    text_add(text, text_string(&writer->classes));
    cache_put(tuner->history.key, (Bytes){text->data, text->length});
    tuner->history.digest = cache_key(text->data, text->length);
}

void history_save(Tuner *tuner, bool insists) {
    History *history = &tuner->history;
    Tuning *tuning = tuner->device->tuning;
    if (!history->news) return;
    if (history->news < NEWS_MAJOR && tuning->mode != KCC_TUNE_NOW && !tuning_has_credit(tuning)) return;
    int64_t begun = system_nanoseconds();
    int lock = -1;
    for (int tries = insists ? LOCK_TRIES : 1; !cache_lock(&lock);) {
        if (!--tries) return;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_NAP}, NULL);
    }
    Writer writer = {.tuner = tuner};
    writer.variants.arena = writer.classes.arena = &writer.scratch;
    (void)arena_try(history_write, &writer);
    cache_unlock(lock);
    arena_free(&writer.scratch);
    history->news = NEWS_NONE;
    history->launched = 0;
    history->saved_at = system_nanoseconds();
    tuning_spend(tuning, (double)(history->saved_at - begun) / 1e9);
}
