#include "otf2/events/metrics.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"

#include <otf2/otf2.h>

/* NAN for a type that OTF2 does not allow here. */
static double number_of(uint8_t type, uint64_t bits) {
    switch (type) {
    case OTF2_TYPE_UINT64:
        return (double)bits;
    case OTF2_TYPE_INT64:
        return (double)(int64_t)bits;
    case OTF2_TYPE_DOUBLE: {
        double real;
        memcpy(&real, &bits, sizeof real);
        return real;
    }
    default:
        return NAN;
    }
}

size_t read_counter_samples(const struct batch *batch, const struct event *event,
                            struct counter_sample samples[MOST_SAMPLES_PER_RECORD]) {
    const struct archive *archive = batch->translation->archive;
    struct bytes payload = event_payload(batch, event);
    uint64_t metric = translate_id(batch->translation, ID_METRIC, bytes_c32(&payload));
    uint32_t recorded = bytes_u8(&payload);
    uint64_t first_and_count = map_get(&archive->series_by_metric, metric);
    if (first_and_count == MAP_ABSENT)
        return 0;
    uint32_t first = (uint32_t)(first_and_count >> 32);
    uint32_t defined = (uint32_t)first_and_count;
    size_t count = 0;
    for (uint32_t series = first; series < first + SMALLER(recorded, defined); series++) {
        const struct series_source *source = &archive->series.items[series];
        uint8_t type = bytes_u8(&payload);
        uint64_t bits = bytes_c64(&payload);
        double value = number_of(type, bits) * source->scale;
        if (source->counter != NONE && isfinite(value))
            samples[count++] =
                (struct counter_sample){source->counter, series, value, source->scale, bits, type};
    }
    return bytes_failed(&payload) ? 0 : count;
}

double sample_difference(const struct counter_sample *later, const struct counter_sample *earlier) {
    if (later->type != earlier->type || later->type == OTF2_TYPE_DOUBLE)
        return later->value - earlier->value;
    bool grew = later->type == OTF2_TYPE_INT64 ? (int64_t)later->bits >= (int64_t)earlier->bits
                                               : later->bits >= earlier->bits;
    double stored =
        grew ? (double)(later->bits - earlier->bits) : -(double)(earlier->bits - later->bits);
    return stored * later->scale;
}
