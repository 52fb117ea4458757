/* For each function, those whose data it reads, and those that read its data. */
#include "analysis/dataflow/flows.h"
#include "analysis/owner.h"

#include <string.h>

struct partnership {
    struct flow flow;
    uint32_t function;
    const char *name;
    bool is_consumer;
    uint128 weight; /* The sum over all the function's rows. */
    size_t arrival;
};

typedef ARRAY(struct partnership) partnership_list;

static int compare_partnerships(const void *left, const void *right) {
    const struct partnership *a = left;
    const struct partnership *b = right;
    int order = COMPARE(a->flow.rank, b->flow.rank);
    order = order ? order : COMPARE(b->weight, a->weight);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : COMPARE(a->is_consumer, b->is_consumer);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static partnership_list list_partnerships(const struct report_request *request) {
    const struct dataflow *dataflow = request_dataflow(request);
    bool *is_wanted = request_functions(request);
    uint128 *weights = memory_new(dataflow->functions.count, sizeof *weights);
    flow_list flows = request_flows(request);
    partnership_list list = {0};
    array_each(flow, &flows) {
        const uint32_t ends[] = {flow->reader, flow->writer};
        for (size_t i = 0; i < COUNT_OF(ends) && flow->reader != flow->writer; i++) {
            const char *name = dataflow->functions.items[ends[i]].name;
            if (!is_wanted[ends[i]] || strcmp(name, UNSEEN_FUNCTION) == 0)
                continue;
            weights[ends[i]] += flow->bytes;
            array_push(&list, (struct partnership){*flow, ends[i], name, i == 1, 0, list.count});
        }
    }
    array_each(partnership, &list)
        partnership->weight = weights[partnership->function];
    array_sort(&list, compare_partnerships);
    array_free(&flows);
    free(weights);
    free(is_wanted);
    return list;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add_region(schema, "function", request);
    schema_add(schema, "role", CELL_TEXT);
    schema_add_region(schema, "partner", request);
    schema_add(schema, "object", CELL_TEXT);
    schema_add(schema, "bytes", CELL_BYTES);
    schema_add(schema, "distinct_bytes", CELL_BYTES)->spare = true;
    schema->measure = "bytes";
    schema->if_empty = why_no_flows(request);
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct dataflow *dataflow = request_dataflow(request);
    partnership_list list = list_partnerships(request);
    array_each(partnership, &list) {
        const struct flow *flow = &partnership->flow;
        uint32_t partner = partnership->is_consumer ? flow->reader : flow->writer;
        owner_start_row(out, flow->rank, function_target(request, partner));
        row_text(out, partnership->name);
        row_text(out, partnership->is_consumer ? "consumer" : "producer");
        row_text(out, dataflow->functions.items[partner].name);
        row_text(out, dataflow->objects.items[flow->object].name);
        row_number(out, flow->bytes);
        row_number(out, flow->distinct_bytes);
        row_end(out);
    }
    array_free(&list);
}

const struct report producers_report = {
    .name = "producers",
    .summary = "Who feeds a function, and whom it feeds",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK),
    .takes_subject = true,
    .takes_threshold = true,
    .check = check_region_subject,
    .add_notes = add_flow_notes,
    .add_warnings = add_flow_warnings,
};
