/* Ties an expression to a trace, and evaluates it. Declared in expression.h. */
#include "filters/expression.h"

static bool matches_number(const struct comparison *test, uint64_t number) {
    if (test->list)
        return rank_set_holds(test->list, (uint32_t)number);
    return number >= test->least && number < test->end;
}

static bool matches_entry(const struct comparison *test, uint32_t entry) {
    return entry != NONE && test->matches[entry];
}

static void set_bounds(struct comparison *test, enum relation relation, struct rounded value) {
    test->least = 0;
    test->end = ~(uint128)0;
    if (relation == IS_EQUAL || relation == IS_AT_LEAST)
        test->least = value.up;
    if (relation == IS_EQUAL || relation == IS_AT_MOST)
        test->end = value.down + 1;
    if (relation == IS_MORE)
        test->least = value.down + 1;
    if (relation == IS_LESS)
        test->end = value.up;
}

static void match_ranks(struct comparison *test, const struct definitions *definitions,
                        const char *origin, buffer *warnings) {
    test->matches = memory_new(definitions->lanes.count, sizeof *test->matches);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        test->matches[lane] = matches_number(test, rank_of(definitions, lane));
    for (size_t rank = 0; rank < definitions->ranks.count; rank++)
        if (matches_number(test, rank))
            return;
    buffer_format(warnings, "%s: no rank matches; the last is %zu\n", origin,
                  definitions->ranks.count - 1);
}

static void bind_to_trace(struct comparison *test, const struct definitions *definitions,
                          const char *origin, buffer *warnings) {
    const struct field *field = &test->field;
    if (field->type == VALUE_NAME) {
        test->matches = names_match(definitions, field->names, test->glob, origin, warnings);
        if (field->fact == FACT_ANY_CALLER)
            for (uint32_t region = 0; region < definitions->regions.count; region++)
                test->regions |= test->matches[region] ? region_bit(region) : 0;
    } else if (!test->list) {
        uint64_t scale = field->type == VALUE_TIME ? definitions->ticks_per_second : 1;
        set_bounds(test, test->relation, quantity_times(test->number, scale));
    }
    if (field->type == VALUE_RANK)
        match_ranks(test, definitions, origin, warnings);
}

bool predicate_compile(struct expression *predicate, const struct definitions *definitions,
                       enum expression_subject subject, const char *text, buffer *warnings,
                       struct error *error) {
    struct error cause;
    if (!expression_parse(subject, text, predicate, &cause))
        return fail(error, "%s, %s", subject_option(subject), cause.message);
    array_each(test, &predicate->comparisons) {
        char *origin = string_format("%s, column %zu", subject_option(subject), test->column);
        bind_to_trace(test, definitions, origin, warnings);
        free(origin);
    }
    return true;
}

static bool matches_any_caller(const struct comparison *test, const struct call_facts *call) {
    for (const struct path *path = paths_get(call->paths, call->callers);
         path->regions & test->regions; path = paths_get(call->paths, path->parent))
        if (test->matches[path->region])
            return true;
    return false;
}

static bool matches_call(const struct comparison *test, const struct call_facts *call) {
    switch (test->field.fact) {
    case FACT_REGION:
        return test->matches[call->region];
    case FACT_CALLER:
        return matches_entry(test, paths_get(call->paths, call->callers)->region);
    case FACT_ANY_CALLER:
        return matches_any_caller(test, call);
    case FACT_DEPTH:
        return matches_number(test, paths_get(call->paths, call->callers)->depth + 1U);
    case FACT_DURATION:
        return matches_number(test, call->duration);
    default:
        return test->matches[call->lane];
    }
}

bool predicate_keeps_call(const struct expression *predicate, const struct call_facts *call) {
    uint32_t next = 0;
    while (next < VERDICT_DROP) {
        const struct comparison *test = &predicate->comparisons.items[next];
        next = test->next[matches_call(test, call) != test->negated];
    }
    return next == VERDICT_KEEP;
}

static bool matches_message(const struct comparison *test, const struct message *message) {
    switch (test->field.fact) {
    case FACT_SENDER:
        return matches_entry(test, message->sender);
    case FACT_RECEIVER:
        return matches_entry(test, message->receiver);
    case FACT_EITHER_END:
        return matches_entry(test, message->sender) || matches_entry(test, message->receiver);
    case FACT_TAG:
        return matches_number(test, message->tag);
    case FACT_COMMUNICATOR:
        return matches_entry(test, message->communicator);
    case FACT_BYTES:
        return matches_number(test, message->bytes);
    default:
        return matches_number(test, message->received - message->sent);
    }
}

bool predicate_keeps_message(const struct expression *predicate, const struct message *message) {
    bool has_flight_time = message->matched && message->received >= message->sent;
    uint32_t next = 0;
    while (next < VERDICT_DROP) {
        const struct comparison *test = &predicate->comparisons.items[next];
        bool is_known = has_flight_time || test->field.fact != FACT_FLIGHT_TIME;
        next = test->next[is_known && matches_message(test, message) != test->negated];
    }
    return next == VERDICT_KEEP;
}

bool predicate_uses(const struct expression *predicate, enum fact fact) {
    array_each(test, &predicate->comparisons)
        if (test->field.fact == fact)
            return true;
    return false;
}

/* Separates lanes that answer a test differently. Returns whether any lanes now differ. */
static bool split_lanes(uint32_t *equivalents, size_t lane_count, const bool *answers) {
    struct map first_alike = {0};
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        uint64_t key = map_pair(equivalents[lane], answers[lane]);
        map_add(&first_alike, key, lane);
        equivalents[lane] = map_index(&first_alike, key);
    }
    bool differ = first_alike.count > 1;
    map_free(&first_alike);
    return differ;
}

uint32_t *predicate_equivalent_lanes(const struct expression *predicate, size_t lane_count) {
    uint32_t *equivalents = memory_new(lane_count, sizeof *equivalents);
    bool differ = false;
    array_each(test, &predicate->comparisons)
        if (test->field.fact == FACT_LANE)
            differ = split_lanes(equivalents, lane_count, test->matches);
    if (differ)
        return equivalents;
    free(equivalents);
    return NULL;
}
