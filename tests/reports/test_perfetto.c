#include "base/text/text.h"
#include "export/perfetto/perfetto.h"
#include "index/query/open_calls.h"
#include "report/lanes.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/brute_force.h"
#include "tests/support/selections.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/task_simulator.h"
#include "tests/support/writers/trace_writer.h"

#include <math.h>
#include <string.h>

static const struct selection everything = {.window = {0, UINT64_MAX}};

static char *export_text(const struct trace *trace, const struct selection *selection) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct error error;
    check(export_perfetto(trace, selection, out, &error));
    fclose(out);
    return text;
}

static void check_export(struct trace *trace, struct range window, const char *wanted) {
    char *text = export_text(trace, &(struct selection){.window = window});
    for (char *quote = text; (quote = strchr(quote, '"')) != NULL;)
        *quote = '\'';
    for (char *id = text; (id = strstr(id, "'0x")) != NULL; id++)
        memmove(id + 1, strchr(id + 1, '\''), strlen(strchr(id + 1, '\'')) + 1);
    check_contains(text, wanted);
    free(text);
    trace_close(trace);
}

TEST(a_small_trace_gives_known_text) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_enter(writer, 0, 1000, "a\tb");
    trace_writer_send(writer, 0, 2500, 1, 7, 4096);
    trace_writer_leave(writer, 0, 9000, "a\tb");
    trace_writer_enter(writer, 1, 2000, "MPI_Recv");
    trace_writer_receive(writer, 1, 3001, 0, 7, 4096);
    trace_writer_leave(writer, 1, 3001, "MPI_Recv");
    check_export(
        trace_writer_load(writer), (struct range){1500, 5000},
        "{'displayTimeUnit':'ns','traceEvents':[\n"
        "{'ph':'M','pid':1,'tid':3,'name':'process_name','args':{'name':'rank 0'}},\n"
        "{'ph':'M','pid':1,'tid':3,'name':'process_sort_index','args':{'sort_index':0}},\n"
        "{'ph':'M','pid':1,'tid':3,'name':'thread_name','args':{'name':'thread 0'}},\n"
        "{'ph':'M','pid':1,'tid':3,'name':'thread_sort_index','args':{'sort_index':0}},\n"
        "{'ph':'B','pid':1,'tid':3,'ts':0.500,'name':'a\\u0009b','cat':'application'},\n"
        "{'ph':'s','pid':1,'tid':3,'ts':1.500,'id':'','name':'message','cat':'message',"
        "'args':{'bytes':4096,'tag':7,'comm':'MPI_COMM_WORLD','to':1}},\n"
        "{'ph':'E','pid':1,'tid':3,'ts':4.000,"
        "'args':{'bytes':4096,'tag':7,'comm':'MPI_COMM_WORLD','to':1}},\n"
        "{'ph':'M','pid':2,'tid':4,'name':'process_name','args':{'name':'rank 1'}},\n"
        "{'ph':'M','pid':2,'tid':4,'name':'process_sort_index','args':{'sort_index':1}},\n"
        "{'ph':'M','pid':2,'tid':4,'name':'thread_name','args':{'name':'thread 0'}},\n"
        "{'ph':'M','pid':2,'tid':4,'name':'thread_sort_index','args':{'sort_index':0}},\n"
        "{'ph':'B','pid':2,'tid':4,'ts':1.000,'name':'MPI_Recv','cat':'MPI'},\n"
        "{'ph':'f','pid':2,'tid':4,'ts':2.001,'id':'','name':'message','cat':'message','bp':'e'},\n"
        "{'ph':'E','pid':2,'tid':4,'ts':2.001,"
        "'args':{'bytes':4096,'tag':7,'comm':'MPI_COMM_WORLD','from':0}}\n"
        "]}\n");
}

TEST(a_call_lists_its_messages_also_those_without_a_flow) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_enter(writer, 0, 1000, "MPI_Sendrecv");
    trace_writer_send(writer, 0, 1000, 1, 7, 10);
    trace_writer_receive(writer, 0, 2000, 1, 8, 20);
    trace_writer_leave(writer, 0, 2000, "MPI_Sendrecv");
    check_export(trace_writer_load(writer), ALL_TIME,
                 "{'ph':'E','pid':1,'tid':3,'ts':1.000,'args':{'messages':["
                 "{'bytes':10,'tag':7,'comm':'MPI_COMM_WORLD','to':1},"
                 "{'bytes':20,'tag':8,'comm':'MPI_COMM_WORLD','from':1}]}}");
}

/* The second message is never received, so its flow ends at its probe. */
TEST(a_probed_message_has_its_size_and_one_end) {
    enum { RAW_ENTER = 12, RAW_LEAVE };
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, 1, 7, 100);
    trace_writer_send(writer, 0, 11, 1, 8, 200);
    char region = (char)trace_writer_region(writer, "receive");
    const char *folder = trace_writer_finish(writer);
    struct raw_events raw = {0};
    raw_time(&raw, 20);
    raw_bytes(&raw, (char[]){RAW_ENTER, 1, region}, 3, 1);
    RAW_RECORD(&raw, 21, RAW_PROBE, 0, COMM_WORLD, 7, 1);
    RAW_RECORD(&raw, 22, RAW_MRECV, 1, 100);
    RAW_RECORD(&raw, 23, RAW_PROBE, 0, COMM_WORLD, 8, 2);
    raw_bytes(&raw, (char[]){RAW_LEAVE, 1, region}, 3, 1);
    raw_save(&raw, path_in(folder, "run/1.evt"));
    check_export(load_trace(folder, 1), ALL_TIME,
                 "'messages':[{'bytes':100,'tag':7,'comm':'MPI_COMM_WORLD','from':0},"
                 "{'bytes':0,'tag':8,'comm':'MPI_COMM_WORLD','from':0}]");
}

TEST(times_tell_any_two_ticks_apart) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_set_clock(writer, 3000000000);
    trace_writer_call(writer, 0, 1, 3000000003, "work");
    check_export(trace_writer_load(writer), ALL_TIME, "'ts':1000000.0007}");
}

TEST(overlapping_work_on_a_stream_gets_a_row_of_its_own) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t stream = trace_writer_stream(writer, 0);
    trace_writer_enter(writer, stream, 1000, "a_kernel");
    trace_writer_copy_begin(writer, stream, 2000, REGION_COPY_TO_HOST, 64);
    trace_writer_leave(writer, stream, 3000, "a_kernel");
    trace_writer_copy_end(writer, stream, 4000);
    check_export(
        trace_writer_load(writer), ALL_TIME,
        "{'ph':'B','pid':1,'tid':3,'ts':0.000,'name':'a_kernel','cat':'kernel'},\n"
        "{'ph':'M','pid':1,'tid':4,'name':'thread_name','args':{'name':'stream 1 (overlap 1)'}},\n"
        "{'ph':'M','pid':1,'tid':4,'name':'thread_sort_index','args':{'sort_index':1001}},\n"
        "{'ph':'B','pid':1,'tid':4,'ts':1.000,'name':'copy "
        "D\\u2192H','cat':'copy','args':{'bytes':64}},\n"
        "{'ph':'E','pid':1,'tid':3,'ts':2.000},\n"
        "{'ph':'E','pid':1,'tid':4,'ts':3.000}\n");
}

static void define_counter(struct trace_writer *trace_writer, uint32_t id, const char *name,
                           OTF2_MetricMode mode, const char *unit) {
    OTF2_GlobalDefWriter *global = trace_writer_global_definitions(trace_writer);
    OTF2_GlobalDefWriter_WriteMetricMember(
        global, id, trace_writer_string(trace_writer, name), 0, OTF2_METRIC_TYPE_OTHER, mode,
        OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, trace_writer_string(trace_writer, unit));
    OTF2_GlobalDefWriter_WriteMetricClass(global, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

TEST(counters_give_rates_and_values_from_the_window_s_begin) {
    struct trace_writer *writer = trace_writer_new(1);
    define_counter(writer, 0, "cycles", OTF2_METRIC_ACCUMULATED_START, "");
    define_counter(writer, 1, "power", OTF2_METRIC_ABSOLUTE_POINT, "W");
    static const uint64_t values[] = {10, 12, 18, 19};
    const OTF2_Type type = OTF2_TYPE_UINT64;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        for (uint32_t metric = 0; metric < 2; metric++)
            OTF2_EvtWriter_Metric(trace_writer_events(writer, 0), NULL, 1000 * (i + 1), metric, 1,
                                  &type, &(OTF2_MetricValue){.unsigned_int = values[i]});
    check_export(
        trace_writer_load(writer), (struct range){1500, 2500},
        "{'ph':'C','pid':1,'tid':2,'ts':0.500,'name':'cycles per "
        "second','args':{'value':2000000}},\n"
        "{'ph':'C','pid':1,'tid':2,'ts':0.500,'name':'power in W','args':{'value':10}},\n"
        "{'ph':'C','pid':1,'tid':2,'ts':1.000,'name':'cycles per "
        "second','args':{'value':6000000}},\n"
        "{'ph':'C','pid':1,'tid':2,'ts':1.000,'name':'power in W','args':{'value':12}}\n]}");
}

/* Sums that do not depend on the order of their terms. */
struct digest_of_export {
    uint64_t slices;
    uint64_t slice_hashes;
    uint64_t lasting_slice_hashes;
    uint64_t sends;
    uint64_t flows;
    uint64_t flow_hashes;
};

static uint64_t hash_of(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const uint64_t words[] = {a, b, c, d};
    return hash_bytes(words, sizeof words, 0);
}

struct line {
    char phase;
    uint64_t rank;
    uint64_t thread;
    ticks time;
    uint64_t id;
    bool is_message;
    uint64_t sends; /* That it describes. */
    size_t depth;
};

static uint64_t number_after(const char *text, const char *key, int base) {
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, base) : 0;
}

static uint64_t count_of(const char *text, const char *part) {
    uint64_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

static struct line parse_line(const struct trace *trace, const char *text) {
    const char *time = strstr(text, "\"ts\":");
    long double microseconds = time ? strtold(time + strlen("\"ts\":"), NULL) : 0;
    ticks since_zero =
        (ticks)llroundl(microseconds * trace->definitions->ticks_per_second / 1000000);
    return (struct line){
        .phase = text[strlen("{\"ph\":\"")],
        .rank = number_after(text, "\"pid\":", 10) - 1,
        .thread = number_after(text, "\"tid\":", 10) - 1 - trace->definitions->ranks.count,
        .time = trace_range(trace).begin + since_zero,
        .id = number_after(text, "\"id\":\"", 16),
        .is_message = strstr(text, "\"cat\":\"message\"") != NULL,
        .sends = count_of(text, ",\"to\":"),
    };
}

struct reading {
    struct digest_of_export digest;
    ARRAY(struct line) lines; /* Those that begin a slice or a flow, or end a flow too early. */
    index_array outer;        /* By line: the slice around it. */
    struct map innermost;     /* By thread. */
    struct map half_flows;
    struct map flow_ids;
};

static void read_flow_end(struct reading *reading, const struct line *line) {
    uint32_t other = (uint32_t)map_remove(&reading->half_flows, line->id);
    if (other >= reading->lines.count) {
        map_put(&reading->half_flows, line->id, reading->lines.count);
        return;
    }
    const struct line *first = &reading->lines.items[other];
    check(first->phase != line->phase);
    check(map_add(&reading->flow_ids, line->id, 0));
    check(first->phase == 's' ? first->time <= line->time : first->time > line->time);
    reading->digest.flows++;
    reading->digest.flow_hashes +=
        hash_of(first->thread, first->time, 0, 0) * hash_of(line->thread, line->time, 0, 0);
}

/* Perfetto drops slices past 255 levels, and a flow's end that lies in no slice. */
static void read_line(struct reading *reading, struct line *line) {
    uint32_t open = map_index(&reading->innermost, line->thread);
    if (line->phase == 'B' || line->phase == 'E')
        reading->digest.sends += line->sends;
    if (line->phase == 'B') {
        line->depth = open < reading->lines.count ? reading->lines.items[open].depth + 1 : 1;
        check(line->depth <= 255);
        map_put(&reading->innermost, line->thread, reading->lines.count);
    } else if (line->phase == 'E') {
        check(open < reading->lines.count);
        const struct line *begin = &reading->lines.items[open];
        reading->digest.slices += !begin->is_message;
        if (!begin->is_message)
            reading->digest.slice_hashes += hash_of(line->rank, begin->time, line->time, 0);
        if (line->time > begin->time)
            reading->digest.lasting_slice_hashes += hash_of(line->rank, begin->time, line->time, 0);
        if (reading->outer.items[open] == NONE)
            map_remove(&reading->innermost, line->thread);
        else
            map_put(&reading->innermost, line->thread, reading->outer.items[open]);
    } else if (line->phase == 's' || line->phase == 'f') {
        check(open < reading->lines.count);
        read_flow_end(reading, line);
    }
    array_push(&reading->lines, *line);
    array_push(&reading->outer, open);
}

static struct digest_of_export digest_text(const struct trace *trace, char *text) {
    struct reading reading = {0};
    char *rest = NULL;
    strtok_r(text, "\n", &rest);
    for (char *each; (each = strtok_r(NULL, "\n", &rest)) != NULL && *each == '{';) {
        struct line line = parse_line(trace, each);
        read_line(&reading, &line);
    }
    check_equal(reading.innermost.count, 0);
    check_equal(reading.half_flows.count, 0);
    array_free(&reading.lines);
    array_free(&reading.outer);
    map_free(&reading.innermost);
    map_free(&reading.half_flows);
    map_free(&reading.flow_ids);
    return reading.digest;
}

struct call_digest {
    struct digest_of_export *digest;
    uint32_t rank;
};

static void digest_call(void *context, const struct open_call *call, ticks end) {
    const struct call_digest *calls = context;
    calls->digest->slices++;
    calls->digest->slice_hashes += hash_of(calls->rank, call->begin, end, 0);
}

static void digest_loss(struct call_digest *calls, const struct trace *trace, uint32_t lane,
                        struct range window) {
    ticks begin = LARGER(lanes_known_until(index_unfiltered(trace->index), lane, 1), window.begin);
    ticks end = SMALLER(window.end, trace_range(trace).end);
    if (begin < end)
        digest_call(calls, &(struct open_call){.begin = begin}, end);
}

static struct digest_of_export digest_index(const struct trace *trace,
                                            const struct selection *selection) {
    struct digest_of_export digest = {0};
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        struct call_digest calls = {&digest, rank_of(trace->definitions, lane)};
        if (!rank_set_holds(&selection->ranks, calls.rank))
            continue;
        calls_in_window(query, lane, selection->window,
                        &(struct call_scan){.handle = digest_call, .context = &calls});
        digest_loss(&calls, trace, lane, selection->window);
        struct message_reader reader = message_reader_at(index_messages(trace->index, lane), 0);
        for (struct message message; message_read(&reader, &message);)
            digest.sends += range_holds(selection->window, message.sent);
    }
    query_close(query);
    message_array messages = messages_within(trace, selection);
    digest.flows = messages.count;
    array_each(message, &messages)
        digest.flow_hashes += hash_of(message->sender, message->sent, 0, 0) *
                              hash_of(message->receiver, message->received, 0, 0);
    array_free(&messages);
    return digest;
}

static void check_against_index(const struct trace *trace, const struct selection *selection) {
    char *text = export_text(trace, selection);
    struct digest_of_export found = digest_text(trace, text);
    struct digest_of_export wanted = digest_index(trace, selection);
    free(text);
    check_equal(found.slices, wanted.slices);
    check_equal(found.slice_hashes, wanted.slice_hashes);
    check_equal(found.sends, wanted.sends);
    check_equal(found.flows, wanted.flows);
    check_equal(found.flow_hashes, wanted.flow_hashes);
}

TEST(deep_calls_go_on_in_further_threads) {
    enum { DEPTH = 600 };
    struct trace_writer *writer = trace_writer_new(1);
    for (ticks time = 1; time <= DEPTH; time++)
        trace_writer_enter(writer, 0, time, "recurse");
    for (uint32_t tag = 0; tag < 100; tag++)
        trace_writer_send(writer, 0, DEPTH, 0, tag, 8);
    for (ticks time = DEPTH + 1; time <= 2 * (ticks)DEPTH; time++)
        trace_writer_leave(writer, 0, time, "recurse");
    struct trace *trace = trace_writer_load(writer);
    check_against_index(trace, &everything);
    check_against_index(trace, &(struct selection){.window = {400, 700}});
    check_export(trace, ALL_TIME, "'name':'thread 0 (from depth 501)'");
}

static void check_random_exports(struct rng *rng, const struct trace *whole, int rounds) {
    for (int round = 0; round < rounds; round++) {
        struct selection selection = pick_selection(rng, whole);
        struct trace *filtered = round % 2 ? pick_filtered(rng, whole) : NULL;
        check_against_index(filtered ? filtered : whole, &selection);
        if (filtered)
            trace_close(filtered);
    }
}

static void check_brute_force(struct brute_force *brute_force) {
    check_random_exports(&brute_force->rng, brute_force->trace,
                         brute_force->lanes[0].steps.count > 10000 ? 2 : 10);
}

TEST(slices_are_the_calls_of_random_selections) {
    for_each_brute_force(check_brute_force);
}

static void check_tangle(struct rng *rng, const struct trace *trace) {
    check_against_index(trace, &everything);
    check_random_exports(rng, trace, 10);
}

TEST(flows_join_the_ends_of_tangled_messages) {
    for_each_tangle(4, check_tangle);
}

/* Of every call, in each fragment of its task. */
static uint64_t hash_slices_that_last(const struct simulation *run) {
    uint64_t hashes = 0;
    array_each(call, &run->calls) {
        const struct simulated_task *task = &run->tasks.items[call->task];
        array_each(fragment, &task->fragments)
            if (range_overlap(call->span, fragment->span) > 0)
                hashes += hash_of(task->rank, LARGER(call->span.begin, fragment->span.begin),
                                  SMALLER(call->span.end, fragment->span.end), 0);
    }
    return hashes;
}

TEST(each_fragment_of_an_interrupted_call_is_a_slice) {
    struct rng rng = {1};
    struct simulation run = simulate_tasks(&rng, 300, false);
    struct trace *trace = load_trace(run.folder, 2);
    char *text = export_text(trace, &everything);
    check_equal(digest_text(trace, text).lasting_slice_hashes, hash_slices_that_last(&run));
    check_random_exports(&rng, trace, 20);
    free(text);
    trace_close(trace);
    simulation_free(&run);
}

static void check_archive(const char *path) {
    struct trace *trace = load_real_trace(path, 2);
    if (!trace)
        return;
    if (trace_event_count(trace) < 200000)
        check_random_exports(&(struct rng){trace_event_count(trace)}, trace, 2);
    trace_close(trace);
}

TEST(real_traces_give_their_calls_and_messages) {
    for_each_real_trace(check_archive);
}

TEST(a_failed_write_is_an_error) {
    struct trace *trace = load_trace("tests/traces/hybrid-stencil", 2);
    FILE *full = fopen("/dev/full", "w");
    check(full);
    struct error error;
    check(!export_perfetto(trace, &everything, full, &error));
    check_contains(error.message, "No space");
    check(ferror(full));
    fclose(full);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_trace_gives_known_text),
        cmocka_unit_test(a_call_lists_its_messages_also_those_without_a_flow),
        cmocka_unit_test(deep_calls_go_on_in_further_threads),
        cmocka_unit_test(a_probed_message_has_its_size_and_one_end),
        cmocka_unit_test(times_tell_any_two_ticks_apart),
        cmocka_unit_test(overlapping_work_on_a_stream_gets_a_row_of_its_own),
        cmocka_unit_test(counters_give_rates_and_values_from_the_window_s_begin),
        cmocka_unit_test(slices_are_the_calls_of_random_selections),
        cmocka_unit_test(flows_join_the_ends_of_tangled_messages),
        cmocka_unit_test(each_fragment_of_an_interrupted_call_is_a_slice),
        cmocka_unit_test(real_traces_give_their_calls_and_messages),
        cmocka_unit_test(a_failed_write_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, brute_forces_free);
}
