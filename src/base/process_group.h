/* Processes that share one piece of work. All members must call these functions in the same order.
 * Member 0 is the leader. src/mpi provides a group of several processes. */
#ifndef TVIEW_BASE_PROCESS_GROUP_H
#define TVIEW_BASE_PROCESS_GROUP_H

#include "base/array.h"
#include "base/error.h"

struct process_group {
    uint32_t member;
    uint32_t size;
    /* Both arrays have an entry for each member. It takes ownership of the bytes in `sent`. */
    void (*exchange)(const struct process_group *processes, byte_array *sent, byte_array *received);
    /* Replaces the others' bytes by the leader's. */
    void (*broadcast)(const struct process_group *processes, byte_array *bytes);
};

extern const struct process_group single_process;

static inline bool process_group_leads(const struct process_group *processes) {
    return processes->member == 0;
}

/* Exchange and gather take ownership of their bytes. They return an entry for each member, to be
 * freed with member_buffers_free. Only the leader receives what is gathered. */
byte_array *process_group_exchange(const struct process_group *processes, byte_array *sent);
byte_array *process_group_gather(const struct process_group *processes, byte_array own);
byte_array *member_buffers_new(const struct process_group *processes);
void member_buffers_free(const struct process_group *processes, byte_array *member_buffers);

/* Gives the others the leader's value. */
void process_group_share(const struct process_group *processes, void *value, size_t size);
/* Gives the others the leader's text, which may be NULL. It takes ownership of `text`, and the
 * caller frees the result. */
char *process_group_share_text(const struct process_group *processes, char *text);

struct process_group_sum {
    uint64_t before; /* The sum over the members before this one. */
    uint64_t total;
};

struct process_group_sum process_group_add_up(const struct process_group *processes, uint64_t own);

/* Returns whether all members succeeded. If not, all get the first failing member's error. */
bool process_group_agree(const struct process_group *processes, bool success, struct error *error);

#endif
