#include "export/perfetto/slices.h"

#include "otf2/events/offload.h"

/* Perfetto keeps 255 levels of a thread. The last are left for the slices of messages. */
enum { LEVELS_PER_ROW = 250, MOST_MESSAGES_PER_SLICE = 64, ROWS_SORTED_PER_LANE = 1000 };

/* A lane has more than one row only where calls overlap, or nest deeply. */
struct row {
    track where;
    size_t open_calls;
};

struct slice {
    uint32_t row;
    ARRAY(struct slice_message) messages;
};

struct slices slices_new(const struct definitions *definitions, struct trace_events *events) {
    return (struct slices){
        .definitions = definitions,
        .events = events,
        .region_members = memory_new(definitions->regions.count, sizeof(char *)),
        .communicator_names = memory_new(definitions->communicators.count, sizeof(char *)),
        .spare_thread = definitions->lanes.count,
    };
}

static void free_texts(char **texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free((void *)texts);
}

/* Slices stay open only after a failure. */
static void forget_open_slices(struct slices *slices) {
    array_each(slice, &slices->open)
        array_free(&slice->messages);
    slices->open.count = 0;
}

void slices_free(struct slices *slices) {
    free_texts(slices->region_members, slices->definitions->regions.count);
    free_texts(slices->communicator_names, slices->definitions->communicators.count);
    forget_open_slices(slices);
    array_free(&slices->rows);
    array_free(&slices->open);
}

static void add_row(struct slices *slices) {
    const struct definitions *definitions = slices->definitions;
    const struct lane *lane = &definitions->lanes.items[slices->lane];
    size_t number = slices->rows.count;
    track where = number == 0 ? track_of_lane(definitions, slices->lane)
                              : track_of(definitions, lane->rank, slices->spare_thread++);
    char *name = number == 0              ? string_copy(lane->name)
                 : lane->kind == LANE_GPU ? string_format("%s (overlap %zu)", lane->name, number)
                                          : string_format("%s (from depth %zu)", lane->name,
                                                          number * LEVELS_PER_ROW + 1);
    uint64_t place = slices->lane - definitions->ranks.items[lane->rank].first_lane;
    events_name(slices->events, "thread", &where, name, place * ROWS_SORTED_PER_LANE + number);
    array_push(&slices->rows, (struct row){.where = where});
    free(name);
}

void slices_start_lane(struct slices *slices, uint32_t lane) {
    slices->lane = lane;
    slices->rows.count = 0;
    forget_open_slices(slices);
    add_row(slices);
}

/* Slices on one thread must nest, so on a GPU stream each takes the first row that is free. */
static uint32_t choose_row(struct slices *slices) {
    uint32_t row = 0;
    if (slices->definitions->lanes.items[slices->lane].kind != LANE_GPU)
        row = (uint32_t)(slices->open.count / LEVELS_PER_ROW);
    else
        while (row < slices->rows.count && slices->rows.items[row].open_calls > 0)
            row++;
    if (row == slices->rows.count)
        add_row(slices);
    return row;
}

static const char *region_members(struct slices *slices, uint32_t index) {
    if (!slices->region_members[index]) {
        const struct region *region = &slices->definitions->regions.items[index];
        char *name = json_string(region->name);
        slices->region_members[index] =
            string_format(",\"name\":%s,\"cat\":\"%s\"", name, group_names[region->group]);
        free(name);
    }
    return slices->region_members[index];
}

static void begin_slice(struct slices *slices, const struct change *change, uint32_t region) {
    struct trace_events *events = slices->events;
    uint32_t index = choose_row(slices);
    struct row *row = &slices->rows.items[index];
    row->open_calls++;
    array_push(&slices->open, (struct slice){.row = index});
    event_start(events, 'B', &row->where, change->time);
    event_add(events, region_members(slices, region));
    struct device_copy copy;
    if (region_is_copy(region) && change->event &&
        read_device_copy(change->batch, change->event, &copy)) {
        event_add(events, ",\"args\":{\"bytes\":");
        event_add_number(events, copy.bytes);
        event_add(events, "}");
    }
    event_add(events, "}");
}

static void describe_message(struct slices *slices, const struct slice_message *message) {
    struct trace_events *events = slices->events;
    char **name = &slices->communicator_names[message->communicator];
    if (!*name)
        *name = json_string(slices->definitions->communicators.items[message->communicator].name);
    event_add(events, "{\"bytes\":");
    event_add_number(events, message->bytes);
    event_add(events, ",\"tag\":");
    event_add_number(events, message->tag);
    event_add(events, ",\"comm\":");
    event_add(events, *name);
    event_add(events, message->is_sent ? ",\"to\":" : ",\"from\":");
    event_add_number(events, message->peer);
    event_add(events, "}");
}

void slices_describe(struct slices *slices, const struct slice_message *messages, size_t count) {
    event_add(slices->events, count > 1 ? ",\"args\":{\"messages\":[" : ",\"args\":");
    for (size_t i = 0; i < count; i++) {
        event_add(slices->events, i > 0 ? "," : "");
        describe_message(slices, &messages[i]);
    }
    event_add(slices->events, count > 1 ? "]}" : "");
}

/* A slice's messages are known only at its end. Viewers add the arguments there to the others. */
static void end_slice(struct slices *slices, struct slice *slice, ticks time) {
    struct row *row = &slices->rows.items[slice->row];
    row->open_calls--;
    event_start(slices->events, 'E', &row->where, time);
    if (slice->messages.count > 0)
        slices_describe(slices, slice->messages.items, slice->messages.count);
    event_add(slices->events, "}");
    array_free(&slice->messages);
}

void slices_follow(struct slices *slices, const struct change *change) {
    struct slice *open = slices->open.items;
    for (size_t place = change->first_ended + change->ended; place-- > change->first_ended;)
        end_slice(slices, &open[place], change->time);
    slices->open.count -= change->ended;
    for (size_t place = change->first_ended; change->ended > 0 && place < slices->open.count;
         place++)
        open[place] = open[place + change->ended];
    for (size_t i = 0; i < change->begun; i++)
        begin_slice(slices, change, change->regions[i]);
}

const track *slices_track(const struct slices *slices) {
    return &slices->rows.items[slices->open.count ? array_last(&slices->open)->row : 0].where;
}

const track *slices_hold_message(struct slices *slices, const struct slice_message *message) {
    struct slice *slice = slices->open.count ? array_last(&slices->open) : NULL;
    if (!slice || slice->messages.count == MOST_MESSAGES_PER_SLICE)
        return NULL;
    array_push(&slice->messages, *message);
    return slices_track(slices);
}
