/* Ranks that are known to be of a few kinds. */
#include "analysis/profile/clusters.h"
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/rng.h"
#include "tests/support/tables.h"
#include "tests/support/writers/trace_writer.h"

enum { RANKS = 4096 };

static struct group_times ranks[RANKS];
static uint8_t clusters[RANKS];

/* A second, with up to a hundredth of it moved by chance. */
static struct group_times noisy_rank(struct rng *rng, double mpi, double io) {
    mpi += rng_below(rng, 1000) * 1e-5;
    return (struct group_times){
        {[GROUP_APPLICATION] = 1 - mpi - io, [GROUP_MPI] = mpi, [GROUP_IO] = io}};
}

static void make_all_alike(struct rng *rng) {
    for (size_t rank = 0; rank < RANKS; rank++)
        ranks[rank] = noisy_rank(rng, 0.2, 0);
}

TEST(ranks_that_differ_by_noise_are_one_kind) {
    make_all_alike(&(struct rng){1});
    check_equal(find_clusters(ranks, RANKS, clusters), 1);
}

TEST(idle_ranks_are_one_kind) {
    const struct group_times idle[3] = {0};
    check_equal(find_clusters(idle, COUNT_OF(idle), clusters), 1);
    check_equal(find_clusters(idle, 0, clusters), 0);
}

TEST(one_odd_rank_among_many_stands_alone) {
    struct rng rng = {2};
    make_all_alike(&rng);
    ranks[1234] = noisy_rank(&rng, 0.15, 0);
    check_equal(find_clusters(ranks, RANKS, clusters), 2);
    for (size_t rank = 0; rank < RANKS; rank++)
        check_equal(clusters[rank], rank == 1234);
}

static uint8_t kind_of(size_t rank) {
    return rank % 64 == 0 ? 2 : rank % 4 == 0;
}

TEST(a_few_kinds_are_numbered_by_size) {
    struct rng rng = {3};
    for (size_t rank = 0; rank < RANKS; rank++)
        ranks[rank] =
            noisy_rank(&rng, kind_of(rank) == 1 ? 0.5 : 0.2, kind_of(rank) == 2 ? 0.3 : 0);
    check_equal(find_clusters(ranks, RANKS, clusters), 3);
    for (size_t rank = 0; rank < RANKS; rank++)
        check_equal(clusters[rank], kind_of(rank));
}

TEST(the_oddest_rank_stands_alone_even_among_too_many_kinds) {
    struct rng rng = {4};
    for (size_t rank = 0; rank < RANKS; rank++)
        ranks[rank] = noisy_rank(&rng, 0.9 * (double)rank / RANKS, 0);
    ranks[7] = noisy_rank(&rng, 0.1, 0.8);
    check_equal(find_clusters(ranks, RANKS, clusters), MOST_CLUSTERS);
    for (size_t rank = 0; rank < RANKS; rank++)
        check_equal(clusters[rank] == MOST_CLUSTERS - 1, rank == 7);
}

TEST(the_report_names_the_members_and_how_they_differ) {
    struct trace_writer *writer = trace_writer_new(8);
    for (uint32_t rank = 0; rank < 8; rank++) {
        ticks computed = rank == 3 ? 90 : 60;
        trace_writer_call(writer, rank, 0, computed, "compute");
        trace_writer_call(writer, rank, computed, 100, "MPI_Barrier");
    }
    struct trace *trace = trace_writer_load(writer);
    struct selection selection = {.window = trace_range(trace)};
    struct report_request request = {
        .trace = trace, .selection = &selection, .group_by = GROUP_BY_CLUSTER};
    struct kept_table table = table_keep("ranks", &request);
    check_equal(table.rows, 2);
    assert_string_equal(table_text(&table, 0, "members"), "0-2,4-7");
    assert_string_equal(table_text(&table, 0, "difference"), "");
    assert_string_equal(table_text(&table, 1, "members"), "3");
    assert_string_equal(table_text(&table, 1, "difference"), "application +30%, MPI -30%");
    table_check_real(&table, 0, "mpi_s", 40e-9);
    kept_table_free(&table);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_that_differ_by_noise_are_one_kind),
        cmocka_unit_test(idle_ranks_are_one_kind),
        cmocka_unit_test(one_odd_rank_among_many_stands_alone),
        cmocka_unit_test(a_few_kinds_are_numbered_by_size),
        cmocka_unit_test(the_oddest_rank_stands_alone_even_among_too_many_kinds),
        cmocka_unit_test(the_report_names_the_members_and_how_they_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
