/* How a report writes its rows: row_start, a cell for each column, and row_end. */
#ifndef TVIEW_REPORT_ROW_WRITER_H
#define TVIEW_REPORT_ROW_WRITER_H

#include "report/request.h"

struct row_writer {
    const struct report_request *request;
    struct table_sink *sink;
    ticks zero;     /* The time of the trace's first event. */
    uint64_t count; /* All rows so far, also those that the sink did not want. */
    bool is_full;
    struct table_row row;
};

/* Says whether the next row is wanted. If not, the row is counted and must not be written. Call it
 * where rows are many or cost much. */
static inline bool row_offer(struct row_writer *out) {
    bool is_wanted = !out->is_full && !cancelled(out->request->cancel);
    out->count += !is_wanted;
    return is_wanted;
}

/* Starts a row without clearing its cells, since a report may make millions of rows. */
static inline void row_start(struct row_writer *out, struct target target) {
    out->row.count = 0;
    out->row.target = target;
}

static inline void row_end(struct row_writer *out) {
    if (!row_offer(out))
        return;
    out->count++;
    out->is_full = !out->sink->row(out->sink, &out->row);
}

/* Each function below adds the next cell. Some return it, so that it can be marked absent. */

static inline struct cell *row_number(struct row_writer *out, uint128 number) {
    out->row.cells[out->row.count] = (struct cell){.number = number};
    return &out->row.cells[out->row.count++];
}

/* A NULL text makes an absent cell. */
static inline struct cell *row_text(struct row_writer *out, const char *text) {
    out->row.cells[out->row.count] = (struct cell){.text = text, .absent = !text};
    return &out->row.cells[out->row.count++];
}

/* A value that is not finite, such as a rate over no time, makes an absent cell. */
static inline struct cell *row_real(struct row_writer *out, double real) {
    out->row.cells[out->row.count] =
        (struct cell){.real = real, .absent = !__builtin_isfinite(real)};
    return &out->row.cells[out->row.count++];
}

static inline void row_text_if_any(struct row_writer *out, const char *text) {
    row_text(out, *text ? text : NULL);
}

/* NONE makes an absent cell. */
static inline void row_id(struct row_writer *out, uint32_t id) {
    row_number(out, id)->absent = id == NONE;
}

/* Adds a time, counted from the trace's first event. NO_TIME makes an absent cell. */
static inline void row_instant(struct row_writer *out, ticks time) {
    row_number(out, time - out->zero)->absent = time == NO_TIME;
}

/* A count of 0 makes an absent cell. */
static inline void row_mean_seconds(struct row_writer *out, uint128 sum, uint64_t count) {
    row_real(out, request_seconds(out->request, sum) / (double)count);
}

/* A lane's rank, and its id as the producer gave it. Both are absent for NONE. */
static inline void row_rank_of(struct row_writer *out, uint32_t lane) {
    row_id(out, lane == NONE ? NONE : rank_of(out->request->trace->definitions, lane));
}

static inline void row_lane_id(struct row_writer *out, uint32_t lane) {
    const struct lane *lanes = out->request->trace->definitions->lanes.items;
    row_number(out, lane == NONE ? 0 : lanes[lane].location)->absent = lane == NONE;
}

/* Begins the sink's table, lets `write` add the rows, and ends it. */
typedef void rows_function(const struct report_request *request, struct row_writer *out);

static inline void row_writer_run(const struct report_request *request,
                                  const struct table_schema *schema, rows_function *write,
                                  struct table_sink *sink) {
    struct row_writer out = {request, sink, .zero = trace_range(request->trace).begin};
    sink->begin(sink, schema);
    write(request, &out);
    sink->end(sink, out.count);
}

#endif
