/* Each lane's I/O operations. There are none until the index is complete; from then on they never
 * change, and any number of threads may ask. */
#ifndef TVIEW_INDEX_MPI_IO_H
#define TVIEW_INDEX_MPI_IO_H

#include "index/query/bins.h"
#include "index/tree/index.h"
#include "model/io.h"

struct io_log *io_log_new(const struct definitions *definitions);
void io_log_free(struct io_log *log);
/* A step of index_build, once all lanes are loaded. */
void io_log_build(struct index *index, unsigned threads, const cancel_token *cancel);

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
