/* Overlap of communication with computation: of the time with requests outstanding, the share that
 * is spent outside MPI. Filters do not change it. The first use reads the threads' events again. */
#ifndef TVIEW_ANALYSIS_MPI_OVERLAP_H
#define TVIEW_ANALYSIS_MPI_OVERLAP_H

#include "analysis/report.h"
#include "index/query/bins.h"

/* The overlap in each bin, over the selected ranks' threads; NAN where no request is outstanding. A
 * rank that the POP metrics leave out for damage is left out here too. The caller frees the array.
 */
double *overlap_over_bins(const struct report_request *request, const struct bins *bins);

/* Under tview-mpi, the processes share the reading of events. All but the leader call
 * overlap_serve, which returns once the leader calls overlap_dismiss. */
void overlap_serve(const char *path, struct trace_options options);
void overlap_dismiss(const struct process_group *processes);

#endif
