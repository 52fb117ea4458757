/* Queries on the messages that one lane sent. */
#ifndef TVIEW_INDEX_MPI_MESSAGE_QUERIES_H
#define TVIEW_INDEX_MPI_MESSAGE_QUERIES_H

#include "index/mpi/messages.h"
#include "index/query/bins.h"
#include "model/definitions.h"

/* Adds what was sent in the window, matched or not, by receiving rank. Exact. */
void messages_sum_traffic(const struct message_list *list, const struct definitions *definitions,
                          struct range window, struct traffic_sums *sums);

/* Adds the sends per bin. The sum is exact; blocks no longer than a bin are shared pro rata. */
void messages_count_sends(const struct message_list *list, const struct bins *bins, double *counts);

/* Returns false to stop. */
typedef bool message_handler(void *context, const struct message *message);

/* Hands over the messages that are under way at some time in the window, and go to a lane from
 * `lowest` to `highest`. Returns false if the handler stopped. */
bool messages_in_flight(const struct message_list *list, struct range window, uint32_t lowest,
                        uint32_t highest, message_handler *handle, void *context);

#endif
