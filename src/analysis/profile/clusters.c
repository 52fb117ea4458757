#include "analysis/profile/clusters.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Ranks are alike if they spend less than this share of their time differently. */
static const double likeness = 0.03;

static double distance(const struct group_times *a, const struct group_times *b) {
    double sum = 0;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        sum += fabs(a->seconds[group] - b->seconds[group]);
    return sum / 2;
}

static struct group_times mean_of(const struct group_times *ranks, size_t count) {
    struct group_times mean = {{0}};
    for (size_t rank = 0; rank < count; rank++)
        for (size_t group = 0; group < GROUP_COUNT; group++)
            mean.seconds[group] += ranks[rank].seconds[group] / (double)count;
    return mean;
}

static void number_by_size(uint8_t *clusters, size_t count, unsigned cluster_count) {
    size_t sizes[MOST_CLUSTERS] = {0};
    size_t last_ranks[MOST_CLUSTERS] = {0};
    uint8_t numbers[MOST_CLUSTERS] = {0};
    for (size_t rank = 0; rank < count; rank++) {
        sizes[clusters[rank]]++;
        last_ranks[clusters[rank]] = rank;
    }
    for (unsigned a = 0; a < cluster_count; a++)
        for (unsigned b = 0; b < cluster_count; b++)
            if (sizes[b] > sizes[a] || (sizes[b] == sizes[a] && last_ranks[b] < last_ranks[a]))
                numbers[a]++;
    for (size_t rank = 0; rank < count; rank++)
        clusters[rank] = numbers[clusters[rank]];
}

unsigned find_clusters(const struct group_times *ranks, size_t count, uint8_t *clusters) {
    if (count == 0)
        return 0;
    struct group_times mean = mean_of(ranks, count);
    double radius = likeness * 2 * distance(&mean, &(struct group_times){{0}});
    size_t founder = 0;
    for (size_t rank = 0; rank < count; rank++)
        if (distance(&ranks[rank], &mean) < distance(&ranks[founder], &mean))
            founder = rank;

    double *to_founder = memory_new(count, sizeof *to_founder);
    unsigned founded = 0;
    do {
        size_t farthest = 0;
        for (size_t rank = 0; rank < count; rank++) {
            double to_new = distance(&ranks[rank], &ranks[founder]);
            if (founded == 0 || to_new < to_founder[rank]) {
                to_founder[rank] = to_new;
                clusters[rank] = (uint8_t)founded;
            }
            farthest = to_founder[rank] > to_founder[farthest] ? rank : farthest;
        }
        founder = farthest;
    } while (++founded < MOST_CLUSTERS && to_founder[founder] > radius);
    free(to_founder);
    number_by_size(clusters, count, founded);
    return founded;
}
