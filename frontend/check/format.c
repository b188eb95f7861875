// printf, and the warnings about its format.
#include "frontend/check/checker.h"

// A GPU's printf takes no more values than this.
enum { MAX_VALUES = 32 };

typedef struct Format {
    Checker *checker;
    const CallSite *site;
    const char *start, *cursor; // of the conversion being read
    uint32_t next;              // argument
} Format;

static const char *conversion_for(const Type *type) {
    if (type->kind == TYPE_POINTER)
        return type_size(type->base) == 1 && type_is_integer(type->base) ? "%s" : "%p";
    if (type_is_float(type)) return "%g";
    return type_size(type) == 8 ? (type_is_signed(type) ? "%ld" : "%lu") : type_is_signed(type) ? "%d" : "%u";
}

// Signs are not told apart, nor long from long long. Returns whether to go on.
static bool value_take(Format *format, IrType wanted, bool is_string) {
    Checker *checker = format->checker;
    int length = (int)(format->cursor - format->start);
    if (format->next == format->site->arguments.count) {
        report_warning(checker, WARNING_FORMAT, format->site->location, "there is no value for '%.*s'",
                       length, format->start);
        return false;
    }
    const Expression *value = format->site->arguments.items[format->next++];
    const char *fitting = conversion_for(value->type);
    if (type_ir(value->type) != wanted ||
        (is_string && fitting[1] != 's' && value->type->base->kind != TYPE_VOID))
        report_warning(checker, WARNING_FORMAT, value->location, "'%.*s' does not print '%s'; use '%s'",
                       length, format->start, NAME_OF(value->type), fitting);
    return true;
}

static bool width_read(Format *format) {
    if (*format->cursor != '*') {
        format->cursor += strspn(format->cursor, "0123456789");
        return true;
    }
    format->cursor++;
    return value_take(format, IR_I32, false);
}

static bool conversion_read(Format *format) {
    format->cursor += strspn(format->cursor, "-+ #0");
    if (!width_read(format)) return false;
    if (*format->cursor == '.') {
        format->cursor++;
        if (!width_read(format)) return false;
    }
    size_t modifiers = strspn(format->cursor, "hljzt");
    bool is_long = modifiers && *format->cursor != 'h';
    char letter = format->cursor[modifiers];
    format->cursor += modifiers + (letter != 0);
    if (letter == '%') return true;
    if (letter && strchr("diouxXc", letter))
        return value_take(format, is_long && letter != 'c' ? IR_I64 : IR_I32, false);
    if (letter && strchr("aAeEfFgG", letter)) return value_take(format, IR_F64, false);
    if (letter == 's' || letter == 'p') return value_take(format, IR_PTR, letter == 's');
    report_warning(format->checker, WARNING_FORMAT, format->site->arguments.items[0]->location,
                   "a kernel's printf has no conversion '%.*s'", (int)(format->cursor - format->start),
                   format->start);
    return false;
}

static void format_check(Checker *checker, const CallSite *site, const char *text) {
    Format format = {checker, site, .cursor = text, .next = 1};
    while ((format.start = strchr(format.cursor, '%'))) {
        format.cursor = format.start + 1;
        if (!conversion_read(&format)) return;
    }
    if (format.next < site->arguments.count)
        report_warning(checker, WARNING_FORMAT, site->arguments.items[format.next]->location,
                       "the format has no place for this value");
}

Expression *intrinsic_printf(Checker *checker, CallSite *site, UNUSED int variant) {
    const Expression *format = site->arguments.items[0];
    const Type *text =
        type_pointer(checker->arena, type_qualified(checker->arena, BASIC(CHAR), QUALIFIER_CONST));
    if (!call_convert(checker, site, 0, text)) return &checker->error;
    for (uint32_t i = 1; i < site->arguments.count; i++) {
        const Expression *value = site->arguments.items[i] =
            convert_variadic(checker, site->arguments.items[i]);
        if (expression_is_error(value)) return &checker->error;
        if (!type_is_scalar(value->type))
            return report_error(checker, value->location, "printf cannot print '%s'", NAME_OF(value->type));
    }
    if (site->arguments.count > MAX_VALUES + 1)
        report_warning(checker, WARNING_FORMAT, site->location,
                       "on a GPU, printf prints only its first %d values", MAX_VALUES);
    if (site->syntax->arguments->kind == SYNTAX_STRING)
        format_check(checker, site, (const char *)format->symbol->storage->data);
    return node_instruction(checker, IR_PRINTF, BASIC(INT), (IrDetail){0}, site->arguments, site->location);
}
