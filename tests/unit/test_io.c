/* I/O: known answers, and random and real traces against brute force through libotf2. */
#include "base/text/text.h"
#include "index/mpi/io.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/glossary.h"
#include "tests/support/reference/oracle.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/rng.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>

enum { MPI_IO, POSIX };
enum { DATA_BY_MPI, DATA_BY_POSIX, OUTPUT, NOT_DEFINED, HANDLES };
enum { READ = OTF2_IO_OPERATION_MODE_READ, WRITE, FLUSH };
enum { BLOCKING, NON_BLOCKING };

/* A tick is a second. */
static struct trace_writer *io_trace_writer(uint32_t ranks) {
    struct trace_writer *trace_writer = trace_writer_new(ranks);
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    trace_writer_set_clock(trace_writer, 1);
    for (int layer = MPI_IO; layer <= POSIX; layer++) {
        uint32_t name = trace_writer_string(trace_writer, layer == POSIX ? "POSIX" : "MPI-IO");
        OTF2_GlobalDefWriter_WriteIoParadigm(writer, (uint8_t)layer, name, name, 0, 0, 0, NULL,
                                             NULL, NULL);
    }
    uint32_t data = trace_writer_string(trace_writer, "/data");
    OTF2_GlobalDefWriter_WriteIoRegularFile(writer, 0, data, 0);
    OTF2_GlobalDefWriter_WriteIoHandle(writer, DATA_BY_MPI, 0, 0, MPI_IO, 0, NONE, NONE);
    OTF2_GlobalDefWriter_WriteIoHandle(writer, DATA_BY_POSIX, 0, 0, POSIX, 0, NONE, DATA_BY_MPI);
    uint32_t output = trace_writer_string(trace_writer, "stdout");
    OTF2_GlobalDefWriter_WriteIoHandle(writer, OUTPUT, output, 55, POSIX, 0, NONE, NONE);
    return trace_writer;
}

static void begin(OTF2_EvtWriter *events, ticks time, uint32_t handle, uint8_t mode, uint32_t flags,
                  uint64_t id) {
    OTF2_EvtWriter_IoOperationBegin(events, NULL, time, handle, mode, flags, 12345, id);
}

static void complete(OTF2_EvtWriter *events, ticks time, uint32_t handle, uint64_t bytes,
                     uint64_t id) {
    OTF2_EvtWriter_IoOperationComplete(events, NULL, time, handle, bytes, id);
}

static void check_rows(const struct trace *trace, struct range window, enum group_by group_by,
                       const char *wanted) {
    struct report_request request = {
        .trace = trace, .selection = &(struct selection){.window = window}, .group_by = group_by};
    check_csv_rows("io", &request, wanted);
}

static struct trace *load_layers(void) {
    struct trace_writer *writer = io_trace_writer(1);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    OTF2_EvtWriter_IoCreateHandle(events, NULL, 0, DATA_BY_MPI, 0, 0, 0);
    begin(events, 10, DATA_BY_MPI, WRITE, BLOCKING, 1);
    OTF2_EvtWriter_IoSeek(events, NULL, 11, DATA_BY_POSIX, 0, 0, 0);
    begin(events, 12, DATA_BY_POSIX, WRITE, BLOCKING, 1);
    complete(events, 16, DATA_BY_POSIX, 1000, 1);
    complete(events, 20, DATA_BY_MPI, 1000, 1);
    begin(events, 20, DATA_BY_MPI, WRITE, BLOCKING, 1);
    complete(events, 50, DATA_BY_MPI, 3000, 1);
    begin(events, 50, OUTPUT, FLUSH, BLOCKING, 1);
    complete(events, 51, OUTPUT, OTF2_UNDEFINED_UINT64, 1);
    OTF2_EvtWriter_IoDuplicateHandle(events, NULL, 60, DATA_BY_POSIX, OUTPUT, 0);
    OTF2_EvtWriter_IoDestroyHandle(events, NULL, 60, DATA_BY_MPI);
    OTF2_EvtWriter_IoDeleteFile(events, NULL, 70, POSIX, 0);
    return trace_writer_load(writer);
}

TEST(layers_are_kept_apart_and_windows_clip) {
    struct trace *trace = load_layers();
    check_rows(trace, ALL_TIME, GROUP_BY_NONE,
               "/data,MPI-IO,write,2,4000,40.000000000,100,0\n"
               "/data,POSIX,write,1,1000,4.000000000,250,0\n"
               "stdout,POSIX,flush,1,,1.000000000,,0\n"
               "/data,MPI-IO,open,1,,,,0\n"
               "/data,MPI-IO,close,1,,,,0\n"
               "/data,POSIX,seek,1,,,,0\n"
               "/data,POSIX,delete,1,,,,0\n"
               "stdout,POSIX,open,1,,,,0\n");
    check_rows(trace, (struct range){15, 20}, GROUP_BY_NONE,
               "/data,MPI-IO,write,1,500,5.000000000,100,0\n"
               "/data,POSIX,write,1,250,1.000000000,250,0\n");
    trace_close(trace);
}

TEST(a_row_points_at_its_longest_operation) {
    struct trace *trace = load_layers();
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    struct kept_table table = table_keep("io", &request);
    struct target target = table.targets.items[0];
    check(target.kind == TARGET_SPAN && target.span.begin == 20 && target.span.end == 50);
    kept_table_free(&table);
    trace_close(trace);
}

TEST(threads_that_share_a_handle_keep_their_own_operations) {
    struct trace_writer *writer = io_trace_writer(1);
    OTF2_EvtWriter *first = trace_writer_events(writer, 0);
    OTF2_EvtWriter *second = trace_writer_events(writer, trace_writer_thread(writer, 0));
    begin(first, 0, OUTPUT, WRITE, BLOCKING, 1);
    begin(second, 1, OUTPUT, WRITE, BLOCKING, 1);
    complete(first, 4, OUTPUT, 40, 1);
    complete(second, 6, OUTPUT, 5, 1);
    /* Each of these ends on the other thread. */
    begin(first, 10, DATA_BY_MPI, READ, NON_BLOCKING, 7);
    complete(second, 12, DATA_BY_MPI, 100, 7);
    begin(second, 13, DATA_BY_MPI, READ, NON_BLOCKING, 7);
    complete(first, 16, DATA_BY_MPI, 300, 7);
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, ALL_TIME, GROUP_BY_LANE,
               "0,0,stdout,POSIX,write,1,40,4.000000000,10,0\n"
               "0,0,/data,MPI-IO,read,1,100,2.000000000,50,0\n"
               "0,1,stdout,POSIX,write,1,5,5.000000000,1,0\n"
               "0,1,/data,MPI-IO,read,1,300,3.000000000,100,0\n");
    trace_close(trace);
}

TEST(broken_operations_invent_no_bytes) {
    struct trace_writer *writer = io_trace_writer(2);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    complete(events, 0, OUTPUT, 999, 1);
    begin(events, 1, OUTPUT, WRITE, NON_BLOCKING, 1);
    OTF2_EvtWriter_IoOperationCancelled(events, NULL, 3, OUTPUT, 1);
    begin(events, 3, OUTPUT, WRITE, BLOCKING, 2);
    complete(events, 4, OUTPUT, OTF2_UNDEFINED_UINT64, 2);
    begin(events, 4, OUTPUT, WRITE, BLOCKING, 3);
    complete(events, 6, OUTPUT, 20, 3);
    begin(events, 6, OUTPUT, 9, BLOCKING, 4);
    complete(events, 7, OUTPUT, 999, 4);
    begin(events, 7, NOT_DEFINED, READ, NON_BLOCKING, 5);
    complete(trace_writer_events(writer, 1), 8, NOT_DEFINED, 999, 5);
    trace_writer_call(writer, 0, 9, 10, "work");
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, ALL_TIME, GROUP_BY_NONE,
               "stdout,POSIX,write,3,20,5.000000000,10,1\n"
               "(undefined),(undefined),read,1,0,3.000000000,,1\n");
    trace_close(trace);
}

TEST(a_corrupt_record_is_damage) {
    const char *folder = trace_writer_finish(io_trace_writer(1));
    struct raw_events raw = {0};
    raw_time(&raw, 0);
    RAW_BYTES(&raw, "\x4b\x02\x01\x02", 1); /* A begin with only its handle. */
    raw_save(&raw, path_in(folder, "run/0.evt"));
    struct trace *trace = load_trace(folder, 1);
    check_equal(anomaly_count(trace, ANOMALY_CORRUPT_FIELDS), 1);
    check(!io_present(trace->index));
    trace_close(trace);
}

struct entry {
    uint32_t lane;
    struct glossary_handle about;
    const char *kind;
    struct range span;
    uint64_t bytes;
    uint64_t handle;
    uint64_t id;
    bool takes_time;
    bool open;
};

/* Every operation, from libotf2. Each must end on the lane where it began. */
struct journal {
    const struct trace *trace;
    struct glossary glossary;
    uint32_t lane;
    ARRAY(struct entry) entries;
};

static void note_end(struct journal *journal, const struct oracle_event *event) {
    bool has_bytes = event->field_count == 3 && event->fields[1] != OTF2_UNDEFINED_UINT64;
    for (size_t i = journal->entries.count; i-- > 0;) {
        struct entry *entry = &journal->entries.items[i];
        if (entry->open && entry->lane == journal->lane && entry->handle == event->fields[0] &&
            entry->id == event->fields[event->field_count - 1]) {
            entry->open = false;
            entry->span.end = event->time;
            entry->bytes = has_bytes ? event->fields[1] : 0;
            return;
        }
    }
}

static void note_event(void *context, const struct oracle_event *event) {
    static const char *const modes[] = {"read", "write", "flush"};
    static const char *const instants[][2] = {{"IoCreateHandle", "open"},
                                              {"IoDuplicateHandle", "open"},
                                              {"IoDestroyHandle", "close"},
                                              {"IoSeek", "seek"},
                                              {"IoDeleteFile", "delete"}};
    struct journal *journal = context;
    const char *name = event->name;
    if (!name || strncmp(name, "Io", 2) != 0)
        return;
    if (strcmp(name, "IoOperationComplete") == 0 || strcmp(name, "IoOperationCancelled") == 0)
        note_end(journal, event);
    struct entry entry = {.lane = journal->lane,
                          .span = {event->time, event->time},
                          .handle = event->fields[strcmp(name, "IoDuplicateHandle") == 0]};
    entry.about = glossary_handle(&journal->glossary, entry.handle);
    for (size_t i = 0; i < COUNT_OF(instants); i++)
        if (strcmp(name, instants[i][0]) == 0)
            entry.kind = instants[i][1];
    if (strcmp(name, "IoDeleteFile") == 0)
        entry.about =
            (struct glossary_handle){glossary_file(&journal->glossary, event->fields[1]),
                                     glossary_layer(&journal->glossary, event->fields[0]), false};
    if (strcmp(name, "IoOperationBegin") == 0) {
        entry.kind = modes[event->fields[1]];
        entry.id = event->fields[4];
        entry.open = entry.takes_time = true;
        entry.span.end = tree_range(index_tree(journal->trace->index, journal->lane)).end;
    }
    if (entry.kind)
        array_push(&journal->entries, entry);
}

static struct journal journal_read(const struct trace *trace, const char *anchor) {
    OTF2_Reader *reader = oracle_open(anchor);
    struct journal journal = {.trace = trace, .glossary = glossary_read(reader)};
    for (; journal.lane < trace->definitions->lanes.count; journal.lane++)
        oracle_read(reader, anchor, trace->definitions->lanes.items[journal.lane].location,
                    note_event, &journal);
    OTF2_Reader_Close(reader);
    return journal;
}

static void journal_free(struct journal *journal) {
    glossary_free(&journal->glossary);
    array_free(&journal->entries);
}

static bool overlaps(const struct entry *entry, struct range window) {
    return range_overlap(entry->span, window) > 0 || range_holds(window, entry->span.begin);
}

static uint64_t bytes_in(const struct entry *entry, struct range window) {
    uint128 length = range_length(entry->span);
    if (length == 0)
        return overlaps(entry, window) ? entry->bytes : 0;
    uint128 before = range_overlap(entry->span, (struct range){0, window.begin});
    uint128 until = range_overlap(entry->span, (struct range){0, window.end});
    return (uint64_t)(entry->bytes * until / length - entry->bytes * before / length);
}

static uint64_t validate_row(const struct journal *journal, const struct kept_table *table,
                             size_t row, struct range window) {
    const char *kind = table_cell(table, row, "operation")->text;
    const char *file = table_cell(table, row, "file")->text;
    const char *layer = table_cell(table, row, "layer")->text;
    uint64_t rank = table_number(table, row, "rank");
    uint64_t count = 0;
    uint64_t bytes = 0;
    ticks time = 0;
    array_each(entry, &journal->entries) {
        if (rank_of(journal->trace->definitions, entry->lane) != rank || !overlaps(entry, window) ||
            strcmp(entry->kind, kind) != 0 || strcmp(entry->about.file, file) != 0 ||
            strcmp(entry->about.layer, layer) != 0)
            continue;
        count++;
        bytes += bytes_in(entry, window);
        time += range_overlap(entry->span, window);
    }
    check_equal(table_number(table, row, "count"), count);
    check_equal(table_number(table, row, "bytes"), bytes);
    check_equal(table_number(table, row, "time_s"), time);
    return count;
}

static void validate_report(const struct journal *journal, struct range window) {
    struct report_request request = {.trace = journal->trace,
                                     .selection = &(struct selection){.window = window},
                                     .group_by = GROUP_BY_RANK};
    struct kept_table table = table_keep("io", &request);
    uint64_t listed = 0;
    uint64_t wanted = 0;
    for (size_t row = 0; row < table.rows; row++)
        listed += validate_row(journal, &table, row, window);
    array_each(entry, &journal->entries)
        wanted += overlaps(entry, window);
    check_equal(listed, wanted);
    kept_table_free(&table);
}

static void validate_bins(const struct journal *journal, uint32_t lane, struct range window) {
    enum { BINS = 23 };
    struct bins bins = bins_of(window, BINS);
    bool marks[BINS] = {0};
    double bytes[BINS] = {0};
    io_mark_bins(journal->trace->index, lane, &bins, marks);
    io_bytes_over_bins(journal->trace->index, lane, &bins, bytes);
    for (uint32_t bin = 0; bin < bins.count; bin++) {
        struct range range = bins_range(&bins, bin);
        bool busy = false;
        uint64_t moved = 0;
        array_each(entry, &journal->entries) {
            if (entry->lane != lane || !overlaps(entry, range))
                continue;
            busy |= entry->takes_time;
            moved += entry->about.has_parent ? 0 : bytes_in(entry, range);
        }
        check_equal(marks[bin], busy);
        check_equal(bytes[bin], moved);
    }
}

/* Ids go round a few slots, so operations overlap without nesting, and some stay open for long. */
static void write_random_lane(OTF2_EvtWriter *events, struct rng *rng) {
    enum { SLOTS = 6 };
    uint32_t open_handles[SLOTS];
    memset(open_handles, 0xff, sizeof open_handles);
    ticks time = 0;
    for (uint64_t left = rng_scale(rng, 4000); left > 0; left--) {
        time += rng_percent(rng, 30) ? 0 : rng_scale(rng, 100);
        uint64_t slot = rng_percent(rng, 95) ? 0 : rng_below(rng, SLOTS);
        uint32_t *handle = &open_handles[slot];
        if (rng_percent(rng, 10)) {
            OTF2_EvtWriter_IoSeek(events, NULL, time, rng_below(rng, HANDLES), 0, 0, 0);
        } else if (*handle == NONE) {
            *handle = rng_below(rng, HANDLES);
            begin(events, time, *handle, (uint8_t)rng_below(rng, 3), slot ? NON_BLOCKING : BLOCKING,
                  slot);
        } else {
            complete(events, time, *handle, rng_scale(rng, 1 << 30), slot);
            *handle = NONE;
        }
    }
}

TEST(random_windows_agree_with_brute_force) {
    enum { RANKS = 3 };
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct rng rng = {seed};
        struct trace_writer *writer = io_trace_writer(RANKS);
        for (uint32_t rank = 0; rank < RANKS; rank++)
            write_random_lane(trace_writer_events(writer, rank), &rng);
        const char *anchor = path_in(trace_writer_finish(writer), "run.otf2");
        struct trace *trace = load_trace(anchor, 1 + seed % 4);
        struct journal journal = journal_read(trace, anchor);
        check(io_present(trace->index));
        for (uint32_t round = 0; round < 30; round++) {
            check_context("seed %u, round %u", (unsigned)seed, round);
            ticks from = rng_below(&rng, trace_range(trace).end);
            struct range window = {from, from + rng_scale(&rng, trace_range(trace).end)};
            validate_report(&journal, window);
            validate_bins(&journal, round % RANKS, window);
        }
        journal_free(&journal);
        trace_close(trace);
    }
}

static size_t real_operations;

static void validate_archive(const char *anchor) {
    if (strstr(anchor, "incomplete-anchor-only"))
        return;
    struct trace *trace = load_trace(anchor, 2);
    struct journal journal = journal_read(trace, anchor);
    struct range whole = trace_range(trace);
    check_equal(io_present(trace->index), journal.entries.count > 0);
    validate_report(&journal, whole);
    validate_report(&journal, (struct range){whole.begin + range_length(whole) / 3,
                                             whole.end - range_length(whole) / 4});
    validate_bins(&journal, 0, whole);
    real_operations += journal.entries.count;
    journal_free(&journal);
    trace_close(trace);
}

TEST(real_archives_agree_with_libotf2) {
    for_each_real_trace(validate_archive);
    check(real_operations > 9000);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_kept_apart_and_windows_clip),
        cmocka_unit_test(a_row_points_at_its_longest_operation),
        cmocka_unit_test(threads_that_share_a_handle_keep_their_own_operations),
        cmocka_unit_test(broken_operations_invent_no_bytes),
        cmocka_unit_test(a_corrupt_record_is_damage),
        cmocka_unit_test(random_windows_agree_with_brute_force),
        cmocka_unit_test(real_archives_agree_with_libotf2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
