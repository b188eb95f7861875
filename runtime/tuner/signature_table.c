#include "runtime/tuner/signature_table.h"

// A whole sweep with no branch takes a few vector instructions, and settles the matter for new sizes.
static bool table_may_know(const SignatureTable *table, uint32_t hash) {
    uint32_t matches = 0;
    for (int i = 0; i < MAX_ENTRIES; i++) matches += table->hashes[i] == hash;
    return matches;
}

Entry *table_find(const SignatureTable *table, const LaunchSignature *launched) {
    uint32_t hash = signature_hash(launched);
    if (!table_may_know(table, hash)) return NULL;
    for (uint32_t i = 0; i < table->count; i++)
        if (table->hashes[i] == hash && signature_equals(&table->entries[i]->signature, launched))
            return table->entries[i];
    return NULL;
}

// Two are picked at random, since any fixed order would starve a program that cycles through more signatures
// than fit. The one that has repeated more stays.
static uint32_t table_victim(SignatureTable *table) {
    uint64_t random = ++table->entered * 0x9e3779b97f4a7c15;
    uint32_t one = (random >> 32) % MAX_ENTRIES, two = (random >> 48) % MAX_ENTRIES;
    return table->entries[one]->repeats < table->entries[two]->repeats ? one : two;
}

Entry *table_enter(SignatureTable *table, Arena *arena, const LaunchSignature *launched,
                   const kcc_device *device) {
    uint32_t index = table->count;
    if (index < MAX_ENTRIES) {
        Entry *added = arena_new(arena, Entry);
        added->signature = signature_copy(arena, launched);
        added->slots = arena_array(arena, ImageSlotFact, launched->count);
        table->entries[table->count++] = added;
    } else {
        index = table_victim(table);
    }
    Entry *entry = table->entries[index];
    *entry = (Entry){entry->signature, .candidate = KCC_GENERAL, .slots = entry->slots};
    signature_assign(&entry->signature, launched);
    entry->facts = signature_facts(launched, device, entry->slots);
    table->hashes[index] = signature_hash(launched);
    return entry;
}
