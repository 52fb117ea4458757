/* The benchmark's baseline: libotf2 decodes all events with no callback registered, one location at
 * a time, which is the least that a serial tool on top of it has to do. Prints the event count. */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

struct location_list {
    OTF2_LocationRef *items;
    uint64_t count;
    uint64_t capacity;
};

/* A baseline that gave up early would look fast. libotf2 has printed the cause. */
static void require(bool succeeded, const char *action) {
    if (succeeded)
        return;
    fprintf(stderr, "bare-read: cannot %s\n", action);
    exit(1);
}

static OTF2_CallbackCode append_location(void *data, OTF2_LocationRef location, OTF2_StringRef name,
                                         OTF2_LocationType type, uint64_t event_count,
                                         OTF2_LocationGroupRef group) {
    (void)name, (void)type, (void)event_count, (void)group;
    struct location_list *list = data;
    if (list->count == list->capacity)
        return OTF2_CALLBACK_INTERRUPT;
    list->items[list->count++] = location;
    return OTF2_CALLBACK_SUCCESS;
}

static void list_locations(OTF2_Reader *archive, struct location_list *list) {
    OTF2_Reader_GetNumberOfLocations(archive, &list->capacity);
    require(list->capacity > 0, "find any location");
    list->items = calloc(list->capacity, sizeof *list->items);
    require(list->items, "allocate the list of locations");

    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive);
    require(reader, "open the global definitions");
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, append_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, list);
    uint64_t definitions;
    OTF2_ErrorCode status = OTF2_Reader_ReadAllGlobalDefinitions(archive, reader, &definitions);
    require(status == OTF2_SUCCESS, "read the global definitions");
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
}

/* Only after this does libotf2 map ids and correct times, as a viewer needs it to. */
static void load_local_definitions(OTF2_Reader *archive, OTF2_LocationRef location) {
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive, location);
    if (!reader)
        return; /* they are optional */
    uint64_t definitions;
    OTF2_ErrorCode status = OTF2_Reader_ReadAllLocalDefinitions(archive, reader, &definitions);
    require(status == OTF2_SUCCESS, "read a location's definitions");
    OTF2_Reader_CloseDefReader(archive, reader);
}

static uint64_t decode_events(OTF2_Reader *archive, OTF2_LocationRef location) {
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive, location);
    require(reader, "open a location's events");
    uint64_t events = 0;
    OTF2_ErrorCode status = OTF2_Reader_ReadAllLocalEvents(archive, reader, &events);
    require(status == OTF2_SUCCESS, "read a location's events");
    OTF2_Reader_CloseEvtReader(archive, reader);
    return events;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bare-read ANCHOR\n", stderr);
        return 2;
    }
    OTF2_Reader *archive = OTF2_Reader_Open(argv[1]);
    require(archive, "open the archive");
    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    struct location_list locations = {0};
    list_locations(archive, &locations);

    OTF2_Reader_OpenDefFiles(archive);
    OTF2_Reader_OpenEvtFiles(archive);
    uint64_t total = 0;
    for (uint64_t i = 0; i < locations.count; i++) {
        load_local_definitions(archive, locations.items[i]);
        total += decode_events(archive, locations.items[i]);
    }
    OTF2_Reader_Close(archive);
    free(locations.items);

    printf("%" PRIu64 "\n", total);
    return 0;
}
