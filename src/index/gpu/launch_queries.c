#include "index/gpu/launch_queries.h"

#include "index/mpi/links.h"
#include "index/mpi/message_queries.h"

struct listing {
    struct query *query;
    struct range window;
    launch_handler *handle;
    void *context;
    const struct message *launch; /* The one at hand, */
    bool is_shown;                /* and whether its kernel passes the filter. */
};

static bool reaches_kernel(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct listing *listing = context;
    const struct step *step = &decoded->steps[index];
    listing->is_shown = step->time == listing->launch->received && step->entered > 0 &&
                        paths_get(listing->query->index->paths, step->path)->region ==
                            listing->launch->communicator;
    return listing->is_shown || step->time > listing->launch->received;
}

static bool shows_kernel(struct listing *listing, const struct message *launch) {
    if (!listing->query->index->call_masks)
        return true;
    position before = query_step_before(listing->query, launch->receiver, launch->received);
    listing->launch = launch;
    listing->is_shown = false;
    query_search(listing->query, launch->receiver, before == NO_POSITION ? 0 : before, FORWARD,
                 &(struct search){NULL, reaches_kernel, listing});
    return listing->is_shown;
}

static bool take_launch(void *context, const struct message *launch) {
    struct listing *listing = context;
    if (range_holds(listing->window, launch->received) && shows_kernel(listing, launch))
        listing->handle(listing->context, launch);
    return !cancelled(listing->query->cancel);
}

void launches_in_window(struct query *query, const struct rank *rank, struct range window,
                        launch_handler *handle, void *context) {
    struct listing listing = {
        .query = query, .window = window, .handle = handle, .context = context};
    for (uint32_t lane = rank->first_lane; lane < rank->first_lane + rank->lane_count; lane++)
        messages_in_flight(index_links(query->index, lane, LINKS_LAUNCH), window, 0, NONE,
                           take_launch, &listing);
}
