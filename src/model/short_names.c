#include "model/short_names.h"

#include "base/map.h"
#include "base/text/signature.h"

#include <string.h>

/* A bracket of at most WIDEST_BRACKET bytes is kept whole. Of a longer one, only the argument that
 * differs is kept. */
enum { MOST_DETAILS = 3, WIDEST_BRACKET = 24, WIDEST_ARGUMENT = 32 };

/* The places where a full name differs from others with its short name, in ascending order. */
struct details {
    size_t places[MOST_DETAILS];
    size_t count;
    size_t start; /* Of the first thing that the bare name lacks. The return type comes before. */
    char *bare;   /* NULL while it is the short name. */
    struct omission *omissions;
    size_t omission_count;
};

struct stretch {
    size_t begin, end;
};

/* The innermost argument at a place in a bracket, without the scopes before that place. */
static struct stretch argument_at(const char *name, const struct omission *bracket, size_t place) {
    static const char ends[] = ",;<>()[]{}";
    size_t first = bracket->begin + (name[bracket->begin] == ' ') + 1;
    size_t last = bracket->end - 1;
    if (place < first || strchr(",;", name[place]))
        place = CLAMP(place + 1, first, last);
    struct stretch argument = {place, place};
    while (argument.begin > first && place - argument.begin < WIDEST_ARGUMENT - 8 &&
           !strchr(ends, name[argument.begin - 1]) && name[argument.begin - 1] != ':')
        argument.begin--;
    while (argument.end < last && argument.end - argument.begin < WIDEST_ARGUMENT &&
           !strchr(ends, name[argument.end]))
        argument.end++;
    while (argument.begin < argument.end && name[argument.begin] == ' ')
        argument.begin++;
    return argument;
}

/* Two dots stand for what is left out: <..double..>. */
static void write_details(const char *name, const struct omission *omission,
                          const struct details *details, buffer *text) {
    size_t done = omission->begin;
    for (size_t i = 0; i < details->count; i++) {
        size_t place = details->places[i];
        if (place < done || place >= omission->end)
            continue;
        if (omission->end - omission->begin <= WIDEST_BRACKET) {
            buffer_add_bytes(text, name + done, omission->end - done);
            return;
        }
        if (done == omission->begin) {
            done += name[done] == ' ' ? 2 : 1;
            buffer_add_bytes(text, name + omission->begin, done - omission->begin);
        }
        struct stretch argument = argument_at(name, omission, place);
        argument.begin = LARGER(argument.begin, done);
        buffer_add(text, argument.begin > done ? ".." : "");
        buffer_add_bytes(text, name + argument.begin, argument.end - argument.begin);
        done = argument.end;
    }
    if (done > omission->begin) {
        buffer_add(text, done + 1 < omission->end ? ".." : "");
        buffer_add_bytes(text, name + omission->end - 1, 1);
    }
}

static void start_bare(struct region *region, struct details *details,
                       struct signature *signature) {
    signature_read(signature, region->name);
    region->short_name = string_copy(buffer_text(&signature->bare));
    details->omission_count = signature->omissions.count;
    details->start =
        details->omission_count ? signature->omissions.items[0].begin : strlen(region->name);
    if (details->omission_count > 0)
        details->omissions = memory_copy(signature->omissions.items, details->omission_count,
                                         sizeof *details->omissions);
}

static void add_detail(struct region *region, struct details *details, size_t place, buffer *text) {
    details->places[details->count++] = place;
    if (details->bare)
        free(region->short_name);
    else
        details->bare = region->short_name;
    buffer_clear(text);
    size_t done = 0;
    for (size_t i = 0; i < details->omission_count; i++) {
        const struct omission *omission = &details->omissions[i];
        buffer_add_bytes(text, details->bare + done, omission->place - done);
        write_details(region->name, omission, details, text);
        done = omission->place;
    }
    buffer_add(text, details->bare + done);
    region->short_name = string_copy(buffer_text(text));
}

/* The regions that have one short name. */
struct namesakes {
    uint32_t first;
    uint32_t count;
    size_t agreement; /* How far their whole names are the same, from the start of the details. */
};

/* Gives each region its set of namesakes. The caller frees the sets. */
static struct namesakes *find_namesakes(const struct definitions *definitions,
                                        const struct details *details, uint32_t *set_of) {
    const struct region *regions = definitions->regions.items;
    struct namesakes *sets = memory_new(definitions->regions.count, sizeof *sets);
    struct map by_name = {0};
    for (uint32_t i = 0; i < definitions->regions.count; i++) {
        uint64_t key = hash_text(regions[i].short_name, 0);
        if (map_add(&by_name, key, i))
            sets[i] = (struct namesakes){i, 0, SIZE_MAX};
        struct namesakes *set = &sets[set_of[i] = map_index(&by_name, key)];
        if (set->count++ == 0)
            continue;
        const char *a = regions[set->first].name + details[set->first].start;
        const char *b = regions[i].name + details[i].start;
        size_t same = 0;
        while (same < set->agreement && a[same] && a[same] == b[same])
            same++;
        set->agreement = same;
    }
    map_free(&by_name);
    return sets;
}

/* Adds a detail to each name that is not unique, or a number in the last round. Returns whether
 * there were any. */
static bool tell_apart(struct definitions *definitions, struct details *details, bool is_last) {
    uint32_t *set_of = memory_new(definitions->regions.count, sizeof *set_of);
    uint32_t *numbers = memory_new(definitions->regions.count, sizeof *numbers);
    struct namesakes *sets = find_namesakes(definitions, details, set_of);
    buffer text = {0};
    bool any = false;
    for (size_t i = 0; i < definitions->regions.count; i++) {
        struct region *region = &definitions->regions.items[i];
        if (sets[set_of[i]].count == 1 || strcmp(region->name, region->short_name) == 0)
            continue;
        any = true;
        if (is_last) {
            char *numbered = string_format("%s #%u", region->short_name, ++numbers[set_of[i]]);
            free(region->short_name);
            region->short_name = numbered;
        } else {
            add_detail(region, &details[i], details[i].start + sets[set_of[i]].agreement, &text);
        }
    }
    array_free(&text);
    free(sets);
    free(numbers);
    free(set_of);
    return any;
}

/* A name such as f() or send(left) proves nothing: TAU and authors of C write those too. */
static bool has_cxx(const struct definitions *definitions, struct signature *signature) {
    array_each(region, &definitions->regions) {
        signature_read(signature, region->name);
        if (signature->omissions.count > 0 &&
            (strpbrk(region->name, " :*&<") || strncmp(region->mangled_name, "_Z", 2) == 0))
            return true;
    }
    return false;
}

void shorten_region_names(struct definitions *definitions) {
    struct signature signature = {0};
    bool any = has_cxx(definitions, &signature);
    struct details *details = memory_new(definitions->regions.count, sizeof *details);
    for (size_t i = 0; i < definitions->regions.count; i++) {
        struct region *region = &definitions->regions.items[i];
        if (any)
            start_bare(region, &details[i], &signature);
        else
            region->short_name = string_copy(region->name);
    }
    for (unsigned round = 0; any && round <= MOST_DETAILS; round++)
        any = tell_apart(definitions, details, round == MOST_DETAILS);
    for (size_t i = 0; i < definitions->regions.count; i++) {
        free(details[i].bare);
        free(details[i].omissions);
    }
    free(details);
    signature_free(&signature);
}
