/* Runs that did not finish: known answers, random endings against a slow twin, and real runs. */
#include "analysis/hang/standstill.h"
#include "analysis/hang/standstill_findings.h"
#include "export/cut/cut.h"
#include "otf2/events/call_hints.h"
#include "tests/support/check.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/scribe.h"

#include <unistd.h>

enum { PEER_ATTRIBUTE, COMMUNICATOR_ATTRIBUTE, LATE = 100000 };

static const struct selection everything = {.window = {0, UINT64_MAX}};

/* Every rank is in main from 0, and has left MPI_Init at 2. */
static struct scribe *start_run(uint32_t ranks) {
    struct scribe *scribe = scribe_new(ranks);
    uint32_t peer = scribe_string(scribe, "peer");
    uint32_t communicator = scribe_string(scribe, "communicator");
    OTF2_GlobalDefWriter *definitions = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteAttribute(definitions, PEER_ATTRIBUTE, peer, peer, OTF2_TYPE_INT32);
    OTF2_GlobalDefWriter_WriteAttribute(definitions, COMMUNICATOR_ATTRIBUTE, communicator,
                                        communicator, OTF2_TYPE_COMM);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        scribe_enter(scribe, rank, 0, "main");
        scribe_call(scribe, rank, 1, 2, "MPI_Init");
    }
    return scribe;
}

static void finish(struct scribe *scribe, uint32_t rank, ticks time) {
    scribe_call(scribe, rank, time, time + 1, "MPI_Finalize");
    scribe_leave(scribe, rank, time + 2, "main");
}

static void enter_with(struct scribe *scribe, uint32_t rank, ticks time, const char *region,
                       uint32_t attribute, int value) {
    OTF2_AttributeList *list = OTF2_AttributeList_New();
    if (attribute == PEER_ATTRIBUTE)
        OTF2_AttributeList_AddInt32(list, attribute, value);
    else
        OTF2_AttributeList_AddCommRef(list, attribute, (uint32_t)value);
    OTF2_EvtWriter_Enter(scribe_events(scribe, rank), list, time, scribe_region(scribe, region));
    OTF2_AttributeList_Delete(list);
}

static void stand_in_send(struct scribe *scribe, uint32_t location, ticks time, uint32_t receiver) {
    scribe_enter(scribe, location, time, "MPI_Send");
    scribe_send(scribe, location, time, receiver, 7, 8);
}

static void pass_message(struct scribe *scribe, uint32_t sender, uint32_t receiver, ticks time) {
    stand_in_send(scribe, sender, time, receiver);
    scribe_leave(scribe, sender, time + 1, "MPI_Send");
    scribe_enter(scribe, receiver, time, "MPI_Recv");
    scribe_receive(scribe, receiver, time + 1, sender, 7, 8);
    scribe_leave(scribe, receiver, time + 1, "MPI_Recv");
}

static void collective(struct scribe *scribe, uint32_t rank, ticks time, const char *region,
                       uint32_t communicator) {
    scribe_enter(scribe, rank, time, region);
    OTF2_EvtWriter_MpiCollectiveEnd(scribe_events(scribe, rank), NULL, time + 1,
                                    OTF2_COLLECTIVE_OP_BARRIER, communicator, NONE, 0, 0);
    scribe_leave(scribe, rank, time + 1, region);
}

static void start_send(struct scribe *scribe, uint32_t rank, ticks time, uint32_t receiver,
                       uint64_t request) {
    scribe_enter(scribe, rank, time, "MPI_Isend");
    OTF2_EvtWriter_MpiIsend(scribe_events(scribe, rank), NULL, time, receiver, COMM_WORLD, 7, 8,
                            request);
    scribe_leave(scribe, rank, time, "MPI_Isend");
}

static void post_receive(struct scribe *scribe, uint32_t rank, ticks time, int source) {
    enter_with(scribe, rank, time, "MPI_Irecv", PEER_ATTRIBUTE, source);
    OTF2_EvtWriter_MpiIrecvRequest(scribe_events(scribe, rank), NULL, time, 99);
    scribe_leave(scribe, rank, time, "MPI_Irecv");
}

/* `rows` has "ranks|state|waits_for|note;" for each, and `titles` the findings' in a row. */
static void check_trace(struct trace *trace, const char *rows, const char *titles) {
    struct kept_table table = table_keep(
        "standstill", &(struct report_request){.trace = trace, .selection = &everything});
    buffer text = {0};
    for (size_t row = 0; row < table.rows; row++)
        buffer_format(&text, "%s|%s|%s|%s;", table_text(&table, row, "ranks"),
                      table_text(&table, row, "state"), table_text(&table, row, "waits_for"),
                      table_text(&table, row, "note"));
    assert_string_equal(buffer_text(&text), rows);
    buffer_clear(&text);
    standstill_findings findings = standstill_findings_new(trace, &(ticks){0}, NULL);
    array_each(finding, &findings)
        buffer_format(&text, "%s%s", text.count ? " " : "", finding->title);
    assert_string_equal(buffer_text(&text), titles);
    standstill_findings_free(&findings);
    array_free(&text);
    table_free(&table);
    trace_close(trace);
}

static void check_run(struct scribe *scribe, const char *rows, const char *titles) {
    check_trace(scribe_load(scribe), rows, titles);
}

TEST(two_sends_to_each_other_are_a_deadlock_while_others_go_on) {
    struct scribe *scribe = start_run(3);
    stand_in_send(scribe, 0, 10, 1);
    stand_in_send(scribe, 1, 20, 0);
    scribe_enter(scribe, 2, 50, "solve");
    check_run(scribe, "0-1|waiting|0-1|deadlock: 0 > 1 > 0;2|busy||;",
              "Deadlock: rank 0 waits for rank 1 in MPI_Send, and rank 1 for rank 0.");
}

TEST(a_posted_receive_leaves_the_deadlock_unproven) {
    struct scribe *scribe = start_run(2);
    post_receive(scribe, 1, 5, -1);
    stand_in_send(scribe, 0, 10, 1);
    stand_in_send(scribe, 1, 20, 0);
    check_run(scribe, "0-1|waiting|0-1|possibly a deadlock: 0 > 1 > 0;",
              "Possibly a deadlock: rank 0 waits for rank 1 in MPI_Send, and rank 1 for rank 0.");
}

TEST(a_send_that_was_received_waits_for_nobody) {
    struct scribe *scribe = start_run(2);
    stand_in_send(scribe, 0, 10, 1);
    scribe_receive(scribe, 1, 15, 0, 7, 8);
    stand_in_send(scribe, 1, 20, 0);
    check_run(scribe, "0-1|waiting|0|;",
              "Rank 1 waits in MPI_Send for rank 0, which stands in main > MPI_Send.");
}

TEST(receives_name_no_source_without_an_attribute) {
    struct scribe *scribe = start_run(3);
    scribe_enter(scribe, 0, 10, "MPI_Recv");
    enter_with(scribe, 1, 10, "MPI_Recv", PEER_ATTRIBUTE, -2);
    finish(scribe, 2, 30);
    check_run(scribe, "0-1|waiting|any rank|deadlock;2|finished||;",
              "Deadlock: every rank that has not finished stands in a blocking MPI call.");

    scribe = start_run(2);
    enter_with(scribe, 0, 10, "MPI_Recv", PEER_ATTRIBUTE, 2);
    scribe_enter(scribe, 1, 20, "solve");
    check_run(scribe, "0|waiting|any rank|;1|busy||;",
              "Rank 0 waits in MPI_Recv for a message from any rank.");
}

TEST(a_receive_and_finalize_can_make_a_cycle) {
    struct scribe *scribe = start_run(2);
    enter_with(scribe, 0, 10, "mpi_recv_", PEER_ATTRIBUTE, 1);
    scribe_enter(scribe, 1, 20, "MPI_Finalize");
    check_run(scribe, "0|waiting|1|deadlock: 0 > 1 > 0;1|waiting|0|deadlock: 0 > 1 > 0;",
              "Deadlock: rank 0 waits for rank 1 in mpi_recv_, and rank 1 for rank 0 in "
              "MPI_Finalize.");
}

TEST(the_usual_source_is_only_probable) {
    struct scribe *scribe = start_run(2);
    for (uint32_t i = 0; i < 4; i++)
        pass_message(scribe, i % 2, 1 - i % 2, 10 + 5 * i);
    scribe_enter(scribe, 0, 50, "MPI_Recv");
    scribe_enter(scribe, 1, 50, "MPI_Recv");
    check_run(scribe, "0-1|waiting|probably 0-1|deadlock, probably 0 > 1 > 0;",
              "Deadlock: rank 0 probably waits for rank 1 in MPI_Recv, and rank 1 for rank 0.");
}

TEST(a_message_that_is_not_taken_is_pointed_out) {
    struct scribe *scribe = start_run(2);
    stand_in_send(scribe, 0, 10, 1);
    scribe_enter(scribe, 1, 20, "MPI_Recv");
    check_run(scribe,
              "0|waiting|1|possibly a deadlock;"
              "1|waiting|any rank|possibly a deadlock; 1 has not taken tag 7 from 0;",
              "Possibly a deadlock: every rank stands in a blocking MPI call. "
              "Rank 0 waits in MPI_Send for rank 1, which stands in main > MPI_Recv.");
}

static struct scribe *wait_for_two_sends(const char *call) {
    struct scribe *scribe = start_run(4);
    start_send(scribe, 0, 5, 3, 1);
    OTF2_EvtWriter_MpiIsendComplete(scribe_events(scribe, 0), NULL, 6, 1);
    start_send(scribe, 0, 7, 1, 2);
    start_send(scribe, 0, 8, 2, 3);
    for (ticks time = 10; time < 1000; time++)
        scribe_call(scribe, 0, time, time, "overlap");
    scribe_enter(scribe, 0, LATE, call);
    stand_in_send(scribe, 1, 20, 0);
    return scribe;
}

TEST(a_wait_names_the_receivers_of_its_open_sends) {
    check_run(
        wait_for_two_sends("MPI_Waitall"),
        "0|waiting|1-2|deadlock: 0 > 1 > 0;1|waiting|0|deadlock: 0 > 1 > 0;2-3|busy||;",
        "Deadlock: rank 0 waits for rank 1 in MPI_Waitall, and rank 1 for rank 0 in MPI_Send.");
    check_run(wait_for_two_sends("MPI_Wait"), "0|waiting|one of 1-2|;1|waiting|0|;2-3|busy||;",
              "Rank 0 waits in MPI_Wait for one of ranks 1-2. Rank 1 waits in MPI_Send for rank 0, "
              "which stands in main > MPI_Wait.");
}

TEST(a_wait_takes_the_source_from_the_call_that_posted) {
    struct scribe *scribe = start_run(2);
    post_receive(scribe, 0, 5, 1);
    scribe_enter(scribe, 0, 10, "MPI_Wait");
    finish(scribe, 1, 20);
    check_run(scribe, "0|waiting|1|deadlock;1|finished||;",
              "Deadlock: every rank that has not finished stands in a blocking MPI call. "
              "Rank 0 waits in MPI_Wait for rank 1, which has finished.");
}

TEST(a_thread_that_uses_mpi_can_still_release_its_rank) {
    struct scribe *scribe = start_run(2);
    uint32_t worker = scribe_thread(scribe, 1);
    uint32_t idle = scribe_thread(scribe, 0);
    stand_in_send(scribe, 0, 10, 1);
    stand_in_send(scribe, 1, 20, 0);
    scribe_enter(scribe, idle, 5, "sleep");
    scribe_enter(scribe, worker, 5, "listen");
    scribe_call(scribe, worker, 6, 7, "MPI_Iprobe");
    check_run(scribe, "0-1|waiting|0-1|;1|busy||;",
              "Ranks 0-1 wait in MPI_Send for ranks 0-1, which stand in main > MPI_Send.");
}

TEST(a_collective_waits_for_those_that_have_not_entered_by_count) {
    struct scribe *scribe = start_run(5);
    for (uint32_t rank = 0; rank < 5; rank++)
        for (ticks i = 0; i < 2000U + (rank == 4); i++)
            collective(scribe, rank, 10 + 2 * i, "MPI_Bcast", COMM_WORLD);
    for (uint32_t rank = 0; rank < 3; rank++)
        scribe_enter(scribe, rank, 5000 + rank, "MPI_Bcast");
    scribe_enter(scribe, 3, 4500, "read_mesh");
    scribe_enter(scribe, 4, 9000, "solve");
    struct trace *trace = scribe_load(scribe);
    standstill_findings findings = standstill_findings_new(trace, &(ticks){0}, NULL);
    check_equal(findings.items[0].lane, 3);
    check_equal(findings.items[0].span.begin, 4500);
    check_equal(findings.items[0].still, 4000);
    assert_string_equal(findings.items[0].explanation,
                        "They stand in main > MPI_Bcast, on MPI_COMM_WORLD, the first of them for "
                        "the last 4 µs of the trace. The run did not finish.");
    standstill_findings_free(&findings);
    check_trace(trace, "0-2|waiting|3|;3|busy||;4|busy||;",
                "Ranks 0-2 wait in MPI_Bcast for rank 3, which stands in main > read_mesh.");
}

/* Rank 0 is in the world, and in a pair with rank 1. */
static struct scribe *start_with_pair(uint32_t *pair) {
    struct scribe *scribe = start_run(3);
    *pair = scribe_communicator(scribe, "pair", (uint64_t[]){0, 1}, 2, 2);
    return scribe;
}

TEST(of_several_communicators_none_is_assumed) {
    uint32_t pair = 0;
    struct scribe *scribe = start_with_pair(&pair);
    scribe_enter(scribe, 0, 10, "MPI_Barrier");
    check_run(scribe, "0|waiting|unknown|;1-2|busy||;",
              "Rank 0 waits in MPI_Barrier; the trace does not say for whom.");

    scribe = start_with_pair(&pair);
    enter_with(scribe, 0, 10, "MPI_Barrier", COMMUNICATOR_ATTRIBUTE, (int)pair);
    enter_with(scribe, 1, 10, "MPI_Barrier", COMMUNICATOR_ATTRIBUTE, COMM_WORLD);
    check_run(scribe, "0-1|waiting|0-2|deadlock: 0 > 1 > 0;2|busy||;",
              "Deadlock: rank 0 waits for rank 1 in MPI_Barrier, and rank 1 for rank 0.");

    scribe = start_with_pair(&pair);
    scribe_enter(scribe, 0, 10, "MPI_Barrier");
    scribe_enter(scribe, 2, 10, "MPI_Barrier");
    check_run(scribe, "0,2|waiting|1|;1|busy||;",
              "Ranks 0,2 wait in MPI_Barrier for rank 1, which stands in main.");

    scribe = start_with_pair(&pair);
    for (uint32_t i = 0; i < 4; i++)
        collective(scribe, i % 2, 10 + 2 * i, "MPI_Barrier", pair);
    scribe_enter(scribe, 0, 30, "MPI_Barrier");
    check_run(scribe, "0|waiting|probably 1|;1-2|busy||;",
              "Rank 0 waits in MPI_Barrier, probably for rank 1, which stands in main.");
}

TEST(a_collective_that_all_have_entered_is_no_deadlock) {
    struct scribe *scribe = start_run(2);
    scribe_enter(scribe, 0, 10, "MPI_Allreduce");
    scribe_enter(scribe, 1, 20, "MPI_Allreduce");
    check_run(scribe, "0-1|waiting||;", "The run did not finish.");
}

TEST(open_calls_alone_are_no_kill) {
    check_run(start_run(2), "", "");

    struct scribe *scribe = start_run(2);
    scribe_enter(scribe, 0, 10, "MPI_Finalize");
    scribe_enter(scribe, 1, 20, "MPI_Finalize");
    check_run(scribe, "", "");

    scribe = start_run(1);
    scribe_enter(scribe, scribe_thread(scribe, 0), 5, "MPI_Recv");
    finish(scribe, 0, 10);
    check_run(scribe, "", "");

    scribe = start_run(1);
    scribe_enter(scribe, 0, 5, "exit");
    OTF2_EvtWriter_ProgramEnd(scribe_events(scribe, 0), NULL, 6, 0);
    check_run(scribe, "", "");

    scribe = start_run(1);
    scribe_enter(scribe, 0, 5, "solve");
    OTF2_EvtWriter_MeasurementOnOff(scribe_events(scribe, 0), NULL, 6, OTF2_MEASUREMENT_OFF);
    check_run(scribe, "", "");

    scribe = start_run(1);
    scribe_enter(scribe, 0, 5, "solve");
    check_run(scribe, "0|busy||;", "The run did not finish.");
}

/* Its last event lies in the part that is cut off. */
static void send_then_lose_the_rest(struct scribe *scribe, uint32_t rank, uint32_t receiver) {
    stand_in_send(scribe, rank, 10, receiver);
    scribe_leave(scribe, rank, 20, "MPI_Send");
}

static void cut_last_event(const char *folder, const char *name) {
    byte_array bytes = file_read(path_in(folder, name));
    file_write(path_in(folder, name), bytes.items, bytes.count - 8);
    array_free(&bytes);
}

TEST(a_cut_or_missing_file_is_no_place_to_stand) {
    struct scribe *scribe = start_run(3);
    stand_in_send(scribe, 0, 10, 1);
    send_then_lose_the_rest(scribe, 1, 0);
    const char *folder = scribe_finish(scribe);
    cut_last_event(folder, "run/1.evt");
    check_equal(unlink(path_in(folder, "run/2.evt")), 0);
    check_trace(load_trace(folder, 2), "0|waiting|1|;1|record ends||;2|no record||;",
                "Rank 0 waits in MPI_Send for rank 1, which has a record that ends in "
                "main > MPI_Send.");

    scribe = start_run(2);
    finish(scribe, 0, 30);
    send_then_lose_the_rest(scribe, 1, 0);
    folder = scribe_finish(scribe);
    cut_last_event(folder, "run/1.evt");
    check_trace(load_trace(folder, 2), "0|finished||;1|record ends||;", "");

    scribe = start_run(2);
    send_then_lose_the_rest(scribe, 0, 1);
    send_then_lose_the_rest(scribe, 1, 0);
    folder = scribe_finish(scribe);
    cut_last_event(folder, "run/0.evt");
    cut_last_event(folder, "run/1.evt");
    check_trace(load_trace(folder, 2), "0-1|record ends||;", "");
}

TEST(a_long_cycle_is_named_in_short) {
    struct scribe *scribe = start_run(40);
    for (uint32_t rank = 0; rank < 40; rank++)
        stand_in_send(scribe, rank, 10, (rank + 1) % 40);
    check_run(scribe, "0-39|waiting|0-39|deadlock: 0 > 1 > 2 > 3 > 4 > ... > 39 > 0;",
              "Deadlock: 40 ranks wait for each other in a cycle, "
              "0 > 1 > 2 > 3 > 4 > ... > 39 > 0.");
}

enum { STEP = 1000, STEPS = 100, RUN = STEP * STEPS };

static struct scribe *start_loop(uint32_t ranks, ticks step, uint32_t steps) {
    struct scribe *scribe = start_run(ranks);
    OTF2_GlobalDefWriter_WriteParameter(scribe_global_definitions(scribe), 0,
                                        scribe_string(scribe, "ended by"),
                                        OTF2_PARAMETER_TYPE_STRING);
    for (ticks time = 10; time < step * steps; time += step) {
        scribe_call(scribe, 0, time, time + step - 30, "solve");
        scribe_call(scribe, 1, time, time + step - 30, "solve");
        pass_message(scribe, 0, 1, time + step - 28);
        pass_message(scribe, 1, 0, time + step - 24);
    }
    return scribe;
}

static void end_by(struct scribe *scribe, uint32_t location, ticks time, const char *ending) {
    OTF2_EvtWriter_ParameterString(scribe_events(scribe, location), NULL, time, 0,
                                   scribe_string(scribe, ending));
}

static void exit_with(struct scribe *scribe, uint32_t rank, ticks time, int status) {
    scribe_leave(scribe, rank, time, "main");
    OTF2_EvtWriter_ProgramBegin(scribe_events(scribe, rank), NULL, time,
                                scribe_string(scribe, "app"), 0, NULL);
    OTF2_EvtWriter_ProgramEnd(scribe_events(scribe, rank), NULL, time, status);
}

TEST(a_failing_exit_before_finalize_is_named) {
    const char *title = "Rank 1 ended by exit with status 3, outside any recorded call.";
    struct scribe *scribe = start_run(2);
    enter_with(scribe, 0, 40, "MPI_Recv", PEER_ATTRIBUTE, 1);
    exit_with(scribe, 1, 20, 3);
    struct trace *trace = scribe_load(scribe);
    const char *cut = path_in(scratch_folder(), "cut");
    check(
        export_cut(trace, &(struct selection){.window = {30, 41}}, cut, NULL, &(struct error){0}));
    check_trace(trace, "0|waiting|1|;1|busy||;", title);
    check_trace(load_trace(cut, 1), "0|waiting|1|;1|busy||;", title);

    scribe = start_run(2);
    exit_with(scribe, 0, 30, 3);
    exit_with(scribe, 1, 20, 3);
    check_run(scribe, "0-1|busy||;", title);

    scribe = start_run(2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        scribe_call(scribe, rank, 10, 11, "MPI_Finalize");
        exit_with(scribe, rank, 20, 3);
    }
    check_run(scribe, "", "");
}

/* The cut has none of the past that the verdict rests on. */
static void check_last_tick(const struct trace *trace, const struct standstill *whole) {
    const char *folder = path_in(scratch_folder(), "cut");
    struct selection last = {.window = {whole->end, whole->end + 1}};
    check(export_cut(trace, &last, folder, NULL, &(struct error){0}));
    struct trace *cut = load_trace(folder, 1);
    struct standstill found = standstill_find(cut, NULL);
    check(found.was_killed);
    check_equal(found.progress, whole->progress);
    check_equal(found.deadlock, whole->deadlock);
    standstill_free(&found);
    trace_close(cut);
}

static void check_progress(struct scribe *scribe, enum run_progress progress,
                           enum deadlock deadlock) {
    struct trace *trace = scribe_load(scribe);
    struct standstill found = standstill_find(trace, NULL);
    check(found.was_killed);
    check_equal(found.progress, progress);
    check_equal(found.deadlock, deadlock);
    check_last_tick(trace, &found);
    standstill_findings findings = standstill_findings_new(trace, &(ticks){0}, NULL);
    check_equal(findings.count > 0, progress == STOOD_STILL);
    standstill_findings_free(&findings);
    standstill_free(&found);
    trace_close(trace);
}

/* Rank 0's message is under way, or has the wrong tag. */
static struct scribe *stand_with_message_under_way(void) {
    struct scribe *scribe = start_loop(2, STEP, STEPS);
    stand_in_send(scribe, 0, RUN, 1);
    scribe_enter(scribe, 1, RUN, "MPI_Recv");
    return scribe;
}

TEST(the_time_of_the_first_kill_tells_progress_from_a_hang) {
    struct scribe *scribe = stand_with_message_under_way();
    end_by(scribe, 0, RUN + 50, "SIGTERM");
    end_by(scribe, 1, 3 * RUN, "SIGTERM");
    check_progress(scribe, MADE_PROGRESS, DEADLOCK_NONE);

    scribe = stand_with_message_under_way();
    end_by(scribe, 0, 3 * RUN, "SIGTERM");
    end_by(scribe, 1, 3 * RUN, "SIGTERM");
    check_progress(scribe, STOOD_STILL, DEADLOCK_POSSIBLE);

    scribe = stand_with_message_under_way();
    end_by(scribe, 0, RUN + 50, "SIGSEGV");
    check_progress(scribe, STOOD_STILL, DEADLOCK_POSSIBLE);
}

TEST(a_kill_without_a_time_proves_no_hang) {
    struct scribe *scribe = stand_with_message_under_way();
    end_by(scribe, 0, RUN, SILENT_ENDING);
    end_by(scribe, 1, RUN, SILENT_ENDING);
    check_progress(scribe, MADE_PROGRESS_TO_LAST_EVENTS, DEADLOCK_NONE);

    check_context("a message with another tag than ever before");
    scribe = start_loop(2, STEP, STEPS);
    scribe_enter(scribe, 0, RUN, "MPI_Send");
    scribe_send(scribe, 0, RUN, 1, 8, 8);
    scribe_enter(scribe, 1, RUN, "MPI_Recv");
    check_progress(scribe, STOOD_STILL, DEADLOCK_POSSIBLE);

    check_context("the OOM killer takes one rank, and the launcher later ends the other");
    scribe = stand_with_message_under_way();
    end_by(scribe, 0, 3 * RUN, "SIGTERM");
    end_by(scribe, 1, RUN, SILENT_ENDING);
    check_progress(scribe, STOOD_STILL, DEADLOCK_NONE);
}

TEST(receives_from_each_other_are_a_deadlock_however_young) {
    const char *const endings[] = {"SIGTERM", SILENT_ENDING};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct scribe *scribe = start_loop(2, STEP, STEPS);
        for (uint32_t rank = 0; rank < 2; rank++) {
            enter_with(scribe, rank, RUN, "MPI_Recv", PEER_ATTRIBUTE, 1 - (int)rank);
            end_by(scribe, rank, RUN, endings[i]);
        }
        check_progress(scribe, STOOD_STILL, DEADLOCK_PROVEN);
    }
}

TEST(sends_to_each_other_are_a_deadlock_only_if_they_last) {
    for (ticks lasts = 0; lasts <= 1; lasts++) {
        struct scribe *scribe = start_loop(2, STEP, STEPS);
        for (uint32_t rank = 0; rank < 2; rank++) {
            stand_in_send(scribe, rank, RUN, 1 - rank);
            end_by(scribe, rank, RUN + 1 + lasts * RUN, "SIGTERM");
        }
        check_progress(scribe, lasts ? STOOD_STILL : MADE_PROGRESS,
                       lasts ? DEADLOCK_PROVEN : DEADLOCK_NONE);
    }
}

TEST(a_long_phase_is_held_against_the_earlier_ones) {
    for (ticks steps_late = 1; steps_late <= 3; steps_late += 2) {
        struct scribe *scribe = start_loop(2, STEP, 2);
        for (uint32_t rank = 0; rank < 2; rank++) {
            scribe_enter(scribe, rank, 2 * STEP + 10, "solve");
            end_by(scribe, rank, (2 + steps_late) * STEP, "SIGTERM");
        }
        check_progress(scribe, steps_late == 1 ? MADE_PROGRESS : STOOD_STILL, DEADLOCK_NONE);
    }
}

TEST(a_long_phase_is_found_far_back) {
    struct scribe *scribe = start_loop(2, STEP, 0);
    for (uint32_t rank = 0; rank < 2; rank++) {
        scribe_call(scribe, rank, 10, RUN, "checkpoint");
        for (ticks time = RUN; time < RUN + 10000; time++)
            scribe_call(scribe, rank, time, time, "solve");
        scribe_enter(scribe, rank, RUN + 10000, "checkpoint");
        end_by(scribe, rank, 2 * RUN, "SIGTERM");
    }
    check_progress(scribe, MADE_PROGRESS, DEADLOCK_NONE);
}

TEST(a_rank_may_wait_while_the_others_exchange_messages) {
    for (int exchanges = 0; exchanges <= 1; exchanges++) {
        struct scribe *scribe = start_loop(3, STEP, exchanges ? STEPS : 1);
        scribe_enter(scribe, 2, 5, "MPI_Recv");
        for (uint32_t rank = 0; rank < 3; rank++) {
            for (ticks time = STEP + 10; !exchanges && rank < 2 && time < RUN; time += STEP)
                scribe_call(scribe, rank, time, time + 100, "spin");
            end_by(scribe, rank, RUN, "SIGTERM");
        }
        check_progress(scribe, exchanges ? MADE_PROGRESS : STOOD_STILL, DEADLOCK_NONE);
    }
}

TEST(polling_in_vain_is_no_progress) {
    struct scribe *scribe = start_loop(2, STEP, STEPS);
    for (uint32_t rank = 0; rank < 2; rank++) {
        for (ticks time = RUN; time < 3 * RUN; time += STEP) {
            scribe_call(scribe, rank, time, time + 10, "MPI_Test");
            scribe_call(scribe, rank, time + 20, time + 30, "back_off");
        }
        end_by(scribe, rank, 3 * RUN, "SIGTERM");
    }
    check_progress(scribe, STOOD_STILL, DEADLOCK_NONE);
}

TEST(a_main_thread_may_wait_for_its_workers) {
    for (ticks hangs = 0; hangs <= 1; hangs++) {
        struct scribe *scribe = start_loop(1, STEP, 0);
        uint32_t worker = scribe_thread(scribe, 0);
        scribe_enter(scribe, 0, 5, "pthread_join");
        for (ticks time = 10; time < RUN; time += STEP)
            scribe_call(scribe, worker, time, time + 100, "solve");
        end_by(scribe, 0, RUN + hangs * RUN, "SIGTERM");
        check_progress(scribe, hangs ? STOOD_STILL : MADE_PROGRESS, DEADLOCK_NONE);
    }
}

enum { MOST_RANKS = 6 };
enum ending { ENDS_BUSY, ENDS_SENDING, ENDS_RECEIVING, ENDS_IN_BARRIER, ENDS_FINISHED, ENDINGS };

struct twin {
    uint32_t ranks;
    enum ending endings[MOST_RANKS];
    uint32_t peers[MOST_RANKS];
};

static struct trace *write_random_run(struct dice *dice, struct twin *twin) {
    twin->ranks = 2 + dice_below(dice, MOST_RANKS - 1);
    struct scribe *scribe = start_run(twin->ranks);
    uint32_t rounds = dice_below(dice, 200);
    for (uint32_t round = 0; round < rounds; round++) {
        pass_message(scribe, round % twin->ranks, (round + 1) % twin->ranks, 10 + 4 * round);
        for (uint32_t rank = 0; rank < twin->ranks; rank++)
            collective(scribe, rank, 12 + 4 * round, "MPI_Barrier", COMM_WORLD);
    }
    for (uint32_t rank = 0; rank < twin->ranks; rank++) {
        enum ending ending = rank ? dice_below(dice, ENDINGS) : 1 + dice_below(dice, 3);
        uint32_t peer = dice_below(dice, twin->ranks);
        twin->endings[rank] = ending;
        twin->peers[rank] = peer;
        if (ending != ENDS_FINISHED) /* At a familiar place, it might only have been killed. */
            scribe_enter(scribe, rank, LATE, "new_phase");
        if (ending == ENDS_SENDING)
            stand_in_send(scribe, rank, LATE, peer);
        else if (ending == ENDS_RECEIVING)
            enter_with(scribe, rank, LATE, "MPI_Recv", PEER_ATTRIBUTE, (int)peer);
        else if (ending == ENDS_FINISHED)
            finish(scribe, rank, LATE);
        else
            scribe_enter(scribe, rank, LATE, ending == ENDS_BUSY ? "solve" : "MPI_Barrier");
    }
    return scribe_load(scribe);
}

static bool twin_is_messaging(const struct twin *twin, uint32_t rank) {
    return twin->endings[rank] == ENDS_SENDING || twin->endings[rank] == ENDS_RECEIVING;
}

/* One bit for each rank. */
static unsigned twin_awaited(const struct twin *twin, uint32_t rank) {
    unsigned absent = 0;
    for (uint32_t other = 0; other < twin->ranks; other++)
        absent |= twin->endings[other] == ENDS_IN_BARRIER ? 0 : 1U << other;
    if (twin->endings[rank] == ENDS_IN_BARRIER)
        return absent;
    return twin_is_messaging(twin, rank) ? 1U << twin->peers[rank] : 0;
}

static bool twin_meets_peer(const struct twin *twin, uint32_t rank) {
    uint32_t peer = twin->peers[rank];
    return twin_is_messaging(twin, rank) && twin_is_messaging(twin, peer) &&
           twin->peers[peer] == rank && twin->endings[peer] != twin->endings[rank];
}

static enum deadlock twin_deadlock(const struct twin *twin) {
    unsigned reached[MOST_RANKS] = {0};
    bool some_are_free = false;
    bool some_meet = false;
    for (uint32_t rank = 0; rank < twin->ranks; rank++) {
        reached[rank] = twin_meets_peer(twin, rank) ? 0 : twin_awaited(twin, rank);
        some_meet |= twin_meets_peer(twin, rank);
        some_are_free |= twin->endings[rank] != ENDS_FINISHED && twin_awaited(twin, rank) == 0;
    }
    for (uint32_t via = 0; via < twin->ranks; via++)
        for (uint32_t rank = 0; rank < twin->ranks; rank++)
            reached[rank] |= reached[rank] >> via & 1 ? reached[via] : 0;
    for (uint32_t rank = 0; rank < twin->ranks; rank++)
        if (reached[rank] >> rank & 1)
            return DEADLOCK_PROVEN;
    if (some_are_free)
        return DEADLOCK_NONE;
    return some_meet ? DEADLOCK_POSSIBLE : DEADLOCK_PROVEN;
}

TEST(random_endings_agree_with_the_twin) {
    for (uint64_t seed = 1; seed <= 200; seed++) {
        check_context("seed %d", (int)seed);
        struct twin twin;
        struct trace *trace = write_random_run(&(struct dice){seed}, &twin);
        struct standstill found = standstill_find(trace, NULL);
        check_equal(found.stands.count, twin.ranks);
        array_each(stand, &found.stands) {
            unsigned awaited = 0;
            if (stand->awaited != NONE)
                array_each(rank, &found.sets.items[stand->awaited].ranks)
                    awaited |= 1U << *rank;
            check_equal(awaited, twin_awaited(&twin, stand->rank));
        }
        check_equal(found.deadlock, twin_deadlock(&twin));
        for (size_t i = 0; i < found.cycle.count; i++) {
            uint32_t next = found.cycle.items[(i + 1) % found.cycle.count];
            check(twin_awaited(&twin, found.cycle.items[i]) >> next & 1);
        }
        standstill_free(&found);
        trace_close(trace);
    }
}

TEST(the_sample_hangs_and_enter_goes_to_the_call) {
    check_trace(load_trace("tests/traces/hung-ring", 2),
                "0,3|waiting|1-2|;1-2|waiting|1-2|deadlock: 1 > 2 > 1;",
                "Deadlock: rank 1 waits for rank 2 in MPI_Send, and rank 2 for rank 1. "
                "Ranks 0,3 wait in MPI_Allreduce for ranks 1-2, which stand in "
                "... > step > rebalance > MPI_Send (rebalance begins at balance.c:42).");
    struct screen *screen = screen_open("tests/traces/hung-ring", 140, 30);
    screen_command(screen, "view standstill");
    check_shows(screen, "deadlock: 1 > 2 > 1");
    screen_type(screen, "<Down><Enter>");
    check_status(screen, "MPI_Send");
    check_status(screen, "rank 1");
    screen_close(screen);
}

static void check_not_killed(const char *anchor) {
    struct trace *trace = trace_open(anchor, 2, &(struct error){0});
    if (!trace)
        return;
    trace_wait(trace, -1);
    standstill_findings findings = standstill_findings_new(trace, &(ticks){0}, NULL);
    check_equal(findings.count, 0);
    standstill_findings_free(&findings);
    trace_close(trace);
}

TEST(no_real_archive_counts_as_killed) {
    for_each_real_trace(check_not_killed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_sends_to_each_other_are_a_deadlock_while_others_go_on),
        cmocka_unit_test(a_posted_receive_leaves_the_deadlock_unproven),
        cmocka_unit_test(a_send_that_was_received_waits_for_nobody),
        cmocka_unit_test(receives_name_no_source_without_an_attribute),
        cmocka_unit_test(a_receive_and_finalize_can_make_a_cycle),
        cmocka_unit_test(the_usual_source_is_only_probable),
        cmocka_unit_test(a_message_that_is_not_taken_is_pointed_out),
        cmocka_unit_test(a_wait_names_the_receivers_of_its_open_sends),
        cmocka_unit_test(a_wait_takes_the_source_from_the_call_that_posted),
        cmocka_unit_test(a_thread_that_uses_mpi_can_still_release_its_rank),
        cmocka_unit_test(a_collective_waits_for_those_that_have_not_entered_by_count),
        cmocka_unit_test(of_several_communicators_none_is_assumed),
        cmocka_unit_test(a_collective_that_all_have_entered_is_no_deadlock),
        cmocka_unit_test(open_calls_alone_are_no_kill),
        cmocka_unit_test(a_cut_or_missing_file_is_no_place_to_stand),
        cmocka_unit_test(a_long_cycle_is_named_in_short),
        cmocka_unit_test(the_time_of_the_first_kill_tells_progress_from_a_hang),
        cmocka_unit_test(a_kill_without_a_time_proves_no_hang),
        cmocka_unit_test(a_failing_exit_before_finalize_is_named),
        cmocka_unit_test(receives_from_each_other_are_a_deadlock_however_young),
        cmocka_unit_test(sends_to_each_other_are_a_deadlock_only_if_they_last),
        cmocka_unit_test(a_long_phase_is_held_against_the_earlier_ones),
        cmocka_unit_test(a_long_phase_is_found_far_back),
        cmocka_unit_test(a_rank_may_wait_while_the_others_exchange_messages),
        cmocka_unit_test(polling_in_vain_is_no_progress),
        cmocka_unit_test(a_main_thread_may_wait_for_its_workers),
        cmocka_unit_test(random_endings_agree_with_the_twin),
        cmocka_unit_test(the_sample_hangs_and_enter_goes_to_the_call),
        cmocka_unit_test(no_real_archive_counts_as_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
