/* Counters by brute force, from every sample as libotf2 reads it. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_COUNTER_TWIN_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_COUNTER_TWIN_H

#include "load/trace.h"
#include "tests/support/glossary.h"

struct twin_sample {
    ticks time;
    long double stored;
};

struct twin_series {
    uint32_t lane;
    struct glossary_member member;
    ARRAY(struct twin_sample) samples;
};

struct counter_twin {
    const struct trace *trace;
    struct glossary glossary;
    ARRAY(struct twin_series) series; /* By lane. */
};

/* Takes only the lanes and the range from `trace`. */
struct counter_twin counter_twin_read(const struct trace *trace, const char *anchor);
void counter_twin_free(struct counter_twin *twin);

struct twin_measure {
    long double least;
    long double mean;
    long double most;
};

/* What there is none of is not finite. */
struct twin_figures {
    uint32_t lanes;
    uint64_t samples;
    long double increase;
    long double largest_sample; /* In magnitude: it says what rounding can do. */
    bool is_absolute;
    struct twin_measure value;
    struct twin_measure rate;
};

/* `rank` may be NONE, for all. */
struct twin_figures counter_twin_figures(const struct counter_twin *twin, const char *name,
                                         uint32_t rank, struct range window);

#endif
