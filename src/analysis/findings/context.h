/* What the files that look for findings share. docs/findings.md has their rules. */
#ifndef TVIEW_ANALYSIS_FINDINGS_CONTEXT_H
#define TVIEW_ANALYSIS_FINDINGS_CONTEXT_H

#include "analysis/waits/external_causes.h"
#include "analysis/waits/reports/wait_rows.h"
#include "base/text/units.h"
#include "index/tree/path_totals.h"

/* The view that a finding's command line opens. */
struct scene {
    const char *view;  /* A chart's name, or NULL. */
    struct range span; /* To zoom to; empty for the selection's window. */
    uint32_t lane;     /* The cursor's lane, or NONE. */
    ticks time;
};

struct finding {
    const char *kind;
    double cost; /* In ticks, summed over lanes. INFINITY if unknown, which sorts first. */

    buffer title;
    buffer explanation;
    uint32_t lane; /* These two may be NONE. */
    uint32_t path;
    uint32_t victim;              /* A lane that waits for it, or NONE. */
    enum external_cause external; /* The external cause of the waits that it reports. */
    struct target target;
    struct scene scene;
    size_t number;
};

typedef ARRAY(struct total) total_list;

struct findings_context {
    const struct report_request *request;
    const struct trace *trace;
    const struct definitions *definitions;
    struct range window;     /* Within the trace, and up to the halt. */
    struct range within_mpi; /* The default window of the efficiency. */
    ticks halt;              /* When the run or its record stopped; else UINT64_MAX. */
    double capacity;         /* The window's length for each thread and GPU device. */
    path_rows waits;         /* Summed by path. */
    total_list *busy;        /* By lane, selected or not, and then by path id. Without flushes. */
    unsigned named_patterns; /* A bit for each wait pattern that a finding already blames. */
    index_array counts_for;  /* From roll_up, while causes are told; otherwise empty. */
    ARRAY(struct finding) findings;
};

/* Finds the findings, the costliest first. The result borrows the request. */
struct findings_context search_findings(const struct report_request *request);
void findings_context_free(struct findings_context *context);

/* A finding must cost at least 3% of the capacity. */
static inline bool is_worth_saying(const struct findings_context *context, double cost) {
    return cost > 0 && cost >= 0.03 * context->capacity;
}

/* Adds a finding without a location. It is valid until the next is added. */
struct finding *add_finding(struct findings_context *context, const char *kind, double cost);

static inline uint32_t path_counted_for(const struct findings_context *context, uint32_t path) {
    return path < context->counts_for.count ? context->counts_for.items[path] : path;
}

/* With that of the callees that count for the path. */
ticks busy_time(const struct findings_context *context, uint32_t lane, uint32_t path);

static inline struct short_text ticks_text(const struct findings_context *context, double time) {
    return format_duration(time / (double)context->definitions->ticks_per_second);
}

/* Sums a lane's busy time by path, less the time in which recorded flushes stall it. */
void own_totals(const struct findings_context *context, struct query *query, uint32_t lane,
                struct range range, struct path_totals *totals);

/* Whether the path ends in a region that Score-P writes for flushing a device's buffer. */
bool is_flush_path(const struct findings_context *context, uint32_t path);

static inline bool hides_calls(const struct findings_context *context) {
    return context->trace->index->call_masks != NULL;
}

/* The innermost region's name, to follow "in". */
const char *path_name(const struct findings_context *context, uint32_t path);

/* Names a lane at the start of a sentence: "Rank 3", or "Rank 3's OMP thread 1". */
void name_lane(const struct findings_context *context, uint32_t lane, buffer *text);

/* Sets the target and the scene to a span of a lane. */
void place_at(struct finding *finding, const char *view, uint32_t lane, struct range span);

/* These two set `halt`, in this order. */
void examine_standstill(struct findings_context *context);
void examine_truncation(struct findings_context *context);

/* Call these in order, since the later ones leave out what the earlier ones have reported. */
void examine_causes(struct findings_context *context);
void examine_flushes(struct findings_context *context);
void examine_ends(struct findings_context *context);
void examine_messages(struct findings_context *context);
void examine_idleness(struct findings_context *context);
void examine_iterations(struct findings_context *context);

void write_finding_command(const struct findings_context *context, const struct finding *finding,
                           buffer *text);
/* Appends the notes that follow the findings. */
void add_findings_notes(const struct report_request *request, buffer *text);

#endif
