/* Messages, their matrix and sizes, and collectives, against the reference. */
#include "tests/support/check.h"
#include "tests/support/reference/reference_validation.h"
#include "tests/support/reference/tables_expected.h"

enum { MESSAGES, BYTES, TIME, TIMED_BYTES };

static bool selects_send(const struct validation *validation, const struct reference_end *send) {
    const struct selection *selection = &validation->selection;
    return range_holds(selection->window, send->time) &&
           rank_set_holds(&selection->ranks, send->sender) &&
           rank_set_holds(&selection->ranks, send->receiver) &&
           reference_filter_keeps_send(&validation->filter, send);
}

static void check_messages(const struct validation *validation) {
    ticks zero = validation->reference->range.begin;
    struct kept_table table = validation_table(validation, "messages", GROUP_BY_NONE);
    size_t row = 0;
    array_each(send, &validation->reference->sends) {
        if (!send->matched || !selects_send(validation, send))
            continue;
        check_equal(table_number(&table, row, "sender"), send->sender);
        check_equal(table_number(&table, row, "receiver"), send->receiver);
        check_equal(table_number(&table, row, "tag"), send->tag);
        check_equal(table_number(&table, row, "bytes"), send->bytes);
        check_equal(table_number(&table, row, "send_s"), send->time - zero);
        check_equal(table_number(&table, row++, "receive_s"), send->received - zero);
    }
    check_equal(table.rows, row);
    kept_table_free(&table);
}

static void add_send(struct expected_row *row, const struct reference_end *send) {
    row->figures[MESSAGES]++;
    row->figures[BYTES] += send->bytes;
    if (send->matched && send->received > send->time) {
        row->figures[TIME] += send->received - send->time;
        row->figures[TIMED_BYTES] += send->bytes;
    }
}

static void check_rates(const struct validation *validation, const struct expected *expected,
                        const struct kept_table *table) {
    for (size_t row = 0; row < table->rows; row++) {
        const uint64_t *figures = expected_for(expected, table, row)->figures;
        check_equal(table_cell(table, row, "time_s")->absent, figures[TIME] == 0);
        check_equal(table_cell(table, row, "rate")->absent, figures[TIME] == 0);
        if (figures[TIME] > 0)
            table_check_real(table, row, "rate",
                             (double)figures[TIMED_BYTES] /
                                 validation_seconds(validation, figures[TIME]));
    }
}

static const struct reference_lane *lane_of_rank(const struct validation *validation,
                                                 uint32_t rank) {
    array_each(lane, &validation->reference->lanes)
        if (lane->location.rank == rank)
            return lane;
    check_failed(__FILE__, __LINE__, "rank %u has no lane", rank);
}

static void check_matrix(const struct validation *validation, enum group_by group_by) {
    struct expected expected = {.keys = {"sender", "receiver"},
                                .figures = {"messages", "bytes", "time_s"}};
    array_each(send, &validation->reference->sends) {
        if (!selects_send(validation, send))
            continue;
        uint64_t key = key_with_number(key_with_number(0, send->sender), send->receiver);
        if (group_by == GROUP_BY_NODE)
            key = key_with_text(
                key_with_text(0, lane_of_rank(validation, send->sender)->location.node),
                lane_of_rank(validation, send->receiver)->location.node);
        add_send(expect_row(&expected, key), send);
    }
    struct kept_table table = validation_table(validation, "matrix", group_by);
    check_rates(validation, &expected, &table);
    uint64_t least_pair = 0;
    for (size_t row = 0; group_by == GROUP_BY_NONE && row < table.rows; row++) {
        uint64_t pair =
            table_number(&table, row, "sender") << 32 | table_number(&table, row, "receiver");
        check(pair >= least_pair);
        least_pair = pair + 1;
    }
    check_and_free(&expected, &table);
}

/* The greatest of 0, 1, 2, 4 and so on that is not above the size. */
static uint64_t class_of(uint64_t bytes) {
    while (bytes & (bytes - 1))
        bytes &= bytes - 1;
    return bytes;
}

static void check_sizes(const struct validation *validation, enum group_by group_by) {
    struct expected expected = {.keys = {validation_owner_column(group_by), "from_bytes"},
                                .figures = {"messages", "bytes", "time_s"}};
    struct map class_by_owner = {0};
    uint64_t messages = 0;
    array_each(send, &validation->reference->sends) {
        if (!selects_send(validation, send))
            continue;
        uint64_t owner = validation_owner_key(lane_of_rank(validation, send->sender), group_by);
        uint64_t own = class_of(send->bytes);
        add_send(expect_row(&expected, key_with_number(owner, own)), send);
        messages++;
        /* Empty classes between two others are rows too. */
        map_add(&class_by_owner, owner, own);
        uint64_t other = map_get(&class_by_owner, owner);
        for (uint64_t between = LARGER(own, other); between > SMALLER(own, other); between /= 2)
            expect_row(&expected, key_with_number(owner, between));
    }
    struct kept_table table = validation_table(validation, "sizes", group_by);
    check_rates(validation, &expected, &table);
    for (size_t row = 0; row < table.rows; row++) {
        check_equal(table_number(&table, row, "below_bytes"),
                    LARGER(2 * table_number(&table, row, "from_bytes"), 1));
        table_check_real(&table, row, "share",
                         (double)table_number(&table, row, "messages") / (double)messages);
    }
    check_and_free(&expected, &table);
    map_free(&class_by_owner);
}

/* For a blocking one, that of the MPI call around it, shown or not, or else its record's instant.
 */
static struct range span_of(const struct validation *validation, const struct reference_lane *lane,
                            const struct reference_collective *collective) {
    if (!collective->blocks)
        return (struct range){collective->started, collective->time};
    if (collective->frame != 0) {
        const struct reference_call *call = reference_call_in(lane, collective->frame);
        if (validation->group_by_name[call->name] == GROUP_MPI)
            return call->span;
    }
    return (struct range){collective->time, collective->time};
}

static uint64_t key_of_collective(uint64_t owner, const struct reference_collective *collective) {
    /* In the order of OTF2_CollectiveOp. */
    static const char *const operations[] = {"barrier",
                                             "broadcast",
                                             "gather",
                                             "gatherv",
                                             "scatter",
                                             "scatterv",
                                             "allgather",
                                             "allgatherv",
                                             "alltoall",
                                             "alltoallv",
                                             "alltoallw",
                                             "allreduce",
                                             "reduce",
                                             "reduce-scatter",
                                             "scan",
                                             "exscan",
                                             "reduce-scatter-block",
                                             "create handle",
                                             "destroy handle",
                                             "allocate",
                                             "deallocate",
                                             "create handle and allocate",
                                             "destroy handle and deallocate"};
    char operation[64];
    check(collective->operation < COUNT_OF(operations));
    snprintf(operation, sizeof operation, "%s%s", collective->blocks ? "" : "non-blocking ",
             operations[collective->operation]);
    return key_with_text(key_with_text(owner, operation),
                         collective->communicator ? collective->communicator : "");
}

static void check_collectives(const struct validation *validation, enum group_by group_by) {
    enum { CALLS, SENT, RECEIVED, TOTAL, LONGEST };
    struct expected expected = {
        .keys = {validation_owner_column(group_by), "operation", "comm"},
        .figures = {"calls", "bytes_sent", "bytes_received", "time_s", "longest_s"}};
    array_each(lane, &validation->lanes) {
        array_each(collective, &lane->reference->collectives) {
            struct range span = span_of(validation, lane->reference, collective);
            if (!validation_overlaps(validation, span))
                continue;
            ticks time = range_overlap(span, validation->selection.window);
            uint64_t key =
                key_of_collective(validation_owner_key(lane->reference, group_by), collective);
            uint64_t *figures = expect_row(&expected, key)->figures;
            figures[CALLS]++;
            figures[SENT] += collective->bytes_sent;
            figures[RECEIVED] += collective->bytes_received;
            figures[TOTAL] += time;
            figures[LONGEST] = LARGER(figures[LONGEST], time);
        }
    }
    struct kept_table table = validation_table(validation, "collectives", group_by);
    check_and_free(&expected, &table);
}

static void check_reports(struct validation *validation) {
    check_messages(validation);
    check_matrix(validation, GROUP_BY_NONE);
    check_matrix(validation, GROUP_BY_NODE);
    check_sizes(validation, GROUP_BY_NONE);
    check_sizes(validation, rng_percent(&validation->rng, 50) ? GROUP_BY_RANK : GROUP_BY_NODE);
    check_collectives(validation, GROUP_BY_NONE);
    check_collectives(validation,
                      rng_percent(&validation->rng, 50) ? GROUP_BY_LANE : GROUP_BY_NODE);
}

int main(void) {
    return validate_main(check_reports);
}
