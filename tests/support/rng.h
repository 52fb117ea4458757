/* Random numbers that are the same on every machine. Start with `struct rng rng = {seed}`, and give
 * the seed to check_context. */
#ifndef TVIEW_TESTS_SUPPORT_RNG_H
#define TVIEW_TESTS_SUPPORT_RNG_H

#include "base/common.h"

struct rng {
    uint64_t state;
};

/* SplitMix64. */
static inline uint64_t rng_bits(struct rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline uint32_t rng_below(struct rng *rng, uint64_t limit) {
    return (uint32_t)((uint128)rng_bits(rng) * limit >> 64);
}

static inline bool rng_percent(struct rng *rng, unsigned percent) {
    return rng_below(rng, 100) < percent;
}

static inline bool rng_one_in(struct rng *rng, uint64_t count) {
    return rng_below(rng, count) == 0;
}

/* From 1 to `most`, with every order of magnitude about as likely. */
static inline uint64_t rng_scale(struct rng *rng, uint64_t most) {
    uint64_t limit = most >> rng_below(rng, (uint64_t)(64 - __builtin_clzll(most)));
    return 1 + (uint64_t)((uint128)rng_bits(rng) * limit >> 64);
}

#endif
