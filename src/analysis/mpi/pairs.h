/* What the reports with one row per pair of ranks or nodes have in common. */
#ifndef TVIEW_ANALYSIS_MPI_PAIRS_H
#define TVIEW_ANALYSIS_MPI_PAIRS_H

#include "analysis/report.h"

enum { PAIR_MOST_KINDS = 3 };

struct pair_source {
    bool one_sided; /* As in struct target. */
    uint32_t kinds; /* How many kinds of traffic are summed separately. */
    /* Adds what the list has in the window. A sum's `rank` is the peer's times `kinds`, plus the
     * kind. */
    void (*sum)(const struct report_request *request, const struct message_list *list,
                struct traffic_sums *sums);
    /* Adds the cells after the two that name the pair. */
    void (*fill_row)(const struct traffic *by_kind, struct row_writer *out);
};

extern const struct pair_source message_pairs, transfer_pairs;

/* The ends are ranks, or nodes if the request groups by node. */
struct pair {
    uint32_t sender;
    uint32_t receiver;
    struct traffic by_kind[PAIR_MOST_KINDS];
};

typedef void pair_handler(void *context, const struct pair *pair);

/* Hands over each selected pair that has traffic, by sender and then by receiver. */
void pairs_visit(const struct pair_source *source, const struct report_request *request,
                 pair_handler *handle, void *context);

/* A lane's messages, or its one-sided transfers. */
const struct message_list *pairs_list(const struct index *index, uint32_t lane, bool one_sided);

/* Adds the two columns that name the pair. */
void pairs_describe(const struct report_request *request, const char *from, const char *to,
                    struct table_schema *schema);
void pairs_run(const struct pair_source *source, const struct report_request *request,
               struct row_writer *out);

#endif
