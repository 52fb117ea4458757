#include "otf2/events/offload.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"
#include "otf2/events/one_sided_records.h"
#include "otf2/events/record.h"

#include <otf2/otf2.h>

/* Where the trace names no peer in the rank, a stream's copy is taken to be its first lane's. */
static bool read_copy_begin(const struct batch *batch, const struct event *event, uint32_t remote,
                            struct device_copy *copy) {
    const struct definitions *definitions = &batch->translation->archive->definitions;
    const struct lane *own = &definitions->lanes.items[batch->translation->lane];
    bool is_local = remote != NONE && rank_of(definitions, remote) == own->rank;
    copy->peer = is_local ? remote : definitions->ranks.items[own->rank].first_lane;
    bool puts = event_record_id(batch, event) == RECORD_RMA_PUT;
    bool has_stream_peer = remote != NONE && definitions->lanes.items[remote].kind == LANE_GPU;
    /* A thread puts to the device, and a stream to the host. */
    copy->region = puts == (own->kind == LANE_GPU) ? REGION_COPY_TO_HOST : REGION_COPY_TO_DEVICE;
    if (own->kind != LANE_GPU)
        return is_local && has_stream_peer;
    if (has_stream_peer) {
        copy->region = REGION_COPY_ON_DEVICE;
        copy->peer = is_local ? remote : batch->translation->lane;
    }
    return true;
}

bool read_device_copy(const struct batch *batch, const struct event *event,
                      struct device_copy *copy) {
    const struct definitions *definitions = &batch->translation->archive->definitions;
    struct one_sided_record record;
    bool is_sound = read_one_sided(batch, event, &record);
    /* As on a stream's stack, where any completion ends the oldest copy. */
    bool on_stream = definitions->lanes.items[batch->translation->lane].kind == LANE_GPU;
    copy->key = on_stream ? 0 : record.key;
    copy->bytes = record.bytes;
    if (event->kind != EVENT_TRANSFER_BEGIN)
        return is_sound || on_stream;
    return is_sound && read_copy_begin(batch, event, record.target, copy);
}

void read_launch_clues(const struct batch *batch, const struct event *event,
                       struct launch_clues *clues) {
    const struct archive *archive = batch->translation->archive;
    bool is_parameter = event_record_id(batch, event) == RECORD_PARAMETER_UNSIGNED;
    struct record record = {0};
    if ((is_parameter || event->attributes) && record_decode(&record, batch, event)) {
        if (is_parameter &&
            map_index(&archive->parameter_terms, record.fields.items[0]) == TERM_LAUNCH_SITE)
            clues->call_site = record.fields.items[1];
        array_each(attribute, &record.attributes)
            if (attribute->type == OTF2_TYPE_LOCATION &&
                map_index(&archive->attribute_terms, attribute->id) == TERM_STREAM)
                clues->stream = map_index(&archive->lane_by_location, attribute->value);
    }
    record_free(&record);
}

uint64_t read_correlation(const struct batch *batch, const struct event *event) {
    const struct map *terms = &batch->translation->archive->attribute_terms;
    uint64_t correlation = 0;
    struct record record = {0};
    if (event->attributes && record_decode(&record, batch, event))
        array_each(attribute, &record.attributes)
            if (attribute->type == OTF2_TYPE_UINT64 &&
                map_index(terms, attribute->id) == TERM_CORRELATION)
                correlation = attribute->value;
    record_free(&record);
    return correlation;
}
