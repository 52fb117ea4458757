#include "otf2/events/task_records.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"
#include "otf2/events/record.h"

enum { RECORD_TEAM_BEGIN = 55, RECORD_TEAM_END = 56 };

/* No team has this id, so the tasks of the oldest records stay apart from all others. */
static const uint32_t legacy_team = NONE - 1;

static bool read_fields(struct bytes payload, const struct batch *batch, const struct event *event,
                        struct task_record *task) {
    if (layouts[event_record_id(batch, event)].bare_size) {
        uint64_t id = bytes_c64(&payload);
        *task = (struct task_record){.creator = map_pair(legacy_team, (uint32_t)(id >> 32)),
                                     .generation = (uint32_t)id,
                                     .may_be_implicit = true};
        return !bytes_failed(&payload);
    }
    uint32_t team =
        (uint32_t)translate_id(batch->translation, ID_COMMUNICATOR, bytes_c32(&payload));
    uint32_t thread = bytes_c32(&payload);
    uint32_t generation = bytes_c32(&payload);
    *task = (struct task_record){.creator = map_pair(team, thread),
                                 .generation = generation,
                                 .is_implicit = generation == 0,
                                 .names_runner = team == NONE};
    return !bytes_failed(&payload);
}

INLINE_CALLS bool read_task_record(const struct batch *batch, const struct event *event,
                                   struct task_record *task) {
    if (LIKELY(event_is_roomy(batch, event)))
        return read_fields(roomy_payload(batch, event), batch, event, task);
    return read_fields(event_payload(batch, event), batch, event, task);
}

int team_depth_change(const struct batch *batch, const struct event *event) {
    uint8_t id = event_record_id(batch, event);
    return (id == RECORD_TEAM_BEGIN) - (id == RECORD_TEAM_END);
}

void read_dependences(const struct batch *batch, const struct event *event,
                      dependence_items *items) {
    const struct map *terms = &batch->translation->archive->attribute_terms;
    struct record record = {0};
    items->count = 0;
    if (event->attributes && record_decode(&record, batch, event)) {
        array_each(attribute, &record.attributes) {
            uint32_t term = map_index(terms, attribute->id);
            if (term == TERM_TASK_READS || term == TERM_TASK_WRITES)
                array_push(items,
                           (struct dependence_item){attribute->value, term == TERM_TASK_WRITES});
        }
    }
    record_free(&record);
}
