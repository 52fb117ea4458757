/* Where an MPI program's own work begins and ends. */
#ifndef TVIEW_INDEX_MPI_LANDMARKS_H
#define TVIEW_INDEX_MPI_LANDMARKS_H

#include "index/query/calls.h"

enum landmark_kind {
    LAST_EXIT_FROM_INIT,
    LAST_ENTRY_INTO_FINALIZE,
};

struct landmark {
    ticks time;
    uint32_t lane; /* NONE if the trace has no such call. Of equals, the first. */
};

/* Filters do not hide them. */
struct landmark find_landmark(struct index *index, enum landmark_kind kind);

/* When the first lane leaves MPI_Init; 0 if it does not. It reads no other lane. */
ticks end_of_first_init(struct index *index);

typedef ARRAY(struct call) landmark_calls;

/* Each lane's first MPI_Init, or MPI_Finalize, if it has one. The caller frees them. */
landmark_calls find_landmark_calls(struct index *index, enum landmark_kind kind);

#endif
