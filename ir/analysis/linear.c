#include "ir/analysis/linear.h"

bool linear_add_constant(Linear *form, Wide constant) {
    return !__builtin_add_overflow(form->constant, constant, &form->constant);
}

bool linear_combine(Linear *sum, const Linear *a, int64_t a_factor, const Linear *b, int64_t b_factor) {
    const Wide limit = (Wide)1 << 56;
    if (a_factor <= -limit || a_factor >= limit || b_factor <= -limit || b_factor >= limit) return false;
    Linear result = {0};
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = i < a->count && (j == b->count || a->terms[i].atom->id <= b->terms[j].atom->id);
        IrValue *atom = from_a ? a->terms[i].atom : b->terms[j].atom;
        Wide factor = from_a ? (Wide)a->terms[i++].factor * a_factor : 0;
        if (j < b->count && b->terms[j].atom == atom) factor += (Wide)b->terms[j++].factor * b_factor;
        if (!factor) continue;
        if (result.count == LINEAR_MAX_TERMS || factor <= -limit || factor >= limit) return false;
        result.terms[result.count++] = (Term){atom, (int64_t)factor};
    }
    if (!linear_add_constant(&result, (Wide)a->constant * a_factor + (Wide)b->constant * b_factor))
        return false;
    *sum = result;
    return true;
}

bool linear_substitute(Linear *form, IrValue *atom, const Linear *by) {
    int64_t factor = linear_factor_of(form, atom);
    return linear_combine(form, form, 1, &(Linear){.count = 1, .terms = {{atom, 1}}}, -factor) &&
           linear_combine(form, form, 1, by, factor);
}

int64_t linear_factor_of(const Linear *form, const IrValue *atom) {
    linear_each (term, form)
        if (term->atom == atom) return term->factor;
    return 0;
}

bool linear_is_parallel(const Linear *a, const Linear *b, int sign) {
    if (a->count != b->count) return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].atom != b->terms[i].atom || a->terms[i].factor != sign * b->terms[i].factor)
            return false;
    return true;
}

int64_t *linear_terms_write(const Linear *form, int64_t *key) {
    linear_each (term, form) {
        *key++ = term->atom->id;
        *key++ = term->factor;
    }
    return key;
}

uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

IrValue *linear_emit(IrBuilder *builder, const Linear *form, IrType type) {
    IrValue *sum = NULL;
    linear_each (term, form) {
        IrValue *product =
            ir_binary_with(builder, IR_MUL, ir_resize(builder, term->atom, type, true), term->factor);
        sum = sum ? ir_binary(builder, IR_ADD, sum, product) : product;
    }
    return sum ? ir_binary_with(builder, IR_ADD, sum, form->constant)
               : ir_constant(builder->function, type, form->constant);
}
