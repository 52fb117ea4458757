/* The flows as a graph in DOT: from function to object to function, or with a split by function
 * straight from one to the other. Declared in flows.h. */
#include "analysis/dataflow/flows.h"

#include "base/keyed.h"
#include "base/text/units.h"
#include "report/dot.h"
#include "report/lexicon.h"

#include <inttypes.h>
#include <math.h>

/* Nodes are numbered: the functions, and then the objects. */
struct link {
    uint32_t from;
    uint32_t to;
    uint128 bytes;
};

struct graph {
    KEYED(struct link) links;
    struct map printed_nodes;
    struct lexicon *lexicon;
};

static void add_link(struct graph *graph, uint32_t from, uint32_t to, uint128 bytes) {
    keyed_at(&graph->links, map_pair(from, to), (struct link){from, to, 0})->bytes += bytes;
}

static struct graph graph_of(struct report_request request) {
    uint32_t first_object = (uint32_t)request_dataflow(&request)->functions.count;
    bool has_objects = request.group_by != GROUP_BY_FUNCTION;
    request.group_by = GROUP_BY_NONE;
    flow_list flows = request_flows(&request);
    flows.count = request.top ? SMALLER(flows.count, request.top) : flows.count;
    struct graph graph = {0};
    array_each(flow, &flows) {
        uint32_t object = first_object + flow->object;
        add_link(&graph, flow->writer, has_objects ? object : flow->reader, flow->bytes);
        if (has_objects)
            add_link(&graph, object, flow->reader, flow->bytes);
    }
    array_free(&flows);
    return graph;
}

static void print_node(const struct report_request *request, struct graph *graph, uint32_t node,
                       FILE *out) {
    const struct dataflow *dataflow = request_dataflow(request);
    if (!map_add(&graph->printed_nodes, node, 0))
        return;
    fprintf(out, "    n%" PRIu32 " [label=", node);
    if (node < dataflow->functions.count) {
        char *name = lexicon_abridge(graph->lexicon, dataflow->functions.items[node].name);
        dot_print_label(out, name);
        free(name);
        fputs("];\n", out);
        return;
    }
    size_t object = node - dataflow->functions.count;
    double bytes = 0;
    array_each(size, &dataflow->sizes)
        if (size->object == object && request_holds_rank(request, size->rank))
            bytes += (double)size->bytes;
    struct short_text size = format_bytes(bytes);
    const char *lines[] = {dataflow->objects.items[object].name, bytes > 0 ? size.text : NULL};
    dot_print_lines(out, lines, COUNT_OF(lines));
    fputs(", shape=box, fillcolor=\"#fbe8c4\"];\n", out);
}

void print_flow_graph(const struct report_request *request, FILE *out) {
    enum { WIDEST_PEN = 4 };
    struct graph graph = graph_of(*request);
    graph.lexicon = lexicon_new(request->trace->definitions, NULL);
    fputs("digraph dataflow {\n"
          "    node [fontname=\"sans-serif\", style=filled, fillcolor=\"#cfe6f7\"];\n"
          "    edge [fontname=\"sans-serif\", fontsize=11];\n",
          out);
    uint128 most = 1;
    array_each(link, &graph.links) {
        print_node(request, &graph, link->from, out);
        print_node(request, &graph, link->to, out);
        most = LARGER(most, link->bytes);
    }
    array_each(link, &graph.links) {
        long tenths = lrint(10 + 10 * (WIDEST_PEN - 1) * sqrt((double)link->bytes / (double)most));
        fprintf(out,
                "    n%" PRIu32 " -> n%" PRIu32 " [label=\" %s\", bytes=%s, penwidth=%ld.%ld];\n",
                link->from, link->to, format_bytes((double)link->bytes).text,
                format_integer(link->bytes).text, tenths / 10, tenths % 10);
    }
    fputs("}\n", out);
    keyed_free(&graph.links);
    map_free(&graph.printed_nodes);
    lexicon_free(graph.lexicon);
}
