/* One archive in the making, as the parts of the converter see it. Ids are the archive's own, so it
 * needs no mapping tables. After a failure writing goes on in vain, and the end reports it. */
#ifndef TVIEW_CONVERT_CORE_CONVERSION_H
#define TVIEW_CONVERT_CORE_CONVERSION_H

#include "base/map.h"
#include "convert/recording/jobs.h"
#include "convert/symbols/symbols.h"

#include <otf2/otf2.h>

struct module_range {
    uint64_t bias;
    uint64_t first;
    uint64_t end;
    struct module_file *file;
    uint64_t time; /* When it was noted. */
};

struct region_kind {
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
};

/* A rank, or without MPI a process. Its number is also its location group, and the location of its
 * main thread. */
struct process {
    const struct logged_process *logged; /* NULL for a rank that left nothing. */
    uint32_t number;
    uint32_t node;
    uint32_t clock; /* Clocks are numbered in the order of their first processes. */
    ARRAY(struct module_range) modules;
    struct map region_by_id; /* From the ids of LOG_REGION. */
    struct map counter_by_id;
    struct map site_by_address;
    size_t offset_count;
    struct measured_offset offsets[2];
};

/* A location; its id is its place in the conversion's list. */
struct converted_lane {
    struct process *process;
    uint32_t id;
    char *path; /* Of its log; NULL without one. */
    char *name;
    bool is_stream;
    bool is_pooled; /* A runtime's thread, which is idle when it has no region open. */
    bool is_lost;   /* Its rank left no logs, or its own is damaged: the rest is unknown. */
    uint32_t group; /* Its location group. */
    uint64_t events;

    /* While it is converted. */
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes; /* For the next event, which empties it. */
    uint64_t first_time;            /* 0 until it has an event. */
    uint64_t time;                  /* Of the last event. */
    index_array open_regions;       /* Of the task that runs. If it is sampled, see samples.h. */
    uint64_t call_site;             /* The return address of the next enter, or 0. */
    bool is_in_task;                /* An explicit one of OpenMP. */
};

/* Members are locations. For MPI those are ranks. */
struct converted_communicator {
    OTF2_StringRef name;
    OTF2_Paradigm paradigm;
    bool is_self;
    index_array members;
    index_array other_members; /* Of an inter-communicator. */
};

struct call_site {
    OTF2_StringRef caller;
    OTF2_SourceCodeLocationRef source; /* Undefined if it is unknown. */
};

enum { MOST_PARTS = 6 };

struct conversion {
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    struct module_file *unknown_module; /* For an address that lies in none. */
    struct conversion_report *report;
    buffer *warnings; /* A line each. */
    bool has_mpi;
    ARRAY(struct process) processes;
    ARRAY(struct converted_lane) lanes; /* Main threads first. */
    ARRAY(struct region_kind) region_kinds;
    struct samples *samples;             /* NULL unless the recording is sampled. */
    struct clock_samples *clock_samples; /* NULL unless the messages are to align the clocks. */
    bool has_failed;

    /* The rest is private. */
    void *part_states[MOST_PARTS];
    ARRAY(char *) strings;
    struct map string_by_hash;
    struct map region_by_hash;
    struct map source_by_key;
    struct map attribute_by_name;
    struct map counter_by_name;
    ARRAY(struct call_site) sites;
    ARRAY(struct converted_communicator) communicators;
    ARRAY(uint64_t) windows;
    OTF2_AttributeRef caller_attribute;
    OTF2_AttributeRef source_attribute;
    bool has_ending_parameter;
    uint32_t location_groups;
    uint32_t nodes;
    uint64_t earliest;
    uint64_t latest;
};

/* Converts the records of one part of the recorder. Any function may be NULL. */
struct converter_part {
    size_t state_size; /* The state starts zeroed. */
    /* In this order. Records come by process, lane and time, and are only those of the part. */
    void (*define)(void *state, struct conversion *conversion, struct process *process,
                   const struct log_record *record);
    /* A pass over all lanes before any is converted. */
    void (*survey)(void *state, struct conversion *conversion, struct converted_lane *lane,
                   const struct log_record *record);
    void (*convert)(void *state, struct conversion *conversion, struct converted_lane *lane,
                    const struct log_record *record);
    /* After a lane's last record, for every lane. */
    void (*end_lane)(void *state, struct conversion *conversion, struct converted_lane *lane);
    /* Once locations, communicators and windows are written. It frees what the state holds. */
    void (*finish)(void *state, struct conversion *conversion);
};

static inline void check_written(struct conversion *conversion, OTF2_ErrorCode code) {
    conversion->has_failed |= code != OTF2_SUCCESS;
}

/* The time for a lane's next event: never before its last. */
static inline uint64_t lane_time(struct converted_lane *lane, uint64_t time) {
    return lane->time = LARGER(lane->time, time);
}

/* definitions.c: each finds or writes one. */
OTF2_StringRef define_string(struct conversion *conversion, const char *text);
/* Takes a name that may be mangled. `source` may be NULL. */
OTF2_RegionRef define_region(struct conversion *conversion, const char *name,
                             OTF2_Paradigm paradigm, OTF2_RegionRole role,
                             const struct source_line *source);
/* Undefined for an unknown line. */
OTF2_SourceCodeLocationRef define_source(struct conversion *conversion,
                                         const struct source_line *source);
OTF2_AttributeRef define_attribute(struct conversion *conversion, const char *name, OTF2_Type type);
/* These three are always new. The first takes over the members. */
OTF2_CommRef define_communicator(struct conversion *conversion,
                                 struct converted_communicator communicator);
OTF2_RmaWinRef define_window(struct conversion *conversion, const char *name,
                             OTF2_CommRef communicator);
/* A location group for a process's streams on one device. */
OTF2_LocationGroupRef define_device(struct conversion *conversion, const struct process *process,
                                    const char *name);

/* calls.c */
/* The module that holds an address of a process, and the address in that module's file. */
struct module_file *module_of(const struct conversion *conversion, const struct process *process,
                              uint64_t address, uint64_t *offset);
/* Where an address of a process lies. For a call, subtract 1 from its return address. */
const struct place *place_of(struct conversion *conversion, const struct process *process,
                             uint64_t address);
/* For an id of LOG_REGION. One that is not defined gives a region that says so. */
OTF2_RegionRef region_of_id(struct conversion *conversion, const struct process *process,
                            uint32_t id);
/* Gives the lane's next event the attributes CALLER and SOURCE_CODE_LOCATION. */
void add_call_site(struct conversion *conversion, struct converted_lane *lane,
                   uint64_t return_address);
void lane_enter(struct conversion *conversion, struct converted_lane *lane, uint64_t time,
                OTF2_RegionRef region);
/* It first leaves the calls inside, which a longjmp or an exception may have left open. With no
 * such call open, it does nothing. */
void lane_leave(struct conversion *conversion, struct converted_lane *lane, uint64_t time,
                OTF2_RegionRef region);
void lane_leave_down_to(struct conversion *conversion, struct converted_lane *lane, uint64_t time,
                        size_t depth);
void lane_leave_all(struct conversion *conversion, struct converted_lane *lane, uint64_t time);

extern const struct converter_part core_part;
extern const struct converter_part openmp_part;
extern const struct converter_part cuda_part;
extern const struct converter_part mpi_part;

#endif
