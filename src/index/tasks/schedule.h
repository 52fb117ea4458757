/* Reads the threads of a process together, before their trees are built, to learn what each task
 * switch does. An untied task may go on in another thread, so no lane can know that alone. */
#ifndef TVIEW_INDEX_TASKS_SCHEDULE_H
#define TVIEW_INDEX_TASKS_SCHEDULE_H

#include "index/tree/index.h"

void schedule_rank(struct index *index, uint32_t rank, unsigned threads, anomaly_list *anomalies,
                   const cancel_token *cancel);

#endif
