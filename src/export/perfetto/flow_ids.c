#include "export/perfetto/flow_ids.h"

enum { WORTH_FORGETTING = 256 };

static void forget_before(struct flow_ids *ids, ticks horizon) {
    size_t kept = 0;
    map_free(&ids->by_hash);
    array_each(known, &ids->counts) {
        if (known->time < horizon)
            continue;
        map_put(&ids->by_hash, known->hash, kept);
        ids->counts.items[kept++] = *known;
    }
    ids->counts.count = ids->kept_last_time = kept;
}

uint64_t flow_id(struct flow_ids *ids, struct arrival arrival, ticks horizon) {
    if (ids->counts.count > 2 * ids->kept_last_time + WORTH_FORGETTING)
        forget_before(ids, horizon);
    const uint64_t words[] = {arrival.time, map_pair(arrival.lane, arrival.sending_rank),
                              map_pair(arrival.communicator, arrival.tag)};
    uint64_t hash = hash_bytes(words, sizeof words, 0);
    if (map_add(&ids->by_hash, hash, ids->counts.count))
        array_push(&ids->counts, (struct arrival_count){hash, arrival.time, 0});
    uint64_t before = ids->counts.items[map_index(&ids->by_hash, hash)].count++;
    /* Some readers take ids as signed. */
    return hash_bytes(&before, sizeof before, hash) & INT64_MAX;
}

void flow_ids_free(struct flow_ids *ids) {
    array_free(&ids->counts);
    map_free(&ids->by_hash);
    ids->kept_last_time = 0;
}
