/* The scaling report as text: sentences, the worst rows, and the POP factors. */
#include "analysis/scaling/scaling.h"

#include "analysis/waits/reports/wait_rows.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "filters/ranks.h"
#include "report/table_text.h"

#include <math.h>
#include <string.h>

enum { TEXT_WIDTH = 96, TOLD_LOSSES = 3, SHOWN_ROWS = 12, WIDEST_RANK_LIST = 14 };

/* Uses up the text. */
static void print_paragraph(buffer *text, FILE *out) {
    for (char *micro; text->count > 0 && (micro = strstr(text->items, "µs"));) {
        const char *unit = micro + strlen("µ");
        *micro = 'u';
        memmove(micro + 1, unit, strlen(unit) + 1);
    }
    for (const char *rest = buffer_text(text); *rest;) {
        char *line = text_take_words(&rest, TEXT_WIDTH);
        text_print(out, line);
        fputs(*rest ? "\n" : "\n\n", out);
        free(line);
    }
    array_free(text);
}

/* Whether the work per rank is much nearer to the other kind of scaling's ideal. */
static void say_doubt_of_kind(const struct study *study, buffer *text) {
    const struct study_size *smallest = &study->sizes.items[0];
    const struct study_size *largest = study_largest(study);
    double slope =
        log(largest->useful / smallest->useful) / log((double)largest->ranks / smallest->ranks);
    if (study->is_weak && slope < -0.75)
        buffer_add(text, "The work per rank shrinks as ranks are added. If all runs solve the same "
                         "problem, leave out --weak.");
    else if (!study->is_weak && slope > -0.25)
        buffer_add(text, "The work per rank does not shrink as ranks are added. If the problem "
                         "grows with them, add --weak.");
}

static void print_sentences(const struct study *study, FILE *out) {
    buffer text = {0};
    say_overall(study, &text);
    print_paragraph(&text, out);
    size_t told = 0;
    for (size_t i = 0; i < study->rows.count && told < TOLD_LOSSES; i++) {
        if (!is_worth_telling(study, study->rows.items[i]))
            continue;
        say_loss(study, study->rows.items[i], &text);
        print_paragraph(&text, out);
        told++;
    }
    say_doubt_of_kind(study, &text);
    print_paragraph(&text, out);
    say_lack_of_fit(study, &text);
    print_paragraph(&text, out);
}

static struct table_schema schema_of_rows(const struct study *study) {
    struct table_schema schema = {.if_empty = ""};
    bool has_fit = study_has_fit(study);
    schema_add(&schema, "place", CELL_PATH);
    schema_add(&schema, has_fit ? "slope" : "ratio", CELL_TEXT);
    schema_add(&schema, has_fit ? "slope_max" : "ratio_max", CELL_TEXT);
    schema_add(&schema, "fit_error", CELL_RATIO)->optional = true;
    schema_add(&schema, "loss_s", CELL_SECONDS);
    schema_add(&schema, "abnormal", CELL_TEXT);
    schema_add(&schema, "cause", CELL_TEXT);
    return schema;
}

static struct short_text trend_text(const struct study *study, const struct trend *trend) {
    struct short_text shown = {"-"};
    if (isfinite(trend->fit.slope))
        snprintf(shown.text, sizeof shown.text, "%+.2f", shown_slope(trend->fit.slope));
    else if (!study_has_fit(study) && trend->first > 0)
        shown = format_real(trend_ratio(trend));
    return shown;
}

static void add_row(const struct study *study, const struct vertex *vertex,
                    struct row_writer *out) {
    buffer place = {0};
    buffer ranks = {0};
    buffer cause = {0};
    say_vertex_briefly(study, vertex, &place);
    format_rank_list(vertex->abnormal_ranks.items, vertex->abnormal_ranks.count, &ranks);
    struct short_text counted = format_counted(vertex->abnormal_ranks.count, "rank");
    if (vertex->cause == vertex)
        buffer_add(&cause, "itself");
    else if (vertex->cause)
        say_vertex_briefly(study, vertex->cause, &cause);
    if (vertex->cause_rank != NONE)
        buffer_format(&cause, ", rank %u", vertex->cause_rank);
    struct short_text mean = trend_text(study, &vertex->trends[MEAN_RANK]);
    struct short_text slowest = trend_text(study, &vertex->trends[SLOWEST_RANK]);
    row_start(out, (struct target){0});
    row_text(out, buffer_text(&place));
    row_text(out, mean.text);
    row_text(out, slowest.text);
    row_real(out, vertex->trends[MEAN_RANK].fit.error);
    row_real(out, vertex->trends[MEAN_RANK].loss);
    row_text(out, ranks.count > WIDEST_RANK_LIST ? counted.text : buffer_text(&ranks));
    row_text(out, buffer_text(&cause));
    row_end(out);
    array_free(&place);
    array_free(&ranks);
    array_free(&cause);
}

static void write_worst_rows(const struct report_request *request, struct row_writer *out) {
    struct report_request worst = *request;
    worst.top = request->top ? request->top : SHOWN_ROWS;
    struct table chosen = report_keep(&scaling_report, &worst);
    array_each(row, &chosen.rows)
        add_row(request->study, request->study->rows.items[row->target.subject], out);
    out->count = chosen.total;
    table_free(&chosen);
}

static void print_table(const struct report_request *request, struct table_schema schema,
                        rows_function *write, FILE *out) {
    struct table table = table_new((struct order){.column = NONE}, 0);
    row_writer_run(request, &schema, write, &table.sink);
    table_print(&table, out);
    table_free(&table);
}

static void write_factors(const struct report_request *request, struct row_writer *out) {
    array_each(size, &request->study->sizes) {
        row_start(out, (struct target){0});
        row_number(out, size->ranks);
        row_number(out, size->run_count);
        row_real(out, size->length);
        for (size_t factor = 0; factor < FACTORS; factor++)
            row_real(out, size->factors[factor]);
        row_end(out);
    }
}

static void print_factors(const struct report_request *request, FILE *out) {
    struct table_schema schema = {.if_empty = ""};
    schema_add(&schema, "ranks", CELL_COUNT);
    schema_add(&schema, "runs", CELL_COUNT);
    schema_add(&schema, "time_s", CELL_SECONDS);
    for (size_t factor = 0; factor < FACTORS; factor++)
        schema_add(&schema, factor_names[factor], CELL_RATIO)->optional = factor != FACTOR_GLOBAL;
    fputs("\nPOP factors: global = parallel x computation; parallel = balance x communication\n",
          out);
    print_table(request, schema, write_factors, out);
    fputc('\n', out);
}

static void print_notes(const struct report_request *request, FILE *out) {
    const struct study *study = request->study;
    buffer text = {0};
    if (study_largest(study)->outside > 0)
        buffer_format(&text,
                      "Only the time from MPI_Init to MPI_Finalize counts. The rest goes from %s "
                      "to %s; --time 0%%:100%% takes it in.",
                      format_duration(study->sizes.items[0].outside).text,
                      format_duration(study_largest(study)->outside).text);
    print_paragraph(&text, out);
    note_wait_gaps(request, &text);
    array_each(character, &text)
        if (*character == '\n')
            *character = character[1] ? ' ' : '\0';
    print_paragraph(&text, out);
}

void print_scaling_text(const struct report_request *request, FILE *out) {
    print_sentences(request->study, out);
    print_table(request, schema_of_rows(request->study), write_worst_rows, out);
    print_factors(request, out);
    print_notes(request, out);
}
