#include "index/tree/shares.h"

#include "index/tree/packing.h"

/* A count that the trace gets wrong must not overflow the sum. */
static uint64_t weight_of(const struct definitions *definitions, const struct rank *rank) {
    uint64_t weight = 0;
    for (uint32_t lane = rank->first_lane; lane < rank->first_lane + rank->lane_count; lane++)
        weight += 1 + SMALLER(definitions->lanes.items[lane].declared_events, (uint64_t)1 << 38);
    return weight;
}

/* Returns the member that loads each rank. The caller frees the array. */
static uint32_t *owners_of_ranks(const struct definitions *definitions,
                                 const struct process_group *processes) {
    uint128 total = 1;
    array_each(rank, &definitions->ranks)
        total += weight_of(definitions, rank);
    uint32_t *owners = memory_new(definitions->ranks.count, sizeof *owners);
    uint128 before = 0;
    for (size_t rank = 0; rank < definitions->ranks.count; rank++) {
        uint64_t weight = weight_of(definitions, &definitions->ranks.items[rank]);
        owners[rank] = (uint32_t)((before + weight / 2) * processes->size / total);
        before += weight;
    }
    return owners;
}

static uint32_t first_lane_from(const struct definitions *definitions, uint32_t rank) {
    return rank < definitions->ranks.count ? definitions->ranks.items[rank].first_lane
                                           : (uint32_t)definitions->lanes.count;
}

struct share share_of(const struct definitions *definitions,
                      const struct process_group *processes) {
    uint32_t *owners = owners_of_ranks(definitions, processes);
    struct share share = {0};
    for (size_t rank = 0; rank < definitions->ranks.count; rank++) {
        share.first_rank += owners[rank] < processes->member;
        share.end_rank += owners[rank] <= processes->member;
    }
    share.first_lane = first_lane_from(definitions, share.first_rank);
    share.end_lane = first_lane_from(definitions, share.end_rank);
    free(owners);
    return share;
}

static void code_run(struct codec *codec, struct receive_run *run) {
    code_value(codec, &run->sender);
    code_value(codec, &run->receiver);
    code_value(codec, &run->count);
    run->bytes = code_items(codec, run->bytes, &run->size, 1);
}

byte_array *shares_exchange_receives(const struct definitions *definitions,
                                     const struct process_group *processes,
                                     struct match_queue *queues) {
    uint32_t *owners = owners_of_ranks(definitions, processes);
    byte_array *sent = member_buffers_new(processes);
    for (size_t rank = 0; rank < definitions->ranks.count; rank++) {
        array_each(run, &queues[rank].runs) {
            if (owners[run->sender] == processes->member)
                continue;
            byte_array *member_buffer = &sent[owners[run->sender]];
            struct codec codec = {
                .mode = CODEC_WRITES, .bytes = *member_buffer, .offset = member_buffer->count};
            code_run(&codec, run);
            *member_buffer = codec.bytes;
        }
    }
    free(owners);
    byte_array *received = process_group_exchange(processes, sent);
    for (uint32_t member = 0; member < processes->size; member++) {
        struct codec codec = codec_reading(received[member]);
        while (codec.offset < codec.bytes.count) {
            struct receive_run run = {0};
            code_run(&codec, &run);
            array_push(&queues[run.receiver].runs, run);
        }
    }
    return received;
}

void shares_merge_probes(const struct process_group *processes, struct clock_probe *probe) {
    struct codec own = {.mode = CODEC_WRITES};
    code_array(&own, &probe->collectives);
    byte_array *member_buffers = process_group_gather(processes, own.bytes);
    for (uint32_t member = 1; process_group_leads(processes) && member < processes->size;
         member++) {
        struct codec codec = codec_reading(member_buffers[member]);
        struct clock_probe other = {0};
        code_array(&codec, &other.collectives);
        clock_probe_merge(probe, &other);
    }
    member_buffers_free(processes, member_buffers);
}

static struct switch_list *renumber_switches(struct switch_list *old, const uint32_t *ids) {
    struct switch_list *list = memory_new(1, sizeof *list);
    struct switch_reader reader = {.list = old};
    for (struct task_switch change; switch_read(&reader, &change);) {
        change.path = ids[change.path];
        switches_add(list, &change);
    }
    array_each(first, &old->first_of_leaf)
        array_push(&list->first_of_leaf, *first);
    switches_free(old);
    return list;
}

static void renumber_lane(struct lane_index *lane, const uint32_t *ids) {
    array_each(leaf, &lane->tree.leaves)
        leaf->path = ids[leaf->path];
    array_each(total, &lane->tree.totals)
        total->path = ids[total->path];
    if (lane->switches)
        lane->switches = renumber_switches(lane->switches, ids);
}

void shares_gather_anomalies(struct index *index, const struct process_group *processes) {
    struct codec own = {.mode = CODEC_WRITES};
    pack_anomalies(&own, index);
    anomalies_free(&index->anomalies);
    byte_array *member_buffers = process_group_gather(processes, own.bytes);
    for (uint32_t member = 0; process_group_leads(processes) && member < processes->size;
         member++) {
        struct codec codec = codec_reading(member_buffers[member]);
        unpack_anomalies(&codec, index, &index->anomalies);
    }
    member_buffers_free(processes, member_buffers);
    anomalies_settle(&index->anomalies);
}

bool shares_join(struct index *index, const struct process_group *processes, struct error *error) {
    shares_gather_anomalies(index, processes);
    struct codec own = {.mode = CODEC_WRITES};
    pack_paths(&own, index->paths, index->paths->count);
    byte_array *member_buffers = process_group_gather(processes, own.bytes);
    byte_array *answers = member_buffers_new(processes);
    bool fit = true;
    for (uint32_t member = 1; process_group_leads(processes) && member < processes->size;
         member++) {
        struct codec codec = codec_reading(member_buffers[member]);
        index_array ids = unpack_paths(&codec, index);
        size_t size = ids.count * sizeof *ids.items;
        answers[member] = (byte_array){(uint8_t *)ids.items, size, size};
        fit &= !codec.failed;
    }
    member_buffers_free(processes, member_buffers);
    answers = process_group_exchange(processes, answers);
    if (!fit)
        fail(error, "%s: more than %d call paths", archive_path(index->archive), PATH_MAX_COUNT);
    fit = process_group_agree(processes, fit, error);
    struct share share = share_of(index->definitions, processes);
    for (uint32_t lane = share.first_lane;
         fit && !process_group_leads(processes) && lane < share.end_lane; lane++)
        renumber_lane(&index->lanes[lane], (const uint32_t *)(void *)answers[0].items);
    member_buffers_free(processes, answers);
    return fit;
}
