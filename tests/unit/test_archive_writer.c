/* The writer that the converter and importers share, without any logs. */
#include "convert/writer/writer.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <signal.h>
#include <sys/resource.h>

static struct archive_writer *open_writer(const char *folder, uint64_t longest_lane) {
    struct archive_plan plan = {"importer", 1000000, true, 3, longest_lane};
    struct archive_writer *writer = archive_writer_open(folder, plan, &(struct error){0});
    check(writer);
    return writer;
}

static OTF2_RegionRef define_solver(struct archive_writer *writer) {
    return define_region(writer, "_Z5solvev", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_FUNCTION,
                         &(struct source_line){.file = (char[]){"solve.cpp"}, .line = 7});
}

/* A stream comes between the two main threads, and rank 1's clock is 1000 ticks behind. */
static void write_run(struct archive_writer *writer) {
    define_rank(writer, "first", define_node(writer, "host"));
    define_rank(writer, "second", define_node(writer, "host"));
    define_node_cores(writer, define_node(writer, "host"), 8);
    struct new_lane *sender = define_lane(writer, "main", 0, false);
    struct new_lane *stream = define_lane(writer, "stream", define_device(writer, "GPU", 1), true);
    struct new_lane *receiver = define_lane(writer, "main", 1, false);
    struct new_communicator both = {.name = define_string(writer, "both"),
                                    .paradigm = OTF2_PARADIGM_MPI};
    array_push(&both.members, 0);
    array_push(&both.members, 1);
    OTF2_CommRef world = define_communicator(writer, both);

    check(lane_open(sender) && lane_open(stream) && lane_open(receiver));
    lane_add_number(sender, "step", 3);
    lane_write_enter(sender, 0, define_solver(writer));
    check_written(writer, OTF2_EvtWriter_MpiSend(sender->events, NULL, lane_time(sender, 100), 1,
                                                 world, 0, 64));
    lane_write_value(sender, 200, define_counter(writer, "residual"), 0.5);
    lane_write_leave(sender, 150, define_solver(writer));
    lane_write_enter(receiver, 10, define_solver(writer));
    check_written(writer, OTF2_EvtWriter_MpiRecv(receiver->events, NULL, lane_time(receiver, 20), 0,
                                                 world, 0, 64));
    lane_write_leave(receiver, 30, define_solver(writer));
    lane_close(sender, NULL);
    lane_close(stream, NULL);
    lane_close(receiver, (struct lane_offset[]){{0, 1000}, {50, 1000}});
}

TEST(what_is_written_reads_back) {
    const char *folder = path_in(scratch_folder(), "run");
    struct archive_writer *writer = open_writer(folder, 0);
    write_run(writer);
    check(archive_writer_close(writer, NULL, &(struct error){0}));

    struct trace *trace = load_trace(folder, 1);
    const struct definitions *definitions = trace->definitions;
    check_contains(definitions->creator, "importer");
    check_equal(definitions->ticks_per_second, 1000000);
    check_equal(definitions->declared_range.begin, 0);
    check_equal(definitions->declared_range.end,
                1032); /* The reader takes the length as inclusive. */
    check_equal(trace_range(trace).end, 1031);
    check_equal(definitions->nodes.count, 1);
    check_equal(definitions->cores.items[0], 8);
    check_equal(definitions->ranks.count, 2);
    check_equal(rank_of(definitions, lane_at_location(trace, 2)), 1);
    check_equal(definitions->lanes.items[lane_at_location(trace, 1)].kind, LANE_GPU);
    check_equal(definitions->devices.items[0].rank, 1);
    check_equal(definitions->regions.items[region_named(trace, "solve()")].line, 7);
    check_contains(definitions->counters.items[0].name, "residual");
    check_equal(trace_event_count(trace), 7);
    check_equal(trace_message_count(trace), 1);
    close_without_anomalies(trace);
}

/* With small chunks, libotf2 would free its buffer twice. */
TEST(a_full_disk_is_an_error) {
    enum { CALLS = 600000 };
    struct archive_writer *writer =
        open_writer(path_in(scratch_folder(), "run"), 20 * (uint64_t)CALLS);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    struct new_lane *lane = define_lane(
        writer, "main", define_rank(writer, "only", define_node(writer, "host")), false);
    OTF2_RegionRef region = define_solver(writer);
    bool has_opened = lane_open(lane);
    for (uint64_t call = 0; call < CALLS; call++) {
        lane_write_enter(lane, 2 * call, region);
        lane_write_leave(lane, 2 * call + 1, region);
    }
    lane_close(lane, NULL);
    struct error error;
    bool has_closed = archive_writer_close(writer, NULL, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    check(has_opened && !has_closed);
    check_contains(error.message, "too large");
}

TEST(a_folder_that_cannot_be_made_is_an_error) {
    const char *file = path_in(scratch_folder(), "file");
    file_write(file, "x", 1);
    struct error error;
    check(!archive_writer_open(path_in(file, "run"),
                               (struct archive_plan){"importer", 1, false, 0, 0}, &error));
    check_contains(error.message, "cannot write the archive in");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
