/* The GPU reports and launch links against plain computations, on random and on real traces. */
#include "index/mpi/links.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/gpu_validation.h"
#include "tests/support/reference/reference.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/traces.h"
#include "tests/support/writers/gpu_writer.h"

#include <string.h>

enum { TRIALS = 18, RANKS = 2, STREAMS = 3, STEPS = 700, KERNEL_NAMES = 3 };
enum { MOST_EVENTS_FOR_WINDOWS = 500000 }; /* To save time. */

/* Events tie often. Nothing is without length, since that would or would not cut a gap in two. */
static void write_busy_stream(struct trace_writer *writer, uint32_t stream, struct rng *rng) {
    static const char *const names[KERNEL_NAMES] = {"a_kernel", "b_kernel", "c_kernel"};
    unsigned open[KERNEL_NAMES + 1] = {0};
    unsigned all_open = 0;
    ticks time = 1 + rng_below(rng, 100);
    for (unsigned step = rng_below(rng, STEPS); step > 0 || all_open > 0; step -= step > 0) {
        uint32_t what = rng_below(rng, KERNEL_NAMES + 1);
        if (open[what] > 0) {
            open[what]--;
            all_open--;
            if (what == KERNEL_NAMES)
                trace_writer_copy_end(writer, stream, time);
            else
                trace_writer_leave(writer, stream, time, names[what]);
            time += rng_below(rng, 8);
        }
        if (step > 0 && rng_percent(rng, 35)) {
            what = rng_below(rng, KERNEL_NAMES + 1);
            open[what]++;
            all_open++;
            if (what == KERNEL_NAMES)
                trace_writer_copy_begin(writer, stream, time,
                                        REGION_COPY_TO_DEVICE + rng_below(rng, 3),
                                        rng_scale(rng, 1 << 30));
            else
                trace_writer_enter(writer, stream, time, names[what]);
            time += 1 + rng_below(rng, 8);
        }
    }
}

/* It copies to `stream`, unless that is NONE. */
static void write_busy_thread(struct trace_writer *writer, uint32_t thread, uint32_t stream,
                              struct rng *rng) {
    ticks time = 1;
    for (unsigned step = 0; step < STEPS / 2; step++) {
        ticks end = time + 1 + rng_below(rng, 8);
        if (stream != NONE && rng_percent(rng, 10)) {
            OTF2_EvtWriter *events = trace_writer_events(writer, thread);
            OTF2_EvtWriter_RmaPut(events, NULL, time, 0, stream, step, 42);
            OTF2_EvtWriter_RmaOpCompleteBlocking(events, NULL, end, 0, 42);
        } else {
            bool communicates = step / 150 != 1 && rng_percent(rng, 40);
            trace_writer_call(writer, thread, time, end, communicates ? "MPI_Wait" : "work");
        }
        time = end + rng_below(rng, 3);
    }
}

TEST(random_streams_give_the_plain_figures) {
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct rng rng = {chosen_seed() * TRIALS + trial};
        check_context("trial %u", trial);
        struct trace_writer *writer = trace_writer_new(RANKS);
        for (uint32_t i = 0; i < RANKS * STREAMS; i++)
            write_busy_stream(writer, trace_writer_stream(writer, i / STREAMS), &rng);
        write_busy_thread(writer, 0, RANKS, &rng);
        write_busy_thread(writer, 1, NONE, &rng);
        write_busy_thread(writer, trace_writer_thread(writer, 0), RANKS, &rng);
        const char *anchor = path_in(trace_writer_finish(writer), "run.otf2");
        struct trace *trace = load_trace(anchor, 1 + trial % 3);
        validate_gpu_reports(trace, anchor, RANKS, &rng, 8);
        trace_close(trace);
    }
}

enum clues { NO_CLUES, STREAM_CLUES, CALL_SITE_CLUES, CLUE_STYLES };

/* Notes each kernel's stream and begin under its launch's time. */
static struct trace *load_random_launches(enum clues clues, struct rng *rng, struct map *truth) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_define_launch_clues(writer);
    ticks free_from[1 + STREAMS] = {0};
    for (uint32_t i = 0; i < STREAMS; i++)
        trace_writer_stream(writer, 0);
    for (ticks time = 1; truth->count < STEPS; time += 2 + rng_scale(rng, 60)) {
        uint32_t stream = 1 + rng_below(rng, STREAMS);
        uint32_t call_site = clues == CALL_SITE_CLUES ? rng_below(rng, 4) : NONE;
        ticks ready = time + rng_scale(rng, 30) - 1;
        ticks begin = LARGER(ready, free_from[stream]);
        free_from[stream] = begin + rng_scale(rng, 30);
        trace_writer_clued_call(writer, 0, (struct range){time, time + 2}, "cuLaunchKernel",
                                clues == STREAM_CLUES ? stream : NONE, call_site);
        trace_writer_clued_call(writer, stream, (struct range){begin, free_from[stream]},
                                "a_kernel", NONE, call_site);
        map_put(truth, time, map_pair(stream, (uint32_t)begin));
    }
    return trace_writer_load(writer);
}

TEST(every_link_of_random_launches_is_true) {
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct rng rng = {chosen_seed() * TRIALS + trial};
        check_context("trial %u", trial);
        struct map truth = {0};
        enum clues clues = trial % CLUE_STYLES;
        struct trace *trace = load_random_launches(clues, &rng, &truth);
        struct message_reader reader = {.list = index_links(trace->index, 0, LINKS_LAUNCH)};
        for (struct message link; message_read(&reader, &link);)
            check_equal(map_pair(link.receiver, (uint32_t)link.received),
                        map_get(&truth, link.sent));
        check(clues == STREAM_CLUES ? reader.next == STEPS : reader.next > STEPS / 10);
        map_free(&truth);
        trace_close(trace);
    }
}

struct real_archive {
    const char *anchor;
    const char *last_device;
    size_t devices;
    uint64_t links;
    const char *launch; /* The region, where each kernel has one call of it. */
    uint64_t copy_location;
};

/* Whichever way they pair, the latencies add up to the kernels' begins less the launches'. */
static ticks sum_of_latencies(const char *anchor, const char *launch) {
    struct reference reference = reference_read(anchor);
    ticks sum = 0;
    array_each(lane, &reference.lanes) {
        array_each(call, &lane->calls) {
            if (call->name == NONE)
                continue;
            if (lane->location.is_gpu)
                sum += call->span.begin;
            else if (strcmp(reference.names.items[call->name], launch) == 0)
                sum -= call->span.begin;
        }
    }
    reference_free(&reference);
    return sum;
}

static void check_real_archive(const struct real_archive *archive) {
    const char *anchor = real_trace(archive->anchor);
    check_context("%s", anchor);
    struct trace *trace = load_trace(anchor, 2);
    check_equal(trace->definitions->devices.count, archive->devices);
    check_contains(array_last(&trace->definitions->devices)->name, archive->last_device);
    unsigned windows = trace_event_count(trace) > MOST_EVENTS_FOR_WINDOWS ? 0 : 3;
    validate_gpu_reports(trace, anchor, archive->copy_location, &(struct rng){chosen_seed()},
                         windows);
    uint64_t links = 0;
    ticks latencies = 0;
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        struct message_reader reader = {.list = index_links(trace->index, lane, LINKS_LAUNCH)};
        for (struct message link; message_read(&reader, &link); links++)
            latencies += link.received - link.sent;
    }
    check_equal(links, archive->links);
    if (archive->launch)
        check_equal(latencies, sum_of_latencies(anchor, archive->launch));
    trace_close(trace);
}

TEST(real_archives_give_the_plain_figures) {
    static const struct real_archive archives[] = {
        {"public/casita-opencl/casita.otf2", "Intel", 1, 1, "clEnqueueNDRangeKernel", 0},
        {"public/scorep-opencl/traces.otf2", "Intel", 1, 1, "clEnqueueNDRangeKernel", 0},
        {"public/scorep-cuda-9streams/traces.otf2", "CUDA 0", 1, 17, "cuLaunchKernel", 0},
        {"public/scorep-cuda-mpi-omp/traces.otf2", "CUDA 0", 2, 40, "cuLaunchKernel", 0},
        {"public/scorep-openacc-cloverleaf/traces.otf2", "CUDA 0", 2, 7610, "cuLaunchKernel", 0},
        {"public/scorep-hip-mi300/traces.otf2", "HIP 1", 2, 2, "hipLaunchKernel", 0},
        {"public/scorep-xeonphi-tasks/traces.otf2", "MIC 0", 1, 201, NULL, 8589934592},
        /* Kernels are missing, and the device's clock runs ahead of the launches. */
        {"public/scorep-cuda-jacobi/traces.otf2", "CUDA 0", 2, 0, NULL, 0},
        /* The threads' files are missing. */
        {"public/incomplete-scorep-hip-hpl/traces.otf2", "HIP 3", 8, 0, NULL, 0},
    };
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        check_real_archive(&archives[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_streams_give_the_plain_figures),
        cmocka_unit_test(every_link_of_random_launches_is_true),
        cmocka_unit_test(real_archives_give_the_plain_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
