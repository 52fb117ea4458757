/* What a report is asked for, and what that selects. */
#ifndef TVIEW_REPORT_REQUEST_H
#define TVIEW_REPORT_REQUEST_H

#include "index/query/query.h"
#include "load/trace.h"
#include "model/selection.h"
#include "report/table.h"

enum group_by {
    GROUP_BY_NONE,
    GROUP_BY_RANK,
    GROUP_BY_LANE,
    GROUP_BY_GROUP,
    GROUP_BY_NODE,
    GROUP_BY_CLUSTER,
    GROUP_BY_DURATION,
    GROUP_BY_TIME,
    GROUP_BY_INSTANCE,
    GROUP_BY_CONSTRUCT,
    GROUP_BY_DEVICE,
    GROUP_BY_PATH,
    GROUP_BY_PATTERN,
    GROUP_BY_TRAFFIC,
    GROUP_BY_METRIC,
    GROUP_BY_FUNCTION,
    GROUP_BY_OBJECT,
    GROUP_BY_SITE,
    GROUP_BY_LINE,
    GROUPINGS
};
extern const char *const group_by_names[GROUPINGS];

#define GROUP_BY_BIT(group_by) (1U << (group_by))
#define GROUPINGS_BY_OWNER                                                                         \
    (GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_LANE) | GROUP_BY_BIT(GROUP_BY_NODE))

enum { DEFAULT_BINS = 100, MOST_BINS = 10000 };

/* The other run of a comparison. */
struct counterpart {
    const struct trace *trace; /* NULL without one. */
    const struct selection *selection;
    bool is_first; /* It is run A. Targets are always in the request's own trace. */
};

/* Text that is not given is NULL or empty. */
struct report_request {
    const struct trace *trace; /* Loaded, and with any filters applied. */
    const struct selection *selection;
    struct counterpart other;
    const struct study *study;         /* For the scaling report; `trace` is its largest run. */
    const struct filter_text *filters; /* The filters, for printed commands to repeat; or NULL. */
    enum group_by group_by;

    const char *order;     /* See order_parse. */
    size_t top;            /* 0 for all rows. */
    const char *subject;   /* The counter or region that is asked about. */
    const char *measure;   /* For counters: "value" or "rate". */
    const char *threshold; /* For data flow: see threshold_parse. */
    uint32_t bins;         /* For rows over time. 0 is DEFAULT_BINS. */
    bool for_picture;      /* Bins may then blur into their neighbours. */
    bool keeps_window;     /* The user chose the window, so no default replaces it. */
    const cancel_token *cancel;
};

static inline bool is_given(const char *option) {
    return option && *option;
}

static inline bool request_holds_rank(const struct report_request *request, uint32_t rank) {
    return rank_set_holds(&request->selection->ranks, rank);
}

static inline bool request_holds_lane(const struct report_request *request, uint32_t lane) {
    return request_holds_rank(request, rank_of(request->trace->definitions, lane));
}

/* These two add a column for a region's name, and for a call path or words with names in them. */
struct table_column *schema_add_region(struct table_schema *schema, const char *name,
                                       const struct report_request *request);
struct table_column *schema_add_mentions(struct table_schema *schema, const char *name,
                                         enum cell_type type, const struct report_request *request);

/* The selected lanes that have events and can hold calls. The caller frees them. */
index_array request_lanes(const struct report_request *request);

/* These two run a job for each selected lane or rank, on the trace's threads. `index` is the
 * trace's, or its unfiltered one. */
typedef void selection_job(const struct report_request *request, uint32_t lane_or_rank,
                           struct query *query, void *context);
void request_each_lane(const struct report_request *request, struct index *index,
                       selection_job *run, void *context);
void request_each_rank(const struct report_request *request, struct index *index,
                       selection_job *run, void *context);

/* Checks the subject of a report that takes a pattern of regions. */
bool check_region_subject(const struct report_request *request, struct error *error);

/* Flags the regions that the subject names, or all without one. The caller frees the array. */
bool *request_regions(const struct report_request *request);

static inline double request_seconds(const struct report_request *request, uint128 time) {
    return seconds_of(request->trace->definitions, time);
}

/* A rank counts if it is selected, and has a lane that can hold calls. */
bool request_counts_rank(const struct report_request *request, uint32_t rank);
uint32_t request_rank_count(const struct report_request *request);

/* The part of the window between the trace's first event and its last. */
struct range request_window_in_trace(const struct report_request *request);

#endif
