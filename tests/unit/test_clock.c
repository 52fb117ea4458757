/* The steady stretches of a clock, against correcting each time by the formula. */
#include "otf2/definitions/translation.h"
#include "tests/support/check.h"
#include "tests/support/rng.h"

static struct clock_piece random_piece(struct rng *rng, struct clock_offset ends[2]) {
    ends[0] = (struct clock_offset){rng_scale(rng, 1ULL << 62), rng_scale(rng, 1ULL << 56)};
    uint64_t length = rng_scale(rng, 1ULL << 50);
    uint64_t drift = rng_percent(rng, 5) ? 0 : rng_scale(rng, length);
    ends[1] =
        (struct clock_offset){ends[0].time + length, rng_percent(rng, 50) ? ends[0].offset + drift
                                                                          : ends[0].offset - drift};
    return clock_piece_at(&(struct translation){.offsets = {ends, 2, 2}}, ends[0].time);
}

TEST(a_steady_clock_gives_the_same_tick_as_the_formula) {
    size_t long_stretches = 0;
    for (unsigned seed = 1; seed <= 200000; seed++) {
        struct rng rng = {seed};
        struct clock_offset ends[2];
        struct clock_piece piece = random_piece(&rng, ends);
        uint64_t distance = rng_scale(&rng, 1ULL << 52);
        uint64_t raw = rng_percent(&rng, 20) ? ends[0].time - SMALLER(distance, ends[0].time)
                                             : ends[0].time + distance;
        struct steady_clock steady = clock_steady_from(&piece, raw);
        uint64_t length = steady.until - (raw + steady.shift);
        /* The correction only moves one way, so the two ends speak for all between. */
        uint64_t last = raw + (length ? length - 1 : 0);
        if (raw + steady.shift != clock_correct(&piece, raw) ||
            last + steady.shift != clock_correct(&piece, last))
            check_failed(__FILE__, __LINE__, "the ticks differ with seed %u", seed);
        long_stretches += length > 1000;
    }
    check(long_stretches > 10000);
}

TEST(a_steady_clock_ends_with_its_piece) {
    struct clock_offset offsets[] = {{100, 5}, {200, 5}, {300, 105}};
    struct clock_piece piece =
        clock_piece_at(&(struct translation){.offsets = {offsets, 3, 3}}, 150);
    struct steady_clock steady = clock_steady_from(&piece, 150);
    check_equal(steady.shift, 5);
    check_equal(steady.until, 205);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_clock_gives_the_same_tick_as_the_formula),
        cmocka_unit_test(a_steady_clock_ends_with_its_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
