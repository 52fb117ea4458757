/* The rows of the timeline, from top to bottom, after selecting, folding, sorting and pinning. */
#ifndef TVIEW_RENDER_TIMELINE_ROWS_H
#define TVIEW_RENDER_TIMELINE_ROWS_H

#include "base/buffer.h"
#include "load/trace.h"
#include "render/view.h"

enum row_kind { ROW_LANE, ROW_STACK, ROW_FOLDED_RANK, ROW_FOLDED_NODE };

struct row {
    enum row_kind kind;
    uint32_t first; /* Where its lanes begin in `lanes` of struct rows. */
    uint32_t count;
    uint32_t depth;   /* The depth of a stack row; else INNERMOST. */
    uint32_t deepest; /* The stack's full depth, if it is cut off below this row; else 0. */
    double weight;    /* For sorting. */
};

struct rows {
    ARRAY(struct row) list;
    index_array lanes;
    uint32_t pinned; /* The number of pinned rows at the top. */
    bool sorted;
    uint32_t *row_of_lane; /* NONE for a lane that is not shown. */
};

/* Rebuilds zeroed or used rows. `weights` is by lane, or NULL to keep the order of ranks.
 * Stacks open by themselves as far as `lines` leaves room. */
void rows_build(struct rows *rows, const struct trace *trace, const struct view *view,
                const double *weights, int lines);
void rows_free(struct rows *rows);

static inline uint32_t row_lane(const struct rows *rows, uint32_t row) {
    return rows->lanes.items[rows->list.items[row].first];
}

/* The row that shows a spot; NONE if its lane is not shown. */
uint32_t rows_find(const struct rows *rows, struct spot spot);

/* `in_full` names a thread's rank too, for a row that does not stand below it. */
void row_label(const struct rows *rows, const struct definitions *definitions, uint32_t row,
               bool in_full, buffer *text);
/* Names a lane with its rank: "rank 3", or "rank 3 CUDA[0:7]". */
void lane_name(const struct definitions *definitions, uint32_t lane, buffer *text);
/* Names a lane without its rank: "CUDA[0:7]". */
void lane_own_name(const struct definitions *definitions, uint32_t lane, buffer *text);

#endif
