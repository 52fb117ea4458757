/* Our decoder against libotf2's, event by event and field by field. */
#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/oracle.h"
#include "tests/support/rng.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/records.h"
#include "tests/support/writers/trace_writer.h"

#include <errno.h>
#include <inttypes.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* Old archives hold Omp* records. */

enum { SEED = 20, ROUNDS = 200, MAPPED_IDS = 300, LAST_TYPE = OTF2_TYPE_LOCATION_GROUP };
enum { LAST_RECORD_OF_3_0 = 88 };

/* Reads one lane, an event at a time. */
struct reading {
    struct cursor cursor;
    struct batch batch;
    struct record record;
    size_t next;
    ticks latest;
};

static bool records_compared[RECORD_IDS];

static const struct event *next_event(struct reading *reading) {
    if (reading->next == reading->batch.count) {
        reading->next = 0;
        if (!cursor_read(&reading->cursor, &reading->batch))
            return NULL;
    }
    const struct event *event = &reading->batch.events[reading->next++];
    check(record_decode(&reading->record, &reading->batch, event));
    return event;
}

static void check_fields(const struct record *record, const uint64_t *fields, size_t count) {
    check_equal(record->fields.count, count);
    for (size_t i = 0; i < count; i++)
        if (record->fields.items[i] != fields[i])
            check_failed(__FILE__, __LINE__, "field %zu of %s is %" PRIu64 ", not %" PRIu64, i,
                         record->name, record->fields.items[i], fields[i]);
}

static void compare_event(void *context, const struct oracle_event *wanted) {
    struct reading *reading = context;
    const struct record *record = &reading->record;
    const struct event *event = next_event(reading);
    check(event);
    reading->latest = LARGER(reading->latest, wanted->time);
    check_equal(event->time, reading->latest);
    check_equal(record->attributes.count, wanted->attribute_count);
    for (size_t i = 0; i < wanted->attribute_count; i++) {
        check_equal(record->attributes.items[i].id, wanted->attributes[i].id);
        check_equal(record->attributes.items[i].type, wanted->attributes[i].type);
        check_equal(record->attributes.items[i].value, wanted->attributes[i].value);
    }
    if (!wanted->name) {
        check(record->id > LAST_RECORD_OF_3_0);
        return;
    }
    assert_string_equal(record->name, wanted->name);
    check_fields(record, wanted->fields, wanted->field_count);
    records_compared[record->id] = true;
    if (record->id == RECORD_ENTER || record->id == RECORD_LEAVE) {
        const struct archive *archive = reading->batch.translation->archive;
        uint32_t region = map_index(&archive->region_by_id, wanted->fields[0]);
        check_equal(event->region, region == NONE ? REGION_UNDEFINED : region);
        check_equal(event->kind, record->id == RECORD_ENTER ? EVENT_ENTER : EVENT_LEAVE);
    }
}

static void close_reading(struct reading *reading) {
    check(!next_event(reading));
    check_equal(reading->cursor.state, CURSOR_FINISHED);
    cursor_close(&reading->cursor);
    record_free(&reading->record);
}

/* Returns the number of events. */
static uint64_t compare_with_libotf2(const struct archive *archive) {
    OTF2_Reader *reader = oracle_open(archive_path(archive));
    uint64_t events = 0;
    for (uint32_t lane = 0; lane < archive_definitions(archive)->lanes.count; lane++) {
        struct reading reading = {0};
        int failure = cursor_open(&reading.cursor, archive, lane);
        bool has_file = oracle_read(reader, archive_path(archive),
                                    archive_definitions(archive)->lanes.items[lane].location,
                                    compare_event, &reading);
        check_equal(failure, has_file ? 0 : ENOENT);
        events += reading.cursor.events;
        if (has_file)
            close_reading(&reading);
    }
    OTF2_Reader_Close(reader);
    return events;
}

static void check_same_batch(const struct batch *batch, const struct batch *wanted) {
    check_equal(batch->count, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        check_equal(batch->events[i].time, wanted->events[i].time);
        check_equal(batch->events[i].record, wanted->events[i].record);
        check_equal(batch->events[i].attributes, wanted->events[i].attributes);
    }
}

/* The second cursor is sent to the lane's end in between, so that it has nothing to go by. */
static void check_resuming(const struct archive *archive, uint32_t lane, size_t last_offset) {
    struct reading straight = {0};
    struct reading resumed = {0};
    check_equal(cursor_open(&straight.cursor, archive, lane), 0);
    check_equal(cursor_open(&resumed.cursor, archive, lane), 0);
    for (size_t offset = 0; cursor_read(&straight.cursor, &straight.batch);
         offset = straight.cursor.offset) {
        cursor_seek(&resumed.cursor, last_offset, 0);
        check(cursor_read(&resumed.cursor, &resumed.batch));
        cursor_seek(&resumed.cursor, offset, straight.batch.events[0].time);
        check(cursor_read(&resumed.cursor, &resumed.batch));
        check_same_batch(&resumed.batch, &straight.batch);
    }
    cursor_close(&straight.cursor);
    cursor_close(&resumed.cursor);
}

static void check_resuming_everywhere(const struct trace *trace) {
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        const struct tree *tree = index_tree(trace->index, lane);
        if (tree->events > 0)
            check_resuming(trace->archive, lane,
                           tree->leaves.items[tree_leaf_count(tree) - 1].offset);
    }
}

/* Writes records with arbitrary fields. */
struct inventor {
    struct rng rng;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    ticks time;
};

/* Small ids that tables map, numbers of every width, negative ones, and "undefined". */
static uint64_t any_value(struct inventor *inventor) {
    uint64_t bits = rng_bits(&inventor->rng);
    switch (rng_below(&inventor->rng, 6)) {
    case 0:
        return UINT64_MAX;
    case 1:
        return bits;
    case 2:
        return bits >> rng_below(&inventor->rng, 64);
    case 3:
        return bits % 3;
    default:
        return bits % (MAPPED_IDS + 20);
    }
}

static void prepare_event(struct inventor *inventor) {
    inventor->time += 10 * (uint64_t)rng_below(&inventor->rng, 4);
    if (!rng_percent(&inventor->rng, 10))
        return;
    uint64_t count = rng_scale(&inventor->rng, 100);
    for (uint32_t id = 0; id < count; id++) {
        OTF2_Type type = (OTF2_Type)(1 + rng_below(&inventor->rng, LAST_TYPE));
        OTF2_AttributeValue value = {.uint64 = any_value(inventor)};
        check_equal(OTF2_AttributeList_AddAttribute(inventor->attributes, id, type, value), 0);
    }
}

#define WRITE(name, ...)                                                                           \
    prepare_event(inventor);                                                                       \
    check_equal(OTF2_EvtWriter_##name(inventor->writer, inventor->attributes, __VA_ARGS__), 0);
#define ANY(type) (type) any_value(inventor)
#define W0(name) WRITE(name, inventor->time)
#define W1(name, A) WRITE(name, inventor->time, ANY(A))
#define W2(name, A, B) WRITE(name, inventor->time, ANY(A), ANY(B))
#define W3(name, A, B, C) WRITE(name, inventor->time, ANY(A), ANY(B), ANY(C))
#define W4(name, A, B, C, D) WRITE(name, inventor->time, ANY(A), ANY(B), ANY(C), ANY(D))
#define W5(name, A, B, C, D, E) WRITE(name, inventor->time, ANY(A), ANY(B), ANY(C), ANY(D), ANY(E))
#define W6(name, A, B, C, D, E, F)                                                                 \
    WRITE(name, inventor->time, ANY(A), ANY(B), ANY(C), ANY(D), ANY(E), ANY(F))

static void write_every_record(struct inventor *inventor) {
    static const OTF2_Type metric_types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_INT64, OTF2_TYPE_DOUBLE};
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];
    OTF2_StringRef arguments[UINT8_MAX];
    uint8_t count = (uint8_t)(rng_scale(&inventor->rng, UINT8_MAX + 1) - 1);
    for (size_t i = 0; i < count; i++) {
        types[i] = metric_types[i % COUNT_OF(metric_types)];
        values[i].unsigned_int = any_value(inventor);
        arguments[i] = ANY(uint32_t);
    }
    WRITE(Metric, inventor->time, ANY(uint32_t), count, types, values)
    WRITE(ProgramBegin, inventor->time, ANY(uint32_t), count, arguments)
    /* libotf2 miscorrects later times if a flush stops past a clock offset, so none does. */
    WRITE(BufferFlush, inventor->time, inventor->time + 3)
    EACH_PLAIN_RECORD(W0, W1, W2, W3, W4, W5, W6)
}

static void write_tables(struct inventor *inventor, OTF2_DefWriter *writer, OTF2_IdMapMode mode) {
    for (unsigned type = 0; type < ID_TYPES; type++) {
        OTF2_IdMap *map = OTF2_IdMap_Create(mode, MAPPED_IDS);
        for (uint64_t local = 0; local < MAPPED_IDS; local += mode == OTF2_ID_MAP_DENSE ? 1 : 3) {
            /* libotf2 rejects a list in which two attributes have one id. */
            uint64_t global = type == OTF2_MAPPING_ATTRIBUTE ? local + 1000 : any_value(inventor);
            check_equal(OTF2_IdMap_AddIdPair(map, local, global), 0);
        }
        check_equal(OTF2_DefWriter_WriteMappingTable(writer, (uint8_t)type, map), 0);
        OTF2_IdMap_Free(map);
    }
}

/* The offsets lie within the events' times, so that both ends are extrapolated. One piece falls so
 * steeply that time runs backwards. */
static void write_offsets(OTF2_DefWriter *writer, ticks start, size_t count) {
    static const int64_t offsets[] = {-45000000000000000, -44999999999999223, -45000000000000001,
                                      -45000000000040000, -45000000000039995};
    for (size_t i = 0; i < count; i++)
        check_equal(OTF2_DefWriter_WriteClockOffset(writer, start + 30000 * (i + 1), offsets[i], 0),
                    0);
}

static struct trace *load_every_record(void) {
    static const size_t offset_counts[] = {0, 5, 2, 1};
    const ticks start = 1700000000000000000;
    struct trace_writer *writer = trace_writer_new(COUNT_OF(offset_counts));
    for (char name[] = "a"; name[0] <= 'z'; name[0]++)
        trace_writer_region(writer, name);
    struct inventor inventor = {.rng = {SEED}, .attributes = OTF2_AttributeList_New()};
    for (uint32_t rank = 0; rank < COUNT_OF(offset_counts); rank++) {
        OTF2_DefWriter *definitions = trace_writer_local_definitions(writer, rank);
        if (rank > 0)
            write_tables(&inventor, definitions, rank % 2 ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE);
        write_offsets(definitions, start, offset_counts[rank]);
        inventor.writer = trace_writer_events(writer, rank);
        inventor.time = start + 1;
        for (int round = 0; round < ROUNDS; round++)
            write_every_record(&inventor);
    }
    OTF2_AttributeList_Delete(inventor.attributes);
    check_context("seed %d", SEED);
    return trace_writer_load(writer);
}

TEST(every_record_decodes_as_in_libotf2) {
    struct trace *trace = load_every_record();
    enum { RECORD_TYPES = LAST_RECORD_OF_3_0 - RECORD_FIRST_EVENT + 1 };
    check_equal(compare_with_libotf2(trace->archive), 4 * ROUNDS * RECORD_TYPES);
    for (int id = RECORD_FIRST_EVENT; id <= LAST_RECORD_OF_3_0; id++)
        check(records_compared[id]);
    check(array_last(&index_tree(trace->index, 0)->leaves)[-1].offset > TRACE_WRITER_CHUNK_SIZE);
    check(anomaly_count(trace, ANOMALY_TIME_BACKWARDS) > 0);
    trace_close(trace);
}

TEST(a_cursor_resumes_at_any_batch) {
    struct trace *trace = load_every_record();
    check_resuming_everywhere(trace);
    trace_close(trace);
}

static struct trace *load_raw(struct raw_events *raw, struct reading *reading) {
    const char *folder = trace_writer_finish(trace_writer_new(1));
    raw_save(raw, path_in(folder, "run/0.evt"));
    struct trace *trace = load_trace(folder, 1);
    check_equal(cursor_open(&reading->cursor, trace->archive, 0), 0);
    return trace;
}

static void expect_record(struct reading *reading, ticks time, const char *name,
                          const uint64_t *fields, size_t count) {
    const struct event *event = next_event(reading);
    check(event);
    check_equal(event->time, time);
    assert_string_equal(reading->record.name ? reading->record.name : "unknown", name);
    check_fields(&reading->record, fields, count);
}

#define EXPECT(reading, time, name, ...)                                                           \
    expect_record(reading, time, name, (uint64_t[]){__VA_ARGS__},                                  \
                  COUNT_OF(((uint64_t[]){__VA_ARGS__})))

TEST(records_of_version_3_2_decode_in_either_byte_order) {
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct raw_events raw = {.big_endian = big_endian};
        RAW_RECORD(&raw, 1000, RAW_PROBE, 3, 0, 70000, 0x123456789a);
        RAW_RECORD(&raw, 1001, RAW_MRECV, 0x123456789a, 300);
        RAW_RECORD(&raw, 1002, RAW_IMRECV_REQUEST, UINT64_MAX, 0);
        RAW_RECORD(&raw, 1003, RAW_IMRECV, 9, 0x0102030405060708);
        struct reading reading = {0};
        struct trace *trace = load_raw(&raw, &reading);
        EXPECT(&reading, 1000, "MpiProbe", 3, 0, 70000, 0x123456789a);
        EXPECT(&reading, 1001, "MpiMrecv", 0x123456789a, 300);
        EXPECT(&reading, 1002, "MpiImrecvRequest", UINT64_MAX, 0);
        EXPECT(&reading, 1003, "MpiImrecv", 9, 0x0102030405060708);
        close_reading(&reading);
        trace_close(trace);
    }
}

TEST(a_big_endian_chunk_decodes_as_in_libotf2) {
    struct raw_events raw = {.big_endian = true};
    for (uint64_t i = 0; i < 100; i++) {
        raw_time(&raw, 1000 * i + 1);
        RAW_BYTES(&raw, "\x06\x07\x01\x01\x01\x02\x02\x01\x2c", 0); /* Attribute 2: UINT16 300. */
        RAW_BYTES(&raw, "\x0c\x02\x01\x2c", 1);
        RAW_RECORD(&raw, 1000 * i + 500, RAW_SEND, 0, 0, 258, i << 30);
    }
    struct reading reading = {0};
    struct trace *trace = load_raw(&raw, &reading);
    EXPECT(&reading, 1, "Enter", 300);
    check_equal(reading.record.attributes.items[0].value, 300);
    while (next_event(&reading))
        continue;
    close_reading(&reading);
    check_equal(compare_with_libotf2(trace->archive), 200);
    trace_close(trace);
}

TEST(what_later_versions_add_is_skipped) {
    enum { REPEATS = 40 }; /* Enough to be decoded both far from the file's end and near it. */
    struct raw_events raw = {0};
    for (uint64_t i = 0; i < REPEATS; i++) {
        raw_time(&raw, 10 * i); /* Two timestamps in a row. */
        raw_time(&raw, 10 * i + 1);
        RAW_BYTES(&raw, "\x06\x05\x01\x01\x00\x01\x07", 0);
        RAW_BYTES(&raw, "\xc8\x03\x05\x02\x01", 1);
        RAW_BYTES(&raw, "\xff\xff\x02\0\0\0\0\0\0\0\x0c\x0d", 1); /* The long form of a length. */
        RAW_RECORD(&raw, 10 * i + 2, RAW_SEND, 0, 0, 5, 64, 77777);
    }
    struct reading reading = {0};
    struct trace *trace = load_raw(&raw, &reading);
    for (uint64_t i = 0; i < REPEATS; i++) {
        expect_record(&reading, 10 * i + 1, "unknown", NULL, 0);
        check_equal(reading.record.attributes.count, 1);
        expect_record(&reading, 10 * i + 1, "unknown", NULL, 0);
        check_equal(reading.record.attributes.count, 0);
        EXPECT(&reading, 10 * i + 2, "MpiSend", 0, 0, 5, 64);
    }
    close_reading(&reading);
    trace_close(trace);
}

/* Ids of two and of three bytes, which the fast path has no table for. */
TEST(a_high_local_id_gives_its_own_region) {
    enum { CALLS = 200 };
    static const uint32_t locals[] = {5000, 70000};
    struct trace_writer *trace_writer = trace_writer_new(1);
    OTF2_IdMap *map = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, COUNT_OF(locals));
    trace_writer_region(trace_writer, "unused");
    check_equal(OTF2_IdMap_AddIdPair(map, locals[0], trace_writer_region(trace_writer, "near")), 0);
    check_equal(OTF2_IdMap_AddIdPair(map, locals[1], trace_writer_region(trace_writer, "far")), 0);
    OTF2_DefWriter *definitions = trace_writer_local_definitions(trace_writer, 0);
    check_equal(OTF2_DefWriter_WriteMappingTable(definitions, OTF2_MAPPING_REGION, map), 0);
    OTF2_IdMap_Free(map);
    OTF2_EvtWriter *writer = trace_writer_events(trace_writer, 0);
    for (ticks call = 0; call < CALLS; call++) {
        check_equal(OTF2_EvtWriter_Enter(writer, NULL, 2 * call + 1, locals[call % 2]), 0);
        check_equal(OTF2_EvtWriter_Leave(writer, NULL, 2 * call + 2, locals[call % 2]), 0);
    }
    struct trace *trace = trace_writer_load(trace_writer);
    check_equal(compare_with_libotf2(trace->archive), 2 * CALLS);
    trace_close(trace);
}

static void compare_real_archive(const char *anchor) {
    if (strstr(anchor, "incomplete-anchor-only"))
        return;
    struct trace *trace = load_trace(anchor, 2);
    check_equal(compare_with_libotf2(trace->archive), trace_event_count(trace));
    check_resuming_everywhere(trace);
    struct error error;
    check_equal(trace_check(trace, &error), trace_event_count(trace) > 0);
    trace_close(trace);
}

TEST(real_archives_decode_as_in_libotf2) {
    for_each_real_trace(compare_real_archive);
}

TEST(real_archives_without_events_say_what_is_missing) {
    static const char *const cases[][2] = {
        {"public/incomplete-anchor-only", "traces.def: No such file"},
        {"public/incomplete-no-folder", "8 of 8 event files are missing"},
        {"public/incomplete-otf2-1.1", "8 of 8 event files are missing"},
        {"eztrace/lammps-killed", "the anchor file (*.otf2) is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error = {{0}};
        struct trace *trace = trace_open(real_trace(cases[i][0]), 2, &error);
        if (trace) {
            trace_wait(trace, -1);
            check(!trace_check(trace, &error));
            trace_close(trace);
        }
        check_contains(error.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_decodes_as_in_libotf2),
        cmocka_unit_test(a_cursor_resumes_at_any_batch),
        cmocka_unit_test(records_of_version_3_2_decode_in_either_byte_order),
        cmocka_unit_test(a_big_endian_chunk_decodes_as_in_libotf2),
        cmocka_unit_test(what_later_versions_add_is_skipped),
        cmocka_unit_test(a_high_local_id_gives_its_own_region),
        cmocka_unit_test(real_archives_decode_as_in_libotf2),
        cmocka_unit_test(real_archives_without_events_say_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
