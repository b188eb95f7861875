// The manifest's text form. One description of each record serves both directions, so they cannot disagree.
// Reading checks every count and index: the text may come from a damaged file.
#include "image/manifest.h"

#include "image/rules.h"
#include "support/limits.h"
#include "support/reader.h"

#include <string.h>

enum { MANIFEST_VERSION = 3, OLDEST_VERSION = 2 };
enum { DEEPEST_TYPE = LIMIT_TYPE_DEPTH + 1 }; // the innermost struct has members

typedef struct Codec {
    Text *text;     // when writing
    Reader *reader; // when reading
    const char *end;
    unsigned depth;
    int64_t version;
} Codec;

static int64_t code_integer(Codec *codec, int64_t value, int64_t least, int64_t most) {
    if (codec->reader) return reader_integer(codec->reader, least, most);
    text_format(codec->text, " %ld", value);
    return value;
}

// These store only when reading: a manifest that is being written may be shared between threads.
#define CODE_RANGE(codec, field, least, most)                                                                \
    do {                                                                                                     \
        int64_t coded = code_integer(codec, (int64_t)(field), least, most);                                  \
        if ((codec)->reader) (field) = (__typeof__(field))coded;                                             \
    } while (0)
#define CODE(codec, field, most) CODE_RANGE(codec, field, 0, most)

// Declares `item` for each element of the list, which reading allocates first.
#define CODE_EACH(codec, item, vec)                                                                          \
    CODE(codec, (vec)->count, (codec)->reader ? ((codec)->end - (codec)->reader->cursor) / 3 : 0);           \
    if ((codec)->reader) {                                                                                   \
        (vec)->capacity = (vec)->count;                                                                      \
        (vec)->items = arena_allocate((codec)->reader->arena, (vec)->count, sizeof *(vec)->items);           \
    }                                                                                                        \
    vec_each (item, vec)

static void code_label(Codec *codec, const char *label) {
    if (codec->reader)
        reader_expect(codec->reader, label);
    else
        text_format(codec->text, "\n%s", label);
}

static void code_string(Codec *codec, const char **string) {
    if (codec->reader) {
        Text text = reader_string(codec->reader);
        *string = text_string(&text);
    } else {
        text_add(codec->text, " ");
        text_quote(codec->text, *string, *string ? strlen(*string) : 0);
    }
}

// An empty one is left out, with its label.
static void code_optional_string(Codec *codec, const char *label, const char **string) {
    if (codec->reader ? !reader_accept(codec->reader, label) : !*string || !**string) return;
    if (!codec->reader) text_format(codec->text, " %s", label);
    code_string(codec, string);
}

static void code_triple(Codec *codec, uint32_t triple[3]) {
    for (int axis = 0; axis < 3; axis++) CODE(codec, triple[axis], UINT32_MAX);
}

static void code_type(Codec *codec, ImageType *type) {
    CODE(codec, type->kind, IMAGE_GENERIC);
    CODE(codec, type->lanes, 16);
    CODE(codec, type->size, UINT32_MAX);
    CODE(codec, type->alignment, UINT32_MAX);
    code_string(codec, &type->name);
    if (++codec->depth > DEEPEST_TYPE && codec->reader) reader_fail(codec->reader, "structs nest too deeply");
    CODE_EACH(codec, field, &type->fields) {
        code_label(codec, "field");
        code_string(codec, &field->name);
        CODE(codec, field->offset, type->size);
        CODE(codec, field->count, UINT32_MAX);
        code_type(codec, &field->type);
    }
    codec->depth--;
}

static void code_parameter(Codec *codec, ImageParameter *parameter) {
    code_label(codec, "parameter");
    code_string(codec, &parameter->name);
    CODE(codec, parameter->kind, IMAGE_TENSOR);
    CODE(codec, parameter->writable, 1);
    CODE(codec, parameter->specialize, 1);
    CODE(codec, parameter->rank, IMAGE_MAX_RANK);
    for (ImageExtent *extent = parameter->extents; extent < parameter->extents + parameter->rank; extent++) {
        CODE(codec, extent->kind, IMAGE_EXTENT_CHECKED);
        CODE(codec, extent->expression, UINT32_MAX);
        code_string(codec, &extent->text);
    }
    code_type(codec, &parameter->type);
}

static void code_slot(Codec *codec, ImageSlot *slot, const ImageKernel *kernel) {
    code_label(codec, "slot");
    CODE(codec, slot->kind, IMAGE_SLOT_DERIVED);
    if (slot->kind != IMAGE_SLOT_DERIVED) CODE(codec, slot->parameter, (int64_t)kernel->parameters.count - 1);
    CODE(codec, slot->dimension, IMAGE_MAX_RANK - 1);
    CODE(codec, slot->offset, INT32_MAX);
    CODE(codec, slot->size, INT32_MAX);
    CODE_RANGE(codec, slot->least, INT32_MIN, INT32_MAX);
    CODE(codec, slot->most, INT32_MAX);
}

static void code_expression(Codec *codec, ImageExpression *expression, const ImageExpressions *list,
                            const ImageKernel *kernel) {
    code_label(codec, "expression");
    CODE(codec, expression->kind, list == &kernel->expressions ? IMAGE_SELECT : IMAGE_SATURATING);
    CODE_RANGE(codec, expression->bits, 1, 64);
    switch (expression->kind) {
    case IMAGE_LITERAL: CODE_RANGE(codec, expression->value, INT64_MIN, INT64_MAX); break;
    case IMAGE_SLOT: CODE(codec, expression->value, (int64_t)kernel->slots.count - 1); break;
    case IMAGE_BLOCK_DIM:
    case IMAGE_GRID_DIM: CODE(codec, expression->value, 2); break;
    case IMAGE_FIELD: CODE(codec, expression->value, INT32_MAX); break;
    case IMAGE_OPERATION:
    case IMAGE_SATURATING:
    case IMAGE_SELECT:
        CODE(codec, expression->op, INTEGER_OP_COUNT - 1);
        for (int i = 0; i < 3; i++) CODE(codec, expression->operands[i], expression - list->items - 1);
    }
}

static void code_guards(Codec *codec, ImageKernel *kernel) {
    ImageGuards *guards = &kernel->guards;
    if (codec->version < 3) return;
    code_label(codec, "guards");
    CODE(codec, guards->blocks, IMAGE_BLOCKS_HIDDEN);
    for (ImageAxis *axis = guards->axes; axis < guards->axes + 3; axis++) {
        CODE(codec, axis->guard, IMAGE_BOUNDED);
        CODE(codec, axis->reads, IMAGE_READS_BLOCKS);
        CODE(codec, axis->needs_block, 1);
        CODE(codec, axis->threads, UINT32_MAX);
        CODE(codec, axis->width, UINT32_MAX);
        CODE(codec, axis->extent, UINT32_MAX);
    }
    CODE_EACH(codec, expression, &guards->expressions)
    code_expression(codec, expression, &guards->expressions, kernel);
}

static void code_effects(Codec *codec, ImageEffects *effects) {
    if (codec->version < 3) return;
    code_label(codec, "effects");
    CODE(codec, effects->is_known, 1);
    CODE(codec, effects->is_unordered, 1);
    CODE(codec, effects->reads_anywhere, 1);
    CODE(codec, effects->obstacle, IMAGE_OBSTACLE_COUNT - 1);
    CODE_EACH(codec, access, &effects->accesses) CODE(codec, *access, IMAGE_ALL_ACCESSES);
}

static void code_plan(Codec *codec, ImagePlan *plan) {
    if (codec->reader) {
        *plan = plan_read(codec->reader);
    } else {
        text_add(codec->text, " ");
        plan_write(codec->text, plan);
    }
}

static void code_facts(Codec *codec, ImageFacts *facts, const ImageKernel *kernel) {
    code_label(codec, "assumes");
    code_triple(codec, facts->grid);
    code_triple(codec, facts->block);
    CODE(codec, facts->slot_count, kernel->slots.count);
    if (codec->reader) facts->slots = arena_array(codec->reader->arena, ImageSlotFact, facts->slot_count);
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        ImageSlotFact *slot = (ImageSlotFact *)&facts->slots[i];
        CODE(codec, slot->known, 1);
        CODE_RANGE(codec, slot->value, INT64_MIN, INT64_MAX);
        CODE(codec, slot->alignment, IMAGE_MOST_ALIGNMENT);
        CODE(codec, slot->region, UINT32_MAX);
    }
}

static void code_node(Codec *codec, DomainNode *node, const ImageDomain *domain, const ImageFacts *assumed) {
    code_label(codec, "node");
    CODE(codec, node->kind, DOMAIN_SHIFT);
    CODE(codec, node->op, INTEGER_OP_COUNT - 1);
    CODE_RANGE(codec, node->bits, 1, 64);
    for (int i = 0; i < domain_operand_count(node); i++)
        CODE(codec, node->operands[i], node - domain->nodes.items - 1);
    switch (node->kind) {
    case DOMAIN_LITERAL: CODE_RANGE(codec, node->value, INT64_MIN, INT64_MAX); break;
    case DOMAIN_SLOT: CODE(codec, node->value, (int64_t)assumed->slot_count - 1); break;
    case DOMAIN_THREAD: CODE(codec, node->value, 2); break;
    case DOMAIN_TILING: CODE(codec, node->value, domain_tiling_value(2, TILING_NUMBER_COUNT - 1)); break;
    case DOMAIN_OPERATION: CODE_RANGE(codec, node->value, 1, 64); break;
    default: break;
    }
}

static void code_domain(Codec *codec, ImageVariant *variant) {
    if (!code_integer(codec, variant->domain != NULL, 0, 1)) return;
    if (codec->reader) variant->domain = arena_new(codec->reader->arena, ImageDomain);
    ImageDomain *domain = variant->domain;
    code_label(codec, "domain");
    CODE(codec, domain->layout, TILING_OF_BLOCKS_BORDERS_FIRST);
    CODE_EACH(codec, node, &domain->nodes) code_node(codec, node, domain, &variant->assumed);
    int64_t last = (int64_t)domain->nodes.count - 1;
    CODE_EACH(codec, condition, &domain->conditions) {
        CODE(codec, condition->kind, DOMAIN_HOLDS_INSIDE);
        CODE(codec, condition->node, last);
    }
    CODE_EACH(codec, border, &domain->borders) {
        CODE(codec, border->axis, 2);
        CODE_RANGE(codec, border->unit, 1, IMAGE_MAX_BLOCK_THREADS);
        CODE(codec, border->factor, last);
        CODE(codec, border->rest, last);
    }
    CODE_EACH(codec, derived, &domain->derived) CODE(codec, *derived, last);
}

static void code_variant(Codec *codec, ImageKernel *kernel) {
    if (!code_integer(codec, kernel->variant != NULL, 0, 1)) return;
    if (codec->reader) kernel->variant = arena_new(codec->reader->arena, ImageVariant);
    code_label(codec, "variant");
    code_plan(codec, &kernel->variant->plan);
    CODE(codec, kernel->variant->candidate, UINT32_MAX);
    CODE(codec, kernel->variant->candidate_count, UINT32_MAX);
    code_triple(codec, kernel->variant->grid);
    code_triple(codec, kernel->variant->block);
    if (codec->version < 3) { // it counted only exact candidates
        kernel->variant->candidate = candidate_number(kernel->variant->candidate, false);
        kernel->variant->candidate_count = candidate_number(kernel->variant->candidate_count, true);
        return;
    }
    CODE(codec, kernel->variant->predicted, UINT32_MAX);
    code_facts(codec, &kernel->variant->assumed, kernel);
    code_domain(codec, kernel->variant);
}

static void flaw_report(Reader *reader, const char *name, const char *flaw) {
    if (flaw) reader_fail(reader, "the %s of '%s' cannot be right", flaw, name);
}

static void code_kernel(Codec *codec, ImageKernel *kernel, bool is_version32);

static void code_entry(Codec *codec, ImageKernel *kernel, bool is_version32) {
    code_string(codec, &kernel->entry);
    if (!code_integer(codec, kernel->version32 != NULL, 0, !is_version32)) return;
    if (codec->reader) kernel->version32 = arena_new(codec->reader->arena, ImageKernel);
    code_kernel(codec, kernel->version32, true);
}

static void code_kernel(Codec *codec, ImageKernel *kernel, bool is_version32) {
    code_label(codec, "kernel");
    code_string(codec, &kernel->name);
    code_optional_string(codec, "in", &kernel->namespaces);
    code_string(codec, &kernel->instance);
    code_string(codec, &kernel->symbol);
    CODE(codec, kernel->is_template, 1);
    CODE_EACH(codec, generic, &kernel->generics) code_string(codec, generic);
    CODE_EACH(codec, parameter, &kernel->parameters) code_parameter(codec, parameter);
    CODE_EACH(codec, slot, &kernel->slots) code_slot(codec, slot, kernel);
    CODE_EACH(codec, expression, &kernel->expressions)
    code_expression(codec, expression, &kernel->expressions, kernel);
    code_guards(codec, kernel);
    code_effects(codec, &kernel->effects);
    code_label(codec, "launch");
    code_triple(codec, kernel->block);
    CODE(codec, kernel->max_threads, UINT32_MAX);
    CODE(codec, kernel->resident_blocks, UINT32_MAX);
    if (codec->version >= 3) {
        CODE(codec, kernel->max_cluster_blocks, INT32_MAX);
        CODE(codec, kernel->max_registers, INT32_MAX);
    }
    CODE(codec, kernel->fixed_shared_bytes, UINT32_MAX);
    CODE(codec, kernel->sized_shared, UINT32_MAX);
    CODE(codec, kernel->needs_fibers, 1);
    CODE(codec, kernel->waits_on_grid, 1);
    CODE(codec, kernel->polls, 1);
    CODE(codec, kernel->prints, 1);
    if (codec->version >= 3)
        CODE(codec, kernel->reporting, IMAGE_REPORTS_BY_CHANNEL);
    else if (kernel->expressions.count)
        kernel->reporting = IMAGE_REPORTS_BY_CHANNEL;
    CODE(codec, kernel->assumes_small, 1);
    CODE(codec, kernel->assumption, UINT32_MAX);
    code_string(codec, &kernel->explanation);
    code_variant(codec, kernel);
    code_entry(codec, kernel, is_version32);
    if (codec->reader && !codec->reader->error)
        flaw_report(codec->reader, kernel->name, kernel_find_flaw(kernel));
}

static void code_site(Codec *codec, ImageSite *site) {
    code_label(codec, "site");
    CODE(codec, site->kind, IMAGE_SITE_ASSERT);
    code_string(codec, &site->file);
    CODE(codec, site->line, UINT32_MAX);
    CODE(codec, site->column, UINT32_MAX);
    code_string(codec, &site->text);
    CODE(codec, site->dimension, UINT32_MAX);
}

static void code_variable(Codec *codec, ImageVariable *variable) {
    code_label(codec, "variable");
    code_string(codec, &variable->name);
    code_optional_string(codec, "in", &variable->namespaces);
    code_string(codec, &variable->symbol);
    code_string(codec, &variable->link_symbol);
    CODE(codec, variable->is_constant, 1);
    CODE(codec, variable->host_visible, 1);
    CODE(codec, variable->size, INT64_MAX);
    CODE(codec, variable->rank, IMAGE_MAX_RANK);
    for (uint32_t i = 0; i < variable->rank; i++) CODE(codec, variable->extents[i], INT64_MAX);
    code_type(codec, &variable->type);
    if (codec->reader && !codec->reader->error)
        flaw_report(codec->reader, variable->name, variable_find_flaw(variable));
}

static void code_manifest(Codec *codec, ImageManifest *manifest) {
    CODE_EACH(codec, kernel, &manifest->kernels) code_kernel(codec, kernel, false);
    CODE_EACH(codec, site, &manifest->sites) code_site(codec, site);
    CODE_EACH(codec, variable, &manifest->variables) code_variable(codec, variable);
    code_label(codec, "end");
}

const ImageKernel *manifest_variant(const ImageManifest *manifest) {
    vec_each (kernel, &manifest->kernels)
        if (kernel->variant) return kernel;
    return NULL;
}

void manifest_write(Text *text, const ImageManifest *manifest) {
    text_format(text, "kcc-manifest %d", MANIFEST_VERSION);
    code_manifest(&(Codec){.text = text, .version = MANIFEST_VERSION}, (ImageManifest *)manifest);
    text_add(text, "\n");
}

const char *manifest_read(Arena *arena, const char **cursor, ImageManifest *manifest) {
    Reader reader = {.arena = arena, .start = *cursor, .cursor = *cursor};
    reader_expect(&reader, "kcc-manifest");
    int64_t version = reader_integer(&reader, 1, INT32_MAX);
    if (!reader.error && (version < OLDEST_VERSION || version > MANIFEST_VERSION))
        return arena_format(arena, "its manifest has version %ld, and this kcc reads versions %d to %d",
                            version, OLDEST_VERSION, MANIFEST_VERSION);
    *manifest = (ImageManifest){0};
    code_manifest(&(Codec){.reader = &reader, .end = *cursor + strlen(*cursor), .version = version},
                  manifest);
    *cursor = reader.cursor;
    return reader.error ? arena_format(arena, "its manifest is damaged (at its %s)", reader.error) : NULL;
}
