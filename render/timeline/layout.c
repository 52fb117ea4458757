#include "render/timeline/layout.h"

#include "base/text/text.h"

enum { NARROWEST_LABEL = 13, WIDEST_LABEL = 26, MEASURED_ROWS = 300 };

/* In lines and characters. On a smaller surface, the headline and the figures give way. */
enum {
    LOWEST_WITH_HEADLINE = 10,
    NARROWEST_WITH_FIGURES = 60,
    TALLEST_LANE = 20,
    TALLEST_STACK_ROW = 3
};

/* A thinner band could show neither its shares nor where it ends. */
enum { THINNEST_BAND_PIXELS = 4 };

static int label_characters(const struct rows *rows, const struct definitions *definitions) {
    int widest = NARROWEST_LABEL;
    buffer label = {0};
    for (size_t i = 0; i < SMALLER(rows->list.count, MEASURED_ROWS); i++) {
        /* From both ends: the last ranks have the longest numbers. */
        size_t row = i % 2 ? rows->list.count - 1 - i / 2 : i / 2;
        buffer_clear(&label);
        row_label(rows, definitions, (uint32_t)row, true, &label);
        int width = text_width(buffer_text(&label)) + 1;
        widest = LARGER(widest, width);
    }
    array_free(&label);
    return SMALLER(widest, WIDEST_LABEL);
}

static int take_line(int *y, int height, bool wanted) {
    if (!wanted)
        return NOT_SHOWN;
    *y += height;
    return *y - height;
}

static void place_parts(struct layout *layout, const struct layout_request *request,
                        int label_width) {
    const struct surface *surface = &request->surface;
    int line = surface->line_height;
    int spacing = surface->is_terminal ? 0 : line / 2;
    layout->margin = surface->is_terminal ? 0 : line;
    int top = request->top + layout->margin * 2 / 3;
    layout->title_y = take_line(&top, line + spacing, true);
    bool is_tall = surface->height - request->top >= LOWEST_WITH_HEADLINE * line;
    layout->headline_y = take_line(&top, line + spacing,
                                   request->has_headline && (is_tall || !request->interactive));
    layout->filters_y = take_line(&top, line + spacing, request->has_filters);
    layout->overview_y = take_line(&top, line, request->interactive);
    layout->notes_y = take_line(&top, line, request->has_notes);
    layout->axis_y = take_line(&top, line + spacing, true);

    int left = layout->margin + SMALLER(label_width, surface->width / 4);
    int width = surface->width - left - layout->margin;
    if (surface->width >= NARROWEST_WITH_FIGURES * surface->character_width)
        width -= request->figure_width * surface->character_width;
    layout->legend_end = surface->height - layout->margin * 2 / 3;
    layout->legend_y = layout->legend_end - line * (is_tall ? request->legend_lines : 1);
    int bottom = layout->legend_y - spacing;
    const bool wanted[] = {request->has_messages, request->has_io};
    struct area *const strips[] = {&layout->density, &layout->io_strip};
    for (size_t i = 0; i < COUNT_OF(strips); i++) {
        int height = surface->is_terminal ? line : line * 3 / 2;
        height = wanted[i] && bottom - height - spacing >= top + line ? height : 0;
        *strips[i] = (struct area){left, bottom - height, width, height};
        bottom -= height ? height + spacing : 0;
    }
    layout->plot = (struct area){left, top, width, LARGER(bottom - top, line)};
}

int layout_lines_for_rows(const struct layout_request *request) {
    struct layout layout = {0};
    place_parts(&layout, request, 0);
    return layout.plot.height / request->surface.line_height;
}

static void choose_rows(struct layout *layout, const struct layout_request *request,
                        const struct rows *rows, const struct view *view) {
    uint32_t total = (uint32_t)rows->list.count;
    uint32_t room = total;
    if (request->interactive && !view->fit)
        room = (uint32_t)(layout->plot.height / layout->surface.line_height);
    else if (!request->interactive && view->row_limit > 0)
        room = view->row_limit;
    room = SMALLER(room, total);
    /* With too many pinned rows, the last of them scroll too. */
    layout->pinned_shown = room == total ? rows->pinned : SMALLER(rows->pinned, room / 2);
    layout->scrolled_count = room - layout->pinned_shown;
    layout->first_scrolled = layout->pinned_shown + SMALLER(view->first_row, total - room);
}

static uint32_t shown_row(const struct layout *layout, uint64_t place) {
    return (uint32_t)(place < layout->pinned_shown
                          ? place
                          : place - layout->pinned_shown + layout->first_scrolled);
}

/* Pinned rows stay apart from the others, as long as that leaves them half of the bands. */
static void form_bands(struct layout *layout) {
    uint64_t shown = layout->pinned_shown + layout->scrolled_count;
    int thinnest = layout->surface.is_terminal ? layout->surface.line_height : THINNEST_BAND_PIXELS;
    uint64_t count = SMALLER(shown, (uint64_t)(layout->plot.height / thinnest));
    uint64_t alone = SMALLER(layout->pinned_shown, count / 2);
    layout->merged = count < shown;
    layout->bands.count = 0;
    for (uint64_t band = 0, first = 0; band < count; band++) {
        uint64_t end = band < alone
                           ? band + 1
                           : alone + (band + 1 - alone) * (shown - alone) / (count - alone);
        if (first < layout->pinned_shown && layout->first_scrolled > layout->pinned_shown)
            end = SMALLER(end, layout->pinned_shown); /* A band's rows must be neighbours. */
        array_push(&layout->bands, (struct band){.first_row = shown_row(layout, first),
                                                 .row_count = (uint32_t)(end - first)});
        first = end;
    }
}

static bool is_stack_row(const struct layout *layout, const struct rows *rows, size_t band) {
    return band < layout->bands.count &&
           rows->list.items[layout->bands.items[band].first_row].kind == ROW_STACK;
}

static bool starts_rank(const struct layout *layout, const struct rows *rows,
                        const struct definitions *definitions, size_t band) {
    uint32_t above = row_lane(rows, layout->bands.items[band - 1].first_row);
    return rank_of(definitions, row_lane(rows, layout->bands.items[band].first_row)) !=
           rank_of(definitions, above);
}

static int count_stack_rows(const struct layout *layout, const struct rows *rows) {
    int count = 0;
    for (size_t band = 0; band < layout->bands.count; band++)
        count += is_stack_row(layout, rows, band);
    return count;
}

/* Spare lines first give each lane a second one, then a gap, and then more height. What is left
 * over parts the lanes; or else it parts the ranks, and raises their first lanes. */
static void place_terminal_bands(struct layout *layout, const struct rows *rows,
                                 const struct definitions *definitions) {
    int line = layout->surface.line_height;
    int lines = layout->plot.height / line;
    int stack_rows = count_stack_rows(layout, rows);
    int lanes = LARGER((int)layout->bands.count - stack_rows, 1);
    /* Without colour a bar is made of letters, and a tall one is a wall of them. */
    int stack_lines = layout->surface.is_colourless ? 1 : TALLEST_STACK_ROW;
    while (stack_lines > 1 && (lines + 1 - stack_lines * stack_rows) / lanes < 2 * stack_lines + 2)
        stack_lines--;
    int for_lanes = lines - stack_lines * stack_rows;
    int pitch = (for_lanes + 1) / lanes;
    int lane_lines = CLAMP(pitch >= 3 ? pitch - 1 : for_lanes / lanes, 1, TALLEST_LANE);
    if (layout->surface.is_colourless)
        lane_lines = pitch >= 3 ? 2 : 1;
    int spare_lines = for_lanes - lanes * lane_lines;
    int rank_gaps = 0;
    for (size_t band = 1; band < layout->bands.count; band++)
        rank_gaps += starts_rank(layout, rows, definitions, band);
    int lane_gap = CLAMP(spare_lines / LARGER(lanes - 1, 1), 0, 2);
    int rank_gap = lane_gap == 0 && spare_lines >= rank_gaps ? 1 : lane_gap;
    int rank_lines = lane_gap == 0 && !layout->surface.is_colourless
                         ? SMALLER((spare_lines - rank_gap * rank_gaps) / (rank_gaps + 1), 2)
                         : 0;
    int y = layout->plot.y;
    for (size_t index = 0; index < layout->bands.count; index++) {
        bool in_stack = is_stack_row(layout, rows, index);
        bool is_first = index == 0 || starts_rank(layout, rows, definitions, index);
        if (index > 0 && !in_stack)
            y += (is_first ? rank_gap : lane_gap) * line;
        struct band *band = &layout->bands.items[index];
        band->y = y;
        band->height = (in_stack ? stack_lines : lane_lines + is_first * rank_lines) * line;
        y += band->height;
    }
}

/* Where there is room, a stack row is about as high as its names, and the lanes share the rest. */
static void place_picture_bands(struct layout *layout, const struct rows *rows) {
    int line = layout->surface.line_height;
    int height = layout->plot.height;
    int count = (int)layout->bands.count;
    int stack_rows = count_stack_rows(layout, rows);
    int lanes = count - stack_rows;
    bool is_roomy = lanes > 0 && height >= (stack_rows + 2 * lanes) * line;
    int stack_pitch = is_roomy
                          ? CLAMP(height / (stack_rows + 3 * lanes), line, TALLEST_STACK_ROW * line)
                          : height / LARGER(count, 1);
    int for_lanes = height - stack_rows * stack_pitch;
    int lane_pitch = for_lanes / LARGER(lanes, 1);
    int gap = LARGER(lane_pitch / (stack_rows > 0 && is_roomy ? 4 : 6), 1);
    int y = layout->plot.y;
    for (int index = 0, lane = 0; index < count; index++) {
        struct band *band = &layout->bands.items[index];
        bool in_stack = is_stack_row(layout, rows, (size_t)index);
        int pitch = in_stack ? stack_pitch
                             : (int)((int64_t)(lane + 1) * for_lanes / lanes -
                                     (int64_t)lane * for_lanes / lanes);
        lane += !in_stack;
        band->height = in_stack ? pitch - 1 : SMALLER(lane_pitch - gap, TALLEST_LANE * line);
        band->gap = in_stack ? 1 : gap;
        if (stack_rows > 0) /* A lane stays with its stack. */
            pitch = SMALLER(pitch, band->height + band->gap);
        band->y = y + (stack_rows > 0 ? pitch - band->height : (pitch - band->height + 1) / 2);
        y += pitch;
    }
}

void layout_build(struct layout *layout, const struct layout_request *request,
                  const struct rows *rows, const struct definitions *definitions,
                  const struct view *view) {
    layout->surface = request->surface;
    layout->wanted_label_width = label_characters(rows, definitions);
    int label_width = LARGER(layout->wanted_label_width, request->least_label_width);
    place_parts(layout, request, label_width * layout->surface.character_width);
    layout->bins = bins_of(view->selection.window, (uint32_t)layout->plot.width);
    choose_rows(layout, request, rows, view);
    form_bands(layout);
    if (layout->surface.is_terminal)
        place_terminal_bands(layout, rows, definitions);
    else
        place_picture_bands(layout, rows);
}

uint32_t layout_band_of_row(const struct layout *layout, uint32_t row) {
    size_t count = 0;
    for (size_t high = layout->bands.count; count < high;) {
        size_t middle = (count + high) / 2;
        if (layout->bands.items[middle].first_row <= row)
            count = middle + 1;
        else
            high = middle;
    }
    if (count == 0)
        return NONE;
    const struct band *band = &layout->bands.items[count - 1];
    return row - band->first_row < band->row_count ? (uint32_t)count - 1 : NONE;
}

uint32_t layout_band_at(const struct layout *layout, int y) {
    uint32_t found = layout->bands.count ? 0 : NONE;
    for (uint32_t band = 0; band < layout->bands.count && layout->bands.items[band].y <= y; band++)
        found = band;
    return found;
}

int layout_text_y(const struct layout *layout, const struct band *band) {
    int line = layout->surface.line_height;
    int spare = band->height - line;
    return band->y + (layout->surface.is_terminal ? spare / line / 2 * line : spare / 2);
}

double layout_middle_y(const struct layout *layout, const struct band *band) {
    return layout->surface.is_terminal
               ? layout_text_y(layout, band) + layout->surface.line_height / 2.0
               : band->y + band->height / 2.0;
}

double layout_x_of_time(const struct layout *layout, ticks time) {
    struct range window = layout->bins.window;
    double offset =
        time >= window.begin ? (double)(time - window.begin) : -(double)(window.begin - time);
    return layout->plot.x + offset * layout->plot.width / (double)range_length(window);
}

int layout_x_of_bin(const struct layout *layout, uint32_t bin) {
    uint64_t scaled = (uint64_t)bin * (uint64_t)layout->plot.width + layout->bins.count - 1;
    return layout->plot.x + (int)(scaled / layout->bins.count);
}

uint32_t layout_bin_at(const struct layout *layout, int x) {
    int inside = CLAMP(x - layout->plot.x, 0, layout->plot.width - 1);
    return (uint32_t)((uint64_t)inside * layout->bins.count / (uint64_t)layout->plot.width);
}
