/* The notes and warnings of the reports on data flow. Declared in flows.h. */
#include "analysis/dataflow/flows.h"

#include "base/text/units.h"
#include "filters/filter.h"

static const char *const warnings[FLOW_REMARKS] = {
    [REMARK_NO_HEAP] =
        "Allocations were not seen, so heap blocks are in (other), and keep their writers when "
        "freed. Link the program itself with $(tview flags --dataflow --libs), before any other "
        "allocator.",
    [REMARK_STOPPED] =
        "The recording stopped before the program did, for lack of memory or of room "
        "for its logs, so the figures are too low.",
    [REMARK_MERGED] = "There were too many pairs of an object and a writer; the later ones are in "
                      "(too many objects).",
    [REMARK_ROUGH] = "Some data had too many readers to remember, so distinct bytes and offload "
                     "estimates may be too high.",
    [REMARK_DAMAGED] = "The totals of data flow are damaged, so the figures are too low.",
    [REMARK_NEWER] = "A later version of tview wrote this data flow; use that one to read it.",
};

const char *why_no_flows(const struct report_request *request) {
    return request_dataflow(request)->is_present ? "No data flow in this selection."
                                                 : "This trace holds no data flow.";
}

static void add_recipe(buffer *text) {
    buffer_add(text, "To record data flow, compile with $(tview flags --dataflow), link with "
                     "$(tview flags --dataflow --libs), and run under `tview record`.\n"
                     "That needs gcc, g++ or gfortran. clang does not report every access, and so "
                     "is refused.\n");
}

static bool is_filtered(const struct report_request *request) {
    const struct filter_text *filters = request->filters;
    struct range window = request->selection->window;
    struct range extent = trace_range(request->trace);
    return window.begin > extent.begin || window.end < extent.end ||
           (filters && (*filters->only || *filters->hide || *filters->where || *filters->file));
}

void add_flow_warnings(const struct report_request *request, buffer *text) {
    const struct dataflow *dataflow = request_dataflow(request);
    if (!dataflow->is_present) {
        buffer_format(text, "%s\n", why_no_flows(request));
        add_recipe(text);
        return;
    }
    for (size_t remark = 0; remark < FLOW_REMARKS; remark++)
        if (dataflow->remarks[remark] && warnings[remark])
            buffer_format(text, "%s\n", warnings[remark]);
    if (is_filtered(request))
        buffer_add(text, "Data flow is summed over the whole run: the window and the filters of "
                         "regions do not apply.\n");
}

void add_flow_notes(const struct report_request *request, buffer *text) {
    const struct dataflow *dataflow = request_dataflow(request);
    if (!dataflow->is_present) {
        add_recipe(text);
        return;
    }
    add_flow_warnings(request, text);
    if (dataflow->remarks[REMARK_THINNED])
        buffer_add(text,
                   "The timeline has only the first calls of short functions; here all count.\n");
    if (is_given(request->threshold))
        buffer_format(text, "Rows under %s are hidden. ",
                      format_bytes((double)request_threshold(request)).text);
    buffer_format(text,
                  "Totals of the whole run%s. Code compiled without the flags, such as BLAS or "
                  "strcpy, is not seen: what it wrote goes to the writer before, or to %s.\n",
                  dataflow->remarks[REMARK_STACK] ? "" : ", without the stack", UNSEEN_FUNCTION);
}
