// The arithmetic by which a launch is tested against a variant's domain.
#include "image/domain.h"
#include "tests/ir/fixture.h"
#include "tests/ir/sketch.h"

static Interval interval_choose(Random *random, IrType type) {
    int64_t a = sketch_number(random, type), b = random_chance(random, 30) ? a : sketch_number(random, type);
    return (Interval){wide_min(a, b), wide_max(a, b)};
}

static int64_t member_choose(Random *random, Interval interval, IrType type) {
    Wide number = random_chance(random, 50)   ? sketch_number(random, type)
                  : random_chance(random, 50) ? interval.low
                                              : interval.high;
    return (int64_t)wide_min(wide_max(number, interval.low), interval.high);
}

Test(domain, an_interval_holds_every_result) {
    Random random = {1};
    int narrow = 0, rounds = 200000;
    for (int round = 0; round < rounds; round++) {
        IntegerOp op = (IntegerOp)random_between(&random, 0, INTEGER_OP_COUNT - 1);
        IrType type = op == INTEGER_TRUNC ? IR_I64
                                          : random_of(&random, IrType, IR_I8, IR_I32,
                                                      integer_op_is(op, OP_RESIZE) ? IR_I32 : IR_I64);
        unsigned bits = ir_type_bits(type), result_bits = integer_op_is(op, OP_COMPARISON) ? 1
                                                          : op == INTEGER_TRUNC            ? 32
                                                          : integer_op_is(op, OP_RESIZE)   ? 64
                                                                                           : bits;
        Interval a = interval_choose(&random, type), b = interval_choose(&random, type),
                 bound = interval_evaluate(op, bits, result_bits, a, b);
        int64_t x = member_choose(&random, a, type), y = member_choose(&random, b, type),
                result = integer_evaluate(op, bits, result_bits, x, y);
        if (result < bound.low || result > bound.high)
            cr_assert_fail("operation %d of %u bits on %ld and %ld", op, bits, x, y);
        narrow += !interval_contains(bound, interval_of_bits(result_bits));
    }
    cr_assert_gt(narrow, rounds / 2);
}

Test(domain, a_reciprocal_divides_exactly) {
    Random random = {2};
    for (int round = 0; round < 100000; round++) {
        int64_t divisor = wide_min(
            INT32_MAX, wide_max(1, ((int64_t)1 << round % 32) +
                                       (round % 3 ? random_between(&random, -2, 2)
                                                  : random_between(&random, 0, (int64_t)1 << round % 32))));
        DomainNode nodes[] = {{DOMAIN_LITERAL, .bits = 64, .value = divisor},
                              {DOMAIN_MULTIPLIER, .bits = 32},
                              {DOMAIN_SHIFT, .bits = 32}};
        Interval values[COUNT_OF(nodes)];
        domain_evaluate(&(ImageDomain){.nodes = {nodes, COUNT_OF(nodes), 0}}, NULL, 0, COUNT_OF(nodes),
                        values);
        int64_t multiple = INT32_MAX / divisor * divisor;
        const int64_t dividends[] = {0, divisor - 1, divisor, multiple - 1, multiple, INT32_MAX};
        for (size_t i = 0; i < COUNT_OF(dividends); i++)
            if ((int64_t)((uint64_t)dividends[i] * (uint32_t)values[1].low >> values[2].low) !=
                dividends[i] / divisor)
                cr_assert_fail("%ld / %ld", dividends[i], divisor);
    }
}

// Each is a loop `for (i = start; i < bound; i += step)` of 32 bits, and the values that its body sees.
Test(domain, a_counter_is_bounded_only_if_it_cannot_wrap) {
    static const struct {
        IntegerOp op;
        int64_t start, bound, step, low, high;
    } cases[] = {{INTEGER_SLT, -3, 10, 2, -3, 9},
                 {INTEGER_SLE, 0, INT32_MAX, 1, INT32_MIN, INT32_MAX},
                 {INTEGER_SLT, 0, INT32_MAX, 2, INT32_MIN, INT32_MAX},
                 {INTEGER_SLT, 0, 10, -1, INT32_MIN, INT32_MAX},
                 {INTEGER_ULT, 0, -1, 1, INT32_MIN, INT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        DomainNode nodes[] = {{DOMAIN_LITERAL, .bits = 32, .value = cases[i].start},
                              {DOMAIN_LITERAL, .bits = 32, .value = cases[i].bound},
                              {DOMAIN_LITERAL, .bits = 32, .value = cases[i].step},
                              {DOMAIN_RISING, cases[i].op, 32, .operands = {0, 1, 2}}};
        Interval values[COUNT_OF(nodes)];
        domain_evaluate(&(ImageDomain){.nodes = {nodes, COUNT_OF(nodes), 0}}, NULL, 0, COUNT_OF(nodes),
                        values);
        cr_assert(values[3].low == cases[i].low && values[3].high == cases[i].high, "case %zu", i);
    }
}
