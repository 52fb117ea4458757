/* Arranges locations as lanes under ranks, and ranks under nodes. */
#include "otf2/definitions/interpret.h"

#include <otf2/otf2.h>
#include <string.h>

enum { DEEPEST_SYSTEM_TREE = 32 };

struct topology {
    struct archive *archive;
    const struct catalog *catalog;
    struct map rank_by_process;
    struct map host_by_id;
};

bool group_is_universe(const struct raw_group *group) {
    return group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS ||
           group->type == GROUP_TYPE_COMM_LOCATION_GROUPS;
}

static const struct raw_location_group *find_group(const struct topology *topology, uint32_t id) {
    uint32_t index = map_index(&topology->catalog->location_group_by_id, id);
    return index == NONE ? NULL : &topology->catalog->location_groups.items[index];
}

/* An accelerator's group belongs to the process that created it. */
static uint32_t process_of(const struct topology *topology, uint32_t group_id) {
    const struct raw_location_group *group = find_group(topology, group_id);
    return group && find_group(topology, group->creator) ? group->creator : group_id;
}

/* The nearest system tree node of class "node", else the topmost; lo2s hangs processes below CPUs.
 */
static const struct raw_node *find_host(const struct topology *topology, uint32_t id) {
    const struct raw_node *host = NULL;
    for (int level = 0; level < DEEPEST_SYSTEM_TREE; level++) {
        uint32_t index = map_index(&topology->catalog->node_by_id, id);
        if (index == NONE)
            break;
        host = &topology->catalog->nodes.items[index];
        if (strcmp(catalog_string(topology->catalog, host->class_name), "node") == 0)
            break;
        id = host->parent;
    }
    return host;
}

static uint32_t node_of(struct topology *topology, const struct raw_location_group *process) {
    struct definitions *definitions = &topology->archive->definitions;
    const struct raw_node *host = process ? find_host(topology, process->node) : NULL;
    uint32_t id = host ? host->id : NONE;
    if (map_add(&topology->host_by_id, id, definitions->nodes.count))
        array_push(
            &definitions->nodes,
            string_copy(host ? catalog_string(topology->catalog, host->name) : "unknown node"));
    return map_index(&topology->host_by_id, id);
}

/* Gives a process the next rank, unless it has one. */
static void add_rank(struct topology *topology, uint32_t process) {
    struct definitions *definitions = &topology->archive->definitions;
    if (!map_add(&topology->rank_by_process, process, definitions->ranks.count))
        return;
    const struct raw_location_group *group = find_group(topology, process);
    struct rank rank = {
        .name = string_copy(group ? catalog_string(topology->catalog, group->name) : ""),
        .node = node_of(topology, group),
    };
    array_push(&definitions->ranks, rank);
}

const struct raw_group *find_universe(const struct catalog *catalog, uint8_t paradigm) {
    const struct raw_group *largest = NULL;
    array_each(group, &catalog->groups)
        if (group_is_universe(group) && group->paradigm == paradigm &&
            group->size > (largest ? largest->size : 0))
            largest = group;
    return largest;
}

/* The group of MPI_COMM_WORLD, which need not list the universe in order. */
static const struct raw_group *find_world(const struct catalog *catalog, uint32_t size) {
    array_each(communicator, &catalog->communicators) {
        if (strcmp(catalog_string(catalog, communicator->name), "MPI_COMM_WORLD") != 0)
            continue;
        array_each(group, &catalog->groups)
            if (group->id == communicator->group && group->type == OTF2_GROUP_TYPE_COMM_GROUP &&
                !group->global_members && group->size == size)
                return group;
        break;
    }
    return NULL;
}

static void add_numbered_ranks(struct topology *topology, const struct raw_group *universe) {
    const struct raw_group *world = find_world(topology->catalog, universe->size);
    for (uint32_t rank = 0; rank < universe->size; rank++) {
        bool listed = world && world->members[rank] < universe->size;
        uint64_t member = universe->members[listed ? world->members[rank] : rank];
        uint32_t location = map_index(&topology->catalog->location_by_id, member);
        if (universe->type == GROUP_TYPE_COMM_LOCATION_GROUPS) {
            add_rank(topology, (uint32_t)member);
        } else if (location != NONE) {
            add_rank(topology,
                     process_of(topology, topology->catalog->locations.items[location].group));
        } else { /* A rank without lanes keeps the later ones at their numbers. */
            struct rank absent = {.name = string_copy(""), .node = node_of(topology, NULL)};
            array_push(&topology->archive->definitions.ranks, absent);
        }
    }
}

static void add_other_ranks(struct topology *topology) {
    index_array processes = {0};
    array_each(location, &topology->catalog->locations)
        array_push(&processes, process_of(topology, location->group));
    array_sort(&processes, compare_uint32);
    array_each(process, &processes)
        add_rank(topology, *process);
    array_free(&processes);
}

static enum lane_kind kind_of(const struct raw_location *location) {
    if (location->type == OTF2_LOCATION_TYPE_METRIC)
        return LANE_METRIC;
    return location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? LANE_GPU : LANE_THREAD;
}

static int compare_lanes(const void *left, const void *right) {
    const struct lane *a = left;
    const struct lane *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->location, b->location);
}

static void add_lanes(struct topology *topology) {
    const struct catalog *catalog = topology->catalog;
    struct definitions *definitions = &topology->archive->definitions;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct raw_location *location = &catalog->locations.items[i];
        if (map_index(&topology->catalog->location_by_id, location->id) != i)
            continue; /* Defined twice. */
        struct lane lane = {
            .name = string_copy(catalog_string(catalog, location->name)),
            .location = location->id,
            .declared_events = location->events,
            .rank = map_index(&topology->rank_by_process, process_of(topology, location->group)),
            .kind = kind_of(location),
            .device = NONE,
        };
        array_push(&definitions->lanes, lane);
    }
    array_sort(&definitions->lanes, compare_lanes);
}

static void mark_losses(struct topology *topology) {
    struct archive *archive = topology->archive;
    array_each(property, &topology->catalog->location_properties) {
        uint32_t lane = map_index(&archive->lane_by_location, property->owner);
        if (lane != NONE &&
            strcmp(catalog_string(topology->catalog, property->name), LOSS_PROPERTY) == 0)
            archive->definitions.lanes.items[lane].ends_lost = true;
    }
}

static void link_lanes(struct topology *topology) {
    struct archive *archive = topology->archive;
    for (uint32_t i = 0; i < archive->definitions.lanes.count; i++) {
        const struct lane *lane = &archive->definitions.lanes.items[i];
        struct rank *rank = &archive->definitions.ranks.items[lane->rank];
        if (rank->lane_count++ == 0)
            rank->first_lane = i;
        uint32_t raw = map_index(&topology->catalog->location_by_id, lane->location);
        map_put(&archive->lane_by_location, lane->location, i);
        map_add(&archive->lane_by_location_group, topology->catalog->locations.items[raw].group, i);
    }
}

static void add_cores(struct topology *topology) {
    struct definitions *definitions = &topology->archive->definitions;
    while (definitions->cores.count < definitions->nodes.count)
        array_push(&definitions->cores, 0);
    array_each(property, &topology->catalog->node_properties) {
        uint32_t node = map_index(&topology->host_by_id, property->owner);
        if (node < definitions->cores.count &&
            strcmp(catalog_string(topology->catalog, property->name), CORES_PROPERTY) == 0)
            definitions->cores.items[node] = property->value;
    }
    array_each(property, &topology->catalog->group_numbers) {
        uint32_t rank = map_index(&topology->rank_by_process, property->owner);
        if (rank < definitions->ranks.count &&
            strcmp(catalog_string(topology->catalog, property->name), CORES_PROPERTY) == 0)
            definitions->ranks.items[rank].cores = property->value;
    }
}

void interpret_topology(struct archive *archive) {
    const struct catalog *catalog = &archive->catalog;
    struct topology topology = {.archive = archive, .catalog = catalog};
    const struct raw_group *universe = find_universe(catalog, OTF2_PARADIGM_MPI);
    archive->definitions.has_mpi = universe != NULL;
    if (!universe) /* Then SHMEM's processing elements are the ranks. */
        universe = find_universe(catalog, OTF2_PARADIGM_SHMEM);
    if (universe)
        add_numbered_ranks(&topology, universe);
    add_other_ranks(&topology);
    add_cores(&topology);
    add_lanes(&topology);
    interpret_devices(archive);
    link_lanes(&topology);
    mark_losses(&topology);

    map_free(&topology.rank_by_process);
    map_free(&topology.host_by_id);
}
