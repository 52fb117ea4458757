/* A lane's time by place in the source: calls are told apart by their call sites, and the code
 * between two calls by the site of the second, or by its name if it is an MPI call without one. */
#ifndef TVIEW_INDEX_QUERY_SITES_H
#define TVIEW_INDEX_QUERY_SITES_H

#include "index/query/calls.h"
#include "otf2/events/call_sites.h"

/* Whether the event at one of a call's two ends is its own. In a sampled trace, one event may begin
 * and end several frames. */
bool call_owns_event(struct query *query, const struct call *call, position end);

struct call_site site_of_call(struct query *query, const struct call *call);

/* A call that has a call site, or an MPI call. A zeroed struct means no call. */
struct sited_call {
    uint32_t region;
    struct call_site site;
};

static inline bool is_call(struct sited_call call) {
    return call.site.id || call.region != REGION_UNDEFINED;
}

/* A part of one path's exclusive time: that of its calls from the site `own`; or, without such a
 * site, that of the code before the call `next`; or, without either, the rest. */
struct code_stretch {
    uint32_t path;
    struct call_site own;
    struct sited_call previous; /* The call before the longest piece of this stretch. */
    struct sited_call next;
    ticks time;
    ticks longest;
};

typedef ARRAY(struct code_stretch) code_stretches;

/* Decodes every event in the window. Unless `handle` is NULL, it gets each piece of a stretch, in
 * order, with that stretch's number. */
typedef void piece_handler(void *context, uint32_t stretch, struct range piece);
code_stretches code_pieces_of(struct query *query, uint32_t lane, struct range window,
                              piece_handler *handle, void *context);

/* A key that is equal for the same stretch on any lane of one index. */
static inline uint64_t stretch_key(const struct code_stretch *stretch) {
    if (stretch->own.id)
        return map_pair(3 * stretch->path, stretch->own.id);
    return stretch->next.site.id ? map_pair(3 * stretch->path + 1, stretch->next.site.id)
                                 : map_pair(3 * stretch->path + 2, stretch->next.region);
}

/* The stretch of `path` in which a lane spends most time beyond what another lane does, with that
 * excess as its time. It is empty if there is none. `other_lane` may be NONE. */
struct code_stretch code_stretch_in_excess(struct query *query, uint32_t path, uint32_t lane,
                                           struct range window, uint32_t other_lane,
                                           struct range other_window);

#endif
