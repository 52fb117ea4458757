/* A damaged archive is an ordinary input: say which file and why, and keep what can be read. */
#include "index/columns.h"
#include "index/totals.h"
#include "load/damage.h"
#include "tests/support/check.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/raw_events.h"
#include "tests/support/scribe.h"
#include "tests/support/traces.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROUNDS = 12, EVENTS_PER_ROUND = 4, EVENTS = ROUNDS * EVENTS_PER_ROUND, STREAM = 2 };
enum { COLUMNS = 40, CORRUPTIONS = 400, SECONDS_UNTIL_HUNG = 300 };

/* libotf2 leaks when it rejects a corrupt anchor or definition, and gives us nothing to free. */
const char *leak_suppressions(void) __asm__("__lsan_default_suppressions");
const char *leak_suppressions(void) {
    return "leak:libopen-trace-format2\nleak:libotf2\n";
}

/* It also asks for 32 GB on a corrupt count, and copes if malloc refuses, as ASan then must. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void) {
    return "allocator_may_return_null=1";
}

static void write_local_definitions(struct scribe *scribe, uint32_t location) {
    OTF2_DefWriter *writer = scribe_local_definitions(scribe, location);
    OTF2_IdMap *map = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 1);
    OTF2_IdMap_AddIdPair(map, 50, 0);
    OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_REGION, map);
    OTF2_IdMap_Free(map);
    OTF2_DefWriter_WriteClockOffset(writer, 0, 5, 0);
    OTF2_DefWriter_WriteClockOffset(writer, 100000, 50, 0);
}

/* Two ranks and a stream, with EVENTS each. */
static const char *write_archive(void) {
    struct scribe *scribe = scribe_new(2);
    scribe_stream(scribe, 1);
    scribe_context(scribe, "sampled", NONE);
    for (ticks time = 100; time <= 100 * ROUNDS; time += 100) {
        for (uint32_t rank = 0; rank < 2; rank++) {
            scribe_enter(scribe, rank, time, "MPI_Sendrecv");
            scribe_send(scribe, rank, time, 1 - rank, 0, 1000);
            scribe_receive(scribe, rank, time + 20, 1 - rank, 0, 1000);
            scribe_leave(scribe, rank, time + 30, "MPI_Sendrecv");
        }
        scribe_copy_begin(scribe, STREAM, time, REGION_COPY_TO_HOST, 1000);
        scribe_call(scribe, STREAM, time + 10, time + 20, "a_kernel");
        scribe_copy_end(scribe, STREAM, time + 30);
    }
    for (uint32_t location = 0; location <= STREAM; location++)
        write_local_definitions(scribe, location);
    return scribe_finish(scribe);
}

/* Replaces the stream and not its descriptor, so that a sanitizer's report still shows. */
struct eavesdropper {
    FILE *real_stderr;
    char *heard;
    size_t size;
};

static void start_listening(struct eavesdropper *eavesdropper) {
    eavesdropper->real_stderr = stderr;
    stderr = open_memstream(&eavesdropper->heard, &eavesdropper->size);
}

/* Returns how many bytes were printed. */
static size_t stop_listening(struct eavesdropper *eavesdropper) {
    fclose(stderr);
    stderr = eavesdropper->real_stderr;
    free(eavesdropper->heard);
    return eavesdropper->size;
}

/* Returns NULL if the trace cannot be opened. */
static struct trace *load_quietly(const char *path, struct error *error) {
    struct eavesdropper eavesdropper;
    start_listening(&eavesdropper);
    struct trace *trace = trace_open(path, 1, error);
    if (trace)
        trace_wait(trace, -1);
    check_equal(stop_listening(&eavesdropper), 0);
    return trace;
}

TEST(the_complaints_of_libotf2_would_be_heard) {
    const char *absent = path_in(scratch_folder(), "absent.otf2");
    struct eavesdropper eavesdropper;
    OTF2_Error_RegisterCallback(NULL, NULL);
    start_listening(&eavesdropper);
    OTF2_Reader *reader = OTF2_Reader_Open(absent);
    check(stop_listening(&eavesdropper) > 0 && !reader);
}

/* Whatever was kept must be consistent, and safe to draw. */
static void query_lane(const struct trace *trace, struct query *query, uint32_t lane) {
    const struct tree *tree = index_tree(trace->index, lane);
    tally_clear(&query->tally);
    totals_in_window(query, lane, ALL_TIME, &query->tally);
    ticks time = 0;
    array_each(total, &query->tally.totals)
        time += total->time;
    check_equal(time, tree->events ? range_length(tree_range(tree)) : 0);

    struct bins bins = bins_of(trace_range(trace), COLUMNS);
    struct sampler *sampler = sampler_new(trace->definitions, bins);
    struct column columns[COLUMNS];
    sampler_add(sampler, query, lane, INNERMOST);
    sampler_finish(sampler, columns);
    sampler_free(sampler);
    for (uint32_t i = 0; i < bins.count; i++) {
        struct call call;
        if (call_at(query, lane, bins_edge(&bins, i), INNERMOST, &call))
            check(range_holds(call.span, bins_edge(&bins, i)));
    }
    for (size_t leaf = 0; leaf < tree_leaf_count(tree); leaf++)
        check(query_replay(query, lane, leaf)->count > 0);
}

static void query_everything(const struct trace *trace) {
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
        query_lane(trace, query, lane);
    query_close(query);
    check(!atomic_load(&trace->index->stale));
}

/* One lane must be damaged. Returns how many events the first has. */
static uint64_t check_damage(const char *folder, enum anomaly_kind kind, const char *file,
                             const char *cause) {
    struct error error;
    struct trace *trace = load_quietly(folder, &error);
    check(trace && trace_check(trace, &error));
    check_equal(damage_count(trace), 1);
    check_equal(anomaly_count(trace, kind), 1);
    buffer lines = {0};
    damage_describe(trace, &lines);
    check_contains(buffer_text(&lines), file);
    check_contains(buffer_text(&lines), cause);
    array_free(&lines);
    query_everything(trace);
    check_equal(index_tree(trace->index, 1)->events, EVENTS);
    uint64_t events = index_tree(trace->index, 0)->events;
    trace_close(trace);
    return events;
}

static void check_refused(const char *path, const char *file, const char *cause) {
    struct error error;
    check(!load_quietly(path, &error));
    check_contains(error.message, file);
    check_contains(error.message, cause);
}

TEST(an_event_file_cut_at_any_byte_keeps_its_whole_events) {
    const char *folder = write_archive();
    const char *file = path_in(folder, "run/0.evt");
    byte_array whole = file_read(file);
    uint64_t kept = 0;
    /* The very last byte is never read. */
    for (size_t size = 0; size < whole.count - 1; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        uint64_t events = check_damage(folder, ANOMALY_CUT_FILE, file, size ? "cut off" : "empty");
        check(events == kept || events == kept + 1);
        kept = events;
    }
    check_equal(kept, EVENTS);
    array_free(&whole);
}

/* Rank 0's file has three chunks. */
static const char *write_long_archive(void) {
    struct scribe *scribe = scribe_new(2);
    for (ticks time = 1; time < 3 * SCRIBE_CHUNK_SIZE / 12; time += 2)
        scribe_call(scribe, 0, time, time + 1, "work");
    for (ticks time = 1; time < EVENTS; time += 2)
        scribe_call(scribe, 1, time, time + 1, "work");
    return scribe_finish(scribe);
}

TEST(damage_near_a_chunk_boundary_is_noticed) {
    const char *folder = write_long_archive();
    const char *file = path_in(folder, "run/0.evt");
    byte_array whole = file_read(file);
    for (size_t size = SCRIBE_CHUNK_SIZE - 40; size < SCRIBE_CHUNK_SIZE + 40; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        check(check_damage(folder, ANOMALY_CUT_FILE, file, "cut off") > SCRIBE_CHUNK_SIZE / 12);
    }
    check_context("a block of zeros, as a crashed file server leaves");
    memset(whole.items + SCRIBE_CHUNK_SIZE + 4096, 0, 4096);
    file_write(file, whole.items, whole.count);
    check(check_damage(folder, ANOMALY_CORRUPT_RECORD, file, "at byte") > SCRIBE_CHUNK_SIZE / 12);
    array_free(&whole);
}

TEST(an_event_file_that_is_missing_or_no_file_leaves_its_lane_empty) {
    const char *folder = write_archive();
    const char *file = path_in(folder, "run/0.evt");
    check_equal(remove(file), 0);
    check_equal(check_damage(folder, ANOMALY_MISSING_FILE, file, "No such file"), 0);
    check_equal(mkdir(file, 0700), 0);
    check_equal(check_damage(folder, ANOMALY_UNREADABLE_FILE, file, "Is a directory"), 0);
    check(remove(file) == 0 && mkfifo(file, 0600) == 0);
    check_equal(check_damage(folder, ANOMALY_UNREADABLE_FILE, file, ""), 0);
}

TEST(a_message_with_corrupt_fields_does_not_end_its_lane) {
    const char *folder = write_archive();
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 10, RAW_SEND, 1, COMM_WORLD);
    RAW_RECORD(&raw, 20, RAW_SEND, 1, COMM_WORLD, 0, 8);
    raw_save(&raw, path_in(folder, "run/0.evt"));
    check_equal(check_damage(folder, ANOMALY_CORRUPT_FIELDS, "run/0.evt", "at byte 27"), 2);
}

/* Returns how many of the corrupt versions were refused, or reported as damaged. */
static int load_corrupted(const char *folder, const char *name, uint64_t seed) {
    const char *file = path_in(folder, name);
    byte_array whole = file_read(file);
    struct dice dice = {seed};
    int noticed = 0;
    for (int i = 0; i < CORRUPTIONS; i++) {
        check_context("%s, seed %llu, round %d", name, (unsigned long long)seed, i);
        uint8_t *bytes = memory_copy(whole.items, whole.count, 1);
        for (uint64_t count = dice_scale(&dice, 8); count > 0; count--)
            bytes[dice_below(&dice, whole.count)] =
                dice_percent(&dice, 10) ? 0xff : (uint8_t)(dice_scale(&dice, 256) - 1);
        file_write(file, bytes, whole.count);
        free(bytes);
        struct error error;
        struct trace *trace = load_quietly(folder, &error);
        noticed += !trace || damage_count(trace) > 0;
        if (trace) {
            query_everything(trace);
            trace_close(trace);
        } else {
            check_contains(error.message, folder);
        }
    }
    file_write(file, whole.items, whole.count);
    array_free(&whole);
    return noticed;
}

TEST(corrupt_bytes_in_any_file_do_no_harm) {
    static const char *const files[] = {"run/0.evt", "run/2.evt", "run/0.def", "run.def",
                                        "run.otf2"};
    const char *chosen = getenv("TVIEW_TEST_SEED");
    const char *folder = write_archive();
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check(load_corrupted(folder, files[i], chosen ? strtoull(chosen, NULL, 10) : 0) > 0);
}

TEST(lost_local_definitions_keep_the_events) {
    const char *folder = write_archive();
    const char *file = path_in(folder, "run/0.def");
    byte_array whole = file_read(file);
    for (size_t size = 0; size < whole.count - 1; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        check_equal(check_damage(folder, ANOMALY_LOST_DEFINITIONS, file, "cut off"), EVENTS);
    }
    array_free(&whole);
    check_equal(remove(file), 0);
    check_equal(check_damage(folder, ANOMALY_LOST_DEFINITIONS, file, "missing"), EVENTS);
}

TEST(lost_global_definitions_are_refused) {
    const char *folder = write_archive();
    const char *file = path_in(folder, "run.def");
    byte_array whole = file_read(file);
    for (size_t size = 0; size < whole.count - 1; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        check_refused(folder, file, "cut off");
    }
    array_free(&whole);
    check_equal(remove(file), 0);
    check_refused(folder, file, "No such file");
    check_equal(mkdir(file, 0700), 0);
    check_refused(folder, file, "Is a directory");
}

/* This is where libotf2 would repeat records for ever. */
TEST(global_definitions_cut_after_their_first_chunk_are_refused) {
    struct scribe *scribe = scribe_new(1);
    for (int i = 0; i < SCRIBE_CHUNK_SIZE / 100; i++) {
        char *name = string_format("%100d", i);
        scribe_region(scribe, name);
        free(name);
    }
    const char *folder = scribe_finish(scribe);
    trace_close(load_trace(folder, 1));
    const char *file = path_in(folder, "run.def");
    byte_array whole = file_read(file);
    for (size_t size = SCRIBE_CHUNK_SIZE - 200; size < SCRIBE_CHUNK_SIZE + 200; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        check_refused(folder, file, "cut off");
    }
    array_free(&whole);
}

TEST(a_cut_anchor_is_refused) {
    const char *file = path_in(write_archive(), "run.otf2");
    byte_array whole = file_read(file);
    for (size_t size = 0; size < whole.count - 2; size++) {
        check_context("%zu bytes", size);
        file_write(file, whole.items, size);
        check_refused(file, file, size == 0 ? "empty" : size < 7 ? "not an OTF2 anchor" : "cut");
    }
    array_free(&whole);
}

TEST(a_folder_needs_exactly_one_anchor) {
    const char *folder = scratch_folder();
    check_refused(path_in(folder, "absent"), "absent", "No such file");
    check_refused(folder, folder, "no OTF2 anchor");
    check_equal(rename(write_archive(), path_in(folder, "first")), 0);
    trace_close(load_trace(folder, 1));
    check_refused(path_in(folder, "first/run.def"), "run.def", "not an OTF2 anchor");
    check_equal(rename(write_archive(), path_in(folder, "second")), 0);
    check_refused(folder, "first/run.otf2", "second/run.otf2");
    check_equal(remove(path_in(folder, "first/run.otf2")), 0);
    check_refused(path_in(folder, "first"), "first", "anchor file (*.otf2) is missing");
}

TEST(a_lane_ends_at_the_stack_limit) {
    struct scribe *scribe = scribe_new(2);
    for (ticks time = 1; time < PATH_MAX_DEPTH + 1000; time++)
        scribe_enter(scribe, 0, time, "recurse");
    for (ticks time = 1; time < EVENTS; time += 2)
        scribe_call(scribe, 1, time, time + 1, "work");
    check_equal(check_damage(scribe_finish(scribe), ANOMALY_STACK_LIMIT, "run/0.evt", "nested"),
                PATH_MAX_DEPTH);
}

TEST(a_trace_without_events_says_so) {
    struct trace *trace = scribe_load(scribe_new(2));
    struct error error;
    check(!trace_check(trace, &error));
    check_contains(error.message, "none has recorded anything");
    trace_close(trace);
}

int main(void) {
    alarm(SECONDS_UNTIL_HUNG);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_complaints_of_libotf2_would_be_heard),
        cmocka_unit_test(an_event_file_cut_at_any_byte_keeps_its_whole_events),
        cmocka_unit_test(damage_near_a_chunk_boundary_is_noticed),
        cmocka_unit_test(an_event_file_that_is_missing_or_no_file_leaves_its_lane_empty),
        cmocka_unit_test(a_message_with_corrupt_fields_does_not_end_its_lane),
        cmocka_unit_test(lost_local_definitions_keep_the_events),
        cmocka_unit_test(lost_global_definitions_are_refused),
        cmocka_unit_test(global_definitions_cut_after_their_first_chunk_are_refused),
        cmocka_unit_test(a_cut_anchor_is_refused),
        cmocka_unit_test(a_folder_needs_exactly_one_anchor),
        cmocka_unit_test(a_lane_ends_at_the_stack_limit),
        cmocka_unit_test(a_trace_without_events_says_so),
        cmocka_unit_test(corrupt_bytes_in_any_file_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
