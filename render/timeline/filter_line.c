/* The line under the title that says which filters are on. */
#include "render/timeline/parts.h"

#include "base/text/text.h"
#include "report/lexicon.h"

#include <string.h>

struct shown_filter {
    const char *name;
    buffer text;
};

bool view_is_filtered(const struct view *view) {
    const struct filter_text *filters = &view->filters;
    return *filters->only || *filters->hide || *filters->where || *filters->messages ||
           *filters->file;
}

static struct shown_filter show_globs(const char *name, const char *globs) {
    struct shown_filter filter = {name, {0}};
    for (const char *end; (end = strchr(globs, '\n')); globs = end + 1)
        buffer_format(&filter.text, "%s%.*s", filter.text.count ? ", " : "", (int)(end - globs),
                      globs);
    return filter;
}

static struct shown_filter show_text(const char *name, const char *text) {
    struct shown_filter filter = {name, {0}};
    buffer_add(&filter.text, text);
    return filter;
}

/* The longest text that each may show, so that every filter is at least named; 0 if only the
 * names fit. */
static int fair_width(const struct shown_filter *filters, size_t count, int room) {
    for (int width = room; width > 1; width--) {
        int needed = 0;
        for (const struct shown_filter *filter = filters; filter < filters + count; filter++) {
            int own = text_width(buffer_text(&filter->text));
            needed += own ? text_width(filter->name) + SMALLER(own, width) + 3 : 0;
        }
        if (needed <= room + 2)
            return width;
    }
    return 0;
}

void draw_filters(const struct timeline *timeline, const struct view *view,
                  struct display *display) {
    const struct layout *layout = &timeline->layout;
    if (layout->filters_y == NOT_SHOWN)
        return;
    struct shown_filter filters[] = {
        show_globs("only", view->filters.only),
        show_globs("hide", view->filters.hide),
        show_text("where", view->filters.where),
        show_text("messages", view->filters.messages),
        show_text("filter-file", basename(view->filters.file)),
    };
    struct lexicon *lexicon = lexicon_new(timeline->trace->definitions, NULL);
    for (size_t i = 0; i < 2; i++) /* The globs may be whole names. */
        if (strpbrk(buffer_text(&filters[i].text), "(<"))
            lexicon_abridge_buffer(lexicon, &filters[i].text);
    lexicon_free(lexicon);
    struct pen pen = {display, layout->margin, layout->filters_y,
                      layout->surface.width - layout->margin};
    static const char waiting[] = "once loaded: ";
    int room = (pen.right - pen.x) / layout->surface.character_width;
    if (!trace_is_loaded(timeline->trace) &&
        fair_width(filters, COUNT_OF(filters), room - text_width(waiting)) > 0)
        pen_write(&pen, ROLE_WARNING, waiting);
    int width = fair_width(filters, COUNT_OF(filters),
                           (pen.right - pen.x) / layout->surface.character_width);
    for (struct shown_filter *filter = filters; filter < filters + COUNT_OF(filters); filter++) {
        if (filter->text.count > 0 && width == 0) {
            pen_write(&pen, ROLE_ACCENT, "%s ", filter->name);
        } else if (filter->text.count > 0) {
            pen_write(&pen, ROLE_DIM, "%s ", filter->name);
            struct pen limited = {display, pen.x, pen.y,
                                  SMALLER(pen.x + display_text_width(display, width), pen.right)};
            pen_write(&limited, ROLE_ACCENT, "%s", buffer_text(&filter->text));
            pen.x = limited.x + display_text_width(display, 2);
        }
        array_free(&filter->text);
    }
}
