/* Loading at its limits: cancelled, with very many paths, and with files that are unmapped or
 * change after it. */
#include "index/query/totals.h"
#include "index/tree/build.h"
#include "otf2/archive/contents.h"
#include "tests/support/check.h"
#include "tests/support/writers/trace_writer.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 3, CALLS = 1000 };

static struct index *unbuilt_index(struct archive **archive, size_t byte_limit) {
    struct trace_writer *writer = trace_writer_new(RANKS);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        for (ticks call = 1; call <= CALLS; call++)
            trace_writer_call(writer, rank, 10 * call, 10 * call + 4, "work");
    *archive = archive_open(trace_writer_finish(writer), &(struct error){0});
    check(*archive != NULL);
    mappings_free((*archive)->mappings);
    (*archive)->mappings = mappings_new(RANKS, byte_limit);
    return index_new(*archive);
}

static size_t mapped_event_files(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    check(maps != NULL);
    size_t count = 0;
    for (char line[4096]; fgets(line, sizeof line, maps);)
        count += strstr(line, ".evt") != NULL;
    fclose(maps);
    return count;
}

/* The window's edges lie inside leaves, so the file is needed. */
static ticks time_in_calls(struct index *index, uint32_t lane) {
    struct query *query = query_open(index, NULL);
    struct path_totals totals = {0};
    totals_in_window(query, lane, (struct range){22, 122}, &totals);
    ticks time = 0;
    array_each(total, &totals.totals)
        time += total->path == PATH_ROOT ? 0 : total->time;
    path_totals_free(&totals);
    query_close(query);
    return time;
}

TEST(files_past_the_limit_are_unmapped_and_mapped_again) {
    const size_t limits[] = {SIZE_MAX, 0};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct archive *archive = NULL;
        struct index *index = unbuilt_index(&archive, limits[i]);
        atomic_size_t progress = 0;
        index_build(index, 2, &progress, NULL);
        for (uint32_t lane = 0; lane < RANKS; lane++)
            check_equal(time_in_calls(index, lane), 40);
        check_equal(mapped_event_files(), limits[i] ? RANKS : 0);
        check(!index->stale);
        index_free(index);
        archive_close(archive);
    }
}

TEST(a_file_that_vanishes_after_loading_makes_the_index_stale) {
    struct archive *archive = NULL;
    struct index *index = unbuilt_index(&archive, 0);
    atomic_size_t progress = 0;
    index_build(index, 1, &progress, NULL);
    char *path = archive_lane_path(archive, 1, "evt");
    check_equal(unlink(path), 0);
    time_in_calls(index, 1);
    check(index->stale);
    free(path);
    index_free(index);
    archive_close(archive);
}

TEST(a_cancelled_build_is_never_complete) {
    struct archive *archive = NULL;
    struct index *index = unbuilt_index(&archive, SIZE_MAX);
    atomic_size_t progress = 0;
    cancel_token cancel = true;
    index_build(index, 2, &progress, &cancel);
    check(!index->complete);
    check(progress < index_build_steps(index));
    check_equal(time_in_calls(index, 0), 0);
    index_free(index);
    archive_close(archive);
}

/* Calls two functions in every order, to a depth of `levels`; each call has one tick of its own. */
static void write_call_tree(struct trace_writer *writer, ticks *time, int levels) {
    static const char *const names[] = {"left", "right"};
    for (size_t side = 0; levels > 0 && side < COUNT_OF(names); side++) {
        trace_writer_enter(writer, 0, (*time)++, names[side]);
        write_call_tree(writer, time, levels - 1);
        trace_writer_leave(writer, 0, *time, names[side]);
    }
}

TEST(figures_stay_right_when_there_are_more_paths_than_a_thread_caches) {
    enum { LEVELS = 16, TREE_CALLS = (2 << LEVELS) - 2 };
    struct trace_writer *writer = trace_writer_new(1);
    ticks time = 1;
    write_call_tree(writer, &time, LEVELS);
    struct trace *trace = trace_writer_load(writer);
    check_equal(index_tree(trace->index, 0)->levels[2].items[0].longest, TREE_CALLS / 2);

    struct query *query = query_open(trace->index, NULL);
    totals_in_window(query, 0, ALL_TIME, &query->totals);
    check_equal(query->totals.totals.count, TREE_CALLS + 1);
    array_each(total, &query->totals.totals)
        check(total->path == PATH_ROOT || (total->calls == 1 && total->time == 1));
    check(query->tracker.slot_count < TREE_CALLS / 2);
    query_close(query);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_past_the_limit_are_unmapped_and_mapped_again),
        cmocka_unit_test(a_file_that_vanishes_after_loading_makes_the_index_stale),
        cmocka_unit_test(figures_stay_right_when_there_are_more_paths_than_a_thread_caches),
        cmocka_unit_test(a_cancelled_build_is_never_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
