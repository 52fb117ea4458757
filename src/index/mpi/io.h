/* Each lane's I/O operations, in a side table. */
#ifndef TVIEW_INDEX_MPI_IO_H
#define TVIEW_INDEX_MPI_IO_H

#include "index/query/bins.h"
#include "index/query/side_tables.h"
#include "model/io.h"

extern const struct side_table io_table;

/* Whether any lane has an operation. */
bool io_present(const struct index *index);

/* Returns false to stop. The operation lives as long as the index. */
typedef bool io_handler(void *context, const struct io_operation *operation);

/* Hands over the operations that overlap the window, by begin. One of no length overlaps a window
 * that holds its instant. Returns false if the handler stopped. */
bool io_overlapping(const struct index *index, uint32_t lane, struct range window,
                    io_handler *handle, void *context);

/* Sets the marks of the bins in which a read, write or flush is under way, and leaves the others.
 * This and the next cost a search per bin, however many operations a bin holds. */
void io_mark_bins(const struct index *index, uint32_t lane, const struct bins *bins, bool *marks);

/* Adds to each bin the bytes read and written in it, pro rata. Handles with a parent are left out,
 * since they move the same bytes again. */
void io_bytes_over_bins(const struct index *index, uint32_t lane, const struct bins *bins,
                        double *bytes);

#endif
