#include "filters/times.h"

#include "base/text/text.h"
#include "filters/quantity.h"
#include "index/mpi/mpi_phases.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* For comparing typed numbers without a trace. */
#define FINE_SCALE UINT64_C(1000000000000)

enum time_kind { TIME_ABSENT, TIME_SECONDS, TIME_PERCENT, TIME_INIT, TIME_FINALIZE };

struct typed_time {
    struct quantity amount;
    enum time_kind kind;
    bool is_bare; /* A number other than 0, without a unit. */
    bool is_in_seconds;
};

static const struct unit percent_units[] = {{"%", 1, -2}, {NULL, 0, 0}};

static bool read_word(const char *word, struct typed_time *time) {
    *time = (struct typed_time){.kind = TIME_ABSENT};
    if (strcasecmp(word, "init") == 0)
        time->kind = TIME_INIT;
    if (strcasecmp(word, "finalize") == 0)
        time->kind = TIME_FINALIZE;
    if (time->kind != TIME_ABSENT || !*word)
        return true;
    const char *rest = quantity_read(word, &time->amount);
    if (!rest)
        return false;
    const char *unit = rest + strspn(rest, " \t");
    time->kind = *unit == '%' ? TIME_PERCENT : TIME_SECONDS;
    time->is_bare = !*unit && time->amount.digits > 0;
    time->is_in_seconds = !*unit || strcasecmp(unit, "s") == 0 || strcasecmp(unit, "sec") == 0;
    return quantity_apply_unit(&time->amount, *unit == '%' ? percent_units : time_units, unit);
}

static bool read_time(const char *text, size_t length, struct typed_time *time,
                      struct error *error) {
    char *word = text_trimmed(text, length);
    bool valid =
        read_word(word, time) ||
        fail(error, "'%s' is not a time; write one like 1.5s, 200ms, 30us, 10%%, init or finalize",
             word);
    free(word);
    return valid;
}

/* In 10:20% or 10:20ms, the 10 may be meant as seconds or in the other end's unit. */
static bool is_ambiguous(struct typed_time end, struct typed_time other) {
    return end.is_bare && (other.kind == TIME_SECONDS || other.kind == TIME_PERCENT) &&
           !other.is_in_seconds;
}

static bool read_window(const char *text, struct typed_time ends[2], struct error *error) {
    const char *colon = strchr(text, ':');
    if (!colon)
        return fail(error,
                    "'%s' is not a window; write FROM:TO, like 1.5s:1.6s, 200ms: or 10%%:20%%",
                    text);
    if (!read_time(text, (size_t)(colon - text), &ends[0], error) ||
        !read_time(colon + 1, strlen(colon + 1), &ends[1], error))
        return false;
    return !(is_ambiguous(ends[0], ends[1]) || is_ambiguous(ends[1], ends[0])) ||
           fail(error,
                "'%s' is ambiguous: only one end has a unit; give both one, like 10%%:20%% or "
                "10ms:20ms",
                text);
}

static bool read_instant(const char *text, struct typed_time *time, struct error *error) {
    return read_time(text, strlen(text), time, error) &&
           (time->kind != TIME_ABSENT || fail(error, "a time is needed, like 1.5s or 10%%"));
}

bool check_time_syntax(const char *text, struct error *error) {
    struct typed_time time;
    return read_instant(text, &time, error);
}

/* The typed number times `scale`, to the nearest tick; UINT64_MAX if that is more. */
static ticks scaled(struct typed_time time, uint64_t scale) {
    uint128 product = quantity_times(time.amount, scale).nearest;
    return (ticks)SMALLER(product, UINT64_MAX);
}

static bool fail_empty(const char *text, struct error *error) {
    return fail(error, "the window %s is empty: it must end after it begins", text);
}

bool check_window_syntax(const char *text, struct error *error) {
    struct typed_time ends[2] = {0};
    if (!read_window(text, ends, error))
        return false;
    bool comparable = ends[0].kind == ends[1].kind &&
                      (ends[0].kind == TIME_SECONDS || ends[0].kind == TIME_PERCENT);
    ticks end = scaled(ends[1], FINE_SCALE);
    return !comparable || end == UINT64_MAX || scaled(ends[0], FINE_SCALE) < end ||
           fail_empty(text, error);
}

static bool resolve_mpi_phase(const struct trace *trace, enum time_kind kind, ticks *time,
                              struct error *error) {
    struct mpi_phase phase = find_mpi_phase(
        trace->index, kind == TIME_INIT ? LAST_EXIT_FROM_INIT : LAST_ENTRY_INTO_FINALIZE);
    *time = phase.time;
    return phase.lane != NONE || fail(error, "this trace has no call of %s",
                                      kind == TIME_INIT ? "MPI_Init" : "MPI_Finalize");
}

/* Leaves `time` alone if none was typed. A time past the trace's end gives the end of `whole`. */
static bool resolve(const struct trace *trace, struct range whole, struct typed_time typed,
                    ticks *time, struct error *error) {
    if (typed.kind == TIME_INIT || typed.kind == TIME_FINALIZE)
        return resolve_mpi_phase(trace, typed.kind, time, error);
    if (typed.kind != TIME_ABSENT) {
        bool is_percent = typed.kind == TIME_PERCENT;
        ticks offset = scaled(typed, is_percent ? range_length(whole) - 1
                                                : trace->definitions->ticks_per_second);
        if (is_percent && scaled(typed, FINE_SCALE) >= FINE_SCALE)
            offset = UINT64_MAX; /* A window up to 100% holds the last event. */
        *time = whole.begin + SMALLER(offset, range_length(whole));
    }
    return true;
}

static bool fail_past_end(const struct trace *trace, const char *text, struct error *error) {
    struct range whole = trace_range(trace);
    return fail(error, "%s is after the trace's end, at %s", text,
                exact_time(trace, whole.end - 1).text);
}

bool parse_time(const struct trace *trace, ticks end, const char *text, ticks *time,
                struct error *error) {
    struct typed_time typed;
    struct range whole = {trace_range(trace).begin, end};
    if (!read_instant(text, &typed, error) || !resolve(trace, whole, typed, time, error))
        return false;
    if (typed.kind == TIME_PERCENT && scaled(typed, FINE_SCALE) == FINE_SCALE)
        *time = whole.end - 1; /* 100% is the last tick. */
    return *time < whole.end || fail_past_end(trace, text, error);
}

bool parse_window(const struct trace *trace, ticks end, const char *text, struct range *window,
                  struct error *error) {
    struct typed_time ends[2];
    struct range whole = {trace_range(trace).begin, end};
    struct range result = whole;
    if (!read_window(text, ends, error) || !resolve(trace, whole, ends[0], &result.begin, error) ||
        !resolve(trace, whole, ends[1], &result.end, error))
        return false;
    if (result.begin >= whole.end)
        return fail_past_end(trace, text, error);
    if (result.begin >= result.end)
        return fail_empty(text, error);
    *window = result;
    return true;
}

struct short_text exact_time(const struct trace *trace, ticks time) {
    uint64_t per_second = trace->definitions->ticks_per_second;
    ticks offset = time - trace_range(trace).begin;
    struct short_text result = {{0}};
    for (int decimals = 0; decimals <= exact_decimals(per_second); decimals++) {
        struct typed_time typed = {0};
        snprintf(result.text, sizeof result.text, "%.60ss",
                 format_seconds(offset, per_second, decimals).text);
        if (read_word(result.text, &typed) && scaled(typed, per_second) == offset)
            break;
    }
    return result;
}
