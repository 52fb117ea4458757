/* The lines below the findings. Declared in context.h. */
#include "analysis/efficiency/pop_metrics.h"
#include "analysis/findings/context.h"
#include "analysis/hang/standstill_findings.h"
#include "index/mpi/mpi_phases.h"
#include "report/lanes.h"

#include <math.h>
#include <string.h>

static void say_metrics(const double *values, buffer *text) {
    buffer_format(text, "Parallel efficiency %.0f%%", 100 * values[POP_PARALLEL]);
    if (isfinite(values[POP_LOAD_BALANCE]) && isfinite(values[POP_COMMUNICATION]))
        buffer_format(text, ": load balance %.0f%%, communication %.0f%%",
                      100 * values[POP_LOAD_BALANCE], 100 * values[POP_COMMUNICATION]);
    else if (values[POP_PARALLEL] == 0)
        buffer_add(text, ": no time is spent outside MPI");
    buffer_add(text, ".");
}

static void say_scope(const struct report_request *request, buffer *text) {
    const char *origin;
    double part = (double)range_length(efficiency_window(request, &origin)) /
                  (double)LARGER(range_length(request_window_in_trace(request)), 1);
    if (part >= 0.9)
        return;
    const char *bounds = "between MPI_Init and MPI_Finalize";
    if (strcmp(origin, "init:") == 0)
        bounds = "after MPI_Init";
    else if (strcmp(origin, ":finalize") == 0)
        bounds = "before MPI_Finalize";
    if (part < 0.001)
        buffer_format(text, " That is for the time %s, under 0.1%% of the run.", bounds);
    else
        buffer_format(text, " That is for the %.1f%% of the run %s.", 100 * part, bounds);
}

static void note_slow_init(const struct report_request *request, buffer *text) {
    struct range window = request_window_in_trace(request);
    mpi_phase_calls calls = find_mpi_phase_calls(request->trace->index, LAST_EXIT_FROM_INIT);
    double time = 0;
    double count = 0;
    array_each(call, &calls) {
        if (!request_holds_lane(request, call->lane))
            continue;
        time += (double)range_overlap(call->span, window);
        count++;
    }
    array_free(&calls);
    double mean = time / LARGER(count, 1);
    if (2 * mean > (double)range_length(window))
        buffer_format(text, "MPI_Init takes most of the time: %s of %s on the average rank.\n",
                      format_duration(request_seconds(request, (ticks)mean)).text,
                      format_duration(request_seconds(request, range_length(window))).text);
}

void add_findings_notes(const struct report_request *request, buffer *text) {
    if (lacks_mpi_calls(request->trace->index))
        buffer_add(text, "No verdict on MPI: its calls were not recorded, and their time looks "
                         "like the program's own.\n");
    note_kill_in_progress(request->trace, request->cancel, text);
    struct efficiency efficiency = efficiency_of(request, NULL);
    if (efficiency.has_mpi && isfinite(efficiency.values[POP_PARALLEL])) {
        say_metrics(efficiency.values, text);
        say_scope(request, text);
        buffer_add(text, "\n");
    }
    if (efficiency.has_mpi)
        note_slow_init(request, text);
    note_wait_gaps(request, text);
}
