#include "base/process_group.h"

#include <string.h>

static void keep_own(const struct process_group *processes, byte_array *sent,
                     byte_array *received) {
    (void)processes;
    received[0] = sent[0];
}

static void tell_nobody(const struct process_group *processes, byte_array *bytes) {
    (void)processes, (void)bytes;
}

const struct process_group single_process = {
    .size = 1, .exchange = keep_own, .broadcast = tell_nobody};

static byte_array member_buffer_of(const void *value, size_t size) {
    return (byte_array){memory_copy(value, size, 1), size, size};
}

byte_array *member_buffers_new(const struct process_group *processes) {
    return memory_new(processes->size, sizeof(byte_array));
}

void member_buffers_free(const struct process_group *processes, byte_array *member_buffers) {
    for (uint32_t member = 0; member_buffers && member < processes->size; member++)
        array_free(&member_buffers[member]);
    free(member_buffers);
}

byte_array *process_group_exchange(const struct process_group *processes, byte_array *sent) {
    byte_array *received = member_buffers_new(processes);
    processes->exchange(processes, sent, received);
    free(sent);
    return received;
}

byte_array *process_group_gather(const struct process_group *processes, byte_array own) {
    byte_array *sent = member_buffers_new(processes);
    sent[0] = own;
    return process_group_exchange(processes, sent);
}

void process_group_share(const struct process_group *processes, void *value, size_t size) {
    byte_array bytes = member_buffer_of(value, size);
    processes->broadcast(processes, &bytes);
    memcpy(value, bytes.items, size);
    array_free(&bytes);
}

char *process_group_share_text(const struct process_group *processes, char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    byte_array bytes = {(uint8_t *)text, size, size};
    processes->broadcast(processes, &bytes);
    if (bytes.count == 0)
        array_free(&bytes);
    return (char *)bytes.items;
}

struct process_group_sum process_group_add_up(const struct process_group *processes, uint64_t own) {
    uint64_t *values = memory_new(processes->size, sizeof *values);
    byte_array *member_buffers =
        process_group_gather(processes, member_buffer_of(&own, sizeof own));
    for (uint32_t member = 0; process_group_leads(processes) && member < processes->size; member++)
        memcpy(&values[member], member_buffers[member].items, sizeof *values);
    member_buffers_free(processes, member_buffers);
    process_group_share(processes, values, processes->size * sizeof *values);
    struct process_group_sum sum = {0};
    for (uint32_t member = 0; member < processes->size; member++) {
        sum.before += member < processes->member ? values[member] : 0;
        sum.total += values[member];
    }
    free(values);
    return sum;
}

bool process_group_agree(const struct process_group *processes, bool success, struct error *error) {
    byte_array *member_buffers = process_group_gather(
        processes, member_buffer_of(error->message, success ? 0 : strlen(error->message) + 1));
    uint32_t first = 0;
    while (first + 1 < processes->size && member_buffers[first].count == 0)
        first++;
    processes->broadcast(processes, &member_buffers[first]);
    bool agreed =
        member_buffers[first].count == 0 || fail(error, "%s", (char *)member_buffers[first].items);
    member_buffers_free(processes, member_buffers);
    return agreed;
}
