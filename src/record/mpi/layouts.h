/* Where in memory the bytes of a message lie. */
#ifndef TVIEW_RECORD_MPI_LAYOUTS_H
#define TVIEW_RECORD_MPI_LAYOUTS_H

#include "record/mpi/library.h"

struct segment {
    uint64_t address;
    uint64_t size;
};

/* In the order of the message. The owner frees `items`. */
struct layout {
    struct segment *items;
    size_t count;
    size_t capacity;
};

/* Of arguments that MPI has accepted. It lacks what there is no memory for, and the parts that are
 * distributed arrays, or were made with large counts. */
void add_to_layout(struct layout *layout, uint64_t address, int64_t count, MPI_Datatype type);
int64_t extent_of(MPI_Datatype type);

#endif
