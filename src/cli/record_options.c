/* The values of `tview record`'s options. Declared in record.h. */
#include "cli/record.h"

#include "base/files/home.h"
#include "cli/option_table.h"
#include "filters/quantity.h"

#include <string.h>

static bool read_size(const char *text, uint64_t *size, struct error *error) {
    enum { SMALLEST_SIZE = 1 << 19 };
    if (!parse_byte_size(text, size))
        return fail(error, "--max-size: '%s' is not a size; write one like 500MB or 2GiB", text);

    return *size >= SMALLEST_SIZE || fail(error, "--max-size must be at least 512KiB");
}

static bool read_rate(const char *text, uint32_t *rate, struct error *error) {
    enum { HIGHEST_RATE = 10000 };
    static const struct unit units[] = {{"Hz", 1, 0}, {"kHz", 1, 3}, {NULL, 0, 0}};
    struct quantity quantity;
    const char *unit = quantity_read(text, &quantity);
    struct rounded number = {0};
    if (unit && quantity_apply_unit(&quantity, units, unit + strspn(unit, " ")))
        number = quantity_times(quantity, 1);
    *rate = (uint32_t)number.down;
    return (number.down == number.up && number.down >= 1 && number.down <= HIGHEST_RATE) ||
           fail(error,
                "--sample: '%s' is not a number of samples per second from 1 to %d; write one "
                "like 100Hz",
                text, HIGHEST_RATE);
}

bool record_options_parse(struct record_options *options, char **words, struct error *error) {
    struct arguments given = {0};
    bool is_read = arguments_read(&given, words, FOR_RECORD, error);
    arguments_free(&given);
    if (!is_read || given.values[OPTION_HELP])
        return is_read;
    const char *size = given.values[OPTION_MAX_SIZE];
    const char *rate = given.values[OPTION_SAMPLE];
    options->folder = option_path(given.values[OPTION_FOLDER]);
    options->filter_file = option_path(given.values[OPTION_RECORD_FILTER]);
    options->counts_stack = given.values[OPTION_DATAFLOW_STACK] != NULL;
    options->command = given.program;
    return (!size || read_size(size, &options->max_size, error)) &&
           (!rate || read_rate(rate, &options->sample_rate, error)) &&
           (*options->command ||
            fail(error, "record what? As in: tview record -o run -- mpirun -n 4 ./app"));
}
