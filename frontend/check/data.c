// The bytes and addresses that static variables start with.
#include "frontend/check/checker.h"

#include <string.h>

enum { ADDRESS_SIZE = sizeof(uint64_t), BYTES_PER_STEP = 256 };

// A later value may overwrite part of an earlier one, so addresses are kept by offset until the end.
typedef struct Writer {
    Checker *checker;
    StaticStorage *storage;
    Location location;
    bool is_counted;
    uint32_t *address_at; // by offset: one more than an index into `addresses`, or 0
    Vec(Relocation) addresses;
} Writer;

// A variable that is all zeros takes no room in the module.
static bool room_take(Writer *writer) {
    if (!writer->is_counted)
        writer->is_counted = data_take(writer->checker, writer->storage->size, writer->location);
    return writer->is_counted;
}

static void bytes_write(Writer *writer, uint64_t offset, const void *bytes, uint64_t size) {
    StaticStorage *storage = writer->storage;
    if (!room_take(writer)) return;
    if (!storage->data) storage->data = arena_array(writer->checker->arena, uint8_t, storage->size);
    memcpy(storage->data + offset, bytes, size);
}

static void address_write(Writer *writer, Relocation address) {
    Arena *arena = writer->checker->arena;
    if (!room_take(writer)) return;
    if (!writer->address_at) writer->address_at = arena_array(arena, uint32_t, writer->storage->size);
    vec_push(arena, &writer->addresses, address);
    writer->address_at[address.offset] = writer->addresses.count;
}

static void bytes_clear(Writer *writer, uint64_t offset, uint64_t size) {
    if (!size || !writer->is_counted) return;
    if (writer->storage->data) memset(writer->storage->data + offset, 0, size);
    uint64_t first = offset < ADDRESS_SIZE ? 0 : offset - ADDRESS_SIZE + 1; // of the addresses that reach it
    if (writer->address_at) memset(writer->address_at + first, 0, (offset + size - first) * sizeof(uint32_t));
}

static bool entry_write(Writer *writer, const InitialValue *entry);

static bool literal_write(Writer *writer, const Expression *literal, uint64_t offset) {
    vec_each (part, &literal->initializer)
        if (!entry_write(writer, &(InitialValue){offset + part->offset, part->type, part->value}))
            return false;
    return true;
}

// GCC lets a compound literal or a const variable stand for its value.
static bool aggregate_write(Writer *writer, const InitialValue *entry) {
    const Expression *place = entry->value->kind == EXPRESSION_LOAD ? entry->value->left : NULL;
    if (place && place->kind == EXPRESSION_LITERAL) return literal_write(writer, place, entry->offset);
    const StaticStorage *source = place && place->kind == EXPRESSION_VARIABLE ? place->symbol->storage : NULL;
    if (!source || source == writer->storage || !source->is_initialized ||
        (place->symbol->name && source->space != IR_SPACE_TABLE))
        return false;
    uint64_t size = type_size(entry->type);
    if (source->data) bytes_write(writer, entry->offset, source->data, size);
    vec_each (address, &source->relocations)
        if (address->offset < size) // the rest is in a flexible array member
            address_write(writer,
                          (Relocation){entry->offset + address->offset, address->target, address->addend});
    return true;
}

// Returns false if the value is no constant.
static bool entry_write(Writer *writer, const InitialValue *entry) {
    const Expression *value = entry->value;
    uint64_t size = type_size(entry->type);
    if (writer->is_counted && !steps_take(writer->checker, size / BYTES_PER_STEP, writer->location))
        return true;
    bytes_clear(writer, entry->offset, size);
    if (!value || expression_is_error(value)) return true;
    if (type_is_aggregate(entry->type)) return aggregate_write(writer, entry);
    Relocation address = {0};
    if (expression_is_constant(value))
        address.addend = constant_bits(value);
    else if (!constant_address(value, &address))
        return false;
    address.offset = entry->offset;
    if (address.target)
        address_write(writer, address);
    else if (address.addend)
        bytes_write(writer, entry->offset, &address.addend, size);
    return true;
}

void data_store(Checker *checker, Symbol *variable, const Initializer *initializer) {
    StaticStorage *storage = variable->storage;
    storage->size = type_size(variable->type);
    vec_each (entry, initializer)
        if (entry->offset + type_size(entry->type) > storage->size)
            storage->size = entry->offset + type_size(entry->type);
    Writer writer = {checker, storage, .location = variable->location};
    vec_each (entry, initializer)
        if (!entry_write(&writer, entry))
            report_error(
                checker, entry->value->location,
                "a static variable starts with its value before any kernel runs, so this must be a constant");
    for (uint64_t offset = 0; writer.address_at && offset < storage->size; offset++)
        if (writer.address_at[offset])
            vec_push(checker->arena, &storage->relocations,
                     writer.addresses.items[writer.address_at[offset] - 1]);
}

void data_repeat(Checker *checker, Symbol *array, const StaticStorage *element) {
    StaticStorage *storage = array->storage;
    storage->size = type_size(array->type);
    uint64_t zeros = 0;
    while (element->data && zeros < element->size && !element->data[zeros]) zeros++;
    if (!element->data || zeros == element->size || !data_take(checker, storage->size, array->location))
        return;
    storage->data = arena_array(checker->arena, uint8_t, storage->size);
    for (uint64_t offset = 0; offset < storage->size; offset += element->size)
        memcpy(storage->data + offset, element->data, element->size);
}
