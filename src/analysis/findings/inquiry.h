/* What the files that look for findings share. docs/findings.md has their rules. */
#ifndef TVIEW_ANALYSIS_FINDINGS_INQUIRY_H
#define TVIEW_ANALYSIS_FINDINGS_INQUIRY_H

#include "analysis/waits/excuses.h"
#include "analysis/waits/reports/wait_rows.h"
#include "base/text/units.h"
#include "index/tree/tally.h"

/* Where a command line is to open the viewer. */
struct scene {
    const char *view;  /* A chart's name, or NULL. */
    struct range span; /* To zoom to; empty for the selection's window. */
    uint32_t lane;     /* Of the cursor; or NONE. */
    ticks time;
};

struct finding {
    const char *kind;
    double cost; /* In ticks, summed over lanes. INFINITY, which comes first, if it is unknown. */

    buffer title;
    buffer explanation;
    uint32_t lane; /* These two may be NONE. */
    uint32_t path;
    uint32_t victim;    /* A lane that waits for it, or NONE. */
    enum excuse excuse; /* Whose waits it tells of. */
    struct target target;
    struct scene scene;
    size_t number;
};

typedef ARRAY(struct total) total_list;

struct inquiry {
    const struct report_request *request;
    const struct trace *trace;
    const struct definitions *definitions;
    struct range window;     /* Within the trace, and up to the halt. */
    struct range within_mpi; /* The default window of the efficiency. */
    ticks halt;              /* When the run or its record stopped; else UINT64_MAX. */
    double capacity;         /* The window's length for each thread and GPU device. */
    path_rows waits;         /* Summed by path. */
    total_list *busy;        /* By lane, selected or not, and then by path id. Without flushes. */
    unsigned named_patterns; /* A bit for each that a finding blames already. */
    ARRAY(struct finding) findings;
};

/* The findings come costliest first. It borrows the request. */
struct inquiry inquire(const struct report_request *request);
void inquiry_free(struct inquiry *inquiry);

/* A finding must cost this much of the capacity. */
static inline bool is_worth_saying(const struct inquiry *inquiry, double cost) {
    return cost > 0 && cost >= 0.03 * inquiry->capacity;
}

/* It has no place yet, and is valid until the next is added. */
struct finding *add_finding(struct inquiry *inquiry, const char *kind, double cost);

ticks busy_time(const struct inquiry *inquiry, uint32_t lane, uint32_t path);

static inline struct short_text ticks_text(const struct inquiry *inquiry, double time) {
    return format_duration(time / (double)inquiry->definitions->ticks_per_second);
}

/* What a lane is busy with, less the time in which recorded flushes stall it. */
void own_totals(const struct inquiry *inquiry, struct query *query, uint32_t lane,
                struct range range, struct tally *tally);

/* Whether it is one of the regions that Score-P writes for flushing a device's buffer. */
bool is_flush_path(const struct inquiry *inquiry, uint32_t path);

static inline bool hides_calls(const struct inquiry *inquiry) {
    return inquiry->trace->index->lenses != NULL;
}

/* The innermost region's name, to follow "in". */
const char *path_name(const struct inquiry *inquiry, uint32_t path);

/* To begin a sentence: "Rank 3", or "Rank 3's OMP thread 1". */
void name_lane(const struct inquiry *inquiry, uint32_t lane, buffer *text);

/* Sets the target and the scene to a span of a lane. */
void place_at(struct finding *finding, const char *view, uint32_t lane, struct range span);

/* These two set `halt`, in this order. */
void inquire_into_the_standstill(struct inquiry *inquiry);
void inquire_into_truncation(struct inquiry *inquiry);

/* In this order, since the later ones leave out what the earlier ones have said. */
void inquire_into_causes(struct inquiry *inquiry);
void inquire_into_flushes(struct inquiry *inquiry);
void inquire_into_the_ends(struct inquiry *inquiry);
void inquire_into_messages(struct inquiry *inquiry);
void inquire_into_idleness(struct inquiry *inquiry);
void inquire_into_iterations(struct inquiry *inquiry);

void write_finding_command(const struct inquiry *inquiry, const struct finding *finding,
                           buffer *text);
/* The lines below the findings. */
void add_findings_notes(const struct report_request *request, buffer *text);

#endif
