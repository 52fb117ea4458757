/* Questions about a lane's packed messages, each against a scan of the plain ones. */
#include "index/mpi/message_queries.h"
#include "tests/support/check.h"
#include "tests/support/rng.h"

#include <math.h>

enum { LANES = 2000, LANES_PER_RANK = 2, SENDER = 700, TRIES = 60, MOST_BINS = 200 };

struct sample {
    struct rng rng;
    struct definitions definitions;
    ARRAY(struct message) messages;
    struct message_list list;
};

/* The peers are few at times and many at others, so that only some nodes keep their traffic. */
static void write_messages(struct sample *sample, size_t count) {
    struct rng *rng = &sample->rng;
    struct message_writer writer = {.list = &sample->list};
    struct message message = {.sent = 100000, .sender = SENDER};
    uint64_t peers = 1;
    uint64_t longest_gap = 1;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rng_below(rng, 1500) == 0) {
            peers = rng_scale(rng, LANES);
            longest_gap = rng_scale(rng, 1000);
        }
        message.sent += rng_scale(rng, longest_gap) - 1;
        message.matched = rng_percent(rng, 90);
        ticks flight = message.matched ? rng_scale(rng, 100000) - 1 : 0;
        message.received = rng_percent(rng, 90) ? message.sent + flight : message.sent - flight;
        message.receiver = (SENDER - 1 + rng_below(rng, peers)) % LANES;
        message.bytes = rng_scale(rng, UINT64_MAX);
        message.communicator = rng_below(rng, 300);
        message.tag = (uint32_t)rng_scale(rng, UINT32_MAX);
        array_push(&sample->messages, message);
        message_writer_add(&writer, &message, message.receiver / LANES_PER_RANK);
    }
    message_writer_finish(&writer);
}

static ticks pick_time(struct sample *sample) {
    if (sample->messages.count == 0 || rng_percent(&sample->rng, 10))
        return rng_scale(&sample->rng, 100000000);
    size_t index = rng_below(&sample->rng, sample->messages.count);
    if (rng_percent(&sample->rng, 30))
        index -= index % MESSAGE_BLOCK;
    const struct message *message = &sample->messages.items[index];
    return (rng_percent(&sample->rng, 70) ? message->sent : message->received) +
           rng_below(&sample->rng, 3) - 1;
}

static void for_each_window(void (*test)(struct sample *sample, struct range window)) {
    static const size_t counts[] = {0, 1, 64, 65, 1024, 1025, 16384, 16385, 40000};
    for (size_t seed = 0; seed < COUNT_OF(counts); seed++) {
        check_context("seed %zu", seed);
        struct sample sample = {.rng = {seed}, .list.lane = SENDER};
        for (uint32_t lane = 0; lane < LANES; lane++)
            array_push(&sample.definitions.lanes, (struct lane){.rank = lane / LANES_PER_RANK});
        write_messages(&sample, counts[seed]);
        test(&sample, ALL_TIME);
        for (int i = 0; i < TRIES; i++) {
            ticks one = pick_time(&sample);
            ticks other = i % 3 ? pick_time(&sample) : one + rng_scale(&sample.rng, 1000);
            test(&sample, (struct range){SMALLER(one, other), LARGER(one, other) + 1});
        }
        definitions_free(&sample.definitions);
        array_free(&sample.messages);
        message_list_free(&sample.list);
    }
}

static void check_same_message(const struct message *message, const struct message *wanted) {
    check_equal(message->sent, wanted->sent);
    check_equal(message->received, wanted->received);
    check_equal(message->bytes, wanted->bytes);
    check_equal(message->sender, wanted->sender);
    check_equal(message->receiver, wanted->receiver);
    check_equal(message->communicator, wanted->communicator);
    check_equal(message->tag, wanted->tag);
    check_equal(message->matched, wanted->matched);
}

static void compare_reading(struct sample *sample, struct range window) {
    struct message_reader reader = message_reader_at(&sample->list, window.begin);
    struct message message;
    array_each(wanted, &sample->messages) {
        if (wanted->sent < window.begin)
            continue;
        check(message_read(&reader, &message));
        check_same_message(&message, wanted);
    }
    check(!message_read(&reader, &message));
}

TEST(a_reader_starts_at_any_time) {
    for_each_window(compare_reading);
}

static void compare_traffic(struct sample *sample, struct range window) {
    struct traffic wanted[LANES / LANES_PER_RANK] = {0};
    size_t peers = 0;
    array_each(message, &sample->messages) {
        if (!range_holds(window, message->sent))
            continue;
        peers += wanted[message->receiver / LANES_PER_RANK].count++ == 0;
        wanted[message->receiver / LANES_PER_RANK].bytes += message->bytes;
    }
    struct traffic_sums sums = {0};
    messages_sum_traffic(&sample->list, &sample->definitions, window, &sums);
    check_equal(sums.peers.count, peers);
    array_each(peer, &sums.peers) {
        check_equal(peer->count, wanted[peer->rank].count);
        check(peer->bytes == wanted[peer->rank].bytes);
    }
    traffic_free(&sums);
}

TEST(traffic_is_exact_in_any_window) {
    for_each_window(compare_traffic);
}

static void compare_counts(struct sample *sample, struct range window) {
    struct bins bins = bins_of(window, (uint32_t)rng_scale(&sample->rng, MOST_BINS));
    double counts[MOST_BINS] = {0};
    double wanted[MOST_BINS + 1] = {0};
    messages_count_sends(&sample->list, &bins, counts);
    array_each(message, &sample->messages)
        if (range_holds(window, message->sent))
            wanted[bins_find(&bins, message->sent)]++;
    bool is_exact = true;
    array_each(block, &sample->list.levels[0])
        is_exact &= range_overlap(block->sent, window) == 0 ||
                    range_length(block->sent) > bins_width(&bins);

    /* Sharing a block pro rata moves its sends no further than into the next bin. */
    double ahead = 0;
    for (uint32_t bin = 0; bin < bins.count; bin++) {
        check(!is_exact || counts[bin] == wanted[bin]);
        ahead += counts[bin] - wanted[bin];
        check(ahead <= wanted[bin + 1] + 1e-6 && ahead >= -wanted[bin] - 1e-6);
    }
    check(fabs(ahead) < 1e-6);
}

TEST(sends_are_counted_in_or_beside_their_bin) {
    for_each_window(compare_counts);
}

struct haul {
    ARRAY(struct message) messages;
    size_t limit;
};

static bool catch_message(void *context, const struct message *message) {
    struct haul *haul = context;
    array_push(&haul->messages, *message);
    return haul->messages.count < haul->limit;
}

static void compare_flights(struct sample *sample, struct range window) {
    uint32_t lowest = SENDER + 2 - (uint32_t)rng_scale(&sample->rng, SENDER);
    uint32_t highest = lowest + (uint32_t)rng_scale(&sample->rng, LANES) - 1;
    struct haul haul = {.limit = rng_scale(&sample->rng, 1000000)};
    bool finished =
        messages_in_flight(&sample->list, window, lowest, highest, catch_message, &haul);
    size_t count = 0;
    array_each(message, &sample->messages) {
        bool before = message->sent < window.begin && message->received < window.begin;
        bool after = message->sent >= window.end && message->received >= window.end;
        if (before || after || message->receiver < lowest || message->receiver > highest ||
            count == haul.limit)
            continue;
        check(count < haul.messages.count);
        check_same_message(&haul.messages.items[count++], message);
    }
    check_equal(haul.messages.count, count);
    check_equal(finished, count < haul.limit);
    array_free(&haul.messages);
}

TEST(messages_in_flight_are_all_found) {
    for_each_window(compare_flights);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_starts_at_any_time),
        cmocka_unit_test(traffic_is_exact_in_any_window),
        cmocka_unit_test(sends_are_counted_in_or_beside_their_bin),
        cmocka_unit_test(messages_in_flight_are_all_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
