#include "otf2/repair/recovered_definitions.h"

#include "base/text/units.h"
#include "otf2/archive/file_search.h"
#include "otf2/definitions/interpret.h"
#include "otf2/repair/used_ids.h"

#include <inttypes.h>
#include <otf2/otf2.h>

enum { GUESSED_TICKS_PER_SECOND = 1000000000 };
/* Ids are taken for ranks' numbers while they are below this many per file, and this many more. */
enum { NUMBERS_PER_FILE = 16, SPARE_NUMBERS = 4096 };

/* Producers count their ids up from 0. */
#define UNIVERSE_ID (NONE - 1)
#define WORLD_ID (NONE - 2)

struct guesser {
    struct archive *archive;
    struct catalog *catalog;
    buffer *told;
    uint32_t last_string;
};

static void fingerprint_guess(struct guesser *guesser, uint64_t guess) {
    guesser->archive->fingerprint = hash_bytes(&guess, sizeof guess, guesser->archive->fingerprint);
}

/* Takes over the text. */
static uint32_t add_string(struct guesser *guesser, char *text) {
    struct catalog *catalog = guesser->catalog;
    do
        guesser->last_string--;
    while (!map_add(&catalog->string_by_id, guesser->last_string, catalog->strings.count));
    array_push(&catalog->strings, text);
    return guesser->last_string;
}

/* Score-P puts the thread in an id's upper half, and the rank in its lower. */
static void add_location(struct guesser *guesser, uint64_t id) {
    if (map_index(&guesser->catalog->location_by_id, id) != NONE)
        return;
    uint32_t name = add_string(guesser, string_format("location %" PRIu64, id));
    catalog_add_location(guesser->catalog, (struct raw_location){id, 1, name, (uint32_t)id,
                                                                 OTF2_LOCATION_TYPE_CPU_THREAD});
    fingerprint_guess(guesser, id);
}

/* A killed job leaves no file for a rank that had not yet filled its buffer. Its number shows in a
 * gap, or as the peer of a message. */
static void add_ranks_without_files(struct guesser *guesser, const struct used_ids *used) {
    const struct catalog *catalog = guesser->catalog;
    size_t limit = catalog->locations.count * NUMBERS_PER_FILE + SPARE_NUMBERS;
    uint64_t ranks = 0;
    array_each(location, &catalog->locations)
        ranks = LARGER(ranks, (uint64_t)location->group + 1);
    array_each(id, &used->communicators)
        if (map_get(&used->largest_peer, *id) < limit)
            ranks = LARGER(ranks, map_get(&used->largest_peer, *id) + 1);
    for (uint32_t rank = 0; ranks <= limit && rank < ranks; rank++)
        add_location(guesser, rank);
}

static void add_locations_of_files(struct guesser *guesser) {
    location_list files = locations_in_folder(guesser->archive->anchor.stem, ".evt");
    array_each(id, &files)
        add_location(guesser, *id);
    array_free(&files);
}

static void number_regions(struct guesser *guesser, const struct used_ids *used) {
    struct catalog *catalog = guesser->catalog;
    struct map known = {0};
    array_each(region, &catalog->regions)
        map_add(&known, region->id, 0);
    size_t defined = catalog->regions.count;
    array_each(id, &used->regions) {
        if (map_get(&known, *id) != MAP_ABSENT)
            continue;
        bool is_mpi = map_get(&used->is_mpi, *id);
        uint32_t name = add_string(guesser, string_format("region %u", *id));
        array_push(&catalog->regions,
                   (struct raw_region){*id, name, name, NONE, 0, OTF2_REGION_ROLE_FUNCTION,
                                       is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER});
        fingerprint_guess(guesser, map_pair(*id, is_mpi));
    }
    if (catalog->regions.count > defined)
        buffer_format(guesser->told, "; numbers stand for the names of %s",
                      format_counted(catalog->regions.count - defined, "region").text);
    location_list tables = locations_in_folder(guesser->archive->anchor.stem, ".def");
    if (catalog->regions.count > defined && tables.count == 0)
        buffer_add(guesser->told, ", and may differ from rank to rank");
    array_free(&tables);
    map_free(&known);
}

/* Makes up the group of all ranks, in which each process is its first thread. */
static struct raw_group make_universe(const struct catalog *catalog) {
    struct map first_thread = {0};
    index_array processes = {0};
    array_each(location, &catalog->locations) {
        if (location->type != OTF2_LOCATION_TYPE_CPU_THREAD || location->id == MAP_ABSENT)
            continue;
        uint64_t known = map_get(&first_thread, location->group);
        if (known == MAP_ABSENT)
            array_push(&processes, location->group);
        map_put(&first_thread, location->group, SMALLER(known, location->id));
    }
    array_sort(&processes, compare_uint32);
    struct raw_group universe = {.id = UNIVERSE_ID,
                                 .type = OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                 .paradigm = OTF2_PARADIGM_MPI,
                                 .size = (uint32_t)processes.count,
                                 .members = memory_new(processes.count, sizeof(uint64_t))};
    for (size_t i = 0; i < processes.count; i++)
        universe.members[i] = map_get(&first_thread, processes.items[i]);
    array_free(&processes);
    map_free(&first_thread);
    return universe;
}

/* Makes up the group of MPI_COMM_WORLD, and returns its size. */
static uint32_t add_world(struct catalog *catalog) {
    if (!find_universe(catalog, OTF2_PARADIGM_MPI))
        array_push(&catalog->groups, make_universe(catalog));
    const struct raw_group *universe = find_universe(catalog, OTF2_PARADIGM_MPI);
    uint32_t size = universe ? universe->size : 0;
    array_push(&catalog->groups, (struct raw_group){.id = WORLD_ID,
                                                    .type = OTF2_GROUP_TYPE_COMM_GROUP,
                                                    .paradigm = OTF2_PARADIGM_MPI,
                                                    .global_members = true});
    return size;
}

/* A communicator on which the last rank is a peer must hold all ranks, so it is taken for
 * MPI_COMM_WORLD. The members of any other cannot be known. */
static void recover_communicators(struct guesser *guesser, const struct used_ids *used) {
    struct catalog *catalog = guesser->catalog;
    struct map known = {0};
    array_each(communicator, &catalog->communicators)
        map_add(&known, communicator->id, 0);
    size_t defined = catalog->communicators.count;
    size_t unknown = 0;
    uint32_t ranks = 0;
    array_each(id, &used->communicators) {
        if (map_get(&known, *id) != MAP_ABSENT)
            continue;
        ranks = ranks ? ranks : add_world(catalog);
        bool is_world = map_get(&used->largest_peer, *id) + 1 == ranks;
        if (is_world)
            array_push(&catalog->communicators,
                       (struct raw_communicator){*id, NONE, WORLD_ID, NONE, catalog->groups.count});
        unknown += !is_world;
        fingerprint_guess(guesser, map_pair(*id, is_world));
    }
    if (catalog->communicators.count > defined)
        buffer_format(guesser->told, "; MPI_COMM_WORLD stands for %s",
                      format_counted(catalog->communicators.count - defined, "communicator").text);
    if (unknown > 0)
        buffer_format(guesser->told, "; the messages on %s are left out",
                      format_counted(unknown, "communicator").text);
    map_free(&known);
}

void recover_definitions(struct archive *archive, buffer *told) {
    struct guesser guesser = {archive, &archive->catalog, told, NONE};
    if (archive->catalog.ticks_per_second == 0) {
        archive->catalog.ticks_per_second = GUESSED_TICKS_PER_SECOND;
        buffer_add(told, "; the timer is guessed to count nanoseconds, so all times may be off by "
                         "one factor");
    }
    size_t defined = archive->catalog.locations.count;
    add_locations_of_files(&guesser);
    struct used_ids used = used_ids_find(archive);
    if (defined == 0)
        add_ranks_without_files(&guesser, &used);
    if (archive->catalog.locations.count > defined)
        buffer_format(told, "; the ranks of %s are guessed from file names",
                      format_counted(archive->catalog.locations.count - defined, "lane").text);
    number_regions(&guesser, &used);
    recover_communicators(&guesser, &used);
    used_ids_free(&used);
}
