// The host's side of compare.kc.
#include "runtime/tuner/replay/comparison.h"

#include "runtime/module/bundle.h"

_Static_assert((int)TALLY_SET_SIZE == (int)REACH_MAX_REGIONS, "each region has a tally");

extern const kcc_bundle compare_bundle; // written by generator/main.c

// The kernel's slots.
typedef struct Arguments {
    const char *ours, *theirs;
    int64_t size;
    Tally *total;
    Rule rule;
} Arguments;

static kcc_status comparator_find(Comparator *comparator, const kcc_module *module) {
    const Unit *unit = module->parts.items[0];
    TRY(unit_function(unit, unit->build.manifest.kernels.items, &comparator->function));
    comparator->tallies = module->variables->address;
    return KCC_OK;
}

kcc_status comparator_load(Comparator *comparator, kcc_device *device) {
    kcc_module *module = NULL;
    kcc_status status = bundle_make_module(&compare_bundle, device, &module, &(const kcc_image *){NULL});
    if (status == KCC_OK) status = comparator_find(comparator, module);
    if (status != KCC_OK) kcc_module_free(module);
    return status;
}

// A sum's error grows with its count of terms, so each tolerance is far above one rounding.
static Rule region_rule(const Comparison *comparison, const Region *region) {
    static const Rule rules[] = {
        [IMAGE_U8] = {FORMAT_INTEGER, .size = 1},
        [IMAGE_U16] = {FORMAT_INTEGER, .size = 2},
        [IMAGE_U32] = {FORMAT_INTEGER, .size = 4},
        [IMAGE_F16] = {FORMAT_HALF, 2, .tolerance = 0x1p-5},
        [IMAGE_BF16] = {FORMAT_BFLOAT, 2, .tolerance = 0x1p-3},
        [IMAGE_F32] = {FORMAT_FLOAT, 4, .tolerance = 0x1p-10},
        [IMAGE_F64] = {FORMAT_DOUBLE, 8, .tolerance = 0x1p-30},
    };
    Rule rule = rules[region->element];
    if (((uintptr_t)region->begin | region_size(region)) & (rule.size - 1)) return rules[IMAGE_U8];
    if (!(region->accesses & IMAGE_INEXACT) && !comparison->is_unordered) rule.tolerance = 0;
    return rule;
}

static Tally *comparison_tallies(const Comparison *comparison) {
    return comparison->comparator->tallies + (ptrdiff_t)comparison->set * TALLY_SET_SIZE;
}

kcc_status comparison_queue(const Comparison *comparison, kcc_stream *stream, FaultLog *fault_log,
                            char *const *ours, char *const *theirs) {
    enum { BLOCK_BYTES = COMPARE_THREADS * COMPARE_TURNS * COMPARE_VECTOR_BYTES };
    if (!comparison->count) return KCC_OK;
    Tally *tallies = comparison_tallies(comparison);
    Fill zeros = {(char *)tallies, comparison->count * sizeof *tallies, .unit = 1};
    TRY(stream_submit(stream, &(Command){COMMAND_FILL, .fill = &zeros}));
    for (uint32_t i = 0; i < comparison->count; i++) {
        const Region *region = &comparison->regions[i];
        Arguments arguments = {ours[i], theirs ? theirs[i] : region->begin, (int64_t)region_size(region),
                               &tallies[i], region_rule(comparison, region)};
        arguments.rule.is_poisoned = !theirs && region_is_poisoned(region);
        size_t blocks =
            ((uintptr_t)ours[i] % COMPARE_VECTOR_BYTES + region_size(region) - 1) / BLOCK_BYTES + 1;
        Dispatch dispatch = {
            &comparison->comparator->function, {(uint32_t)blocks, 1, 1}, .block = {COMPARE_THREADS, 1, 1}};
        TRY(stream_submit_part(
            stream, fault_log,
            &(Command){COMMAND_LAUNCH, &arguments, sizeof arguments, .dispatch = &dispatch}));
    }
    return KCC_OK;
}

// A sum that cancels is small beside its error, so it is held to the mean magnitude of all that vary. Values
// that do not vary, such as a huge sentinel, have no say.
static bool tally_is_close(const Tally *tally, Rule rule) {
    return !tally->tail || (tally->count && tally->worst <= rule.tolerance * tally->magnitude / tally->count);
}

// The digests of all regions are added, since the links of a list pass between its head and its nodes.
kcc_status comparison_read(const Comparison *comparison, kcc_device *device, Findings *findings) {
    Tally tallies[TALLY_SET_SIZE] = {0};
    Copy copy = {(char *)tallies, (const char *)comparison_tallies(comparison), .to_host = true,
                 .width = comparison->count * sizeof *tallies};
    if (copy.width) TRY(stream_transfer(&device->service, &copy));
    *findings = (Findings){0};
    uint64_t digest = 0;
    for (uint32_t i = comparison->count; i-- > 0;) {
        const Region *region = &comparison->regions[i];
        findings->has_gaps |= tallies[i].gaps;
        if (tally_is_close(&tallies[i], region_rule(comparison, region))) continue;
        digest += tallies[i].digest;
        findings->region = region;
        findings->offset = region_size(region) - tallies[i].tail;
    }
    // Gaps are missing from the digest.
    if (comparison->is_unordered && (!digest || findings->has_gaps)) findings->region = NULL;
    return KCC_OK;
}
