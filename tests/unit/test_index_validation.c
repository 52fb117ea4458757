/* An index file with right checksums and wrong contents is not used, or does no harm. */
#include "analysis/report.h"
#include "load/cache/index_format.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "tests/support/writers/forgery.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>
#include <unistd.h>

#define JACOBI "sample-traces/gpu-jacobi"
#define TILES "tests/traces/task-tiles"

enum { FAR = 1 << 30 };

/* Its arrays lie in the file. */
static struct packed_lane first_lane(byte_array file) {
    const struct index_header *header = (const void *)file.items;
    const struct section *section = (const void *)(file.items + header->directory.offset);
    struct codec codec =
        codec_reading((byte_array){file.items + section->offset, section->size, 0});
    struct packed_lane lane;
    unpack_lane(&codec, &lane);
    check(!codec.failed);
    return lane;
}

enum fault {
    NO_FAULT,
    LEAF_PATH,
    LEAF_ORDER,
    LEAF_EVENTS,
    LEAF_MIX,
    FIRST_PATH,
    NODE_MIX,
    TOTALS_RANGE,
    TOTAL_PATH,
    TOTAL_TIME,
    MESSAGE_OFFSET,
    ENDLESS_NUMBER,
    TRAFFIC_RANK,
    MARK_LEAF,
    LINK_FIELDS,
    SWITCH_OFFSET, /* From here on, they need a trace with tasks. */
    TASK_PARENT,
    FAULTS,
    MESSAGE_FIELDS,
    TASK_CREATOR,
    LEAF_TIME
};

static void plant(byte_array file, void *context) {
    enum fault fault = *(enum fault *)context;
    struct packed_lane lane = first_lane(file);
    struct leaf *leaf = lane.tree.leaves.items;
    if (fault == LEAF_PATH)
        leaf->path = FAR;
    else if (fault == LEAF_ORDER)
        leaf->start = leaf[1].start + 1;
    else if (fault == LEAF_EVENTS)
        leaf->events = BATCH_SIZE + 1;
    else if (fault == LEAF_MIX)
        leaf->summary.mix.classes = UINT16_MAX;
    else if (fault == FIRST_PATH)
        leaf->path = PATH_ROOT + 1;
    else if (fault == NODE_MIX)
        lane.tree.levels[0].items->summary.mix.classes = UINT16_MAX;
    else if (fault == TOTALS_RANGE)
        lane.tree.levels[0].items->first_total = FAR;
    else if (fault == TOTAL_PATH)
        lane.tree.totals.items->path = FAR;
    else if (fault == TOTAL_TIME)
        lane.tree.totals.items->time = UINT64_MAX;
    else if (fault == MESSAGE_OFFSET)
        lane.messages.levels[0].items->offset = FAR;
    else if (fault == ENDLESS_NUMBER)
        *array_last(&lane.messages.bytes) = 0x80;
    else if (fault == TRAFFIC_RANK)
        lane.messages.traffic.items->rank = FAR;
    else if (fault == MARK_LEAF)
        lane.collectives.items->leaf = FAR;
    else if (fault == LINK_FIELDS)
        memset(lane.links[LINKS_LAUNCH].bytes.items, 0x7f, lane.links[LINKS_LAUNCH].bytes.count);
    else if (fault == SWITCH_OFFSET)
        lane.switches.blocks.items->offset = FAR;
    else if (fault == TASK_PARENT)
        lane.tasks.tasks.items->parent = FAR;
    else if (fault == TASK_CREATOR)
        lane.tasks.tasks.items->creator = 1;
    else if (fault == LEAF_TIME)
        leaf[1].start = leaf->start;
    else if (fault == MESSAGE_FIELDS)
        memset(lane.messages.bytes.items, 0x7d, lane.messages.bytes.count);
}

static struct trace *open_forged(const char *path, enum fault fault, const char *index_file) {
    struct trace *trace = load_trace(path, 1);
    check(forge_index_file(trace, index_file, plant, &fault));
    trace_close(trace);
    struct trace_options options = {
        .threads = 2, .clock_mode = CLOCKS_RAW, .index_file = index_file};
    trace = trace_open_with(path, options, &(struct error){0});
    check(trace && trace_wait(trace, -1));
    return trace;
}

static const char *new_path(void) {
    return path_in(scratch_folder(), "index");
}

TEST(ids_and_offsets_out_of_bounds_make_it_load_the_events) {
    for (enum fault fault = NO_FAULT; fault < FAULTS; fault++) {
        check_context("fault %d", fault);
        struct trace *trace =
            open_forged(fault < SWITCH_OFFSET ? JACOBI : TILES, fault, new_path());
        check_equal(trace->index->file.items != NULL, fault == NO_FAULT);
        check(trace_check(trace, &(struct error){0}));
        trace_close(trace);
    }
}

/* A cut would add the task's creation to a lane that its rank does not have. */
TEST(a_task_is_not_created_by_another_rank) {
    struct trace_writer *writer = trace_writer_new(2);
    OTF2_EvtWriter_ThreadTaskCreate(trace_writer_events(writer, 0), NULL, 1, COMM_SELF, 0, 1);
    OTF2_EvtWriter_ThreadTaskSwitch(trace_writer_events(writer, 0), NULL, 2, COMM_SELF, 0, 1);
    trace_writer_call(writer, 0, 3, 4, "task");
    trace_writer_call(writer, 1, 3, 4, "main");
    const char *folder = trace_writer_finish(writer);
    for (int is_forged = 0; is_forged < 2; is_forged++) {
        struct trace *trace = open_forged(folder, is_forged ? TASK_CREATOR : NO_FAULT, new_path());
        check_equal(trace->index->file.items == NULL, is_forged);
        trace_close(trace);
    }
}

/* Returns how many reports were printed. */
static size_t print_reports(struct trace *trace) {
    struct selection all = {.window = trace_range(trace)};
    size_t printed = 0;
    FILE *out = fopen("/dev/null", "w");
    for (size_t i = 0; i < report_count; i++) {
        struct report_request request = {.trace = trace, .selection = &all};
        check_context("%s", reports[i]->name);
        if (reports[i]->compares || reports[i] == &scaling_report ||
            !report_check(reports[i], &request, &(struct error){0}))
            continue;
        report_print(reports[i], &request, FORMAT_CSV, out);
        printed++;
    }
    fclose(out);
    return printed;
}

/* Rank 0 has `sound` events, and then one without its fields. */
static const char *write_corrupt_after(uint64_t sound) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_context(writer, "main", NONE);
    trace_writer_call(writer, 0, 0, 1000, "main");
    trace_writer_call(writer, 1, 0, 1000, "main");
    const char *folder = trace_writer_finish(writer);
    struct raw_events raw = {0};
    for (uint64_t time = 0; time < sound; time++)
        RAW_RECORD(&raw, time, RAW_CONTEXT_ENTER, 0, 1);
    raw_record(&raw, sound, RAW_CONTEXT_ENTER, NULL, 0);
    raw_save(&raw, path_in(folder, "run/0.evt"));
    return folder;
}

TEST(a_leaf_may_begin_with_the_corrupt_event_that_ends_its_lane) {
    for (uint64_t sound = 0; sound <= BATCH_SIZE; sound += BATCH_SIZE) {
        struct trace *trace = open_forged(write_corrupt_after(sound), NO_FAULT, new_path());
        check(trace->index->file.items && index_lane(trace->index, 0)->damaged);
        check_equal(index_tree(trace->index, 0)->events, sound);
        check(print_reports(trace) > 0 && trace_check(trace, &(struct error){0}));
        trace_close(trace);
    }
}

TEST(a_forged_message_still_names_a_lane_and_a_communicator) {
    struct trace *trace = open_forged(JACOBI, MESSAGE_FIELDS, new_path());
    check(trace->index->file.items);
    struct message_reader reader = {.list = index_messages(trace->index, 0)};
    check(reader.list->count > 0);
    for (struct message message; message_read(&reader, &message);) {
        check(message.receiver < trace->definitions->lanes.count);
        check(message.communicator < trace->definitions->communicators.count);
    }
    trace_close(trace);
}

TEST(a_lane_whose_events_contradict_the_index_is_read_no_further) {
    struct trace *trace = open_forged(JACOBI, LEAF_TIME, new_path());
    struct query *query = query_open(trace->index, NULL);
    check(query_decode(query, 0, 1)->batch.count > 0 && !index_is_stale(trace->index));
    check_equal(query_decode(query, 0, 0)->count, 0);
    check_equal(query_decode(query, 0, 1)->batch.count, 0);
    check(index_is_stale(trace->index) && query_decode(query, 1, 0)->count > 0);
    query_close(query);
    trace_close(trace);
}

TEST(an_index_file_that_shrinks_ends_in_a_message) {
    const char *path = new_path();
    struct trace *trace = open_forged(JACOBI, NO_FAULT, path);
    check_equal(truncate(path, 0), 0);
    check(print_reports(trace) > 0);
    struct error error;
    check(!trace_check(trace, &error));
    check(strstr(error.message, "index file"));
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_offsets_out_of_bounds_make_it_load_the_events),
        cmocka_unit_test(a_leaf_may_begin_with_the_corrupt_event_that_ends_its_lane),
        cmocka_unit_test(a_task_is_not_created_by_another_rank),
        cmocka_unit_test(a_forged_message_still_names_a_lane_and_a_communicator),
        cmocka_unit_test(a_lane_whose_events_contradict_the_index_is_read_no_further),
        cmocka_unit_test(an_index_file_that_shrinks_ends_in_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
