#include "otf2/events/stray_times.h"

#include "otf2/archive/contents.h"
#include "otf2/events/cursor.h"

enum { MINUTE = 60, YEAR = 365 * 24 * 3600 };
/* A pause that could be real is stray only if it dwarfs the run, and few timestamps lie beyond. */
enum { DWARFING_FACTOR = 1000, FEW_TIMESTAMPS = 16 };
enum { MOST_SAMPLES = 1024, MOST_OTHER_LANES = 16, FIRST_EVENTS = 16, RINGS = 64 };
enum side { BELOW, ABOVE };

/* Nanoseconds since 1970 get here in 2189. Negative times, and those with the top bit set, do. */
#define HUGE_TIME (UINT64_C(3) << 61)

/* Some of a lane's timestamps, as they are in the file. */
struct timestamps {
    uint64_t count;
    uint64_t least;
    uint64_t most;
    uint64_t last_place; /* In the file's order. */
};

/* The timestamps lie in rings around their median, each twice as wide as the one before. So a wide
 * gap always falls between two rings. */
struct distribution {
    struct translation translation;
    ARRAY(uint64_t) samples;
    uint64_t stride;
    uint64_t median;
    struct timestamps rings[2][RINGS];
};

static bool exceeds(const struct definitions *definitions, ticks length, uint64_t seconds) {
    return length > (uint128)seconds * definitions->ticks_per_second;
}

static bool dwarfs(const struct definitions *definitions, ticks length, ticks other) {
    return length / DWARFING_FACTOR > other && exceeds(definitions, length, MINUTE);
}

static bool dwarfs_declared(const struct definitions *definitions, struct range held,
                            ticks length) {
    struct range declared = definitions->declared_range;
    return range_length(declared) > 1 && held.begin < declared.end && held.end >= declared.begin &&
           dwarfs(definitions, length, range_length(declared));
}

bool may_have_stray_times(const struct translation *translation, struct lane_times times) {
    const struct definitions *definitions = &translation->archive->definitions;
    ticks length = range_length(times.range);
    bool leaps_from_zero = times.range.begin == time_of_timestamp(translation, 0) &&
                           times.first_step >= length / 2 &&
                           (length == 0 || exceeds(definitions, length, 1));
    return times.runs_backwards || leaps_from_zero || times.range.end >= HUGE_TIME ||
           exceeds(definitions, length, YEAR) || dwarfs_declared(definitions, times.range, length);
}

typedef bool timestamp_handler(void *context, uint64_t timestamp, uint64_t place);

/* Hands over only the first of the events that share a timestamp. The handler returns false to
 * stop. */
static void read_timestamps(const struct translation *translation, timestamp_handler *handle,
                            void *context) {
    struct cursor cursor;
    if (cursor_open_with(&cursor, translation) != 0)
        return;
    struct batch batch = {0};
    uint64_t place = 0;
    uint64_t before = 0;
    for (bool goes_on = true; goes_on; before = cursor.timestamp) {
        goes_on = (batch.count > 0 && cursor_read_event(&cursor, &batch)) ||
                  cursor_begin_batch(&cursor, &batch);
        if (goes_on && (place == 0 || cursor.timestamp != before))
            goes_on = handle(context, cursor.timestamp, place++);
    }
    cursor_close(&cursor);
}

static bool take_sample(void *context, uint64_t timestamp, uint64_t place) {
    struct distribution *distribution = context;
    if (place % distribution->stride == 0)
        array_push(&distribution->samples, timestamp);
    if (distribution->samples.count == MOST_SAMPLES) {
        distribution->samples.count /= 2;
        for (size_t i = 0; i < distribution->samples.count; i++)
            distribution->samples.items[i] = distribution->samples.items[2 * i];
        distribution->stride *= 2;
    }
    return true;
}

/* The median of the samples that are neither 0 nor huge, if there are any. */
static uint64_t median_of_samples(struct distribution *distribution) {
    array_sort(&distribution->samples, compare_uint64);
    size_t first = 0;
    size_t end = 0;
    array_each(timestamp, &distribution->samples) {
        first += *timestamp == 0;
        end += *timestamp < HUGE_TIME;
    }
    return distribution->samples
        .items[(first < end ? first + end - 1 : distribution->samples.count - 1) / 2];
}

static struct timestamps joined(struct timestamps a, struct timestamps b) {
    if (a.count == 0 || b.count == 0)
        return a.count > 0 ? a : b;
    return (struct timestamps){a.count + b.count, SMALLER(a.least, b.least), LARGER(a.most, b.most),
                               LARGER(a.last_place, b.last_place)};
}

static bool add_to_ring(void *context, uint64_t timestamp, uint64_t place) {
    struct distribution *distribution = context;
    enum side side = timestamp < distribution->median ? BELOW : ABOVE;
    uint64_t distance =
        side == BELOW ? distribution->median - timestamp : timestamp - distribution->median;
    struct timestamps *ring = &distribution->rings[side][RINGS - 1 - __builtin_clzll(distance | 1)];
    *ring = joined(*ring, (struct timestamps){1, timestamp, timestamp, place});
    return true;
}

static struct timestamps join_rings(const struct timestamps *rings, size_t first, size_t end) {
    struct timestamps all = {0};
    for (size_t ring = first; ring < end; ring++)
        all = joined(all, rings[ring]);
    return all;
}

/* When the run began, by the first events of another lane. */
struct run_start {
    struct translation translation;
    bool has_events;
    ticks first;
    ticks first_likely; /* The first that is neither 0 nor huge; or 0. */
};

static bool take_first_timestamp(void *context, uint64_t timestamp, uint64_t place) {
    struct run_start *run_start = context;
    ticks time = time_of_timestamp(&run_start->translation, timestamp);
    if (place == 0)
        run_start->first = time;
    run_start->has_events = true;
    run_start->first_likely = timestamp > 0 && time < HUGE_TIME ? time : 0;
    return run_start->first_likely == 0 && place < FIRST_EVENTS;
}

static bool is_main(const struct definitions *definitions, uint32_t lane) {
    return definitions->ranks.items[rank_of(definitions, lane)].first_lane == lane;
}

/* Asks the lane's main thread; for a main thread, those of the next ranks. The result has the
 * earliest of their times. */
static struct run_start start_by_other_lanes(const struct archive *archive, uint32_t lane) {
    const struct definitions *definitions = &archive->definitions;
    size_t ranks = definitions->ranks.count;
    size_t first = is_main(definitions, lane);
    struct run_start all = {.first = UINT64_MAX};
    for (size_t i = first; i < (first ? SMALLER(ranks, MOST_OTHER_LANES + 1) : 1); i++) {
        const struct rank *process =
            &definitions->ranks.items[(rank_of(definitions, lane) + i) % ranks];
        if (process->lane_count == 0)
            continue;
        struct run_start one = {.translation =
                                    translation_read_apart(archive, process->first_lane)};
        read_timestamps(&one.translation, take_first_timestamp, &one);
        array_free(&one.translation.offsets);
        all.has_events |= one.has_events;
        all.first = one.has_events ? SMALLER(all.first, one.first) : all.first;
        if (one.first_likely > 0 && (all.first_likely == 0 || one.first_likely < all.first_likely))
            all.first_likely = one.first_likely;
    }
    return all;
}

/* Many clocks start at 0, so something else must show that the run began much later. A main thread
 * may really begin before all others. */
static bool is_stray_zero(const struct translation *translation, ticks gap, ticks length) {
    const struct definitions *definitions = &translation->archive->definitions;
    if (gap <= length || !exceeds(definitions, gap, 1))
        return false;
    ticks zero = time_of_timestamp(translation, 0);
    ticks midway = zero + SMALLER(gap / 2, LATEST_TIME - zero);
    if (definitions->declared_range.begin > midway && definitions->declared_range.begin < HUGE_TIME)
        return true;
    if (is_main(definitions, translation->lane) && !dwarfs(definitions, gap, length))
        return false;
    struct run_start run_start = start_by_other_lanes(translation->archive, translation->lane);
    return run_start.has_events && run_start.first > midway;
}

static bool are_stray(const struct translation *translation, enum side side,
                      struct timestamps outer, struct timestamps rest) {
    const struct definitions *definitions = &translation->archive->definitions;
    ticks gap = side == BELOW ? rest.least - outer.most : outer.least - rest.most;
    ticks length = rest.most - rest.least;
    struct range times = {time_of_timestamp(translation, rest.least),
                          time_of_timestamp(translation, rest.most)};
    bool is_spike = side == ABOVE && outer.last_place < rest.last_place &&
                    outer.count < rest.count && gap > length;
    return exceeds(definitions, gap, YEAR) ||
           (outer.count <= FEW_TIMESTAMPS &&
            (is_spike || dwarfs_declared(definitions, times, gap))) ||
           (outer.most == 0 && is_stray_zero(translation, gap, length));
}

/* Empties the rings beyond the innermost gap that is stray. Returns whether there is one. */
static bool drop_stray_rings(struct distribution *distribution, enum side side) {
    struct timestamps *rings = distribution->rings[side];
    struct timestamps rest = join_rings(distribution->rings[!side], 0, RINGS);
    /* The median itself is in the first ring above. */
    for (size_t ring = 0; ring < RINGS; ring++) {
        if (rings[ring].count > 0 && (side == BELOW || ring > 0) &&
            are_stray(&distribution->translation, side, join_rings(rings, ring, RINGS), rest)) {
            memset(rings + ring, 0, (RINGS - ring) * sizeof *rings);
            return true;
        }
        rest = joined(rest, rings[ring]);
    }
    return false;
}

/* A lane whose times are all huge, or all 0, keeps its lengths and begins with the run. */
static uint64_t shift_of_stray_lane(const struct translation *translation,
                                    struct timestamps timestamps) {
    ticks begin = time_of_timestamp(translation, timestamps.least);
    if (begin < HUGE_TIME && timestamps.most > 0)
        return 0;
    ticks start = start_by_other_lanes(translation->archive, translation->lane).first_likely;
    bool is_stray = timestamps.most == 0
                        ? start > begin && is_stray_zero(translation, start - begin, 0)
                        : exceeds(&translation->archive->definitions, begin - start, YEAR);
    return start > 0 && is_stray ? start - begin : 0;
}

bool find_stray_times(const struct archive *archive, uint32_t lane, struct lane_repair *repair) {
    struct distribution distribution = {.translation = translation_read_apart(archive, lane),
                                        .stride = 1};
    read_timestamps(&distribution.translation, take_sample, &distribution);
    if (distribution.samples.count > 0) {
        distribution.median = median_of_samples(&distribution);
        read_timestamps(&distribution.translation, add_to_ring, &distribution);
        repair->has_bounds = drop_stray_rings(&distribution, ABOVE);
        repair->has_bounds |= drop_stray_rings(&distribution, BELOW);
        struct timestamps kept = joined(join_rings(distribution.rings[BELOW], 0, RINGS),
                                        join_rings(distribution.rings[ABOVE], 0, RINGS));
        repair->first_timestamp = kept.least;
        repair->last_timestamp = kept.most;
        repair->shift = shift_of_stray_lane(&distribution.translation, kept);
    }
    array_free(&distribution.samples);
    array_free(&distribution.translation.offsets);
    return repair->has_bounds || repair->shift != 0;
}
