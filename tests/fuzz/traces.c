/* The targets that change a trace: its events, or its anchor, definitions and markers. */
#include "load/cache/index_writer.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"

/* The checks of an index file must let all pass that loading can build. */
static void require_index_is_read_back(const struct trace *trace) {
    struct index_contents contents = {
        trace->index, paths_count(trace->index->paths), trace->clocks, &single_process, 1, false};
    struct error error;
    if (!index_is_lasting(trace->index, &error))
        return;
    require(index_file_write(&contents, "index", NULL, &error), error.message);
    struct trace *again = open_for_fuzzing(
        ".", (struct trace_options){
                 .threads = 1, .clock_mode = trace->options.clock_mode, .index_file = "index"});
    require(again && again->index->file.items, "");
    trace_close(again);
}

static void read_trace(const bundle *files) {
    struct plan plan = plan_of(files);
    struct trace *trace = open_for_fuzzing(
        ".", (struct trace_options){.threads = 1,
                                    .clock_mode = plan_wants(&plan, 4) ? CLOCKS_RAW : CLOCKS_AUTO});
    if (!trace)
        return;
    if (plan_wants(&plan, 4))
        require_index_is_read_back(trace);
    exercise(trace, &plan);
    require(!index_is_stale(trace->index), "no file has changed");
    trace_close(trace);
}

static void mutate_events(bundle *files, struct rng *rng) {
    bool is_local = rng_one_in(rng, 8);
    struct bundled_file *file = bundle_pick(files, is_local ? "*/*.def" : "*/*.evt", rng);
    if (file && rng_one_in(rng, 100))
        bundle_remove(files, file);
    else if (file)
        mutate_records(&file->bytes, is_local ? &definition_records : &event_records, rng);
}

static void mutate_definitions(bundle *files, struct rng *rng) {
    bool is_anchor = rng_one_in(rng, 12);
    const char *glob = is_anchor ? "*.otf2" : rng_one_in(rng, 8) ? "*.marker" : "*.def";
    struct bundled_file *file = bundle_pick(files, glob, rng);
    if (file && rng_one_in(rng, 100))
        bundle_remove(files, file);
    else if (file && is_anchor)
        mutate_bytes(&file->bytes);
    else if (file)
        mutate_records(&file->bytes, &definition_records, rng);
}

const struct fuzz_target events_target = {"events", NULL, read_trace, mutate_events};
const struct fuzz_target definitions_target = {"definitions", NULL, read_trace, mutate_definitions};
