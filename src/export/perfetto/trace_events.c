#include "export/perfetto/trace_events.h"

#include "base/text/text.h"

#include <errno.h>
#include <inttypes.h>

enum { WORTH_WRITING = 1 << 16, MICROSECOND_DECIMALS = 6, MOST_DIGITS = 20 };

/* Viewers take id 0 for the idle task, and a thread with a process's id for that process. */
track track_of(const struct definitions *definitions, uint32_t rank, uint64_t thread) {
    track where;
    snprintf(where.text, sizeof where.text, "\"pid\":%" PRIu64 ",\"tid\":%" PRIu64,
             (uint64_t)rank + 1, definitions->ranks.count + 1 + thread);
    return where;
}

char *json_string(const char *text) {
    char *json = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&json, &size);
    if (!stream)
        memory_exhausted();
    text_print_json(stream, text);
    if (fclose(stream) != 0)
        memory_exhausted();
    return json;
}

struct trace_events events_begin(const struct trace *trace, FILE *out) {
    uint64_t per_second = trace->definitions->ticks_per_second;
    struct trace_events events = {
        .out = out,
        .zero = trace_range(trace).begin,
        .ticks_per_second = per_second,
        .decimals = exact_decimals(per_second) - MICROSECOND_DECIMALS,
        .units_per_second = 1,
    };
    for (int i = 0; i < exact_decimals(per_second); i++)
        events.units_per_second *= 10;
    event_add(&events, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return events;
}

static void write_pending(struct trace_events *events) {
    buffer *pending = &events->pending;
    if (!events->write_error &&
        fwrite(pending->items, 1, pending->count, events->out) < pending->count)
        events->write_error = errno ? errno : EIO;
    pending->count = 0;
}

void events_finish(struct trace_events *events) {
    event_add(events, "\n]}\n");
    write_pending(events);
    if (!events->write_error && fflush(events->out) != 0)
        events->write_error = errno;
    array_free(&events->pending);
}

/* With a point before the last `decimals` digits, unless that is 0. */
static void add_digits(struct trace_events *events, uint64_t number, int decimals) {
    char text[MOST_DIGITS + 2];
    char *first = text + sizeof text - 1;
    *first = '\0';
    for (int place = 0; number > 0 || place <= decimals; place++, number /= 10) {
        if (place == decimals && decimals > 0)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    event_add(events, first);
}

void event_add_number(struct trace_events *events, uint64_t number) {
    add_digits(events, number, 0);
}

static void add_time(struct trace_events *events, ticks time) {
    uint64_t per_second = events->ticks_per_second;
    uint128 count = time - events->zero;
    uint128 units = events->units_per_second == per_second
                        ? count
                        : (count * events->units_per_second + per_second / 2) / per_second;
    if (LIKELY(units <= UINT64_MAX))
        add_digits(events, (uint64_t)units, events->decimals);
    else
        event_add(events, format_seconds(count * 1000000, per_second, events->decimals).text);
}

static void start_line(struct trace_events *events, char phase, const track *where) {
    if (events->pending.count >= WORTH_WRITING)
        write_pending(events);
    char start[] = ",\n{\"ph\":\"?\",";
    start[sizeof start - sizeof "?\","] = phase;
    event_add(events, events->any_written ? start : start + 1);
    event_add(events, where->text);
    events->any_written = true;
}

void event_start(struct trace_events *events, char phase, const track *where, ticks time) {
    start_line(events, phase, where);
    event_add(events, ",\"ts\":");
    add_time(events, time);
}

void events_name(struct trace_events *events, const char *what, const track *where,
                 const char *name, uint64_t order) {
    char *json = json_string(name);
    start_line(events, 'M', where);
    buffer_format(&events->pending, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", what, json);
    start_line(events, 'M', where);
    buffer_format(&events->pending,
                  ",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%" PRIu64 "}}", what,
                  order);
    free(json);
}
