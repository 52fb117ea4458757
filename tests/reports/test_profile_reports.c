/* The profile, the call tree and the callers, against the reference. */
#include "tests/support/check.h"
#include "tests/support/reference/reference_validation.h"
#include "tests/support/reference/tables_expected.h"

#include <string.h>

enum { CALLS, INCLUSIVE, EXCLUSIVE };

/* What one lane did with exactly this stack. */
struct visit_sum {
    const struct reference_lane *lane;
    uint32_t path;
    uint64_t calls;
    ticks time;
    ticks overlapped; /* By a kernel that began later. */
};

struct visits {
    ARRAY(struct visit_sum) sums;
    ticks time;
};

enum path_kind { OWN_PATHS, CONTINUED_PATHS };

static uint32_t path_at(const struct validation_lane *lane, uint32_t frame, enum path_kind kind) {
    const struct validation_frame *shown = &lane->frames[frame];
    return kind == CONTINUED_PATHS && shown->path != 0 ? shown->continued : shown->path;
}

/* Overlapping kernels change their path as others end. One that began before the window counts
 * where it is at the window's start. */
static void count_calls_already_open(const struct validation_lane *lane, uint32_t frame,
                                     ticks start, enum path_kind kind, struct visit_sum *by_path) {
    for (; frame != 0; frame = lane->reference->frames.items[frame].outer)
        if (lane->frames[frame].is_listed &&
            reference_call_in(lane->reference, frame)->span.begin < start)
            by_path[path_at(lane, frame, kind)].calls++;
}

static void add_overlapped_time(const struct validation *validation,
                                const struct validation_lane *lane,
                                const struct reference_stretch *stretch,
                                struct visit_sum *by_path) {
    bool is_overlapped = false;
    for (uint32_t frame = stretch->frame; frame != 0;
         frame = lane->reference->frames.items[frame].outer) {
        uint32_t path = lane->frames[frame].path;
        if (!lane->frames[frame].is_listed)
            continue;
        if (is_overlapped)
            by_path[path].overlapped += range_overlap(stretch->range, validation->selection.window);
        is_overlapped = validation->paths.items[path].depth == 1;
    }
}

static bool is_suspended_at(const struct reference_lane *lane, const struct reference_call *call,
                            ticks time) {
    return call->span.begin < time && call->span.end > time &&
           reference_running_time(lane, call, (struct range){time, time + 1}) == 0;
}

static struct visits sum_visits(const struct validation *validation, enum path_kind kind) {
    struct range window = validation->selection.window;
    struct visits visits = {0};
    array_each(lane, &validation->lanes) {
        struct visit_sum *by_path = memory_new(validation->paths.count, sizeof *by_path);
        array_each(call, &lane->reference->calls)
            if (lane->frames[call->frame].is_listed &&
                (range_holds(window, call->span.begin) ||
                 is_suspended_at(lane->reference, call, window.begin)))
                by_path[path_at(lane, call->frame, kind)].calls++;
        array_each(stretch, &lane->reference->stretches) {
            by_path[path_at(lane, stretch->frame, kind)].time +=
                range_overlap(stretch->range, window);
            if (lane->reference->location.is_gpu)
                add_overlapped_time(validation, lane, stretch, by_path);
            if (range_holds(stretch->range, window.begin))
                count_calls_already_open(lane, stretch->frame, window.begin, kind, by_path);
        }
        for (uint32_t path = 1; path < validation->paths.count; path++) {
            struct visit_sum sum = {lane->reference, path, by_path[path].calls, by_path[path].time,
                                    by_path[path].overlapped};
            visits.time += sum.time;
            if (sum.calls > 0 || sum.time + sum.overlapped > 0)
                array_push(&visits.sums, sum);
        }
        free(by_path);
    }
    return visits;
}

/* Adds the cells that name a path's row to an owner's key. */
typedef uint64_t row_namer(const struct validation *validation, uint64_t key, uint32_t path);

static uint64_t by_region(const struct validation *validation, uint64_t key, uint32_t path) {
    return key_with_text(key, validation_name(validation, path));
}

static uint64_t by_group(const struct validation *validation, uint64_t key, uint32_t path) {
    return key_with_text(key, group_names[validation_group(validation, path)]);
}

static uint64_t by_path(const struct validation *validation, uint64_t key, uint32_t path) {
    return key_with_text(key, validation->paths.items[path].text);
}

static uint64_t by_caller_and_callee(const struct validation *validation, uint64_t key,
                                     uint32_t path) {
    return by_region(validation, by_region(validation, key, validation->paths.items[path].caller),
                     path);
}

/* Names can be long and stacks deep, so each path's row is looked up once per owner. */
struct row_finder {
    const struct validation *validation;
    struct expected *expected;
    row_namer *name_row;
    uint64_t owner;
    uint32_t *row_by_path; /* Plus one. */
};

static struct expected_row *row_of(const struct row_finder *finder, uint32_t path) {
    struct expected *expected = finder->expected;
    if (finder->row_by_path[path] == 0) {
        const struct expected_row *row =
            expect_row(expected, finder->name_row(finder->validation, finder->owner, path));
        finder->row_by_path[path] = (uint32_t)(row - expected->rows.items) + 1;
    }
    return &expected->rows.items[finder->row_by_path[path] - 1];
}

/* A stack's time is inclusive time of every row that it has a frame of, once. */
static void add_up(const struct validation *validation, const struct visits *visits,
                   enum group_by group_by, row_namer *name_row, struct expected *expected) {
    struct row_finder finder = {validation, expected, name_row, 0,
                                memory_new(validation->paths.count, sizeof(uint32_t))};
    uint64_t mark = 0;
    array_each(sum, &visits->sums) {
        uint64_t owner = validation_owner_key(sum->lane, group_by);
        if (owner != finder.owner)
            memset(finder.row_by_path, 0, validation->paths.count * sizeof(uint32_t));
        finder.owner = owner;
        row_of(&finder, sum->path)->figures[CALLS] += sum->calls;
        row_of(&finder, sum->path)->figures[EXCLUSIVE] += sum->time;
        mark++;
        bool lists_callers =
            sum->time + sum->overlapped > 0 || (name_row != by_region && name_row != by_group);
        for (uint32_t path = sum->path; lists_callers && path != 0;
             path = validation->paths.items[path].caller) {
            struct expected_row *row = row_of(&finder, path);
            row->figures[INCLUSIVE] += row->mark == mark ? 0 : sum->time + sum->overlapped;
            row->mark = mark;
        }
    }
    free(finder.row_by_path);
}

static void check_shares(const struct kept_table *table, const char *column, ticks whole) {
    for (size_t row = 0; row < table->rows; row++)
        table_check_real(table, row, "share",
                         (double)table_number(table, row, column) / (double)LARGER(whole, 1));
}

static void check_spread_over_ranks(const struct validation *validation,
                                    const struct visits *visits, const struct kept_table *table,
                                    const char *column, row_namer *name_row) {
    struct expected by_rank = {0};
    add_up(validation, visits, GROUP_BY_RANK, name_row, &by_rank);
    index_array ranks = {0};
    for (uint32_t rank = 0; rank < validation->reference->ranks; rank++)
        if (validation_counts_rank(validation, rank))
            array_push(&ranks, rank);
    for (size_t row = 0; row < table->rows; row++) {
        ticks least = UINT64_MAX;
        ticks most = 0;
        uint32_t busiest = NONE;
        array_each(rank, &ranks) {
            uint64_t key = key_with_text(key_with_number(0, *rank), table_text(table, row, column));
            uint32_t index = map_index(&by_rank.row_by_key, key);
            ticks time = index == NONE ? 0 : by_rank.rows.items[index].figures[EXCLUSIVE];
            if (index != NONE && (busiest == NONE || time > most))
                busiest = *rank;
            least = SMALLER(least, time);
            most = LARGER(most, time);
        }
        ticks all = table_number(table, row, "exclusive_s");
        check_equal(table_number(table, row, "min_s"), least);
        check_equal(table_number(table, row, "max_s"), most);
        check_equal(table_number(table, row, "max_rank"), busiest);
        table_check_real(table, row, "mean_s",
                         validation_seconds(validation, all) / (double)ranks.count);
        check(row == 0 || all <= table_number(table, row - 1, "exclusive_s"));
    }
    array_free(&ranks);
    expected_free(&by_rank);
}

static void check_profile(const struct validation *validation, const struct visits *visits,
                          enum group_by group_by) {
    const char *column = group_by == GROUP_BY_GROUP ? "group" : "region";
    row_namer *name_row = group_by == GROUP_BY_GROUP ? by_group : by_region;
    struct expected expected = {.keys = {validation_owner_column(group_by), column},
                                .figures = {"calls", "inclusive_s", "exclusive_s"}};
    add_up(validation, visits, group_by, name_row, &expected);
    struct kept_table table = validation_table(validation, "profile", group_by);
    check_shares(&table, "exclusive_s", visits->time);
    if (group_by == GROUP_BY_NONE || group_by == GROUP_BY_GROUP)
        check_spread_over_ranks(validation, visits, &table, column, name_row);
    check_and_free(&expected, &table);
}

/* Each row follows its caller's, or a row below that; of two siblings, the longer comes first. */
static void check_is_a_tree(const struct kept_table *table) {
    size_t *latest_at_depth = memory_new(table->rows + 1, sizeof *latest_at_depth);
    uint64_t previous_depth = 0;
    for (size_t row = 0; row < table->rows; row++) {
        uint64_t depth = table_number(table, row, "depth");
        check(depth >= 1 && depth <= previous_depth + 1);
        const char *caller = depth > 1 ? table_text(table, latest_at_depth[depth - 1], "path") : "";
        char *path = string_format("%s%s%s", caller, depth > 1 ? " > " : "",
                                   table_text(table, row, "region"));
        check(strcmp(path, table_text(table, row, "path")) == 0);
        free(path);
        if (depth <= previous_depth)
            check(table_number(table, row, "inclusive_s") <=
                  table_number(table, latest_at_depth[depth], "inclusive_s"));
        latest_at_depth[depth] = row;
        previous_depth = depth;
    }
    free(latest_at_depth);
}

static void check_pruned_tree(struct validation *validation, const struct expected *whole) {
    struct report_request request = validation->request;
    request.top = rng_scale(&validation->rng, whole->rows.count + 1);
    struct kept_table table = table_keep("calltree", &request);
    check_equal(table.total, whole->rows.count);
    check_is_a_tree(&table);
    ticks least = UINT64_MAX;
    for (size_t row = 0; row < table.rows; row++) {
        ticks inclusive = expected_for(whole, &table, row)->figures[INCLUSIVE];
        check_equal(table_number(&table, row, "inclusive_s"), inclusive);
        least = SMALLER(least, inclusive);
    }
    size_t longer_left_out = 0;
    array_each(row, &whole->rows)
        longer_left_out += row->figures[INCLUSIVE] > least;
    for (size_t row = 0; row < table.rows; row++)
        longer_left_out -= table_number(&table, row, "inclusive_s") > least;
    check_equal(longer_left_out, 0);
    kept_table_free(&table);
}

static void check_call_tree(struct validation *validation, const struct visits *visits,
                            enum group_by group_by) {
    struct expected expected = {.keys = {validation_owner_column(group_by), "path"},
                                .figures = {"calls", "inclusive_s", "exclusive_s"}};
    add_up(validation, visits, group_by, by_path, &expected);
    struct kept_table table = validation_table(validation, "calltree", group_by);
    check_shares(&table, "inclusive_s", visits->time);
    if (group_by == GROUP_BY_NONE) {
        check_is_a_tree(&table);
        check_pruned_tree(validation, &expected);
    }
    check_and_free(&expected, &table);
}

static bool has_region(const struct kept_table *table, size_t row, const char *name) {
    return strcmp(table_text(table, row, "caller"), name) == 0 ||
           strcmp(table_text(table, row, "callee"), name) == 0;
}

static void check_callers_of_one(const struct validation *validation, const struct kept_table *all,
                                 const struct expected *expected) {
    struct report_request request = validation->request;
    request.subject = validation->reference->names.items[validation->filter.names.items[0]];
    struct kept_table table = table_keep("callers", &request);
    size_t rows = 0;
    for (size_t row = 0; row < all->rows; row++)
        rows += has_region(all, row, request.subject);
    check_equal(table.rows, rows);
    for (size_t row = 0; row < table.rows; row++) {
        const struct expected_row *wanted = expected_for(expected, &table, row);
        check(has_region(&table, row, request.subject));
        check_equal(table_number(&table, row, "calls"), wanted->figures[CALLS]);
        check_equal(table_number(&table, row, "inclusive_s"), wanted->figures[INCLUSIVE]);
    }
    kept_table_free(&table);
}

static void check_callers(const struct validation *validation, const struct visits *visits,
                          enum group_by group_by) {
    struct expected expected = {.keys = {validation_owner_column(group_by), "caller", "callee"},
                                .figures = {"calls", "inclusive_s"}};
    add_up(validation, visits, group_by, by_caller_and_callee, &expected);
    struct kept_table table = validation_table(validation, "callers", group_by);
    check_shares(&table, "inclusive_s", visits->time);
    if (group_by == GROUP_BY_NONE && validation->filter.names.count > 0)
        check_callers_of_one(validation, &table, &expected);
    check_and_free(&expected, &table);
}

static void check_reports(struct validation *validation) {
    static const enum group_by owners[] = {GROUP_BY_RANK, GROUP_BY_LANE, GROUP_BY_NODE};
    const enum group_by groupings[] = {GROUP_BY_NONE,
                                       owners[rng_below(&validation->rng, COUNT_OF(owners))]};
    struct visits visits = sum_visits(validation, OWN_PATHS);
    struct visits continued = sum_visits(validation, CONTINUED_PATHS);
    check_profile(validation, &visits, GROUP_BY_GROUP);
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        check_profile(validation, &visits, groupings[i]);
        check_call_tree(validation, &continued, groupings[i]);
        check_callers(validation, &continued, groupings[i]);
    }
    array_free(&visits.sums);
    array_free(&continued.sums);
}

int main(void) {
    return validate_main(check_reports);
}
