/* The `findings` report: the few things that cost most, in sentences. */
#include "analysis/findings/findings.h"

#include "analysis/findings/context.h"
#include "analysis/findings/sources.h"
#include "base/text/text.h"
#include "report/lanes.h"
#include "report/lexicon.h"

#include <math.h>

enum { MOST_FINDINGS = 10, TEXT_WIDTH = 96, INDENT = 3 };

static void describe(const struct report_request *request, struct table_schema *schema) {
    schema_add(schema, "cost_s", CELL_SECONDS);
    schema_add_mentions(schema, "title", CELL_TEXT, request);
    schema_add_mentions(schema, "explanation", CELL_TEXT, request)->for_scripts = true;
    schema_add(schema, "command", CELL_TEXT)->for_scripts = true;
    schema_add(schema, "share", CELL_RATIO)->spare = true;
    schema_add(schema, "kind", CELL_TEXT)->for_scripts = true;
    schema_add(schema, "rank", CELL_ID)->for_scripts = true;
    schema_add_mentions(schema, "path", CELL_PATH, request)->for_scripts = true;
    schema_add(schema, "source", CELL_TEXT)->for_scripts = true;
    schema->measure = "cost_s";
    schema->if_empty = lacks_mpi_calls(request->trace->index)
                           ? "Nothing is found outside MPI."
                           : "No findings: nothing that tview looks for costs 3% of the time.";
}

/* Code outside any region has no path to name, but may lie between two call sites. */
static void tell_place(const struct findings_context *context, struct finding *finding,
                       buffer *path, buffer *source) {
    buffer words = {0};
    struct source_question question = {.path = finding->path,
                                       .lane = finding->lane,
                                       .other_lane = finding->victim,
                                       .window = context->window,
                                       .moment = finding->scene.time};
    find_source(context->trace, question, source, &words);
    if (finding->path != PATH_ROOT)
        busy_path_text(context->trace, finding->path, path);
    if (path->count + words.count > 0)
        buffer_format(&finding->explanation, " The place is %s%s.",
                      path->count ? buffer_text(path) : "in no region", buffer_text(&words));
    array_free(&words);
}

static void hand_over(const struct findings_context *context, struct finding *finding,
                      struct row_writer *out) {
    buffer command = {0};
    buffer path = {0};
    buffer source = {0};
    write_finding_command(context, finding, &command);
    if (finding->path != NONE)
        tell_place(context, finding, &path, &source);
    row_start(out, finding->target);
    row_real(out, finding->cost / (double)context->definitions->ticks_per_second);
    row_text(out, buffer_text(&finding->title));
    row_text(out, buffer_text(&finding->explanation));
    row_text(out, buffer_text(&command));
    row_real(out, SMALLER(finding->cost / LARGER(context->capacity, 1), 1))->absent =
        isinf(finding->cost);
    row_text(out, finding->kind);
    row_rank_of(out, finding->lane);
    row_text_if_any(out, buffer_text(&path));
    row_text_if_any(out, buffer_text(&source));
    row_end(out);
    array_free(&command);
    array_free(&path);
    array_free(&source);
}

static void run(const struct report_request *request, struct row_writer *out) {

    struct report_request plain = {.trace = request->trace,
                                   .selection = request->selection,
                                   .filters = request->filters,
                                   .cancel = request->cancel};
    struct findings_context context = search_findings(&plain);
    size_t count = cancelled(request->cancel) ? 0 : SMALLER(context.findings.count, MOST_FINDINGS);
    for (size_t i = 0; i < count; i++)
        if (row_offer(out))
            hand_over(&context, &context.findings.items[i], out);
    findings_context_free(&context);
}

char *finding_heading(const struct table *table, size_t row) {
    const struct cell *cells = table->rows.items[row].cells;
    char *title = lexicon_abridge(table->schema.lexicon, cells[FINDING_TITLE].text);
    if (cells[FINDING_COST].absent)
        return title;
    char *heading = string_format("[%s, %.0f%%] %s", format_duration(cells[FINDING_COST].real).text,
                                  100 * cells[FINDING_SHARE].real, title);
    free(title);
    return heading;
}

char *finding_explanation(const struct table *table, size_t row) {
    return lexicon_abridge(table->schema.lexicon,
                           table->rows.items[row].cells[FINDING_EXPLANATION].text);
}

static void print_wrapped(FILE *out, const char *text) {
    for (int indent = 0; *text; indent = INDENT) {
        char *line = text_take_words(&text, TEXT_WIDTH - INDENT);
        fprintf(out, "%*s", indent, "");
        text_print(out, line);
        fputc('\n', out);
        free(line);
    }
}

static void print_text(const struct table *table, FILE *out) {
    if (table->rows.count == 0)
        fprintf(out, "%s\n", table->schema.if_empty);
    for (size_t row = 0; row < table->rows.count; row++) {
        const struct cell *cells = table->rows.items[row].cells;
        char *heading = finding_heading(table, row);
        fprintf(out, "%s%zu. ", row > 0 ? "\n" : "", row + 1);
        print_wrapped(out, heading);
        fprintf(out, "%*s", INDENT, "");
        char *explanation = finding_explanation(table, row);
        print_wrapped(out, explanation);
        free(explanation);
        fprintf(out, "%*s$ ", INDENT, "");
        text_print(out, cells[FINDING_COMMAND].text);
        fputc('\n', out);
        free(heading);
    }
}

const struct report findings_report = {
    .name = "findings",
    .summary = "What costs most, and why",
    .describe = describe,
    .run = run,
    .print_text = print_text,
    .finds_waits = true,
    .add_notes = add_findings_notes,
};
