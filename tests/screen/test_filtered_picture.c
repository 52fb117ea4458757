/* A filtered index maps its mixes without reading events. What is drawn must still be true. */
#include "base/text/text.h"
#include "index/query/columns.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_filter.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

/* Enough for three levels of nodes. */
enum { ITERATIONS = 12000, PERIOD = 1000, RARE_ITERATION = 7001, MOST_COLUMNS = 4000 };

/* Five long regions take nearly all the time. "often" takes 0.2% of the time. With
 * many `variants` of the long ones, regions share the bits of masks; with more, nodes keep no
 * totals. */
static struct trace *load_loop(unsigned variants) {
    struct trace_writer *writer = trace_writer_new(1);
    unsigned turn = 0;
    trace_writer_enter(writer, 0, 0, "main");
    for (ticks iteration = 0; iteration < ITERATIONS; iteration++) {
        ticks time = iteration * PERIOD;
        for (int i = 0; i < 5; i++, time += 190) {
            char name[32];
            snprintf(name, sizeof name, "long %u", turn++ % variants);
            trace_writer_call(writer, 0, time, time + 190, name);
        }
        trace_writer_call(writer, 0, time, time + 2, "often");
        if (iteration == RARE_ITERATION)
            trace_writer_call(writer, 0, time + 10, time + 13, "once");
    }
    trace_writer_leave(writer, 0, (ticks)ITERATIONS * PERIOD, "main");
    return trace_writer_load(writer);
}

/* Gets the shares of the application, by column. */
typedef void picture_check(const struct bins *bins, const float *shares);

/* From one column for all to columns that are shorter than a leaf. */
static void check_every_zoom(const struct trace *whole, const struct filter_text *text,
                             const char *region, picture_check *check_picture) {
    struct trace *trace = filter_by_text(whole, text);
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t count = 1; count <= MOST_COLUMNS; count += count / 2 + 1) {
        for (uint32_t depth = INNERMOST; depth <= 1; depth++) {
            check_context("only %s of %zu, where '%s', %u columns, depth %u", region,
                          trace->definitions->regions.count, text->where, count, depth);
            struct bins bins = bins_of(trace_range(trace), count);
            struct sampler *sampler = sampler_new(&trace->index->groups, bins, NONE);
            sampler_add(sampler, query, 0, depth);
            struct columns columns = sampler_finish(sampler);
            check_equal(columns.time.classes, 1U << GROUP_APPLICATION);
            check_picture(&bins, columns.time.shares);
            columns_free(&columns);
            sampler_free(sampler);
        }
    }
    query_close(query);
    trace_close(trace);
}

/* A filter on durations builds its tree another way. */
static void check_only(const char *region, picture_check *check_picture) {
    static const unsigned variants[] = {5, 70, 500};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        struct trace *whole = load_loop(variants[i]);
        struct filter_text text = {0};
        snprintf(text.only, sizeof text.only, "%s\n", region);
        check_every_zoom(whole, &text, region, check_picture);
        snprintf(text.where, sizeof text.where, "duration < 1s");
        check_every_zoom(whole, &text, region, check_picture);
        trace_close(whole);
    }
}

static void check_shows_everywhere(const struct bins *bins, const float *shares) {
    for (uint32_t column = 0; column < bins->count; column++)
        check(shares[column] > 0 && shares[column] < 0.005F);
}

/* Pro rata, a part that is no longer than a column reaches into its neighbour at most. */
static void check_shows_in_its_place(const struct bins *bins, const float *shares) {
    uint32_t home = bins_find(bins, (ticks)RARE_ITERATION * PERIOD + 960);
    check(shares[home] > 0);
    for (uint32_t column = 0; column < bins->count; column++)
        check((column + 1 >= home && column <= home + 1) || shares[column] == 0);
}

TEST(a_brief_frequent_region_shows_at_every_zoom) {
    check_only("often", check_shows_everywhere);
}

TEST(a_single_call_shows_at_every_zoom_and_is_not_smeared) {
    check_only("once", check_shows_in_its_place);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_brief_frequent_region_shows_at_every_zoom),
        cmocka_unit_test(a_single_call_shows_at_every_zoom_and_is_not_smeared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
