/* A job's nodes, ranks and lanes, from its processes' headers. Declared in steps.h. */
#include "convert/core/steps.h"

static void add_lane(struct conversion *conversion, struct process *process, bool is_stream,
                     uint32_t number) {
    const char *kind = is_stream ? "stream" : "thread";
    array_push(&conversion->lanes,
               (struct converted_lane){
                   .process = process,
                   .id = (uint32_t)conversion->lanes.count,
                   .path = process->logged
                               ? string_format("%s/%s-%u", process->logged->folder, kind, number)
                               : NULL,
                   .number = number,
                   .is_stream = is_stream});
}

void list_lanes(struct conversion *conversion) {
    array_each(process, &conversion->processes)
        add_lane(conversion, process, false, 0);
    array_each(process, &conversion->processes) {
        for (size_t i = 1; process->logged && i < process->logged->threads.count; i++)
            add_lane(conversion, process, false, process->logged->threads.items[i]);
        for (size_t i = 0; process->logged && i < process->logged->streams.count; i++)
            add_lane(conversion, process, true, process->logged->streams.items[i]);
    }
}

void define_processes(struct conversion *conversion) {
    array_each(process, &conversion->processes) {
        process->node = define_node(conversion->writer,
                                    process->logged ? process->logged->header.host : "unknown");
        char *name =
            string_format(conversion->has_mpi ? "MPI Rank %u" : "Process %u", process->number);
        define_rank(conversion->writer, name, process->node);
        free(name);
    }
    uint32_t missing = conversion->report->missing_children;
    char *loss = string_format("processes from MPI_Comm_spawn that are missing: %u", missing);
    if (missing > 0)
        add_loss(conversion->processes.items, missing, loss);
    free(loss);
    array_each(lane, &conversion->lanes) {
        char *name =
            lane->id == lane->process->number
                ? string_copy("Master thread")
                : string_format("%s %u", lane->is_stream ? "stream" : "thread", lane->number);
        lane->out = define_lane(conversion->writer, name, lane->process->number, lane->is_stream);
        lane->out->is_lost = !lane->process->logged;
        free(name);
    }
}
