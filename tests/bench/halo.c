/* Generates the benchmark's synthetic traces; halo.h describes them. */
#include "halo.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 20, MAX_RANKS = 1 << 24 };
#define MAX_EVENTS 1e13

static bool parse_number(const char *text, double least, double most, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static bool parse_workload(const char *ranks_text, const char *events_text,
                           struct workload *workload) {
    double ranks;
    double events;
    if (!parse_number(ranks_text, 2, MAX_RANKS, &ranks) ||
        !parse_number(events_text, 0, MAX_EVENTS, &events))
        return false;
    workload->ranks = (uint32_t)ranks;
    workload->iterations = (uint64_t)events / workload->ranks / EVENTS_PER_ITERATION;
    if (workload->iterations == 0)
        workload->iterations = 1;
    return true;
}

/* Stands in for a check after each of the many calls: a full disk must not leave a trace that
 * passes for complete. */
__attribute__((format(printf, 6, 0))) static OTF2_ErrorCode
exit_on_error(void *data, const char *file, uint64_t line, const char *function,
              OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)data, (void)file, (void)line, (void)function;
    fprintf(stderr, "halo: %s: ", OTF2_Error_GetDescription(code));
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    exit(1);
}

static OTF2_FlushType allow_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                  void *caller, bool is_last) {
    (void)data, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static OTF2_Archive *create_archive(const char *folder) {
    static const OTF2_FlushCallbacks flush_callbacks = {.otf2_pre_flush = allow_flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, CHUNK_BYTES, CHUNK_BYTES,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush_callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "halo (synthetic)");
    return archive;
}

/* An open writer holds all of its records in memory, so only one is open at a time. */
static void write_event_files(OTF2_Archive *archive, const struct workload *workload) {
    OTF2_Archive_OpenEvtFiles(archive);
    for (uint32_t rank = 0; rank < workload->ranks; rank++) {
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, rank);
        write_rank_events(events, workload, rank);
        OTF2_Archive_CloseEvtWriter(archive, events);
    }
    OTF2_Archive_CloseEvtFiles(archive);
}

static void write_definition_files(OTF2_Archive *archive, const struct workload *workload) {
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; rank < workload->ranks; rank++) {
        OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(archive, rank);
        write_rank_definitions(definitions, workload, rank);
        OTF2_Archive_CloseDefWriter(archive, definitions);
    }
    OTF2_Archive_CloseDefFiles(archive);
    write_global_definitions(OTF2_Archive_GetGlobalDefWriter(archive), workload);
}

int main(int argc, char **argv) {
    struct workload workload;
    if (argc != 4 || !parse_workload(argv[2], argv[3], &workload)) {
        fputs("usage: halo DIR RANKS EVENTS\n"
              "Writes DIR/traces.otf2 with 2 or more ranks and about EVENTS events (1e8, say).\n",
              stderr);
        return 2;
    }
    OTF2_Error_RegisterCallback(exit_on_error, NULL);
    OTF2_Archive *archive = create_archive(argv[1]);
    write_event_files(archive, &workload);
    write_definition_files(archive, &workload);
    OTF2_Archive_Close(archive);
    return 0;
}
