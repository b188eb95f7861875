// At most half of the entries are active, so there is always one to evict for a new signature.
#include "runtime/tuner/signature_table.h"

#include "runtime/tuner/per_device.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHANGES = 4 };     // an argument may take this many values, each with variants of its own
enum { IDLE_LAUNCHES = 4096 }; // of the instance, after which an unused entry may be cleared

static bool entry_is_active(const TuningEntry *entry) { return entry->search || entry->is_settled; }

// Takes an entry back to being counted.
static void entry_clear(TuningEntry *entry) {
    search_free(entry->search);
    variant_release(&entry->winner);
    arena_free(&entry->arena);
    *entry = (TuningEntry){.signature = entry->signature};
}

// A settled entry comes first, and then the entry that folds least: it stopped folding an argument because
// that kept changing.
static bool entry_is_preferred(const TuningEntry *entry, const TuningEntry *other) {
    if (entry->is_settled != other->is_settled) return entry->is_settled;
    int order = memcmp(entry->signature.roles, other->signature.roles, other->signature.count);
    return entry->is_settled ? order > 0 : order < 0;
}

// A whole sweep with no branch takes a few vector instructions, and settles the matter for new sizes.
static bool table_may_know(const SignatureTable *table, uint32_t hash) {
    uint32_t matches = 0;
    for (int i = 0; i < MAX_ENTRIES; i++) matches += table->hashes[i] == hash;
    return matches;
}

TuningEntry *table_find(const SignatureTable *table, const LaunchSignature *launched, uint32_t hash) {
    if (!table_may_know(table, hash)) return NULL;
    TuningEntry *found = NULL;
    for (uint32_t i = 0; i < table->count; i++) {
        TuningEntry *entry = table->entries[i];
        if (table->hashes[i] == hash && signature_admits(&entry->signature, launched) &&
            (!found || entry_is_preferred(entry, found)))
            found = entry;
    }
    return found;
}

static TuningEntry *entry_create(uint32_t count) {
    TuningEntry *entry = calloc(1, sizeof *entry + count * (sizeof(int64_t) + sizeof(uint8_t)));
    if (!entry) return NULL;
    entry->signature.words = (int64_t *)(entry + 1);
    entry->signature.roles = (uint8_t *)(entry->signature.words + count);
    return entry;
}

// The victim is picked at random: any fixed order would starve a program that cycles through more
// signatures than fit.
static TuningEntry *table_place(SignatureTable *table, const LaunchSignature *signature, const uint8_t *roles,
                                uint32_t hash) {
    uint32_t index = table->count;
    if (index < MAX_ENTRIES) {
        if (!(table->entries[index] = entry_create(signature->count))) return NULL;
        table->count++;
    } else {
        index = (uint32_t)(table->clock * 0x9e3779b97f4a7c15 >> 32) % MAX_ENTRIES;
        while (entry_is_active(table->entries[index])) index = (index + 1) % MAX_ENTRIES;
    }
    TuningEntry *entry = table->entries[index];
    entry->launches = entry->next_poll = 0;
    signature_copy(&entry->signature, signature, roles);
    table->hashes[index] = hash;
    return entry;
}

// The last used entry that differs from the launch only in integers. A settled one does not count, since
// its values held long enough to be worth folding.
static const TuningEntry *table_sibling(const SignatureTable *table, const LaunchSignature *launched,
                                        uint32_t hash) {
    if (!table_may_know(table, hash)) return NULL;
    const TuningEntry *found = NULL;
    for (uint32_t i = 0; i < table->count; i++) {
        const TuningEntry *entry = table->entries[i];
        if (table->hashes[i] == hash && (!found || entry->last_used > found->last_used) &&
            signature_is_sibling(&entry->signature, launched))
            found = entry;
    }
    return found && !found->is_settled ? found : NULL;
}

TuningEntry *table_enter(SignatureTable *table, const LaunchSignature *launched, uint32_t hash,
                         const TuningResult *result) {
    const TuningEntry *sibling = result ? NULL : table_sibling(table, launched, hash);
    for (uint32_t i = 0; sibling && i < launched->count; i++)
        if (table->roles[i] == SLOT_FOLDED && sibling->signature.roles[i] == SLOT_FOLDED &&
            sibling->signature.words[i] != launched->words[i] && ++table->changes[i] == MOST_CHANGES)
            table->roles[i] = SLOT_FREE;
    TuningEntry *entry = table_place(table, launched, result ? result->signature.roles : table->roles, hash);
    if (entry) entry->stored = result;
    return entry;
}

bool table_make_room(SignatureTable *table, kcc_device *device, bool insist) {
    TuningEntry *idlest = NULL;
    int active = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        TuningEntry *entry = table->entries[i];
        if (!entry_is_active(entry)) continue;
        active++;
        if (!entry->is_exposed && (!idlest || entry->last_used < idlest->last_used)) idlest = entry;
    }
    if (active < MAX_ACTIVE) return true;
    if (!idlest) return false;
    bool is_idle = table->clock - idlest->last_used > IDLE_LAUNCHES;
    if (!(is_idle || insist) || !device_is_quiescent(device)) return false;
    entry_clear(idlest);
    return true;
}

void table_sweep(SignatureTable *table) {
    for (uint32_t i = 0; i < table->count; i++) {
        TuningEntry *entry = table->entries[i];
        if (entry->search) search_unload_losers(entry->search);
        if (!entry->is_settled) continue;
        search_free(entry->search);
        entry->search = NULL;
    }
}

void table_free(SignatureTable *table) {
    for (uint32_t i = 0; i < table->count; i++) {
        entry_clear(table->entries[i]);
        free(table->entries[i]);
    }
}
