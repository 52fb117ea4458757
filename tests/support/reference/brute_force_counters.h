/* Counters by brute force, from every sample as libotf2 reads it. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_BRUTE_FORCE_COUNTERS_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_BRUTE_FORCE_COUNTERS_H

#include "load/trace.h"
#include "tests/support/glossary.h"

struct brute_force_sample {
    ticks time;
    long double stored;
};

struct brute_force_series {
    uint32_t lane;
    struct glossary_member member;
    ARRAY(struct brute_force_sample) samples;
};

struct counter_brute_force {
    const struct trace *trace;
    struct glossary glossary;
    ARRAY(struct brute_force_series) series; /* By lane. */
};

/* Takes only the lanes and the range from `trace`. */
struct counter_brute_force counter_brute_force_read(const struct trace *trace, const char *anchor);
void counter_brute_force_free(struct counter_brute_force *brute_force);

struct brute_force_measure {
    long double least;
    long double mean;
    long double most;
};

/* What there is none of is not finite. */
struct brute_force_figures {
    uint32_t lanes;
    uint64_t samples;
    long double increase;
    long double largest_sample; /* In magnitude: it says what rounding can do. */
    bool is_absolute;
    struct brute_force_measure value;
    struct brute_force_measure rate;
};

/* `rank` may be NONE, for all. */
struct brute_force_figures
counter_brute_force_figures(const struct counter_brute_force *brute_force, const char *name,
                            uint32_t rank, struct range window);

#endif
