/* Takes one job's logs through the converter's parts, a lane at a time. */
#include "convert/core/steps.h"

#include "convert/dataflow/dataflow.h"
#include "convert/functions/functions.h"
#include "otf2/archive/library.h"

#include <string.h>
#include <sys/stat.h>

/* By their kinds of record, as in record/format.h. */
static const struct converter_part *const parts[MOST_PARTS] = {
    &core_part,
    [OPENMP_KINDS / KINDS_PER_PART] = &openmp_part,
    [CUDA_KINDS / KINDS_PER_PART] = &cuda_part,
    [FUNCTION_KINDS / KINDS_PER_PART] = &functions_part,
    [MPI_KINDS / KINDS_PER_PART] = &mpi_part,
    [DATAFLOW_KINDS / KINDS_PER_PART] = &dataflow_part,
};

enum { SMALL_CHUNK = 1 << 20, SHORT_LOG = 1 << 19, BYTES_PER_MEMBER = 10 };
enum pass { DEFINING, SURVEYING, CONVERTING };

static void hand_over(struct conversion *conversion, enum pass pass, struct converted_lane *lane,
                      const struct log_record *record) {
    size_t number = record->kind / KINDS_PER_PART;
    const struct converter_part *part = number < MOST_PARTS ? parts[number] : NULL;
    if (!part)
        return;
    void *state = conversion->part_states[number];
    if (pass == DEFINING && part->define)
        part->define(state, conversion, lane->process, record);
    else if (pass == SURVEYING && part->survey)
        part->survey(state, conversion, lane, record);
    else if (pass == CONVERTING && part->convert)
        part->convert(state, conversion, lane, record);
}

static bool read_log(struct conversion *conversion, enum pass pass, struct converted_lane *lane,
                     const char *path, struct error *error) {
    struct log_reader reader;
    if (!path || !log_open(&reader, path, error))
        return !path;
    for (struct log_record record; !conversion->has_failed && log_read(&reader, &record);) {
        if (pass == CONVERTING && is_sampled(conversion, lane))
            catch_up_on_samples(conversion, lane, record.time);
        hand_over(conversion, pass, lane, &record);
        if (pass == CONVERTING && lane->first_time == 0)
            lane->first_time = lane->time;
    }
    bool is_damaged = !conversion->has_failed && log_is_damaged(&reader, lane->process->logged);
    if (is_damaged && pass != SURVEYING)
        buffer_format(conversion->warnings,
                      "%s is cut or corrupt at byte %zu; what follows is left out\n", path,
                      reader.next * sizeof *reader.words);
    conversion->report->has_damaged_logs |= is_damaged;
    lane->is_lost |= is_damaged && pass == CONVERTING;
    log_close(&reader);
    return true;
}

static void add_lane(struct conversion *conversion, struct process *process, bool is_stream,
                     uint32_t number) {
    const char *kind = is_stream ? "stream" : "thread";
    bool is_main = !is_stream && number == 0;
    array_push(
        &conversion->lanes,
        (struct converted_lane){
            .process = process,
            .id = (uint32_t)conversion->lanes.count,
            .path = process->logged
                        ? string_format("%s/%s-%u", process->logged->folder, kind, number)
                        : NULL,
            .name = is_main ? string_copy("Master thread") : string_format("%s %u", kind, number),
            .is_stream = is_stream,
            .is_lost = !process->logged,
            .group = process->number});
}

static void list_lanes(struct conversion *conversion) {
    array_each(process, &conversion->processes)
        add_lane(conversion, process, false, 0);
    array_each(process, &conversion->processes) {
        for (size_t i = 1; process->logged && i < process->logged->threads.count; i++)
            add_lane(conversion, process, false, process->logged->threads.items[i]);
        for (size_t i = 0; process->logged && i < process->logged->streams.count; i++)
            add_lane(conversion, process, true, process->logged->streams.items[i]);
    }
}

static void write_offsets(struct conversion *conversion, const struct converted_lane *lane) {
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(conversion->archive, lane->id);
    for (size_t i = 0; writer && i < lane->process->offset_count; i++)
        check_written(conversion,
                      OTF2_DefWriter_WriteClockOffset(writer, lane->process->offsets[i].time,
                                                      lane->process->offsets[i].offset, 0));
    check_written(conversion, writer ? OTF2_Archive_CloseDefWriter(conversion->archive, writer)
                                     : OTF2_ERROR_INVALID);
}

static bool convert_lane(struct conversion *conversion, struct converted_lane *lane,
                         struct error *error) {
    lane->writer = OTF2_Archive_GetEvtWriter(conversion->archive, lane->id);
    conversion->has_failed |= !lane->writer;
    if (!lane->writer)
        return true;
    lane->attributes = OTF2_AttributeList_New();
    begin_lane(conversion, lane);
    lane->first_time = lane->time;
    bool success = read_log(conversion, CONVERTING, lane, lane->path, error);
    for (size_t i = 0; i < MOST_PARTS; i++)
        if (parts[i] && parts[i]->end_lane)
            parts[i]->end_lane(conversion->part_states[i], conversion, lane);
    end_lane(conversion, lane);
    OTF2_EvtWriter_GetNumberOfEvents(lane->writer, &lane->events);
    if (lane->first_time > 0)
        conversion->earliest =
            SMALLER(conversion->earliest, corrected_time(lane->process, lane->first_time));
    if (lane->events > 0)
        conversion->latest = LARGER(conversion->latest, corrected_time(lane->process, lane->time));
    check_written(conversion, OTF2_Archive_CloseEvtWriter(conversion->archive, lane->writer));
    OTF2_AttributeList_Delete(lane->attributes);
    array_free(&lane->open_regions);
    write_offsets(conversion, lane);
    return success;
}

/* A forked child knows what its ancestors had defined by then. */
static void inherit_definitions(struct conversion *conversion, struct converted_lane *lane,
                                const struct logged_process *child) {
    if (!child || !child->parent)
        return;
    inherit_definitions(conversion, lane, child->parent);
    char *path = string_format("%s/definitions", child->parent->folder);
    struct log_reader reader;
    log_open(&reader, path, &(struct error){0});
    for (struct log_record record; log_read(&reader, &record);)
        if (record.kind < MPI_KINDS && record.time < child->header.begin_time)
            hand_over(conversion, DEFINING, lane, &record);
    log_close(&reader);
    free(path);
}

static bool convert_lanes(struct conversion *conversion, struct error *error) {
    bool success = true;
    array_each(process, &conversion->processes) {
        inherit_definitions(conversion, &conversion->lanes.items[process->number], process->logged);
        char *path =
            process->logged ? string_format("%s/definitions", process->logged->folder) : NULL;
        success = success && read_log(conversion, DEFINING,
                                      &conversion->lanes.items[process->number], path, error);
        free(path);
    }
    array_each(lane, &conversion->lanes)
        success = success && read_log(conversion, SURVEYING, lane, lane->path, error);
    find_clock_offsets(conversion);
    array_each(lane, &conversion->lanes)
        success = success && (conversion->has_failed || convert_lane(conversion, lane, error));
    return success;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final) {
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* libotf2 clears a chunk for each lane, so small ones serve where no file can be long. */
static size_t chunk_size(const struct conversion *conversion) {
    array_each(lane, &conversion->lanes) {
        struct stat log;
        if (lane->path && stat(lane->path, &log) == 0 && log.st_size > SHORT_LOG)
            return LIBRARY_SAFE_CHUNK;
    }
    return SMALL_CHUNK;
}

static bool open_archive(struct conversion *conversion, const char *folder) {
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    library_be_quiet();
    size_t chunk = chunk_size(conversion);
    size_t definition_chunk =
        SMALLER(chunk + BYTES_PER_MEMBER * conversion->lanes.count, OTF2_CHUNK_SIZE_MAX);
    OTF2_Archive *archive = conversion->archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, chunk, definition_chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive && OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL) == OTF2_SUCCESS &&
        OTF2_Archive_SetSerialCollectiveCallbacks(archive) == OTF2_SUCCESS &&
        OTF2_Archive_SetCreator(archive, "tview record") == OTF2_SUCCESS &&
        OTF2_Archive_OpenEvtFiles(archive) == OTF2_SUCCESS &&
        OTF2_Archive_OpenDefFiles(archive) == OTF2_SUCCESS)
        conversion->definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    return conversion->definitions != NULL;
}

static void close_archive(struct conversion *conversion) {
    enum { NS_PER_SECOND = 1000000000 };
    uint64_t earliest = SMALLER(conversion->earliest, conversion->latest);
    uint64_t wall_clock = OTF2_UNDEFINED_TIMESTAMP;
    if (conversion->processes.count > 0 && conversion->processes.items[0].logged)
        wall_clock =
            earliest + (uint64_t)conversion->processes.items[0].logged->header.to_wall_clock;
    check_written(conversion, OTF2_GlobalDefWriter_WriteClockProperties(
                                  conversion->definitions, NS_PER_SECOND, earliest,
                                  conversion->latest - earliest + 1, wall_clock));
    check_written(conversion, OTF2_Archive_CloseEvtFiles(conversion->archive));
    check_written(conversion, OTF2_Archive_CloseDefFiles(conversion->archive));
    check_written(conversion, OTF2_Archive_Close(conversion->archive));
}

static void conversion_free(struct conversion *conversion) {
    array_each(process, &conversion->processes) {
        array_free(&process->modules);
        map_free(&process->region_by_id);
        map_free(&process->counter_by_id);
        map_free(&process->site_by_address);
    }
    array_each(lane, &conversion->lanes) {
        free(lane->path);
        free(lane->name);
    }
    array_each(text, &conversion->strings)
        free(*text);
    array_each(communicator, &conversion->communicators) {
        array_free(&communicator->members);
        array_free(&communicator->other_members);
    }
    struct map *maps[] = {&conversion->string_by_hash, &conversion->region_by_hash,
                          &conversion->source_by_key, &conversion->attribute_by_name,
                          &conversion->counter_by_name};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    array_free(&conversion->processes);
    array_free(&conversion->lanes);
    array_free(&conversion->strings);
    array_free(&conversion->sites);
    array_free(&conversion->region_kinds);
    array_free(&conversion->communicators);
    array_free(&conversion->windows);
}

static bool write_archive(struct conversion *conversion, struct error *error) {
    for (size_t i = 0; i < MOST_PARTS; i++)
        conversion->part_states[i] = parts[i] ? memory_new(1, parts[i]->state_size + 1) : NULL;
    define_processes(conversion);
    identify_clocks(conversion);
    bool success = convert_lanes(conversion, error);
    define_the_rest(conversion);
    for (size_t i = 0; i < MOST_PARTS; i++) {
        if (parts[i] && parts[i]->finish)
            parts[i]->finish(conversion->part_states[i], conversion);
        free(conversion->part_states[i]);
    }
    close_archive(conversion);
    return success;
}

bool convert_job(const struct logged_process *const *members, size_t count, const char *folder,
                 struct conversion_report *report, struct error *error) {
    struct conversion conversion = {
        .unknown_module =
            module_file_of(&report->modules, "unknown", &(struct module_build){.size = 0}),
        .report = report,
        .warnings = report->notes,
        .earliest = UINT64_MAX};
    for (uint32_t number = 0; number < count; number++) {
        array_push(&conversion.processes,
                   (struct process){.logged = members[number], .number = number});
        conversion.has_mpi |= members[number] && members[number]->header.uses_mpi;
    }
    list_lanes(&conversion);
    conversion.has_failed = !open_archive(&conversion, folder);
    bool success = conversion.has_failed || write_archive(&conversion, error);
    /* libotf2 keeps some failures to write to itself. */
    if (success && (conversion.has_failed || library_has_complained()))
        success = fail(error, "cannot write the archive in %s: %s", folder, library_complaint());
    describe_endings(&conversion, report->notes);
    conversion_free(&conversion);
    return success;
}
