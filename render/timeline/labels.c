/* The names to the left of the bands, and the figures to their right. Where bands are thinner than
 * text, only some get them. */
#include "base/text/text.h"
#include "render/timeline/parts.h"
#include "report/lanes.h"

#include <string.h>

struct labeller {
    const struct timeline *timeline;
    struct display *display;
    bool *taken; /* By height. */
    buffer text;
};

static void draw_figure(const struct labeller *labeller, const struct band *band, int y) {
    const struct layout *layout = &labeller->timeline->layout;
    const struct band_survey *survey =
        &labeller->timeline->survey.bands.items[band - layout->bands.items];
    struct pen pen = {labeller->display, layout->plot.x + layout->plot.width, y,
                      layout->surface.width - layout->margin};
    int room = (pen.right - pen.x) / layout->surface.character_width;
    if (survey->figure.name && room > 0)
        pen_write(&pen, survey->is_odd ? ROLE_WARNING : ROLE_DIM, " %-*s%4s", room - 5,
                  survey->figure.name, share_text(survey->figure.share).text)
            ->bold = survey->is_odd;
}

/* A lane's number is at the end of its name, so a long one loses its indent and then its start. The
 * first two characters stay, since they hold the arrow. */
static void fit_label(buffer *label, int room) {
    const char *rest = buffer_text(label);
    if (text_width(rest) <= room || room < 4)
        return;
    for (int kept = 0; kept < 2 && *rest; kept++)
        text_take_printable(&rest);
    int head = (int)(rest - buffer_text(label));
    rest += strspn(rest, " ");
    int width = text_width(rest);
    bool is_cut = width > room - 2;
    while (*rest && width > room - 2 - is_cut)
        width -= character_width(text_take_printable(&rest));
    char *fitted = string_format("%.*s%s%s", head, buffer_text(label), is_cut ? "…" : "", rest);
    buffer_clear(label);
    buffer_add(label, fitted);
    free(fitted);
}

static void draw_label(struct labeller *labeller, const struct band *band, enum role role,
                       int spacing) {
    const struct layout *layout = &labeller->timeline->layout;
    int line = layout->surface.line_height;
    int y = layout_text_y(layout, band);
    y = CLAMP(y, 0, layout->surface.height - line);
    int slack =
        layout->surface.is_terminal ? 0 : line / 6; /* Lines of text have air between them. */
    if (memchr(labeller->taken + y + slack, true, (size_t)(line - 2 * slack)))
        return;
    memset(labeller->taken + y + slack, true,
           (size_t)SMALLER(spacing - 2 * slack, layout->surface.height - y - slack));
    int room = layout->plot.x - layout->margin - layout->surface.character_width;
    fit_label(&labeller->text, room / layout->surface.character_width);
    display_text(labeller->display, layout->margin, y, room, buffer_text(&labeller->text),
                 paint_of(role));
    draw_figure(labeller, band, y);
}

/* They come first, so that no neighbour takes their room. */
static void label_odd_lanes(struct labeller *labeller) {
    const struct timeline *timeline = labeller->timeline;
    for (size_t band = 0; band < timeline->layout.bands.count; band++) {
        const struct band_survey *survey = &timeline->survey.bands.items[band];
        const struct band *own = &timeline->layout.bands.items[band];
        if (survey->odd_lane == NONE &&
            !(survey->is_odd && own->height < timeline->layout.surface.line_height))
            continue;
        buffer_clear(&labeller->text);
        buffer_add(&labeller->text, "! ");
        lane_name(timeline->trace->definitions,
                  survey->odd_lane == NONE ? row_lane(&timeline->rows, own->first_row)
                                           : survey->odd_lane,
                  &labeller->text);
        draw_label(labeller, own, ROLE_WARNING, timeline->layout.surface.line_height);
    }
}

static bool is_main_row(const struct timeline *timeline, uint32_t row) {
    const struct definitions *definitions = timeline->trace->definitions;
    uint32_t lane = row_lane(&timeline->rows, row);
    return timeline->rows.list.items[row].kind != ROW_STACK && is_main_lane(definitions, lane);
}

/* "rank 4–7", for a band that merges several in their order. */
static bool name_rank_range(struct labeller *labeller, const struct band *band) {
    const struct timeline *timeline = labeller->timeline;
    const struct definitions *definitions = timeline->trace->definitions;
    const struct rows *rows = &timeline->rows;
    uint32_t first = rank_of(definitions, row_lane(rows, band->first_row));
    uint32_t last = rank_of(definitions, row_lane(rows, band->first_row + band->row_count - 1));
    bool is_bare = definitions->ranks.count > 100; /* The word would leave no room. */
    bool is_whole_rank = timeline->layout.merged && rows->list.count == definitions->ranks.count;
    if (!definitions->has_mpi || rows->sorted || band->first_row < rows->pinned ||
        (first >= last && !(is_bare && is_whole_rank)))
        return false;
    buffer_format(&labeller->text, "  %s%u", is_bare ? "" : "rank ", first);
    if (first < last)
        buffer_format(&labeller->text, "–%u", last);
    return true;
}

static void label_rows(struct labeller *labeller, bool main_rows) {
    const struct timeline *timeline = labeller->timeline;
    const struct layout *layout = &timeline->layout;
    int line = layout->surface.line_height;
    array_each(band, &layout->bands) {
        if (is_main_row(timeline, band->first_row) != main_rows)
            continue;
        bool thin = 3 * band->height < 2 * line;
        bool in_full = thin || band->row_count > 1 || band->first_row == layout->first_scrolled;
        buffer_clear(&labeller->text);
        if (!name_rank_range(labeller, band)) {
            row_label(&timeline->rows, timeline->trace->definitions, band->first_row, in_full,
                      &labeller->text);
            if (band->row_count > 1) /* The ink and the figure are of them all. */
                buffer_format(&labeller->text, " +%u", band->row_count - 1);
        }
        int spacing = 2 * band->height < line && !layout->surface.is_terminal ? 2 * line : line;
        draw_label(labeller, band, main_rows ? ROLE_TEXT : ROLE_DIM, spacing);
    }
}

void draw_labels(const struct timeline *timeline, struct display *display) {
    struct labeller labeller = {
        timeline, display, memory_new((size_t)display->surface.height, sizeof(bool)), {0}};
    label_odd_lanes(&labeller);
    label_rows(&labeller, true);
    label_rows(&labeller, false);
    array_free(&labeller.text);
    free(labeller.taken);
}
