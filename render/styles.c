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
            .role = ROLE_REGION, .group = (uint8_t)region->group, .shade = (uint8_t)shade};
    }
    return styles;
}

void styles_free(struct styles *styles) {
    for (size_t i = 0; i < CUSTOM_GROUPS; i++)
        free(styles->custom_groups[i]);
    free(styles->paints);
}

const char *styles_group_name(const struct styles *styles, unsigned group) {
    return group < GROUP_COUNT ? group_names[group] : styles->custom_groups[group - GROUP_COUNT];
}

void styles_set_colour(struct styles *styles, const struct region_set *regions, uint32_t colour) {
    for (size_t region = 0; region < styles->region_count; region++)
        if (regions->holds[region])
            styles->paints[region].custom = COLOUR_IS_SET | colour;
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
    styles->changes++;
    return true;
}
