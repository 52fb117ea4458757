/* Definitions made without an archive, for tests of filters.
 *
 *     lane   0       1    2       3       4       5
 *     rank   0       0    1       2       3       3
 *     kind   thread  gpu  thread  thread  thread  gpu
 *     node   n01     n01  n01     n02     n02     n02
 *
 * The communicators are MPI_COMM_WORLD and "row 1". A tick is a nanosecond. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_MODEL_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_MODEL_H

#include "filters/filter.h"

enum model_region {
    MODEL_MAIN = BUILT_IN_REGIONS, /* main, in /src/main.c */
    MODEL_SOLVE,                   /* ns::solve(int, double), in /src/lib/solver.cpp */
    MODEL_INDEX,                   /* operator[], in /usr/include/vector */
    MODEL_SEND,                    /* MPI_Send */
    MODEL_BARRIER,                 /* !$omp barrier, in /src/main.c */
    MODEL_WRITE,                   /* write */
    MODEL_KERNEL,                  /* axpy, in /src/lib/axpy.cu */
    MODEL_REGIONS
};

enum { MODEL_LANES = 6 };

struct definitions model_definitions(void);

/* The first letters of the model's regions that a filter keeps: "mnoM!wa" for all. Its warnings go
 * to `warnings`. Valid until the next call. */
const char *model_kept_regions(const struct filter_text *text, const struct filter_file *file,
                               buffer *warnings);

#endif
