/* Which records belong together, such as a fork and its join, and how to make the missing one. */
#ifndef TVIEW_OTF2_WRITE_BRACKETS_H
#define TVIEW_OTF2_WRITE_BRACKETS_H

#include "otf2/events/record.h"

enum bracket_sort {
    BRACKET_NONE,
    BRACKET_OPERATION,  /* Counts for as long as it lasts: a read, a held lock. */
    BRACKET_TRANSFER,   /* Counts where it begins: a put. */
    BRACKET_COLLECTIVE, /* Makes sense only whole, and on all of its members. */
    BRACKET_STATE,      /* Can be begun and ended at any time: a team, a program. */
    BRACKET_RESOURCE,   /* Must be created before its use, and may be left open: a file handle. */
    BRACKET_REQUEST_TEST,
};

enum bracket_role {
    BRACKET_OPENS,
    BRACKET_CONTINUES,
    BRACKET_CLOSES,
    BRACKET_FOLLOWS, /* May come after the close, or take its place. */
};

struct bracket {
    uint8_t sort;
    uint8_t role;
    uint8_t opener;     /* The id of a record that opens it, as the name of the family. */
    uint8_t key_fields; /* A bit for each field that tells it from others of the family. */
    bool per_lane;      /* Otherwise the threads of a process share it. */
    bool nests;         /* Each open needs its own close. */
};

const struct bracket *bracket_of(const struct batch *batch, const struct event *event);
/* Equal for the records of one bracket within a process. An I/O operation has the second key if it
 * is blocking, since Score-P gives all those the same id. Its later records do not say which. */
uint64_t bracket_key(const struct record *record, uint32_t lane);
uint64_t bracket_key_on_lane(const struct record *record, uint32_t lane);
bool record_begins_blocking_io(const struct record *record);
/* Whether two acquires of one lock are of different turns. The first's release is then missing. */
bool record_begins_next_turn(const struct record *earlier, const struct record *later);
uint64_t collective_request_key(uint64_t request);
/* Whether a collective's closing record is one on an RMA window, and then which. */
bool record_window(const struct record *record, uint32_t *window);

/* Whether a record creates an I/O handle, and then in which state. */
struct handle_state {
    uint32_t handle;
    uint8_t access_mode;
    uint32_t status_flags;
};
bool record_creates_handle(const struct record *record, struct handle_state *state);

/* A fork or a join, or a begin or an end in a team. */
bool record_is_about_team(const struct record *record);
bool record_posts_receive(const struct record *record);
bool event_is_sample(const struct batch *batch, const struct event *event);
bool event_is_parameter(const struct batch *batch, const struct event *event);

/* How records name a task. */
struct task_name {
    bool is_legacy;
    uint64_t fields[3];
};

struct task_name task_name_of(const struct record *task_switch);
/* A name for the implicit task, in the same form as another task's. */
struct task_name implicit_task_name(struct task_name other);

/* Each returns a record that the caller frees. */
struct record record_copy(const struct record *record);
/* The record that closes a state, a thread's lock or a transfer. */
struct record record_closing(const struct record *opener);
struct record record_receive_request(uint64_t request);
/* The MpiSend of the same message as an MpiSend or an MpiIsend. */
struct record record_blocking_send(const struct record *send);
struct record record_send_complete(uint64_t request);
/* The MpiIrecv of a message that a probe claimed. */
struct record record_probed_receive(const struct record *probe, uint64_t bytes, uint64_t request);
struct record record_task_create(const struct task_name *name);
struct record record_task_switch(const struct task_name *name);

#endif
