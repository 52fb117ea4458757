/* The samples in Metric records. */
#ifndef TVIEW_OTF2_EVENTS_METRICS_H
#define TVIEW_OTF2_EVENTS_METRICS_H

#include "otf2/events/cursor.h"

enum { MOST_SAMPLES_PER_RECORD = 255 };

struct counter_sample {
    uint32_t counter;
    /* Tells apart the sequences of samples in one lane, which may have several of one counter: one
     * per socket, say. A series always has the same counter. */
    uint32_t series;
    double value; /* Scaled, and finite. */

    /* The fields below serve sample_difference. */
    double scale;
    uint64_t bits;
    uint8_t type;
};

/* Takes an EVENT_COUNTER, and returns how many samples it has stored. A corrupt record has none.
 * Values of undefined members or unknown types, and those that are not finite, are left out. */
size_t read_counter_samples(const struct batch *batch, const struct event *event,
                            struct counter_sample samples[MOST_SAMPLES_PER_RECORD]);

/* The difference between two samples of one series. Integers are subtracted before they are rounded
 * to a double. */
double sample_difference(const struct counter_sample *later, const struct counter_sample *earlier);

#endif
