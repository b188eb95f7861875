// A plan's text is its shape, then the clauses that it has, with commas between. A new field is a new clause,
// so older text keeps its meaning.
#include "image/plan.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = UINT16_MAX };

// In a form, each # stands for one of the field's numbers, and a space for any blanks.
typedef struct Clause {
    const char *form;
    size_t field;
} Clause;

static const Clause clauses[] = {
    {"block #x#", offsetof(ImagePlan, block)}, {"# blocks in turn", offsetof(ImagePlan, blocks_in_turn)},
    {"unroll #", offsetof(ImagePlan, unroll)}, {"privatize #", offsetof(ImagePlan, privatize)},
    {"stage #", offsetof(ImagePlan, stage)},
};

static const char plain_form[] = "specialized", tile_form[] = "tile #x#", spread_form[] = "tile #x# spread";
static const char any_size_form[] = "any size";
static const char blanks[] = " \t";

static uint32_t *clause_numbers(const Clause *clause, const ImagePlan *plan) {
    return (uint32_t *)((char *)plan + clause->field);
}

bool plan_equals(const ImagePlan *a, const ImagePlan *b) {
    return a->tile[0] == b->tile[0] && a->tile[1] == b->tile[1] && a->spreads == b->spreads &&
           a->block[0] == b->block[0] && a->block[1] == b->block[1] &&
           a->blocks_in_turn == b->blocks_in_turn && a->unroll == b->unroll && a->privatize == b->privatize &&
           a->stage == b->stage && a->any_size == b->any_size;
}

ImagePlan plan_untiled(ImagePlan plan) {
    plan.tile[0] = plan.tile[1] = plan.block[0] = plan.block[1] = plan.blocks_in_turn = plan.privatize =
        plan.stage = 0;
    plan.spreads = false;
    return plan;
}

static void form_print(Text *text, const char *form, const uint32_t *numbers) {
    for (; *form; form++)
        if (*form == '#')
            text_format(text, "%u", *numbers++);
        else
            text_append(text, form, 1);
}

const char *plan_print(Arena *arena, const ImagePlan *plan) {
    Text text = {.arena = arena};
    form_print(&text, !plan->tile[0] ? plain_form : plan->spreads ? spread_form : tile_form, plan->tile);
    for (const Clause *clause = clauses; clause < clauses + COUNT_OF(clauses); clause++) {
        if (!*clause_numbers(clause, plan)) continue;
        text_add(&text, ", ");
        form_print(&text, clause->form, clause_numbers(clause, plan));
    }
    if (plan->any_size) text_format(&text, ", %s", any_size_form);
    return text.data;
}

void plan_write(Text *text, const ImagePlan *plan) {
    text_format(text, "\"%s\"", plan_print(text->arena, plan));
}

// Whether all of `part` has the form. It may set some numbers even if not.
static bool form_parse(const char *part, const char *form, uint32_t *numbers) {
    for (; *form; form++) {
        if (*form == '#') {
            char *end;
            unsigned long number = strtoul(part, &end, 10);
            if (!isdigit((unsigned char)*part) || !number || number > LARGEST_NUMBER) return false;
            *numbers++ = (uint32_t)number;
            part = end;
        } else if (*form == ' ' && strspn(part, blanks)) {
            part += strspn(part, blanks);
        } else if (*part++ != *form) {
            return false;
        }
    }
    return !part[strspn(part, blanks)];
}

static void part_refuse(Reader *reader, const char *part, const char *expected) {
    reader_fail(reader, "the plan has '%s' where it may have %s, with numbers from 1 to %d", part, expected,
                LARGEST_NUMBER);
}

static void shape_read(Reader *reader, const char *part, ImagePlan *plan) {
    plan->spreads = form_parse(part, spread_form, plan->tile);
    if (!plan->spreads && !form_parse(part, tile_form, plan->tile) &&
        !form_parse(part, plain_form, plan->tile))
        part_refuse(reader, part, "'specialized', 'tile XxY' or 'tile XxY spread'");
}

static void clause_read(Reader *reader, const char *part, ImagePlan *plan) {
    if (form_parse(part, any_size_form, plan->tile)) {
        if (plan->any_size) reader_fail(reader, "'%s' repeats a part of the plan", part);
        plan->any_size = true;
        return;
    }
    for (const Clause *clause = clauses; clause < clauses + COUNT_OF(clauses); clause++) {
        ImagePlan extended = *plan;
        if (!form_parse(part, clause->form, clause_numbers(clause, &extended))) continue;
        if (*clause_numbers(clause, plan)) reader_fail(reader, "'%s' repeats a part of the plan", part);
        *plan = extended;
        return;
    }
    part_refuse(reader, part,
                "'block XxY', 'N blocks in turn', 'unroll N', 'privatize N', 'stage N' or 'any size'");
}

static const char *part_take(char **rest) {
    const char *part = strsep(rest, ",");
    return part + strspn(part, blanks);
}

ImagePlan plan_parse(Reader *reader, const char *text) {
    char *rest = arena_string(reader->arena, text, strlen(text));
    ImagePlan plan = {0};
    shape_read(reader, part_take(&rest), &plan);
    while (rest) clause_read(reader, part_take(&rest), &plan);
    return plan;
}

ImagePlan plan_read(Reader *reader) {
    Text text = reader_string(reader);
    if (strlen(text_string(&text)) != text.length) reader_fail(reader, "the plan holds a NUL byte");
    return plan_parse(reader, text_string(&text));
}
