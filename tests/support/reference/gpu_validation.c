#include "tests/support/reference/gpu_validation.h"

#include "tests/support/check.h"
#include "tests/support/reference/oracle.h"
#include "tests/support/reference/reference.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"

#include <string.h>

enum { GAPS_CHECKED = 7 };
enum deed_kind { DEED_KERNEL, DEED_COPY, DEED_MPI };

struct deed {
    enum deed_kind kind;
    struct range span;
    uint32_t lane;
    const char *name;
    uint64_t bytes;
};

struct validation {
    const struct trace *trace;
    ARRAY(struct deed) deeds;
    struct range whole;
    struct selection selection;
    uint32_t copy_lane; /* While a location is read. */
    size_t oldest_copy;
};

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static void add_calls(struct validation *validation, const struct reference *reference,
                      const struct reference_lane *lane) {
    uint32_t own = lane_at_location(validation->trace, lane->location.id);
    array_each(call, &lane->calls) {
        if (call->name == NONE)
            continue;
        const char *name = reference->names.items[call->name];
        bool is_kernel = !starts_with(name, "!$omp") || starts_with(name, "!$omp target @") ||
                         starts_with(name, "!$omp targetmap");
        if (lane->location.is_gpu && is_kernel)
            array_push(&validation->deeds, (struct deed){DEED_KERNEL, call->span, own, name, 0});
        else if (!lane->location.is_gpu && starts_with(name, "MPI_"))
            array_push(&validation->deeds, (struct deed){DEED_MPI, call->span, own, name, 0});
    }
}

static void add_copy(void *context, const struct oracle_event *event) {
    struct validation *validation = context;
    const char *name = event->name ? event->name : "";
    if (strcmp(name, "RmaPut") == 0 || strcmp(name, "RmaGet") == 0)
        array_push(&validation->deeds,
                   (struct deed){
                       DEED_COPY, {event->time, 0}, validation->copy_lane, "", event->fields[2]});
    else if (strcmp(name, "RmaOpCompleteBlocking") == 0 &&
             validation->oldest_copy < validation->deeds.count)
        validation->deeds.items[validation->oldest_copy++].span.end = event->time;
}

/* What a deed is to the row at hand. It may be several. */
enum role { OWN_KERNEL, OWN_COPY, DEVICE_KERNEL, RANK_MPI, ROLES };

struct edge {
    ticks time;
    enum role role;
    int change;
};

typedef ARRAY(struct edge) edge_list;

struct answer {
    uint64_t counts[ROLES];
    uint64_t bytes;
    ticks kernel, copy, idle, copy_overlap, mpi_overlap;
    ARRAY(struct range) gaps;
};

static bool is_in_window(const struct validation *validation, const struct deed *deed) {
    return range_overlap(deed->span, validation->selection.window) > 0 ||
           range_holds(validation->selection.window, deed->span.begin);
}

static edge_list find_edges(const struct validation *validation, const struct target *row,
                            struct answer *answer) {
    const struct lane *lanes = validation->trace->definitions->lanes.items;
    edge_list edges = {0};
    array_each(deed, &validation->deeds) {
        bool is_own =
            deed->lane >= row->first_lane && deed->lane < row->first_lane + row->lane_count;
        const bool plays[ROLES] = {
            deed->kind == DEED_KERNEL && is_own, deed->kind == DEED_COPY && is_own,
            deed->kind == DEED_KERNEL && lanes[deed->lane].device == lanes[row->first_lane].device,
            deed->kind == DEED_MPI && lanes[deed->lane].rank == lanes[row->first_lane].rank};
        for (enum role role = 0; role < ROLES; role++) {
            if (!plays[role] || !is_in_window(validation, deed))
                continue;
            answer->counts[role]++;
            answer->bytes += deed->bytes;
            array_push(&edges, (struct edge){deed->span.begin, role, 1});
            array_push(&edges, (struct edge){deed->span.end, role, -1});
        }
    }
    array_push(&edges, (struct edge){validation->whole.end, ROLES - 1, 0});
    array_sort(&edges, compare_uint64);
    return edges;
}

static struct answer work_out(const struct validation *validation, const struct target *row) {
    struct answer answer = {0};
    edge_list edges = find_edges(validation, row, &answer);
    int open[ROLES] = {0};
    ticks now = validation->whole.begin;
    bool in_gap = false;
    array_each(edge, &edges) {
        ticks time = range_overlap((struct range){now, edge->time}, validation->selection.window);
        answer.kernel += open[OWN_KERNEL] ? time : 0;
        answer.copy += open[OWN_COPY] ? time : 0;
        answer.copy_overlap += open[OWN_COPY] && open[DEVICE_KERNEL] ? time : 0;
        answer.mpi_overlap += open[OWN_KERNEL] && open[RANK_MPI] ? time : 0;
        if (time > 0 && !open[OWN_KERNEL] && !open[OWN_COPY]) {
            ticks begin = LARGER(now, validation->selection.window.begin);
            if (!in_gap)
                array_push(&answer.gaps, (struct range){begin, begin});
            array_last(&answer.gaps)->end += time;
            answer.idle += time;
            in_gap = true;
        }
        in_gap &= edge->role > OWN_COPY;
        open[edge->role] += edge->change;
        now = edge->time;
    }
    array_free(&edges);
    return answer;
}

static void check_row(const struct kept_table *table, size_t row, const struct answer *answer) {
    check_equal(table_number(table, row, "kernels"), answer->counts[OWN_KERNEL]);
    check_equal(table_number(table, row, "copies"), answer->counts[OWN_COPY]);
    check_equal(table_number(table, row, "copy_bytes"), answer->bytes);
    check_equal(table_number(table, row, "kernel_s"), answer->kernel);
    check_equal(table_number(table, row, "copy_s"), answer->copy);
    check_equal(table_number(table, row, "idle_s"), answer->idle);
    check_equal(table_number(table, row, "copy_overlap_s"), answer->copy_overlap);
    check_equal(table_number(table, row, "mpi_overlap_s"), answer->mpi_overlap);
}

static void validate_streams(const struct validation *validation, enum group_by group_by) {
    struct report_request request = {
        .trace = validation->trace, .selection = &validation->selection, .group_by = group_by};
    struct kept_table table = table_keep("gpu", &request);
    request.top = GAPS_CHECKED;
    struct kept_table gaps = table_keep("gpu-gaps", &request);
    ARRAY(ticks) lengths = {0};
    size_t streams = 0;
    for (size_t row = 0; row < table.rows; row++) {
        struct answer answer = work_out(validation, &table.targets.items[row]);
        check_row(&table, row, &answer);
        streams += table.targets.items[row].lane_count;
        array_each(gap, &answer.gaps)
            array_push(&lengths, range_length(*gap));
        array_free(&answer.gaps);
    }
    check_equal(streams, definitions_count_lanes(validation->trace->definitions, LANE_GPU));
    check_equal(gaps.total, lengths.count);
    check_equal(gaps.rows, SMALLER(lengths.count, GAPS_CHECKED));
    array_sort(&lengths, compare_uint64);
    for (size_t row = 0; row < SMALLER(gaps.rows, lengths.count); row++)
        check_equal(table_number(&gaps, row, "duration_s"), lengths.items[lengths.count - 1 - row]);
    array_free(&lengths);
    kept_table_free(&gaps);
    kept_table_free(&table);
}

struct kernel_sums {
    uint64_t calls;
    ticks total, shortest, longest;
};

static void validate_kernels(const struct validation *validation) {
    struct report_request request = {.trace = validation->trace,
                                     .selection = &validation->selection};
    struct kept_table table = table_keep("kernels", &request);
    struct kernel_sums *sums = memory_new(table.rows, sizeof *sums);
    struct map row_by_name = {0};
    for (size_t row = 0; row < table.rows; row++) {
        const char *name = table_cell(&table, row, "kernel")->text;
        map_put(&row_by_name, hash_bytes(name, strlen(name), 0), row);
    }
    array_each(deed, &validation->deeds) {
        if (deed->kind != DEED_KERNEL || !is_in_window(validation, deed))
            continue;
        uint64_t row = map_get(&row_by_name, hash_bytes(deed->name, strlen(deed->name), 0));
        check(row < table.rows);
        ticks time = range_overlap(deed->span, validation->selection.window);
        sums[row].shortest = sums[row].calls++ ? SMALLER(sums[row].shortest, time) : time;
        sums[row].longest = LARGER(sums[row].longest, time);
        sums[row].total += time;
    }
    for (size_t row = 0; row < table.rows; row++) {
        check_equal(table_number(&table, row, "calls"), sums[row].calls);
        check_equal(table_number(&table, row, "total_s"), sums[row].total);
        check_equal(table_number(&table, row, "min_s"), sums[row].shortest);
        check_equal(table_number(&table, row, "max_s"), sums[row].longest);
    }
    struct kept_table tree = table_keep("calltree", &request);
    for (size_t row = 0; row < tree.rows; row++) {
        const char *path = table_cell(&tree, row, "path")->text;
        uint64_t kernel = map_remove(&row_by_name, hash_bytes(path, strlen(path), 0));
        if (kernel >= table.rows)
            continue;
        check_equal(table_number(&tree, row, "calls"), sums[kernel].calls);
        check_equal(table_number(&tree, row, "inclusive_s"), sums[kernel].total);
    }
    check_equal(row_by_name.count, 0);
    kept_table_free(&tree);
    map_free(&row_by_name);
    free(sums);
    kept_table_free(&table);
}

void validate_gpu_reports(const struct trace *trace, const char *anchor, uint64_t copy_location,
                          struct rng *rng, unsigned windows) {
    struct reference reference = reference_read(anchor);
    struct validation validation = {.trace = trace,
                                    .whole = {reference.range.begin, reference.range.end - 1},
                                    .selection.window = ALL_TIME};
    OTF2_Reader *reader = oracle_open(anchor);
    array_each(lane, &reference.lanes) {
        add_calls(&validation, &reference, lane);
        validation.copy_lane =
            lane_at_location(trace, lane->location.is_gpu ? lane->location.id : copy_location);
        validation.oldest_copy = validation.deeds.count;
        oracle_read(reader, anchor, lane->location.id, add_copy, &validation);
    }
    OTF2_Reader_Close(reader);
    for (unsigned i = 0; i <= windows; i++) {
        validate_streams(&validation, GROUP_BY_NONE);
        validate_streams(&validation, GROUP_BY_DEVICE);
        validate_kernels(&validation);
        ticks one = reference.range.begin + rng_bits(rng) % range_length(reference.range);
        ticks other = reference.range.begin + rng_bits(rng) % range_length(reference.range);
        validation.selection.window = (struct range){SMALLER(one, other), LARGER(one, other) + 1};
    }
    array_free(&validation.deeds);
    reference_free(&reference);
}
