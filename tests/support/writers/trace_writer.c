#include "tests/support/writers/trace_writer.h"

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

struct trace_writer {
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

static uint32_t add_string(struct trace_writer *writer, const char *text) {
    written(OTF2_GlobalDefWriter_WriteString(writer->global, writer->strings, text));
    return writer->strings++;
}

static uint32_t add_numbered(struct trace_writer *writer, const char *word, uint32_t number) {
    char name[64];
    snprintf(name, sizeof name, "%s %u", word, number);
    return add_string(writer, name);
}

static uint32_t add_group(struct trace_writer *writer, OTF2_GroupType type, OTF2_Paradigm paradigm,
                          const uint64_t *members, uint32_t size) {
    written(OTF2_GlobalDefWriter_WriteGroup(writer->global, writer->groups, 0, type, paradigm,
                                            OTF2_GROUP_FLAG_NONE, size, members));
    return writer->groups++;
}

static uint32_t add_communicator(struct trace_writer *writer, const char *name, uint32_t group) {
    written(OTF2_GlobalDefWriter_WriteComm(writer->global, writer->communicators,
                                           add_string(writer, name), group, NONE, 0));
    return writer->communicators++;
}

static uint64_t *count_up(size_t count) {
    uint64_t *numbers = memory_new(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

static uint32_t add_location(struct trace_writer *writer, uint32_t rank, bool is_stream) {
    uint32_t id = (uint32_t)writer->locations.count;
    struct location location = {rank, 0, is_stream, OTF2_Archive_GetEvtWriter(writer->archive, id),
                                OTF2_Archive_GetDefWriter(writer->archive, id)};
    check(location.events && location.definitions);
    array_each(other, &writer->locations)
        location.number += other->rank == rank;
    array_push(&writer->locations, location);
    return id;
}

static void add_ranks(struct trace_writer *writer, uint32_t per_node) {
    written(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->global, 0, add_string(writer, "host"),
                                                     add_string(writer, "node"), NONE));
    for (uint32_t rank = 0; rank < writer->ranks; rank++) {
        uint32_t node = rank / per_node;
        if (node > 0 && rank % per_node == 0)
            written(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->global, node,
                                                             add_numbered(writer, "host", node),
                                                             add_string(writer, "node"), NONE));
        written(OTF2_GlobalDefWriter_WriteLocationGroup(
            writer->global, rank, add_numbered(writer, "MPI Rank", rank),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, node, NONE));
        add_location(writer, rank, false);
    }
    uint64_t *all = count_up(writer->ranks);
    add_group(writer, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, all, writer->ranks);
    trace_writer_communicator(writer, "MPI_COMM_WORLD", all, writer->ranks, writer->ranks);
    add_communicator(writer, "MPI_COMM_SELF",
                     add_group(writer, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, NULL, 0));
    free(all);
}

struct trace_writer *trace_writer_new(uint32_t ranks) {
    return trace_writer_new_on_nodes(ranks, NONE);
}

struct trace_writer *trace_writer_new_on_nodes(uint32_t ranks, uint32_t per_node) {
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    struct trace_writer *writer = memory_new(1, sizeof *writer);
    writer->folder = scratch_folder();
    writer->ranks = ranks;
    writer->ticks_per_second = 1000000000;
    writer->archive =
        OTF2_Archive_Open(writer->folder, "run", OTF2_FILEMODE_WRITE, TRACE_WRITER_CHUNK_SIZE,
                          TRACE_WRITER_CHUNK_SIZE, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    written(OTF2_Archive_SetFlushCallbacks(writer->archive, &flush, NULL));
    written(OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive));
    writer->creator = "tview tests";
    written(OTF2_Archive_OpenEvtFiles(writer->archive));
    written(OTF2_Archive_OpenDefFiles(writer->archive));
    writer->global = OTF2_Archive_GetGlobalDefWriter(writer->archive);
    add_string(writer, "");
    add_ranks(writer, per_node);
    return writer;
}

static void close_location(struct trace_writer *writer, uint32_t id) {
    const struct location *location = &writer->locations.items[id];
    uint64_t events = 0;
    written(OTF2_EvtWriter_GetNumberOfEvents(location->events, &events));
    written(OTF2_Archive_CloseEvtWriter(writer->archive, location->events));
    written(OTF2_Archive_CloseDefWriter(writer->archive, location->definitions));
    uint32_t name =
        add_numbered(writer, location->is_stream ? "stream" : "thread", location->number);
    OTF2_LocationType type =
        location->is_stream ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
    written(
        OTF2_GlobalDefWriter_WriteLocation(writer->global, id, name, type, events, location->rank));
}

/* Window 0 holds every location, so a copy's remote is a location's id. */
static void add_copy_window(struct trace_writer *writer) {
    uint32_t size = (uint32_t)writer->locations.count;
    uint64_t *all = count_up(size);
    add_group(writer, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_CUDA, all, size);
    uint32_t group = add_group(writer, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA, all, size);
    uint32_t communicator = add_communicator(writer, "CUDA", group);
    written(OTF2_GlobalDefWriter_WriteRmaWin(writer->global, 0, 0, communicator, 0));
    free(all);
}

const char *trace_writer_finish(struct trace_writer *writer) {
    for (uint32_t id = 0; id < writer->locations.count; id++)
        close_location(writer, id);
    add_copy_window(writer);
    written(OTF2_GlobalDefWriter_WriteClockProperties(
        writer->global, writer->ticks_per_second, writer->declared_start, writer->declared_length,
        OTF2_UNDEFINED_TIMESTAMP));
    written(OTF2_Archive_SetCreator(writer->archive, writer->creator));
    written(OTF2_Archive_CloseEvtFiles(writer->archive));
    written(OTF2_Archive_CloseDefFiles(writer->archive));
    written(OTF2_Archive_Close(writer->archive));
    const char *folder = writer->folder;
    array_free(&writer->locations);
    map_free(&writer->region_by_hash);
    free(writer);
    return folder;
}

struct trace *trace_writer_load(struct trace_writer *writer) {
    return load_trace(trace_writer_finish(writer), 2);
}

void trace_writer_set_clock(struct trace_writer *writer, uint64_t ticks_per_second) {
    writer->ticks_per_second = ticks_per_second;
}

void trace_writer_declare(struct trace_writer *writer, ticks start, ticks length) {
    writer->declared_start = start;
    writer->declared_length = length;
}

void trace_writer_set_creator(struct trace_writer *writer, const char *creator) {
    writer->creator = creator;
}

uint32_t trace_writer_thread(struct trace_writer *writer, uint32_t rank) {
    return add_location(writer, rank, false);
}

uint32_t trace_writer_stream(struct trace_writer *writer, uint32_t rank) {
    return add_location(writer, rank, true);
}

uint32_t trace_writer_region(struct trace_writer *writer, const char *name) {
    uint64_t hash = hash_bytes(name, strlen(name), 0);
    uint32_t id = (uint32_t)writer->region_by_hash.count;
    if (map_add(&writer->region_by_hash, hash, id)) {
        const char *ending = strrchr(name, '_');
        bool is_state = ending && strcmp(ending, "_state") == 0;
        bool is_kernel = ending && strcmp(ending, "_kernel") == 0;
        uint32_t text = add_string(writer, name);
        written(OTF2_GlobalDefWriter_WriteRegion(
            writer->global, id, text, text, 0,
            is_state ? OTF2_REGION_ROLE_CODE : OTF2_REGION_ROLE_FUNCTION,
            is_kernel ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_USER, 0, 0, 0, 0));
    }
    return map_index(&writer->region_by_hash, hash);
}

uint32_t trace_writer_context(struct trace_writer *writer, const char *region, uint32_t parent) {
    written(OTF2_GlobalDefWriter_WriteCallingContext(
        writer->global, writer->contexts, trace_writer_region(writer, region), NONE, parent));
    return writer->contexts++;
}

uint32_t trace_writer_communicator(struct trace_writer *writer, const char *name,
                                   const uint64_t *ranks, uint32_t size, uint32_t first_side) {
    uint32_t first =
        add_group(writer, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, ranks, first_side);
    if (first_side == size)
        return add_communicator(writer, name, first);
    uint32_t second = add_group(writer, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                ranks + first_side, size - first_side);
    written(OTF2_GlobalDefWriter_WriteInterComm(writer->global, writer->communicators,
                                                add_string(writer, name), first, second, NONE, 0));
    return writer->communicators++;
}

uint32_t trace_writer_string(struct trace_writer *writer, const char *text) {
    return add_string(writer, text);
}

OTF2_GlobalDefWriter *trace_writer_global_definitions(struct trace_writer *writer) {
    return writer->global;
}

OTF2_EvtWriter *trace_writer_events(struct trace_writer *writer, uint32_t location) {
    check(location < writer->locations.count);
    return writer->locations.items[location].events;
}

OTF2_DefWriter *trace_writer_local_definitions(struct trace_writer *writer, uint32_t location) {
    check(location < writer->locations.count);
    return writer->locations.items[location].definitions;
}

void trace_writer_enter(struct trace_writer *writer, uint32_t location, ticks time,
                        const char *region) {
    uint32_t id = trace_writer_region(writer, region);
    written(OTF2_EvtWriter_Enter(trace_writer_events(writer, location), NULL, time, id));
}

void trace_writer_leave(struct trace_writer *writer, uint32_t location, ticks time,
                        const char *region) {
    uint32_t id = trace_writer_region(writer, region);
    written(OTF2_EvtWriter_Leave(trace_writer_events(writer, location), NULL, time, id));
}

void trace_writer_call(struct trace_writer *writer, uint32_t location, ticks begin, ticks end,
                       const char *region) {
    trace_writer_enter(writer, location, begin, region);
    trace_writer_leave(writer, location, end, region);
}

void trace_writer_send(struct trace_writer *writer, uint32_t location, ticks time,
                       uint32_t receiver, uint32_t tag, uint64_t bytes) {
    written(OTF2_EvtWriter_MpiSend(trace_writer_events(writer, location), NULL, time, receiver,
                                   COMM_WORLD, tag, bytes));
}

void trace_writer_receive(struct trace_writer *writer, uint32_t location, ticks time,
                          uint32_t sender, uint32_t tag, uint64_t bytes) {
    written(OTF2_EvtWriter_MpiRecv(trace_writer_events(writer, location), NULL, time, sender,
                                   COMM_WORLD, tag, bytes));
}

void trace_writer_copy_begin(struct trace_writer *writer, uint32_t stream, ticks time,
                             uint32_t kind, uint64_t bytes) {
    OTF2_EvtWriter *events = trace_writer_events(writer, stream);
    uint32_t remote = kind == REGION_COPY_ON_DEVICE ? stream : writer->locations.items[stream].rank;
    if (kind == REGION_COPY_TO_HOST)
        written(OTF2_EvtWriter_RmaPut(events, NULL, time, 0, remote, bytes, 0));
    else
        written(OTF2_EvtWriter_RmaGet(events, NULL, time, 0, remote, bytes, 0));
}

void trace_writer_copy_end(struct trace_writer *writer, uint32_t stream, ticks time) {
    written(OTF2_EvtWriter_RmaOpCompleteBlocking(trace_writer_events(writer, stream), NULL, time, 0,
                                                 0));
}
