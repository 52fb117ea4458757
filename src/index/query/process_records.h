/* For the steps of index_build that pair rare records within a process, once its lanes are loaded.
 */
#ifndef TVIEW_INDEX_QUERY_PROCESS_RECORDS_H
#define TVIEW_INDEX_QUERY_PROCESS_RECORDS_H

#include "index/query/events.h"

/* Whether any lane has a record of these kinds. See tree_kinds for which can be asked for. */
bool index_has_kinds(const struct index *index, kind_mask kinds);

typedef void process_job(void *context, uint32_t rank, struct query *query,
                         anomaly_list *anomalies);

/* Runs one job per rank, and adds their anomalies to the index's. */
void processes_run(struct index *index, unsigned threads, process_job *run, void *context,
                   const cancel_token *cancel);

typedef void process_record_handler(void *context, const struct lane_event *record);

/* Hands over all that events_of_rank gives. */
void process_records_merged(struct query *query, uint32_t rank, kind_mask kinds,
                            process_record_handler *handle, void *context);

/* `what` names the kind of record: "I/O". */
void note_corrupt_record(anomaly_list *anomalies, const struct batch *batch,
                         const struct event *event, const char *what);

#endif
