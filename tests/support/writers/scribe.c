#include "tests/support/writers/scribe.h"

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <stdio.h>
#include <string.h>

#define written(call) check_equal(call, OTF2_SUCCESS)

struct location {
    uint32_t rank;
    uint32_t number; /* Among the rank's locations. */
    bool is_stream;
    OTF2_EvtWriter *events;
    OTF2_DefWriter *definitions;
};

struct scribe {
    const char *folder;
    const char *creator;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *global;
    uint64_t ticks_per_second;
    ticks declared_start;
    ticks declared_length;
    uint32_t ranks;
    ARRAY(struct location) locations;
    struct map region_by_hash;
    uint32_t strings;
    uint32_t groups;
    uint32_t communicators;
    uint32_t contexts;
};

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)data, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static uint32_t add_string(struct scribe *scribe, const char *text) {
    written(OTF2_GlobalDefWriter_WriteString(scribe->global, scribe->strings, text));
    return scribe->strings++;
}

static uint32_t add_numbered(struct scribe *scribe, const char *word, uint32_t number) {
    char name[64];
    snprintf(name, sizeof name, "%s %u", word, number);
    return add_string(scribe, name);
}

static uint32_t add_group(struct scribe *scribe, OTF2_GroupType type, OTF2_Paradigm paradigm,
                          const uint64_t *members, uint32_t size) {
    written(OTF2_GlobalDefWriter_WriteGroup(scribe->global, scribe->groups, 0, type, paradigm,
                                            OTF2_GROUP_FLAG_NONE, size, members));
    return scribe->groups++;
}

static uint32_t add_communicator(struct scribe *scribe, const char *name, uint32_t group) {
    written(OTF2_GlobalDefWriter_WriteComm(scribe->global, scribe->communicators,
                                           add_string(scribe, name), group, NONE, 0));
    return scribe->communicators++;
}

static uint64_t *count_up(size_t count) {
    uint64_t *numbers = memory_new(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

static uint32_t add_location(struct scribe *scribe, uint32_t rank, bool is_stream) {
    uint32_t id = (uint32_t)scribe->locations.count;
    struct location location = {rank, 0, is_stream, OTF2_Archive_GetEvtWriter(scribe->archive, id),
                                OTF2_Archive_GetDefWriter(scribe->archive, id)};
    check(location.events && location.definitions);
    array_each(other, &scribe->locations)
        location.number += other->rank == rank;
    array_push(&scribe->locations, location);
    return id;
}

static void add_ranks(struct scribe *scribe, uint32_t per_node) {
    written(OTF2_GlobalDefWriter_WriteSystemTreeNode(scribe->global, 0, add_string(scribe, "host"),
                                                     add_string(scribe, "node"), NONE));
    for (uint32_t rank = 0; rank < scribe->ranks; rank++) {
        uint32_t node = rank / per_node;
        if (node > 0 && rank % per_node == 0)
            written(OTF2_GlobalDefWriter_WriteSystemTreeNode(scribe->global, node,
                                                             add_numbered(scribe, "host", node),
                                                             add_string(scribe, "node"), NONE));
        written(OTF2_GlobalDefWriter_WriteLocationGroup(
            scribe->global, rank, add_numbered(scribe, "MPI Rank", rank),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, node, NONE));
        add_location(scribe, rank, false);
    }
    uint64_t *all = count_up(scribe->ranks);
    add_group(scribe, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, all, scribe->ranks);
    scribe_communicator(scribe, "MPI_COMM_WORLD", all, scribe->ranks, scribe->ranks);
    add_communicator(scribe, "MPI_COMM_SELF",
                     add_group(scribe, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, NULL, 0));
    free(all);
}

struct scribe *scribe_new(uint32_t ranks) {
    return scribe_new_on_nodes(ranks, NONE);
}

struct scribe *scribe_new_on_nodes(uint32_t ranks, uint32_t per_node) {
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    struct scribe *scribe = memory_new(1, sizeof *scribe);
    scribe->folder = scratch_folder();
    scribe->ranks = ranks;
    scribe->ticks_per_second = 1000000000;
    scribe->archive =
        OTF2_Archive_Open(scribe->folder, "run", OTF2_FILEMODE_WRITE, SCRIBE_CHUNK_SIZE,
                          SCRIBE_CHUNK_SIZE, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    written(OTF2_Archive_SetFlushCallbacks(scribe->archive, &flush, NULL));
    written(OTF2_Archive_SetSerialCollectiveCallbacks(scribe->archive));
    scribe->creator = "tview tests";
    written(OTF2_Archive_OpenEvtFiles(scribe->archive));
    written(OTF2_Archive_OpenDefFiles(scribe->archive));
    scribe->global = OTF2_Archive_GetGlobalDefWriter(scribe->archive);
    add_string(scribe, "");
    add_ranks(scribe, per_node);
    return scribe;
}

static void close_location(struct scribe *scribe, uint32_t id) {
    const struct location *location = &scribe->locations.items[id];
    uint64_t events = 0;
    written(OTF2_EvtWriter_GetNumberOfEvents(location->events, &events));
    written(OTF2_Archive_CloseEvtWriter(scribe->archive, location->events));
    written(OTF2_Archive_CloseDefWriter(scribe->archive, location->definitions));
    uint32_t name =
        add_numbered(scribe, location->is_stream ? "stream" : "thread", location->number);
    OTF2_LocationType type =
        location->is_stream ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
    written(
        OTF2_GlobalDefWriter_WriteLocation(scribe->global, id, name, type, events, location->rank));
}

/* Window 0 holds every location, so a copy's remote is a location's id. */
static void add_copy_window(struct scribe *scribe) {
    uint32_t size = (uint32_t)scribe->locations.count;
    uint64_t *all = count_up(size);
    add_group(scribe, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_CUDA, all, size);
    uint32_t group = add_group(scribe, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA, all, size);
    uint32_t communicator = add_communicator(scribe, "CUDA", group);
    written(OTF2_GlobalDefWriter_WriteRmaWin(scribe->global, 0, 0, communicator, 0));
    free(all);
}

const char *scribe_finish(struct scribe *scribe) {
    for (uint32_t id = 0; id < scribe->locations.count; id++)
        close_location(scribe, id);
    add_copy_window(scribe);
    written(OTF2_GlobalDefWriter_WriteClockProperties(
        scribe->global, scribe->ticks_per_second, scribe->declared_start, scribe->declared_length,
        OTF2_UNDEFINED_TIMESTAMP));
    written(OTF2_Archive_SetCreator(scribe->archive, scribe->creator));
    written(OTF2_Archive_CloseEvtFiles(scribe->archive));
    written(OTF2_Archive_CloseDefFiles(scribe->archive));
    written(OTF2_Archive_Close(scribe->archive));
    const char *folder = scribe->folder;
    array_free(&scribe->locations);
    map_free(&scribe->region_by_hash);
    free(scribe);
    return folder;
}

struct trace *scribe_load(struct scribe *scribe) {
    return load_trace(scribe_finish(scribe), 2);
}

void scribe_set_clock(struct scribe *scribe, uint64_t ticks_per_second) {
    scribe->ticks_per_second = ticks_per_second;
}

void scribe_declare(struct scribe *scribe, ticks start, ticks length) {
    scribe->declared_start = start;
    scribe->declared_length = length;
}

void scribe_set_creator(struct scribe *scribe, const char *creator) {
    scribe->creator = creator;
}

uint32_t scribe_thread(struct scribe *scribe, uint32_t rank) {
    return add_location(scribe, rank, false);
}

uint32_t scribe_stream(struct scribe *scribe, uint32_t rank) {
    return add_location(scribe, rank, true);
}

uint32_t scribe_region(struct scribe *scribe, const char *name) {
    uint64_t hash = hash_bytes(name, strlen(name), 0);
    uint32_t id = (uint32_t)scribe->region_by_hash.count;
    if (map_add(&scribe->region_by_hash, hash, id)) {
        const char *ending = strrchr(name, '_');
        bool is_state = ending && strcmp(ending, "_state") == 0;
        bool is_kernel = ending && strcmp(ending, "_kernel") == 0;
        uint32_t text = add_string(scribe, name);
        written(OTF2_GlobalDefWriter_WriteRegion(
            scribe->global, id, text, text, 0,
            is_state ? OTF2_REGION_ROLE_CODE : OTF2_REGION_ROLE_FUNCTION,
            is_kernel ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_USER, 0, 0, 0, 0));
    }
    return map_index(&scribe->region_by_hash, hash);
}

uint32_t scribe_context(struct scribe *scribe, const char *region, uint32_t parent) {
    written(OTF2_GlobalDefWriter_WriteCallingContext(scribe->global, scribe->contexts,
                                                     scribe_region(scribe, region), NONE, parent));
    return scribe->contexts++;
}

uint32_t scribe_communicator(struct scribe *scribe, const char *name, const uint64_t *ranks,
                             uint32_t size, uint32_t first_side) {
    uint32_t first =
        add_group(scribe, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, ranks, first_side);
    if (first_side == size)
        return add_communicator(scribe, name, first);
    uint32_t second = add_group(scribe, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                ranks + first_side, size - first_side);
    written(OTF2_GlobalDefWriter_WriteInterComm(scribe->global, scribe->communicators,
                                                add_string(scribe, name), first, second, NONE, 0));
    return scribe->communicators++;
}

uint32_t scribe_string(struct scribe *scribe, const char *text) {
    return add_string(scribe, text);
}

OTF2_GlobalDefWriter *scribe_global_definitions(struct scribe *scribe) {
    return scribe->global;
}

OTF2_EvtWriter *scribe_events(struct scribe *scribe, uint32_t location) {
    check(location < scribe->locations.count);
    return scribe->locations.items[location].events;
}

OTF2_DefWriter *scribe_local_definitions(struct scribe *scribe, uint32_t location) {
    check(location < scribe->locations.count);
    return scribe->locations.items[location].definitions;
}

void scribe_enter(struct scribe *scribe, uint32_t location, ticks time, const char *region) {
    uint32_t id = scribe_region(scribe, region);
    written(OTF2_EvtWriter_Enter(scribe_events(scribe, location), NULL, time, id));
}

void scribe_leave(struct scribe *scribe, uint32_t location, ticks time, const char *region) {
    uint32_t id = scribe_region(scribe, region);
    written(OTF2_EvtWriter_Leave(scribe_events(scribe, location), NULL, time, id));
}

void scribe_call(struct scribe *scribe, uint32_t location, ticks begin, ticks end,
                 const char *region) {
    scribe_enter(scribe, location, begin, region);
    scribe_leave(scribe, location, end, region);
}

void scribe_send(struct scribe *scribe, uint32_t location, ticks time, uint32_t receiver,
                 uint32_t tag, uint64_t bytes) {
    written(OTF2_EvtWriter_MpiSend(scribe_events(scribe, location), NULL, time, receiver,
                                   COMM_WORLD, tag, bytes));
}

void scribe_receive(struct scribe *scribe, uint32_t location, ticks time, uint32_t sender,
                    uint32_t tag, uint64_t bytes) {
    written(OTF2_EvtWriter_MpiRecv(scribe_events(scribe, location), NULL, time, sender, COMM_WORLD,
                                   tag, bytes));
}

void scribe_copy_begin(struct scribe *scribe, uint32_t stream, ticks time, uint32_t kind,
                       uint64_t bytes) {
    OTF2_EvtWriter *events = scribe_events(scribe, stream);
    uint32_t remote = kind == REGION_COPY_ON_DEVICE ? stream : scribe->locations.items[stream].rank;
    if (kind == REGION_COPY_TO_HOST)
        written(OTF2_EvtWriter_RmaPut(events, NULL, time, 0, remote, bytes, 0));
    else
        written(OTF2_EvtWriter_RmaGet(events, NULL, time, 0, remote, bytes, 0));
}

void scribe_copy_end(struct scribe *scribe, uint32_t stream, ticks time) {
    written(OTF2_EvtWriter_RmaOpCompleteBlocking(scribe_events(scribe, stream), NULL, time, 0, 0));
}
