/* What regions mean, by their names and their producer. */
#include "tests/support/check.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

/* Without its texts, which end with the trace. */
static struct region meaning_of(const char *creator, const char *name) {
    check_context("%s from \"%s\"", name, creator);
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_set_creator(writer, creator);
    trace_writer_call(writer, 0, 10, 20, name);
    struct trace *trace = trace_writer_load(writer);
    struct region region = trace->definitions->regions.items[region_named(trace, name)];
    trace_close(trace);
    return region;
}

TEST(all_spellings_of_an_mpi_function_mean_the_same) {
    static const char *const spellings[] = {"MPI_Send",   "PMPI_Send",   "MPI_SEND",
                                            "mpi_send_",  "pmpi_send__", "mpi_send_f08_",
                                            "MPI_Send_c", "MPI_Send()",  "MPI_Send() C"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct region region = meaning_of("", spellings[i]);
        check_equal(region.group, GROUP_MPI);
        check_equal(region.mpi.blocking, BLOCKS_SENDING);
        check_equal(region.mpi.operation, mpi_function_named("MPI_Send").operation);
    }
}

TEST(a_similar_name_means_something_else) {
    check_equal(meaning_of("", "MPI_Finalized").mpi.blocking, BLOCKS_NOT);
    check_equal(meaning_of("", "MPI_Send_init").mpi.blocking, BLOCKS_NOT);
    check_equal(meaning_of("", "mpi_setup").group, GROUP_APPLICATION);
    check_equal(meaning_of("", "!$omp for @barrier.c:7").sync, SYNC_NONE);
    check(!meaning_of("", "!$omp for @my tasks.c:7").is_tasking);
}

TEST(a_producers_names_do_not_hold_in_the_traces_of_another) {
    check_equal(meaning_of("", "Working").role, IS_THREAD_LIFE);
    check_equal(meaning_of("Score-P 8.4", "Working").role, IS_PLAIN);
    check_equal(meaning_of("lo2s - v1.7.0", "<idle> (0)").role, IS_IDLE);
    check_equal(meaning_of("", "<idle> (0)").role, IS_PLAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_spellings_of_an_mpi_function_mean_the_same),
        cmocka_unit_test(a_similar_name_means_something_else),
        cmocka_unit_test(a_producers_names_do_not_hold_in_the_traces_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
