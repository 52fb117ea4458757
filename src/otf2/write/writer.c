#include "otf2/write/writer.h"

#include "model/anomaly.h"
#include "otf2/archive/contents.h"
#include "otf2/archive/cut_notes.h"
#include "otf2/archive/markers.h"
#include "otf2/repair/recovered_files.h"
#include "otf2/write/copied_definitions.h"
#include "otf2/write/new_archive.h"
#include "otf2/write/record_writer.h"

#include <inttypes.h>
#include <pthread.h>

struct writer {
    const struct archive *source;
    struct writer_plan plan;
    struct marker_file markers;
    struct new_archive archive;
    struct copied_definitions definitions;
    uint64_t *events; /* By lane. */
    _Atomic uint64_t dropped;

    pthread_mutex_t lock;
    struct range span; /* From the first event to the last. */
};

struct lane_writer {
    struct writer *writer;
    uint32_t lane;
    OTF2_EvtWriter *events; /* NULL after a failure. */
    OTF2_AttributeList *attributes;
    uint64_t count;
    struct range span;
    struct range least_span;
    uint64_t fillers; /* The records that only make it last for `least_span`. */
    uint64_t dropped;
    ticks first_dropped;
};

static bool succeeded(struct writer *writer, OTF2_ErrorCode code) {
    return new_archive_check(&writer->archive, code);
}

/* Properties that end in _COMPLETE promise that no record of some kind is missing. */
static void copy_properties(OTF2_Archive *archive, OTF2_Reader *reader, bool is_whole) {
    uint32_t count = 0;
    char **names = NULL;
    OTF2_Reader_GetPropertyNames(reader, &count, &names);
    for (uint32_t i = 0; i < count; i++) {
        const char *ending = strrchr(names[i], '_');
        char *value = NULL;
        if ((is_whole || !ending || strcmp(ending, "_COMPLETE") != 0) &&
            OTF2_Reader_GetProperty(reader, names[i], &value) == OTF2_SUCCESS)
            OTF2_Archive_SetProperty(archive, names[i], value, true);
        free(value);
    }
    free((void *)names);
}

static void copy_anchor(struct writer *writer, OTF2_Reader *reader) {
    char *machine = NULL;
    char *description = NULL;
    OTF2_Archive_SetCreator(writer->archive.handle, writer->source->definitions.creator);
    if (OTF2_Reader_GetMachineName(reader, &machine) == OTF2_SUCCESS && machine)
        OTF2_Archive_SetMachineName(writer->archive.handle, machine);
    if (OTF2_Reader_GetDescription(reader, &description) == OTF2_SUCCESS && description)
        OTF2_Archive_SetDescription(writer->archive.handle, description);
    free(machine);
    free(description);
    copy_properties(writer->archive.handle, reader, writer->plan.is_whole);
    if (archive_clocks_are_shifted(writer->source))
        OTF2_Archive_SetBoolProperty(writer->archive.handle, SHIFTED_CLOCKS_PROPERTY, true, true);
}

struct writer *writer_open(const struct archive *source, const char *folder,
                           const struct writer_plan *plan, struct error *error) {
    if (source->catalog.loss) {
        fail(error, "%s; a trace whose definitions are guessed cannot be cut",
             source->catalog.loss);
        return NULL;
    }
    struct recovered_files original;
    if (!recovered_files_open(&original, &source->anchor, ALL_DEFINITIONS, error))
        return NULL;
    OTF2_Reader *reader = original.reader;
    struct writer *writer = memory_new(1, sizeof *writer);
    writer->source = source;
    writer->plan = *plan;
    /* Whoever opens the source is told if its markers cannot be read. */
    marker_file_read(source, &writer->markers, &(struct error){0});
    writer->events = memory_new(source->definitions.lanes.count, sizeof *writer->events);
    writer->span = (struct range){UINT64_MAX, 0};
    pthread_mutex_init(&writer->lock, NULL);
    bool started = copied_definitions_read(&writer->definitions, source, reader, error);
    struct chunk_needs events = {source->anchor.event_chunk_size, plan->longest_lane};
    struct chunk_needs definitions = {copied_definitions_chunk_size(&writer->definitions),
                                      writer->definitions.source_size};
    started = started && (new_archive_open(&writer->archive, folder, events, definitions) ||
                          fail(error, "%s", new_archive_cause(&writer->archive)));
    if (started)
        copy_anchor(writer, reader);
    recovered_files_close(&original);
    if (started)
        return writer;
    writer_abandon(writer);
    return NULL;
}

bool writer_failed(const struct writer *writer) {
    return new_archive_failed(&writer->archive);
}

uint64_t writer_dropped(const struct writer *writer) {
    return writer->dropped;
}

void writer_abandon(struct writer *writer) {
    writer->archive.failed = true;
    new_archive_close(&writer->archive);
    copied_definitions_free(&writer->definitions);
    marker_file_free(&writer->markers);
    free(writer->events);
    free(writer);
}

static OTF2_ErrorCode write_definitions(struct writer *writer) {
    OTF2_GlobalDefWriter *global = OTF2_Archive_GetGlobalDefWriter(writer->archive.handle);
    bool keeps_span = writer->plan.is_whole && !archive_clocks_are_shifted(writer->source);
    return global ? copied_definitions_write(&writer->definitions, writer->source, writer->events,
                                             keeps_span ? NULL : &writer->span, global)
                  : OTF2_ERROR_INVALID;
}

static uint64_t scope_id_of(const struct marker *marker, const struct numbering *numbering) {
    static const uint8_t spaces[] = {[OTF2_MARKER_SCOPE_LOCATION_GROUP] = ID_LOCATION_GROUP,
                                     [OTF2_MARKER_SCOPE_SYSTEM_TREE_NODE] = ID_NODE,
                                     [OTF2_MARKER_SCOPE_GROUP] = ID_GROUP,
                                     [OTF2_MARKER_SCOPE_COMM] = ID_COMMUNICATOR};
    bool is_renumbered = marker->scope < COUNT_OF(spaces) && spaces[marker->scope];
    return is_renumbered ? renumbered(numbering, spaces[marker->scope], marker->scope_id)
                         : marker->scope_id;
}

/* Writes a marker that touches the window, clipped to it, unless its rank is not selected. */
static OTF2_ErrorCode write_marker(const struct writer *writer, const struct marker *marker,
                                   OTF2_MarkerWriter *out) {
    const struct selection *selection = &writer->plan.markers;
    if (marker->time >= selection->window.end ||
        marker->time + LARGER(marker->duration, 1) <= selection->window.begin ||
        (marker->lane != NONE &&
         !rank_set_holds(&selection->ranks, rank_of(&writer->source->definitions, marker->lane))))
        return OTF2_SUCCESS;
    ticks begin = LARGER(marker->time, selection->window.begin);
    ticks end = SMALLER(marker->time + marker->duration, selection->window.end);
    return OTF2_MarkerWriter_WriteMarker(out, begin, end - begin, marker->kind, marker->scope,
                                         scope_id_of(marker, &writer->definitions.numbering),
                                         marker->text);
}

static OTF2_ErrorCode write_markers(const struct writer *writer) {
    OTF2_MarkerWriter *out = OTF2_Archive_GetMarkerWriter(writer->archive.handle);
    OTF2_ErrorCode code = out ? OTF2_SUCCESS : OTF2_ERROR_INVALID;
    array_each(kind, &writer->markers.kinds)
        if (code == OTF2_SUCCESS)
            code = OTF2_MarkerWriter_WriteDefMarker(out, kind->id, kind->group, kind->category,
                                                    kind->severity);
    array_each(marker, &writer->markers.markers)
        if (code == OTF2_SUCCESS)
            code = write_marker(writer, marker, out);
    return code == OTF2_SUCCESS ? OTF2_Archive_CloseMarkerWriter(writer->archive.handle, out)
                                : code;
}

bool writer_finish(struct writer *writer, struct error *error) {
    if (!writer_failed(writer) && succeeded(writer, write_definitions(writer)) &&
        writer->markers.markers.count > 0)
        succeeded(writer, write_markers(writer));
    bool success = new_archive_close(&writer->archive) ||
                   fail(error, "%s", new_archive_cause(&writer->archive));
    writer_abandon(writer);
    return success;
}

void writer_add_note(struct writer *writer, uint32_t lane, const char *name, char *text) {
    copied_definitions_add_note(&writer->definitions,
                                writer->source->definitions.lanes.items[lane].location, name, text);
    free(text);
}

void writer_define_as_open(struct writer *writer, struct handle_state state) {
    copied_handle_is_open(&writer->definitions, state);
}

void writer_state_events(struct writer *writer, uint32_t lane, uint64_t count) {
    writer->events[lane] = count;
}

struct lane_writer *lane_writer_open(struct writer *writer, uint32_t lane) {
    struct lane_writer *open = memory_new(1, sizeof *open);
    *open = (struct lane_writer){.writer = writer,
                                 .lane = lane,
                                 .attributes = OTF2_AttributeList_New(),
                                 .least_span = {NO_TIME, NO_TIME}};
    uint64_t location = writer->source->definitions.lanes.items[lane].location;
    /* Readers complain of a lane without local definitions, so each gets an empty file of them. */
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(writer->archive.handle, location);
    if (local && succeeded(writer, OTF2_Archive_CloseDefWriter(writer->archive.handle, local)))
        open->events = OTF2_Archive_GetEvtWriter(writer->archive.handle, location);
    if (!open->events)
        succeeded(writer, OTF2_ERROR_INVALID);
    return open;
}

void lane_writer_extend(struct lane_writer *lane, struct range span) {
    lane->least_span = span;
}

static void count_event(struct lane_writer *lane, ticks time) {
    if (lane->count++ == 0)
        lane->span.begin = time;
    lane->span.end = time;
}

static void write_filler(struct lane_writer *lane, ticks time) {
    if (time == NO_TIME || writer_failed(lane->writer))
        return;
    count_event(lane, time);
    lane->fillers++;
    succeeded(lane->writer,
              OTF2_EvtWriter_MeasurementOnOff(lane->events, NULL, time, OTF2_MEASUREMENT_ON));
}

uint64_t lane_writer_close(struct lane_writer *lane) {
    struct writer *writer = lane->writer;
    if (lane->count == 0)
        write_filler(lane, lane->least_span.begin);
    if (lane->span.end < lane->least_span.end)
        write_filler(lane, lane->least_span.end);
    uint64_t count = lane->count;
    if (lane->events)
        succeeded(writer, OTF2_Archive_CloseEvtWriter(writer->archive.handle, lane->events));
    writer->events[lane->lane] = count;
    if (count > 0) {
        pthread_mutex_lock(&writer->lock);
        writer->span.begin = SMALLER(writer->span.begin, lane->span.begin);
        writer->span.end = LARGER(writer->span.end, lane->span.end);
        pthread_mutex_unlock(&writer->lock);
    }
    writer->dropped += lane->dropped;
    if (lane->dropped > 0)
        writer_add_note(writer, lane->lane, RECORDED_DAMAGE_NOTE,
                        string_format("%s 0 %" PRIu64 " %" PRIu64 " tview cut could not write them",
                                      anomaly_types[ANOMALY_DROPPED_RECORDS].name, lane->dropped,
                                      lane->first_dropped));
    OTF2_AttributeList_Delete(lane->attributes);
    count -= lane->fillers;
    free(lane);
    return count;
}

/* Counts an event and takes the attributes of `original`. Returns false after a failure. */
static bool begin_event(struct lane_writer *lane, ticks time, const struct record *original) {
    if (writer_failed(lane->writer))
        return false;
    if (lane->count == 0 && time > lane->least_span.begin)
        write_filler(lane, lane->least_span.begin);
    count_event(lane, time);
    if (original && original->attributes.count > 0)
        attributes_add(lane->attributes, &lane->writer->definitions.numbering, original);
    return true;
}

void write_record(struct lane_writer *lane, ticks time, const struct record *record) {
    const struct numbering *numbering = &lane->writer->definitions.numbering;
    if (!record_is_writable(record)) {
        if (lane->dropped++ == 0)
            lane->first_dropped = time;
    } else if (begin_event(lane, time, record)) {
        succeeded(lane->writer,
                  record_write(lane->events, lane->attributes, time, numbering, record));
    }
}

uint32_t writer_region(struct lane_writer *lane, uint32_t region, const struct record *original) {
    struct copied_definitions *definitions = &lane->writer->definitions;
    uint32_t id =
        original ? renumbered(&definitions->numbering, ID_REGION, original->fields.items[0]) : NONE;
    return id == NONE ? copied_region(definitions, region) : id;
}

uint32_t write_enter(struct lane_writer *lane, ticks time, uint32_t region,
                     const struct record *original) {
    uint32_t id = writer_region(lane, region, original);
    if (begin_event(lane, time, original))
        succeeded(lane->writer, OTF2_EvtWriter_Enter(lane->events, lane->attributes, time, id));
    return id;
}

void write_leave(struct lane_writer *lane, ticks time, uint32_t id, const struct record *original) {
    if (begin_event(lane, time, original))
        succeeded(lane->writer, OTF2_EvtWriter_Leave(lane->events, lane->attributes, time, id));
}

uint32_t writer_context(struct lane_writer *lane, uint32_t parent, uint32_t region) {
    return copied_context(&lane->writer->definitions, parent, region);
}

void write_context_enter(struct lane_writer *lane, ticks time, uint32_t context) {
    enum { ONE_NEW_FRAME = 2 };
    if (begin_event(lane, time, NULL))
        succeeded(lane->writer, OTF2_EvtWriter_CallingContextEnter(lane->events, NULL, time,
                                                                   context, ONE_NEW_FRAME));
}

void write_context_leave(struct lane_writer *lane, ticks time, uint32_t context) {
    if (begin_event(lane, time, NULL))
        succeeded(lane->writer,
                  OTF2_EvtWriter_CallingContextLeave(lane->events, NULL, time, context));
}

void write_sample(struct lane_writer *lane, ticks time, uint32_t context, uint32_t new_frames,
                  const struct record *original) {
    enum { SAMPLE_GENERATOR = 2 };
    uint32_t generator = renumbered(&lane->writer->definitions.numbering, ID_INTERRUPT_GENERATOR,
                                    original->fields.items[SAMPLE_GENERATOR]);
    if (begin_event(lane, time, original))
        succeeded(lane->writer,
                  OTF2_EvtWriter_CallingContextSample(lane->events, lane->attributes, time, context,
                                                      new_frames + 1, generator));
}

void write_added_sample(struct lane_writer *lane, ticks time, uint32_t context) {
    enum { NO_NEW_FRAME = 1, FIRST_GENERATOR = 0 };
    const struct writer *writer = lane->writer;
    uint32_t id = renumbered(&writer->definitions.numbering, ID_CONTEXT,
                             writer->source->definitions.contexts.items[context].id);
    if (begin_event(lane, time, NULL))
        succeeded(lane->writer, OTF2_EvtWriter_CallingContextSample(lane->events, NULL, time, id,
                                                                    NO_NEW_FRAME, FIRST_GENERATOR));
}
