#include "render/styles.h"

#include <string.h>
#include <strings.h>

struct styles styles_new(const struct definitions *definitions) {
    struct styles styles = {.region_count = definitions->regions.count};
    styles.paints = memory_new(styles.region_count, sizeof *styles.paints);
    for (size_t i = 0; i < styles.region_count; i++) {
        const struct region *region = &definitions->regions.items[i];
        /* By name, so that a region has the same shade in every run. */
        uint64_t shade = hash_bytes(region->name, strlen(region->name), 0) % SHADES;
        styles.paints[i] = (struct paint){
            .role = ROLE_REGION, .group = (uint8_t)counted_group(region), .shade = (uint8_t)shade};
    }
    return styles;
}

void styles_free(struct styles *styles) {
    for (size_t i = 0; i < CUSTOM_GROUPS; i++)
        free(styles->custom_groups[i]);
    array_each(colour, &styles->colours)
        free(colour->name);
    array_free(&styles->colours);
    free(styles->paints);
}

const char *styles_group_name(const struct styles *styles, unsigned group) {
    return group < GROUP_COUNT ? group_names[group] : styles->custom_groups[group - GROUP_COUNT];
}

static struct named_colour *find_colour(const struct styles *styles, uint32_t custom) {
    array_each(colour, &styles->colours)
        if (colour->custom == custom)
            return colour;
    return NULL;
}

const char *styles_colour_name(const struct styles *styles, uint32_t custom) {
    return find_colour(styles, custom)->name;
}

void styles_set_colour(struct styles *styles, const struct region_set *regions, const char *pattern,
                       uint32_t colour) {
    struct named_colour *known = find_colour(styles, COLOUR_IS_SET | colour);
    if (known) {
        char *both = string_format("%s, %s", known->name, pattern);
        free(known->name);
        known->name = both;
    } else {
        array_push(&styles->colours,
                   (struct named_colour){COLOUR_IS_SET | colour, string_copy(pattern)});
    }
    for (size_t region = 0; region < styles->region_count; region++)
        if (regions->holds[region])
            styles->paints[region].custom = COLOUR_IS_SET | colour;
    styles->changes++;
}

/* The built-in groups take all of a terminal's basic colours, so custom ones borrow from those that
 * the trace lacks. */
static void lend_basic_colours(struct styles *styles) {
    bool is_taken[ALL_GROUPS] = {[GROUP_APPLICATION] = true};
    for (size_t region = BUILT_IN_REGIONS; region < styles->region_count; region++)
        is_taken[styles->paints[region].group] = true;
    is_taken[GROUP_COPY] = is_taken[GROUP_KERNEL];
    uint8_t lenders[ALL_GROUPS] = {0};
    uint8_t lender = GROUP_COUNT - 1;
    for (size_t group = GROUP_COUNT; group < ALL_GROUPS; group++) {
        do
            lender = (uint8_t)(LARGER(lender, 1) - 1);
        while (lender > 0 && is_taken[lender]);
        lenders[group] = lender;
    }
    for (size_t region = 0; region < styles->region_count; region++)
        styles->paints[region].borrowed = lenders[styles->paints[region].group];
}

bool styles_set_group(struct styles *styles, const struct region_set *regions, const char *name,
                      struct error *error) {
    unsigned group = 0;
    while (group < ALL_GROUPS && styles_group_name(styles, group) &&
           strcasecmp(styles_group_name(styles, group), name) != 0)
        group++;
    if (group == ALL_GROUPS)
        return fail(error, "there can be %d groups of your own", CUSTOM_GROUPS);
    if (group >= GROUP_COUNT && !styles_group_name(styles, group))
        styles->custom_groups[group - GROUP_COUNT] = string_copy(name);
    for (size_t region = 0; region < styles->region_count; region++)
        if (regions->holds[region])
            styles->paints[region].group = (uint8_t)group;
    lend_basic_colours(styles);
    styles->changes++;
    return true;
}
