#include "otf2/repair/used_ids.h"

#include "otf2/archive/contents.h"
#include "otf2/events/fields.h"
#include "otf2/events/layouts.h"

struct id_scan {
    struct used_ids used;
    uint32_t innermost; /* The region entered last, until any is left; or NONE. */
    bool saw_mpi;       /* Since then. */
};

static void note_enter(struct id_scan *scan, const struct batch *batch, const struct event *event) {
    struct bytes payload = event_payload(batch, event);
    uint32_t region = (uint32_t)translate_id(batch->translation, ID_REGION, bytes_c32(&payload));
    if (region != NONE && map_add(&scan->used.is_mpi, region, false))
        array_push(&scan->used.regions, region);
    scan->innermost = region;
    scan->saw_mpi = false;
}

static void note_peer(struct used_ids *used, const struct batch *batch, const struct event *event) {
    struct bytes payload = event_payload(batch, event);
    uint32_t peer = bytes_c32(&payload);
    uint32_t id = (uint32_t)translate_id(batch->translation, ID_COMMUNICATOR, bytes_c32(&payload));
    if (bytes_failed(&payload) || is_null_peer(peer) || id == NONE)
        return;
    if (map_add(&used->largest_peer, id, peer))
        array_push(&used->communicators, id);
    else if (peer > map_get(&used->largest_peer, id))
        map_put(&used->largest_peer, id, peer);
}

static void note_event(struct id_scan *scan, const struct batch *batch, const struct event *event) {
    enum event_kind kind = event->kind;
    if (kind == EVENT_ENTER) {
        note_enter(scan, batch, event);
    } else if (kind == EVENT_LEAVE) {
        if (scan->saw_mpi && scan->innermost != NONE)
            map_put(&scan->used.is_mpi, scan->innermost, true);
        scan->innermost = NONE;
    } else if (kind >= EVENT_SEND && kind <= EVENT_COLLECTIVE_COMPLETE) {
        scan->saw_mpi = true;
        if (kind == EVENT_SEND || kind == EVENT_SEND_START || kind == EVENT_RECEIVE ||
            kind == EVENT_RECEIVE_COMPLETE)
            note_peer(&scan->used, batch, event);
    }
}

/* What is wrong with the files is noted when they are loaded. */
static void scan_lane(struct id_scan *scan, const struct archive *bare, uint32_t lane) {
    struct error ignored;
    translation_load(bare, lane, &ignored);
    struct cursor cursor;
    if (cursor_open(&cursor, bare, lane) != 0)
        return;
    scan->innermost = NONE;
    struct batch batch;
    while (cursor_read(&cursor, &batch))
        for (size_t i = 0; i < batch.count; i++)
            note_event(scan, &batch, &batch.events[i]);
    cursor_close(&cursor);
}

struct used_ids used_ids_find(const struct archive *archive) {
    /* An archive of nothing but lanes is enough for a cursor. */
    struct archive bare = {.anchor = archive->anchor, .folder = archive->folder};
    array_each(location, &archive->catalog.locations)
        array_push(&bare.definitions.lanes, (struct lane){.location = location->id});
    size_t lanes = bare.definitions.lanes.count;
    bare.translations = translations_new(&bare);
    bare.mappings = mappings_new(lanes, 0);
    bare.lane_fingerprints = memory_new(lanes, sizeof *bare.lane_fingerprints);

    struct id_scan scan = {0};
    for (uint32_t lane = 0; lane < lanes; lane++)
        scan_lane(&scan, &bare, lane);
    array_sort(&scan.used.regions, compare_uint32);
    array_sort(&scan.used.communicators, compare_uint32);

    free(bare.lane_fingerprints);
    mappings_free(bare.mappings);
    translations_free(bare.translations);
    array_free(&bare.definitions.lanes);
    return scan.used;
}

void used_ids_free(struct used_ids *used) {
    array_free(&used->regions);
    array_free(&used->communicators);
    map_free(&used->is_mpi);
    map_free(&used->largest_peer);
}
