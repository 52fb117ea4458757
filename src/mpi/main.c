/* tview-mpi is a separate program, since a login node may have no MPI, or a different one. */
#include "base/files/unfinished.h"
#include "base/text/text.h"
#include "cli/work.h"
#include "mpi/mpi_process_group.h"

#include <mpi.h>
#include <signal.h>

static const char usage[] =
    "mpirun -n N tview-mpi index [--beside] TRACE        build the index, for tview to open\n"
    "mpirun -n N tview-mpi report NAME [OPTION...] TRACE  the same, and print a report\n"
    "\n"
    "The processes share the trace's ranks. `tview --help` has the reports and the options.\n";

static bool check_job(const struct options *options, struct error *error) {
    if (options->use == FOR_HELP || options->use == FOR_VERSION)
        return true;
    if (options->use != FOR_INDEX && options->use != FOR_REPORT)
        return fail(error, "tview-mpi does `index` and `report`; tview does the rest");
    return options->traces.count == 1 ||
           fail(error, "tview-mpi takes one trace; index each, and then run tview");
}

static enum status run(struct options *options, char **argv, bool unicode) {
    struct process_group processes = mpi_process_group();
    struct error error;
    bool is_valid = options_parse(options, argv + 1, &error) && check_job(options, &error);
    if (process_group_agree(&processes, is_valid, &error) && options->traces.count > 0)
        return run_with_process_group(&processes, *options, unicode);
    if (!process_group_leads(&processes))
        return STATUS_DONE;
    if (options->use == FOR_HELP)
        return fputs(usage, stdout) < 0 ? STATUS_FAILED : STATUS_DONE;
    if (options->use == FOR_VERSION)
        return describe_program(options);
    complain(error.message);
    return STATUS_USAGE;
}

int main(int argc, char **argv) {
    memory_start();
    /* A launcher passes on each write by itself, between those of the results. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    signal(SIGXFSZ, SIG_IGN);
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    unfinished_catch_signals();
    struct options options = {0};
    enum status status = run(&options, argv, text_start());
    MPI_Finalize();
    array_free(&options.view_options);
    array_free(&options.traces);
    return (int)status;
}
