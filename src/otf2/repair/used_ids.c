#include "otf2/repair/used_ids.h"

#include "otf2/archive/contents.h"
#include "otf2/events/fields.h"
#include "otf2/events/layouts.h"

struct surveyor {
    struct used_ids survey;
    uint32_t innermost; /* The region entered last, until any is left; or NONE. */
    bool saw_mpi;       /* Since then. */
};

static void note_enter(struct surveyor *surveyor, const struct batch *batch,
                       const struct event *event) {
    struct bytes payload = event_payload(batch, event);
    uint32_t region = (uint32_t)translate_id(batch->translation, ID_REGION, bytes_c32(&payload));
    if (region != NONE && map_add(&surveyor->survey.is_mpi, region, false))
        array_push(&surveyor->survey.regions, region);
    surveyor->innermost = region;
    surveyor->saw_mpi = false;
}

static void note_peer(struct used_ids *survey, const struct batch *batch,
                      const struct event *event) {
    struct bytes payload = event_payload(batch, event);
    uint32_t peer = bytes_c32(&payload);
    uint32_t id = (uint32_t)translate_id(batch->translation, ID_COMMUNICATOR, bytes_c32(&payload));
    if (bytes_failed(&payload) || is_null_peer(peer) || id == NONE)
        return;
    if (map_add(&survey->largest_peer, id, peer))
        array_push(&survey->communicators, id);
    else if (peer > map_get(&survey->largest_peer, id))
        map_put(&survey->largest_peer, id, peer);
}

static void note_event(struct surveyor *surveyor, const struct batch *batch,
                       const struct event *event) {
    enum event_kind kind = event->kind;
    if (kind == EVENT_ENTER) {
        note_enter(surveyor, batch, event);
    } else if (kind == EVENT_LEAVE) {
        if (surveyor->saw_mpi && surveyor->innermost != NONE)
            map_put(&surveyor->survey.is_mpi, surveyor->innermost, true);
        surveyor->innermost = NONE;
    } else if (kind >= EVENT_SEND && kind <= EVENT_COLLECTIVE_COMPLETE) {
        surveyor->saw_mpi = true;
        if (kind == EVENT_SEND || kind == EVENT_SEND_START || kind == EVENT_RECEIVE ||
            kind == EVENT_RECEIVE_COMPLETE)
            note_peer(&surveyor->survey, batch, event);
    }
}

/* What is wrong with the files is noted when they are loaded. */
static void survey_lane(struct surveyor *surveyor, const struct archive *bare, uint32_t lane) {
    struct error ignored;
    translation_load(bare, lane, &ignored);
    struct cursor cursor;
    if (cursor_open(&cursor, bare, lane) != 0)
        return;
    surveyor->innermost = NONE;
    struct batch batch;
    while (cursor_read(&cursor, &batch))
        for (size_t i = 0; i < batch.count; i++)
            note_event(surveyor, &batch, &batch.events[i]);
    cursor_close(&cursor);
}

struct used_ids survey_events(const struct archive *archive) {
    /* An archive of nothing but lanes is enough for a cursor. */
    struct archive bare = {.anchor = archive->anchor, .folder = archive->folder};
    array_each(location, &archive->catalog.locations)
        array_push(&bare.definitions.lanes, (struct lane){.location = location->id});
    size_t lanes = bare.definitions.lanes.count;
    bare.translations = translations_new(&bare);
    bare.mappings = mappings_new(lanes, 0);
    bare.lane_fingerprints = memory_new(lanes, sizeof *bare.lane_fingerprints);

    struct surveyor surveyor = {0};
    for (uint32_t lane = 0; lane < lanes; lane++)
        survey_lane(&surveyor, &bare, lane);
    array_sort(&surveyor.survey.regions, compare_uint32);
    array_sort(&surveyor.survey.communicators, compare_uint32);

    free(bare.lane_fingerprints);
    mappings_free(bare.mappings);
    translations_free(bare.translations);
    array_free(&bare.definitions.lanes);
    return surveyor.survey;
}

void event_survey_free(struct used_ids *survey) {
    array_free(&survey->regions);
    array_free(&survey->communicators);
    map_free(&survey->is_mpi);
    map_free(&survey->largest_peer);
}
