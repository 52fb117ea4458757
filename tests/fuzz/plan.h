/* What is asked of a trace: a file of the bundle, each byte of which makes one choice. */
#ifndef TVIEW_TESTS_FUZZ_PLAN_H
#define TVIEW_TESTS_FUZZ_PLAN_H

#include "tests/fuzz/bundle.h"

enum { PLAN_SIZE = 96 };

struct plan {
    byte_array bytes;
    size_t next;
};

static inline struct plan plan_of(const bundle *files) {
    return (struct plan){.bytes = bundle_bytes(files, "plan")};
}

/* Below `count`; 0 once the bytes are used up. */
static inline unsigned plan_choose(struct plan *plan, size_t count) {
    return plan->next < plan->bytes.count ? (unsigned)(plan->bytes.items[plan->next++] % count) : 0;
}

/* True for one byte in `count`, and never for 0. */
static inline bool plan_wants(struct plan *plan, unsigned count) {
    return plan_choose(plan, count) == 1;
}

static inline void plan_mutate(bundle *files, struct rng *rng) {
    byte_array *bytes = bundle_need(files, "plan");
    while (bytes->count < PLAN_SIZE)
        array_push(bytes, 0);
    for (uint64_t changes = 1 + rng_below(rng, PLAN_SIZE); changes > 0; changes--)
        bytes->items[rng_below(rng, PLAN_SIZE)] = (uint8_t)rng_below(rng, 256);
}

#endif
