/* What must hold of the waits, causes and critical path of every real archive. */
#include "analysis/waits/critical_path.h"
#include "base/text/text.h"
#include "index/mpi/mpi_phases.h"
#include "tests/support/reference/wait_checks.h"
#include "tests/support/selections.h"
#include "tests/support/traces.h"

static void check_path_covers_the_run(const struct trace *trace) {
    struct range covered = check_path_is_unbroken(trace);
    const struct critical_path *path = critical_path_of(diagnosis_of(trace));
    struct mpi_phase finalize = find_mpi_phase(trace->index, LAST_ENTRY_INTO_FINALIZE);
    ticks last_call = 0;
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        const struct tree *tree = index_tree(trace->index, lane);
        last_call = LARGER(last_call, tree->deepest > 0 ? tree_range(tree).end : 0);
    }
    check_equal(covered.end, finalize.lane == NONE ? last_call : finalize.time);
    if (path->segments.count > 0)
        check_equal(covered.begin,
                    tree_range(index_tree(trace->index, path->segments.items[0].lane)).begin);
}

static void check_archive(const char *anchor) {
    struct trace *trace = load_real_trace(anchor, 3);
    if (!trace)
        return;

    check_waits_lie_in_calls(trace);
    const struct wait_gaps *gaps = &diagnosis_of(trace)->log->gaps;
    check_equal(gaps->messages, trace_message_count(trace));
    check_equal(gaps->unmatched_sends, anomaly_count(trace, ANOMALY_UNMATCHED_SEND));
    check_equal(gaps->unmatched_receives, anomaly_count(trace, ANOMALY_UNMATCHED_RECEIVE));
    struct selection part = pick_selection(&(struct rng){trace_event_count(trace)}, trace);
    check_costs_equal_waits(trace, &part);
    check_costs_equal_waits(trace, &(struct selection){.window = ALL_TIME});
    check_path_covers_the_run(trace);
    struct trace *serial = load_trace(anchor, 1);
    check_same_reports(serial, trace, &(struct selection){.window = ALL_TIME});
    trace_close(serial);
    trace_close(trace);
}

TEST(the_invariants_hold_in_every_archive) {
    for_each_real_trace(check_archive);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_invariants_hold_in_every_archive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
