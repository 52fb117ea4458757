/* The archive's beginning and end, and its lanes' events. */
#include "convert/writer/writer.h"

#include <math.h>
#include <string.h>

struct archive_writer *archive_writer_open(const char *folder, struct archive_plan plan,
                                           struct error *error) {
    enum { SMALL_CHUNK = 1 << 20, BYTES_PER_MEMBER = 10, DEFINITION_BYTES_PER_LANE = 16 };
    struct archive_writer *writer = memory_new(1, sizeof *writer);
    writer->plan = plan;
    writer->folder = string_copy(folder);
    writer->earliest = UINT64_MAX;
    /* A group of all lanes must fit one chunk. */
    struct chunk_needs definitions = {
        SMALL_CHUNK + BYTES_PER_MEMBER * plan.lane_count,
        LARGER(plan.longest_lane, DEFINITION_BYTES_PER_LANE * plan.lane_count)};
    if (new_archive_open(&writer->archive, folder,
                         (struct chunk_needs){SMALL_CHUNK, plan.longest_lane}, definitions)) {
        check_written(writer, OTF2_Archive_SetCreator(writer->archive.handle, plan.creator));
        writer->definitions = OTF2_Archive_GetGlobalDefWriter(writer->archive.handle);
    }
    if (writer->definitions)
        return writer;
    check_written(writer, OTF2_ERROR_INVALID);
    archive_writer_close(writer, NULL, error);
    return NULL;
}

static void free_writer(struct archive_writer *writer) {
    array_each(text, &writer->strings)
        free(*text);
    array_each(lane, &writer->lanes) {
        free((*lane)->name);
        free(*lane);
    }
    array_each(communicator, &writer->communicators) {
        array_free(&communicator->members);
        array_free(&communicator->other_members);
    }
    struct map *maps[] = {&writer->string_by_hash,    &writer->region_by_hash,
                          &writer->source_by_key,     &writer->attribute_by_name,
                          &writer->parameter_by_name, &writer->metric_by_key,
                          &writer->node_by_name,      &writer->group_by_hash,
                          &writer->file_by_name,      &writer->paradigm_by_layer};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    array_free(&writer->region_kinds);
    array_free(&writer->io_handles);
    array_free(&writer->strings);
    array_free(&writer->node_by_group);
    array_free(&writer->main_lanes);
    array_free(&writer->lanes);
    array_free(&writer->communicators);
    array_free(&writer->windows);
    free(writer->folder);
    free(writer);
}

bool archive_writer_close(struct archive_writer *writer, const int64_t *epoch,
                          struct error *error) {
    if (!archive_writer_failed(writer)) {
        write_lane_definitions(writer);
        uint64_t earliest = SMALLER(writer->earliest, writer->latest);
        uint128 since_epoch = (uint128)earliest * 1000000000 / writer->plan.ticks_per_second;
        check_written(writer, OTF2_GlobalDefWriter_WriteClockProperties(
                                  writer->definitions, writer->plan.ticks_per_second, earliest,
                                  writer->latest - earliest + 1,
                                  epoch ? (uint64_t)*epoch + (uint64_t)since_epoch
                                        : OTF2_UNDEFINED_TIMESTAMP));
    }
    bool success = new_archive_close(&writer->archive) ||
                   fail(error, "cannot write the archive in %s: %s", writer->folder,
                        new_archive_cause(&writer->archive));
    free_writer(writer);
    return success;
}

bool lane_open(struct new_lane *lane) {
    if (!archive_writer_failed(lane->writer))
        lane->events = OTF2_Archive_GetEvtWriter(lane->writer->archive.handle, lane->id);
    if (!lane->events) {
        check_written(lane->writer, OTF2_ERROR_INVALID);
        return false;
    }
    lane->attributes = OTF2_AttributeList_New();
    lane->first_time = UINT64_MAX;
    return true;
}

/* Applies the offsets as a reader will. */
static uint64_t corrected_time(const struct lane_offset *offsets, uint64_t time) {
    if (!offsets)
        return time;
    double slope = (double)(int64_t)((uint64_t)offsets[1].offset - (uint64_t)offsets[0].offset) /
                   (double)(offsets[1].time - offsets[0].time);
    return time + (uint64_t)offsets[0].offset +
           (uint64_t)llrint(slope * (double)(int64_t)(time - offsets[0].time));
}

/* Readers complain of a lane without local definitions, so the file is written even if empty. */
static void write_offsets(const struct new_lane *lane, const struct lane_offset *offsets) {
    OTF2_Archive *archive = lane->writer->archive.handle;
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, lane->id);
    for (size_t i = 0; local && offsets && i < 2; i++)
        check_written(lane->writer, OTF2_DefWriter_WriteClockOffset(local, offsets[i].time,
                                                                    offsets[i].offset, 0));
    check_written(lane->writer,
                  local ? OTF2_Archive_CloseDefWriter(archive, local) : OTF2_ERROR_INVALID);
}

void lane_close(struct new_lane *lane, const struct lane_offset *offsets) {
    struct archive_writer *writer = lane->writer;
    OTF2_EvtWriter_GetNumberOfEvents(lane->events, &lane->event_count);
    if (lane->event_count > 0) {
        writer->earliest = SMALLER(writer->earliest, corrected_time(offsets, lane->first_time));
        writer->latest = LARGER(writer->latest, corrected_time(offsets, lane->time));
    }
    check_written(writer, OTF2_Archive_CloseEvtWriter(writer->archive.handle, lane->events));
    OTF2_AttributeList_Delete(lane->attributes);
    array_free(&lane->readings);
    write_offsets(lane, offsets);
}

void lane_add_reading(struct new_lane *lane, struct usage_reading reading) {
    lane->last_reading = reading.time;
    array_push(&lane->readings, reading);
}

void lane_write_readings(struct new_lane *lane, uint64_t until) {
    static const OTF2_Type types[READING_VALUES] = {OTF2_TYPE_UINT64, OTF2_TYPE_UINT64,
                                                    OTF2_TYPE_UINT64};
    size_t due = 0;
    for (; due < lane->readings.count && lane->readings.items[due].time <= until; due++) {
        const struct usage_reading *reading = &lane->readings.items[due];
        if (reading->time < SMALLER(lane->first_time, until))
            continue;
        OTF2_MetricValue values[READING_VALUES];
        for (size_t i = 0; i < READING_VALUES; i++)
            values[i].unsigned_int = reading->values[i];
        lane->time = LARGER(lane->time, reading->time);
        check_written(lane->writer,
                      OTF2_EvtWriter_Metric(lane->events, NULL, lane->time,
                                            define_usage(lane->writer, reading->first),
                                            READING_VALUES, types, values));
    }
    lane->readings.count -= due;
    memmove(lane->readings.items, lane->readings.items + due,
            lane->readings.count * sizeof *lane->readings.items);
}

void lane_write_value(struct new_lane *lane, uint64_t time, OTF2_MetricRef counter, double value) {
    check_written(lane->writer,
                  OTF2_EvtWriter_Metric(lane->events, NULL, lane_time(lane, time), counter, 1,
                                        &(OTF2_Type){OTF2_TYPE_DOUBLE},
                                        &(OTF2_MetricValue){.floating_point = value}));
}

void lane_add_number(struct new_lane *lane, const char *name, uint64_t number) {
    OTF2_AttributeList_AddUint64(lane->attributes,
                                 define_attribute(lane->writer, name, OTF2_TYPE_UINT64), number);
}
