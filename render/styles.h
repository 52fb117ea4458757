/* The paint of each region: by its group and name, unless the user chose otherwise. */
#ifndef TVIEW_RENDER_STYLES_H
#define TVIEW_RENDER_STYLES_H

#include "base/error.h"
#include "index/query/calls.h"
#include "render/theme.h"

struct named_colour {
    uint32_t custom; /* As in struct paint. */
    char *name;
};

struct styles {
    struct paint *paints; /* By region. */
    size_t region_count;
    char *custom_groups[CUSTOM_GROUPS];
    ARRAY(struct named_colour) colours;
    unsigned changes;
};

struct styles styles_new(const struct definitions *definitions);
void styles_free(struct styles *styles);

const char *styles_group_name(const struct styles *styles, unsigned group);

/* For the legend: the patterns that were given a paint's custom colour. */
const char *styles_colour_name(const struct styles *styles, uint32_t custom);

/* Gives the regions a colour, as 0xRRGGBB. */
void styles_set_colour(struct styles *styles, const struct region_set *regions, const char *pattern,
                       uint32_t colour);
/* Moves the regions to a group. An unknown name makes a new group, up to CUSTOM_GROUPS. */
bool styles_set_group(struct styles *styles, const struct region_set *regions, const char *name,
                      struct error *error);

#endif
