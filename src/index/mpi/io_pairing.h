/* Reads one process's I/O records, and pairs each begin with its end. */
#ifndef TVIEW_INDEX_MPI_IO_PAIRING_H
#define TVIEW_INDEX_MPI_IO_PAIRING_H

#include "index/query/query.h"
#include "model/io.h"

/* A lane's operations, sorted by the time at which they begin. */
typedef ARRAY(struct io_operation) io_list;

/* Fills an empty list for each lane of the process. An end without a begin is left out. */
void io_pair_rank(struct query *query, uint32_t rank, io_list *lists);

#endif
