/* Brings all processes onto the clock of the first: by the nodes' real-time clocks, and then by the
 * messages between them. Declared in steps.h. */
#include "convert/core/steps.h"

#include "convert/core/clock_fit.h"

#include <math.h>
#include <string.h>

/* A reader ignores a single offset, so it is given twice, at least this far apart. */
enum { STEADY_NS = 1000000000 };

static void set_offsets(struct process *process, const struct measured_offset *offsets,
                        size_t count) {
    struct measured_offset last =
        count > 1 && offsets[1].time > offsets[0].time
            ? offsets[1]
            : (struct measured_offset){offsets[0].time + STEADY_NS, offsets[0].offset};
    process->has_offsets = true;
    process->offsets[0] = (struct lane_offset){offsets[0].time, offsets[0].offset};
    process->offsets[1] = (struct lane_offset){last.time, last.offset};
}

void identify_clocks(struct conversion *conversion) {
    struct map by_name = {0};
    bool are_measured = false;
    array_each(process, &conversion->processes) {
        if (!process->logged)
            continue;
        const char *name = process->logged->header.clock;
        map_add(&by_name, hash_bytes(name, strlen(name), 0), by_name.count);
        process->clock = map_index(&by_name, hash_bytes(name, strlen(name), 0));
        are_measured |= process->logged->header.offset_count > 0;
    }
    if (by_name.count > 1 && !are_measured)
        conversion->clock_samples = clock_samples_new();
    map_free(&by_name);
}

typedef ARRAY(const struct process_header *) header_list;

/* One for each clock. In logs of version 2, one of its ranks has measured the offsets. */
static header_list headers_by_clock(const struct conversion *conversion) {
    header_list headers = {0};
    array_each(process, &conversion->processes) {
        const struct process_header *own = process->logged ? &process->logged->header : NULL;
        if (own && process->clock >= headers.count)
            array_push(&headers, own);
        else if (own && own->offset_count > headers.items[process->clock]->offset_count)
            headers.items[process->clock] = own;
    }
    return headers;
}

static uint64_t real_time(const struct process_header *header, uint64_t time) {
    return time + (uint64_t)header->to_wall_clock;
}

static struct measured_offset offset_at(const struct process_header *own,
                                        const struct process_header *first, struct clock_line line,
                                        uint64_t time) {
    uint64_t since = real_time(own, time) - real_time(first, first->begin_time);
    /* The line is a function of the first clock's time, which this clock's is ahead of. */
    double lead = (line.lead + line.drift * (double)(int64_t)since) / (1 + line.drift);
    return (struct measured_offset){
        time, (int64_t)(real_time(own, 0) - real_time(first, 0) - (uint64_t)llrint(lead))};
}

void find_clock_offsets(struct conversion *conversion) {
    header_list headers = headers_by_clock(conversion);
    if (headers.count == 0)
        return;
    clock_bound_list bounds = {0};
    if (conversion->clock_samples)
        bounds = clock_samples_finish(conversion->clock_samples);
    const struct process_header *first = headers.items[0];
    uint64_t origin = real_time(first, first->begin_time);
    uint64_t span = STEADY_NS;
    array_each(bound, &bounds)
        span = bound->time > origin ? LARGER(span, bound->time - origin) : span;
    struct clock_line *lines = fit_clocks(&bounds, headers.count, origin);
    size_t unaligned = 0;
    array_each(process, &conversion->processes) {
        const struct process_header *own = headers.items[process->clock];
        struct clock_line line = lines[process->clock];
        const struct measured_offset fitted[] = {
            offset_at(own, first, line, own->begin_time),
            offset_at(own, first, line, own->begin_time + span)};
        if (process->logged && own->offset_count > 0)
            set_offsets(process, own->offsets, own->offset_count);
        else if (process->clock > 0)
            set_offsets(process, fitted, COUNT_OF(fitted));
        unaligned += process->clock > 0 && own->offset_count == 0 && !line.is_bounded;
    }
    if (unaligned > 0)
        buffer_format(conversion->warnings,
                      "no message ties %zu of the processes to another node, so only the nodes' "
                      "real-time clocks align them\n",
                      unaligned);
    free(lines);
    array_free(&bounds);
    array_free(&headers);
}
