/* The bytes that would cross to a device and back, if some functions ran there. Each side keeps
 * what it has got, until the other writes it anew. */
#include "analysis/dataflow/flows.h"
#include "analysis/owner.h"
#include "base/keyed.h"

/* The functions that would run on the device together go by the number of the first. */
struct crossing {
    uint32_t set;
    uint32_t part; /* The rank or the object, if the rows are split. */
    uint128 to_device;
    uint128 to_host;
    uint128 taken_in;
    uint128 given_out;
};

struct estimate {
    const struct report_request *request;
    uint32_t *set_of; /* By function; NONE for one that stays on the host. */
    buffer chosen;    /* The names of the subject's functions. */
    KEYED(struct crossing) crossings;
};

static bool could_move(const struct report_request *request, const struct flow_function *function) {
    return function->region != NONE &&
           request->trace->definitions->regions.items[function->region].group != GROUP_MPI;
}

static void choose_sets(struct estimate *estimate) {
    const struct report_request *request = estimate->request;
    const struct dataflow *dataflow = request_dataflow(request);
    bool has_subject = is_given(request->subject);
    bool *is_wanted = request_functions(request);
    uint32_t first = NONE;
    estimate->set_of = memory_new(dataflow->functions.count, sizeof *estimate->set_of);
    for (uint32_t i = 0; i < dataflow->functions.count; i++) {
        const struct flow_function *function = &dataflow->functions.items[i];
        if (has_subject && is_wanted[i]) {
            buffer_format(&estimate->chosen, "%s%s", first == NONE ? "" : " + ", function->name);
            estimate->set_of[i] = first = SMALLER(first, i);
        } else {
            estimate->set_of[i] = !has_subject && could_move(request, function) ? i : NONE;
        }
    }
    free(is_wanted);
}

static struct crossing *crossing_of(struct estimate *estimate, uint32_t set,
                                    const struct flow_read *read) {
    enum group_by group_by = estimate->request->group_by;
    uint32_t part = group_by == GROUP_BY_RANK ? read->rank : 0;
    part = group_by == GROUP_BY_OBJECT ? read->object : part;
    return keyed_at(&estimate->crossings, map_pair(set, part),
                    (struct crossing){.set = set, .part = part});
}

static uint32_t earlier_readers_in(const struct estimate *estimate, const struct flow_read *read,
                                   uint32_t set) {
    const index_array *earlier = &request_dataflow(estimate->request)->earlier_readers;
    uint32_t count = 0;
    for (uint32_t i = 0; i < read->earlier_count; i++)
        count += estimate->set_of[earlier->items[read->first_earlier + i]] == set;
    return count;
}

static void add_read(struct estimate *estimate, const struct flow_read *read) {
    uint32_t readers = estimate->set_of[read->reader];
    uint32_t writers = estimate->set_of[read->writer];
    if (readers != NONE && readers != writers) {
        struct crossing *crossing = crossing_of(estimate, readers, read);
        crossing->taken_in += read->bytes;
        if (earlier_readers_in(estimate, read, readers) == 0)
            crossing->to_device += read->bytes;
    }
    if (writers != NONE && readers != writers) {
        struct crossing *crossing = crossing_of(estimate, writers, read);
        crossing->given_out += read->bytes;
        if (earlier_readers_in(estimate, read, writers) == read->earlier_count)
            crossing->to_host += read->bytes;
    }
}

static int compare_crossings(const void *left, const void *right) {
    const struct crossing *a = left;
    const struct crossing *b = right;
    int order = COMPARE(b->to_device + b->to_host, a->to_device + a->to_host);
    return order ? order : COMPARE(map_pair(a->set, a->part), map_pair(b->set, b->part));
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add_mentions(schema, "functions", CELL_TEXT, request);
    if (request->group_by == GROUP_BY_OBJECT)
        schema_add(schema, "object", CELL_TEXT);
    schema_add(schema, "to_device_bytes", CELL_BYTES);
    schema_add(schema, "to_host_bytes", CELL_BYTES);
    schema_add(schema, "bytes", CELL_BYTES);
    schema_add(schema, "in_bytes", CELL_BYTES)->for_scripts = true;
    schema_add(schema, "out_bytes", CELL_BYTES)->for_scripts = true;
    schema->measure = "bytes";
    schema->if_empty =
        request_dataflow(request)->is_present ? "Nothing would cross." : why_no_flows(request);
}

static void write_row(const struct estimate *estimate, const struct crossing *crossing,
                      struct row_writer *out) {
    const struct report_request *request = estimate->request;
    const struct dataflow *dataflow = request_dataflow(request);
    owner_start_row(out, crossing->part, function_target(request, crossing->set));
    row_text(out, estimate->chosen.count ? buffer_text(&estimate->chosen)
                                         : dataflow->functions.items[crossing->set].name);
    if (request->group_by == GROUP_BY_OBJECT)
        row_text(out, dataflow->objects.items[crossing->part].name);
    row_number(out, crossing->to_device);
    row_number(out, crossing->to_host);
    row_number(out, crossing->to_device + crossing->to_host);
    row_number(out, crossing->taken_in);
    row_number(out, crossing->given_out);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct estimate estimate = {.request = request};
    choose_sets(&estimate);
    array_each(read, &request_dataflow(request)->reads)
        if (request_holds_rank(request, read->rank))
            add_read(&estimate, read);
    array_sort(&estimate.crossings, compare_crossings);
    uint128 least = request_threshold(request);
    array_each(crossing, &estimate.crossings)
        if (crossing->to_device + crossing->to_host >= least)
            write_row(&estimate, crossing, out);
    free(estimate.set_of);
    array_free(&estimate.chosen);
    keyed_free(&estimate.crossings);
}

static void add_notes(const struct report_request *request, buffer *text) {
    if (request_dataflow(request)->is_present)
        buffer_format(text, "A byte crosses once for each write that the other side reads.%s\n",
                      is_given(request->subject)
                          ? ""
                          : " Each function is offloaded alone; --region 'A|B' chooses a set.");
    add_flow_notes(request, text);
}

const struct report offload_report = {
    .name = "offload",
    .summary = "Bytes to a device and back, if offloaded",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_OBJECT),
    .takes_subject = true,
    .takes_threshold = true,
    .check = check_region_subject,
    .add_notes = add_notes,
    .add_warnings = add_flow_warnings,
};
