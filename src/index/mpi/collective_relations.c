/* From the call that starts a non-blocking collective to the one that completes it, and back.
 * Declared in relations.h. */
#include "index/query/relations.h"

#include "base/text/units.h"
#include "index/mpi/collectives.h"

#include <stdio.h>

/* Only a call's last few records are looked at, since `main` holds all of a lane's. */
enum { MOST_RECORDS = 4 };

static void describe(const struct definitions *definitions, const struct nonblocking *collective,
                     struct relation *relation) {
    if (collective->completion == NO_POSITION) {
        snprintf(relation->text, sizeof relation->text, "a collective that never completes");
        return;
    }
    const char *communicator =
        collective->communicator == NONE
            ? "an unknown communicator"
            : definitions->communicators.items[collective->communicator].name;
    struct short_text length =
        format_duration(seconds_of(definitions, range_length(collective->span)));
    bool has_start = collective->start != NO_POSITION;
    snprintf(relation->text, sizeof relation->text, "%.29s on %.30s, %.17s%.13s",
             collective->operation, communicator, has_start ? "outstanding " : "with no start",
             has_start ? length.text : "");
}

static void add_completions(struct query *query, const struct call *call,
                            relation_list *relations) {
    position before = call->leave;
    for (int i = 0; i < MOST_RECORDS; i++) {
        struct started found = nonblocking_completed_before(query->index, call->lane, before);
        const struct nonblocking *collective = found.collective;
        if (!collective || !call_holds_record(query, call, collective->completion))
            return;
        struct relation relation = {.label = "completes",
                                    .own_time = collective->span.end,
                                    .lane = collective->start == NO_POSITION ? NONE : found.lane,
                                    .time = collective->span.begin,
                                    .step = collective->start};
        describe(query->index->definitions, collective, &relation);
        array_push(relations, relation);
        before = collective->completion;
    }
}

static void add_starts(struct query *query, const struct call *call, relation_list *relations) {
    position before = call->leave;
    for (int i = 0; i < MOST_RECORDS; i++) {
        const struct nonblocking *collective =
            nonblocking_started_before(query->index, call->lane, before).collective;
        if (!collective || !call_holds_record(query, call, collective->start))
            return;
        struct relation relation = {.label = "starts",
                                    .own_time = collective->span.begin,
                                    .lane = collective->completing_lane,
                                    .time = collective->span.end,
                                    .step = collective->completion};
        describe(query->index->definitions, collective, &relation);
        array_push(relations, relation);
        before = collective->start;
    }
}

void collective_relations(struct query *query, const struct call *call, relation_list *relations) {
    add_completions(query, call, relations);
    add_starts(query, call, relations);
}
