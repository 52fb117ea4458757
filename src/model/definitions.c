#include "model/definitions.h"

void definitions_free(struct definitions *definitions) {
    array_each(region, &definitions->regions) {
        free(region->name);
        free(region->file);
    }
    array_each(team, &definitions->teams) {
        free(team->lanes);
        free(team->sorted_ranks);
    }
    array_each(lane, &definitions->lanes)
        free(lane->name);
    array_each(rank, &definitions->ranks)
        free(rank->name);
    array_each(node, &definitions->nodes)
        free(*node);
    array_each(communicator, &definitions->communicators)
        free(communicator->name);
    array_free(&definitions->regions);
    array_free(&definitions->teams);
    array_free(&definitions->lanes);
    array_free(&definitions->ranks);
    array_free(&definitions->nodes);
    array_free(&definitions->communicators);
    array_free(&definitions->contexts);
    free(definitions->name);
    free(definitions->creator);
}

size_t definitions_count_lanes(const struct definitions *definitions, enum lane_kind kind) {
    size_t count = 0;
    array_each(lane, &definitions->lanes)
        count += lane->kind == kind;
    return count;
}

bool team_holds(const struct team *team, uint32_t rank) {
    return bsearch(&rank, team->sorted_ranks, team->size, sizeof rank, compare_uint32) != NULL;
}
