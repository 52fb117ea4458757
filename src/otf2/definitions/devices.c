/* Finds the device of each stream. Since version 8, Score-P gives streams a location group below
 * their device's system tree node. Before that, only their names tell. */
#include "otf2/definitions/interpret.h"

#include <ctype.h>
#include <otf2/otf2.h>
#include <string.h>

struct stream {
    struct lane lane;
    char *device_name;
    uint32_t device_node; /* Tells apart devices of one name. NONE if there is no such node. */
    bool adds_to_name;
    bool numbered; /* Its name has a number to sort by. */
};

static struct map find_opencl_locations(const struct catalog *catalog) {
    struct map locations = {0};
    array_each(group, &catalog->groups)
        if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
            group->paradigm == OTF2_PARADIGM_OPENCL)
            for (uint32_t i = 0; i < group->size; i++)
                map_add(&locations, group->members[i], 0);
    return locations;
}

/* "ROCm 1" for the node "1" of class "ROCm Device". */
static char *device_in_node(const struct catalog *catalog, const struct raw_node *node) {
    const char *name = catalog_string(catalog, node->name);
    const char *class_name = catalog_string(catalog, node->class_name);
    if (*name && !isdigit((unsigned char)*name))
        return string_copy(name);
    return string_format("%.*s %s", (int)strcspn(class_name, " "), class_name, name);
}

static struct stream place_stream(const struct archive *archive, const struct map *opencl_locations,
                                  struct lane lane) {
    const struct catalog *catalog = &archive->catalog;
    const struct raw_location_group *groups = catalog->location_groups.items;
    uint32_t location = map_index(&catalog->location_by_id, lane.location);
    uint32_t group =
        map_index(&catalog->location_group_by_id, catalog->locations.items[location].group);
    uint32_t process =
        group == NONE ? NONE : map_index(&catalog->location_group_by_id, groups[group].creator);
    bool has_own_node = process != NONE && groups[group].node != groups[process].node;
    uint32_t node = has_own_node ? map_index(&catalog->node_by_id, groups[group].node) : NONE;

    struct stream stream = {lane, producer_device_of_stream(archive->producer, lane.name), node,
                            false, false};
    if (stream.device_name) {
        stream.numbered = true;
    } else if (process != NONE) {
        stream.device_name = node == NONE ? string_copy(catalog_string(catalog, groups[group].name))
                                          : device_in_node(catalog, &catalog->nodes.items[node]);
        stream.adds_to_name = !strstr(lane.name, stream.device_name);
    } else if (*lane.name && map_index(opencl_locations, lane.location) != NONE) {
        stream.device_name = string_copy(lane.name); /* A queue is named after its device. */
    } else {
        stream.device_name = string_copy("GPU");
    }
    return stream;
}

static int compare_devices(const struct stream *a, const struct stream *b) {
    if (a->lane.rank != b->lane.rank)
        return COMPARE(a->lane.rank, b->lane.rank);
    int order = strverscmp(a->device_name, b->device_name);
    return order ? order : COMPARE(a->device_node, b->device_node);
}

static int compare_streams(const void *left, const void *right) {
    const struct stream *a = left;
    const struct stream *b = right;
    int order = compare_devices(a, b);
    if (order == 0)
        order = strverscmp(a->numbered ? a->lane.name : "", b->numbered ? b->lane.name : "");
    return order ? order : COMPARE(a->lane.location, b->lane.location);
}

void interpret_devices(struct archive *archive) {
    struct definitions *definitions = &archive->definitions;
    size_t count = definitions_count_lanes(definitions, LANE_GPU);
    if (count == 0)
        return;
    struct map opencl_locations = find_opencl_locations(&archive->catalog);
    struct stream *streams = memory_new(count, sizeof *streams);
    struct stream *next = streams;
    array_each(lane, &definitions->lanes)
        if (lane->kind == LANE_GPU)
            *next++ = place_stream(archive, &opencl_locations, *lane);
    map_free(&opencl_locations);
    qsort(streams, count, sizeof *streams, compare_streams);

    next = streams;
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++) {
        if (definitions->lanes.items[lane].kind != LANE_GPU)
            continue;
        if (next == streams || compare_devices(next - 1, next) != 0)
            array_push(&definitions->devices,
                       (struct device){string_copy(next->device_name), next->adds_to_name,
                                       next->lane.rank, lane, 0});
        array_last(&definitions->devices)->lane_count++;
        next->lane.device = (uint32_t)definitions->devices.count - 1;
        definitions->lanes.items[lane] = next++->lane;
    }
    for (size_t i = 0; i < count; i++)
        free(streams[i].device_name);
    free(streams);
}
