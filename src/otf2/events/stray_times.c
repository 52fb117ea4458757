#include "otf2/events/stray_times.h"

#include "otf2/archive/contents.h"
#include "otf2/events/cursor.h"

enum { MINUTE = 60, YEAR = 365 * 24 * 3600 };
/* A pause that could be real is stray only if it dwarfs the run, and few timestamps lie beyond. */
enum { DWARFING_FACTOR = 1000, FEW_TIMESTAMPS = 16 };
enum { MOST_SAMPLES = 1024, MOST_WITNESSES = 16, WITNESS_EVENTS = 16, RINGS = 64 };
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
struct survey {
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

/* Of events that share a timestamp, only the first is handed over. The handler returns false to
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
    struct survey *survey = context;
    if (place % survey->stride == 0)
        array_push(&survey->samples, timestamp);
    if (survey->samples.count == MOST_SAMPLES) {
        survey->samples.count /= 2;
        for (size_t i = 0; i < survey->samples.count; i++)
            survey->samples.items[i] = survey->samples.items[2 * i];
        survey->stride *= 2;
    }
    return true;
}

/* Of those that are neither 0 nor huge, if there are any. */
static uint64_t median_of_samples(struct survey *survey) {
    array_sort(&survey->samples, compare_uint64);
    size_t first = 0;
    size_t end = 0;
    array_each(timestamp, &survey->samples) {
        first += *timestamp == 0;
        end += *timestamp < HUGE_TIME;
    }
    return survey->samples.items[(first < end ? first + end - 1 : survey->samples.count - 1) / 2];
}

static struct timestamps joined(struct timestamps a, struct timestamps b) {
    if (a.count == 0 || b.count == 0)
        return a.count > 0 ? a : b;
    return (struct timestamps){a.count + b.count, SMALLER(a.least, b.least), LARGER(a.most, b.most),
                               LARGER(a.last_place, b.last_place)};
}

static bool add_to_ring(void *context, uint64_t timestamp, uint64_t place) {
    struct survey *survey = context;
    enum side side = timestamp < survey->median ? BELOW : ABOVE;
    uint64_t distance = side == BELOW ? survey->median - timestamp : timestamp - survey->median;
    struct timestamps *ring = &survey->rings[side][RINGS - 1 - __builtin_clzll(distance | 1)];
    *ring = joined(*ring, (struct timestamps){1, timestamp, timestamp, place});
    return true;
}

static struct timestamps join_rings(const struct timestamps *rings, size_t first, size_t end) {
    struct timestamps all = {0};
    for (size_t ring = first; ring < end; ring++)
        all = joined(all, rings[ring]);
    return all;
}

/* Another lane, whose first events tell when the run began. */
struct witness {
    struct translation translation;
    bool has_events;
    ticks first;
    ticks first_likely; /* That is neither 0 nor huge; or 0. */
};

static bool hear_witness(void *context, uint64_t timestamp, uint64_t place) {
    struct witness *witness = context;
    ticks time = time_of_timestamp(&witness->translation, timestamp);
    if (place == 0)
        witness->first = time;
    witness->has_events = true;
    witness->first_likely = timestamp > 0 && time < HUGE_TIME ? time : 0;
    return witness->first_likely == 0 && place < WITNESS_EVENTS;
}

static bool is_main(const struct definitions *definitions, uint32_t lane) {
    return definitions->ranks.items[rank_of(definitions, lane)].first_lane == lane;
}

/* Asks the lane's main thread; for a main thread, those of the next ranks. The result has the
 * earliest of their times. */
static struct witness ask_witnesses(const struct archive *archive, uint32_t lane) {
    const struct definitions *definitions = &archive->definitions;
    size_t ranks = definitions->ranks.count;
    size_t first = is_main(definitions, lane);
    struct witness all = {.first = UINT64_MAX};
    for (size_t i = first; i < (first ? SMALLER(ranks, MOST_WITNESSES + 1) : 1); i++) {
        const struct rank *process =
            &definitions->ranks.items[(rank_of(definitions, lane) + i) % ranks];
        if (process->lane_count == 0)
            continue;
        struct witness one = {.translation = translation_read_apart(archive, process->first_lane)};
        read_timestamps(&one.translation, hear_witness, &one);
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
    struct witness witness = ask_witnesses(translation->archive, translation->lane);
    return witness.has_events && witness.first > midway;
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
static bool drop_stray_rings(struct survey *survey, enum side side) {
    struct timestamps *rings = survey->rings[side];
    struct timestamps rest = join_rings(survey->rings[!side], 0, RINGS);
    /* The median itself is in the first ring above. */
    for (size_t ring = 0; ring < RINGS; ring++) {
        if (rings[ring].count > 0 && (side == BELOW || ring > 0) &&
            are_stray(&survey->translation, side, join_rings(rings, ring, RINGS), rest)) {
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
    ticks start = ask_witnesses(translation->archive, translation->lane).first_likely;
    bool is_stray = timestamps.most == 0
                        ? start > begin && is_stray_zero(translation, start - begin, 0)
                        : exceeds(&translation->archive->definitions, begin - start, YEAR);
    return start > 0 && is_stray ? start - begin : 0;
}

bool find_stray_times(const struct archive *archive, uint32_t lane, struct lane_repair *repair) {
    struct survey survey = {.translation = translation_read_apart(archive, lane), .stride = 1};
    read_timestamps(&survey.translation, take_sample, &survey);
    if (survey.samples.count > 0) {
        survey.median = median_of_samples(&survey);
        read_timestamps(&survey.translation, add_to_ring, &survey);
        repair->has_bounds = drop_stray_rings(&survey, ABOVE);
        repair->has_bounds |= drop_stray_rings(&survey, BELOW);
        struct timestamps kept = joined(join_rings(survey.rings[BELOW], 0, RINGS),
                                        join_rings(survey.rings[ABOVE], 0, RINGS));
        repair->first_timestamp = kept.least;
        repair->last_timestamp = kept.most;
        repair->shift = shift_of_stray_lane(&survey.translation, kept);
    }
    array_free(&survey.samples);
    array_free(&survey.translation.offsets);
    return repair->has_bounds || repair->shift != 0;
}
