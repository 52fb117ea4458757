#include "render/charts/scaling_chart.h"

#include "analysis/scaling/scaling.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "render/charts/line_plot.h"

#include <math.h>

enum {
    USUAL_PLACES = 4,
    NARROWEST_FOR_BOTH = 90,
    SHORTEST_FOR_SENTENCES = 24,
    MOST_SENTENCE_LINES = 5
};

static struct short_text percent_label(double share) {
    struct short_text label;
    snprintf(label.text, sizeof label.text, "%.0f%%", 100 * share);
    return label;
}

static struct line_plot plot_over_ranks(const struct study *study) {
    struct line_plot plot = {.x_name = "ranks"};
    array_each(size, &study->sizes)
        array_push(&plot.xs, size->ranks);
    return plot;
}

/* `vertex` is NULL for the whole run. */
static void add_times(struct line_plot *plot, const struct study *study,
                      const struct vertex *vertex, enum measure measure) {
    struct curve *curve = line_plot_add(plot);
    const struct trend *trend = vertex ? &vertex->trends[measure] : NULL;
    for (size_t i = 0; i < study->sizes.count; i++) {
        const struct study_size *size = &study->sizes.items[i];
        curve->values[i] = trend ? trend_at(trend, size) : size->length;
        curve->ideals[i] = curve->values[0] * ideal_ratio(study, size);
    }
    if (!trend) {
        buffer_add(&curve->name, "whole run");
        return;
    }
    buffer_add(&curve->name, measure == SLOWEST_RANK ? "cause, max: " : "");
    say_vertex_briefly(study, vertex, &curve->name);
    if (isfinite(trend->fit.slope))
        buffer_format(&curve->figure, "slope %+.2f", shown_slope(trend->fit.slope));
    else if (!study_has_fit(study) && trend->first > 0)
        buffer_format(&curve->figure, "ratio %.3g", trend_ratio(trend));
}

typedef ARRAY(const struct vertex *) shown_list;

static bool is_shown(const shown_list *shown, const struct vertex *vertex) {
    array_each(other, shown)
        if (*other == vertex)
            return true;
    return false;
}

/* Each loss with its cause, and then the places with most time. */
static void add_places(struct line_plot *plot, const struct study *study, size_t most) {
    shown_list shown = {0};
    array_each(row, &study->rows) {
        const struct vertex *both[] = {*row, (*row)->cause_is_unselected ? NULL : (*row)->cause};
        for (size_t i = 0; i < COUNT_OF(both) && (*row)->verdict != VERDICT_SCALES; i++) {
            if (!both[i] || shown.count >= most || is_shown(&shown, both[i]))
                continue;
            bool is_one_rank =
                i > 0 || ((*row)->verdict == VERDICT_ITSELF && (*row)->cause_rank != NONE);
            add_times(plot, study, both[i], is_one_rank ? SLOWEST_RANK : MEAN_RANK);
            array_push(&shown, both[i]);
        }
    }
    while (shown.count < most) {
        const struct vertex *longest = NULL;
        double least = study_largest(study)->length / 100;
        array_each(row, &study->rows) {
            if ((*row)->trends[MEAN_RANK].last > least && !is_shown(&shown, *row)) {
                longest = *row;
                least = longest->trends[MEAN_RANK].last;
            }
        }
        if (!longest)
            break;
        add_times(plot, study, longest, MEAN_RANK);
        array_push(&shown, longest);
    }
    array_free(&shown);
}

static struct line_plot plot_of_times(const struct study *study, size_t top) {
    struct line_plot plot = plot_over_ranks(study);
    plot.title = "Time per rank, log-log";
    plot.is_logarithmic = true;
    plot.label = format_duration;
    add_times(&plot, study, NULL, MEAN_RANK);
    add_places(&plot, study, SMALLER(top ? top : USUAL_PLACES, MOST_CURVES - 1));
    return plot;
}

static struct line_plot plot_of_factors(const struct study *study) {
    struct line_plot plot = plot_over_ranks(study);
    plot.title = "POP factors";
    plot.label = percent_label;
    for (size_t factor = 0; factor < FACTORS; factor++) {
        struct curve *curve = line_plot_add(&plot);
        buffer_add(&curve->name, factor_names[factor]);
        for (size_t i = 0; i < study->sizes.count; i++)
            curve->values[i] = study->sizes.items[i].factors[factor];
        double last = study_largest(study)->factors[factor];
        buffer_add(&curve->figure, isfinite(last) ? percent_label(last).text : "");
    }
    return plot;
}

/* Takes the room that it needs from the top of the area. */
static void draw_sentences(struct display *display, const struct study *study, struct area *area) {
    const struct surface *surface = &display->surface;
    buffer text = {0};
    say_overall(study, &text);
    array_each(row, &study->rows) {
        if (is_worth_telling(study, *row)) {
            buffer_add(&text, " ");
            say_loss(study, *row, &text);
            break;
        }
    }
    buffer_add(&text, " ");
    say_lack_of_fit(study, &text);
    const char *rest = buffer_text(&text);
    for (int lines = 1; *rest && lines <= MOST_SENTENCE_LINES; lines++) {
        char *line = lines < MOST_SENTENCE_LINES
                         ? text_take_words(&rest, area->width / surface->character_width)
                         : string_copy(rest);
        display_text(display, area->x, area->y, area->width, line, paint_of(ROLE_TEXT));
        free(line);
        area->y += surface->line_height;
        area->height -= surface->line_height;
    }
    area->y += surface->line_height;
    area->height -= surface->line_height;
    array_free(&text);
}

void draw_scaling(struct display *display, const struct study *study, const char *title,
                  size_t top) {
    const struct surface *surface = &display->surface;
    int margin = surface->is_terminal ? 0 : surface->character_width;
    struct pen pen = {display, margin, margin / 2, surface->width - margin};
    pen_write(&pen, ROLE_TEXT, "%s", *title ? title : "scaling")->bold = true;
    pen_write(&pen, ROLE_DIM, "  %s, %s", study->is_weak ? "weak" : "strong",
              format_counted(study->run_count, "run").text);
    if (study->warnings.count > 0)
        pen_write(&pen, ROLE_WARNING, "  with more ranks than cores");
    int below = pen.y + surface->line_height + margin / 2;
    struct area area = {margin, below, pen.right - margin, surface->height - below - margin / 2};
    if (area.height >= SHORTEST_FOR_SENTENCES * surface->line_height)
        draw_sentences(display, study, &area);

    struct line_plot times = plot_of_times(study, top);
    struct line_plot factors = plot_of_factors(study);
    if (area.width >= display_text_width(display, NARROWEST_FOR_BOTH)) {
        int width = area.width * 3 / 8;
        times.key_lines = factors.key_lines = LARGER(times.curves.count + 1, FACTORS);
        line_plot_draw(display, &factors,
                       (struct area){area.x + area.width - width, area.y, width, area.height});
        area.width -= width + display_text_width(display, 3);
    }
    line_plot_draw(display, &times, area);
    line_plot_free(&times);
    line_plot_free(&factors);
}

void draw_scaling_times(struct display *display, const struct study *study, size_t top) {
    struct line_plot times = plot_of_times(study, top);
    line_plot_draw(display, &times,
                   (struct area){0, 0, display->surface.width, display->surface.height});
    line_plot_free(&times);
}
