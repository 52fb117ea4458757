#include "cli/record.h"

#include "base/files/home.h"
#include "base/text/suggest.h"
#include "cli/option_names.h"
#include "filters/quantity.h"

#include <string.h>

enum record_option { OUTPUT, MAX_SIZE, FILTER_FILE, SAMPLE, DATAFLOW_STACK, RECORD_OPTIONS };

static const char *const names[RECORD_OPTIONS] = {"--output", "--max-size", "--filter-file",
                                                  "--sample", "--dataflow-stack"};

const struct option_names record_option_names = {names, RECORD_OPTIONS, DATAFLOW_STACK};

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

static bool take_option(struct record_options *options, size_t option, const char *value,
                        struct error *error) {
    if (!value || !*value)
        return fail(error, "%s needs a value", names[option]);
    if (option == MAX_SIZE)
        return read_size(value, &options->max_size, error);
    if (option == SAMPLE)
        return read_rate(value, &options->sample_rate, error);
    if (option == FILTER_FILE)
        options->filter_file = option_path(value);
    else
        options->folder = option_path(value);
    return true;
}

/* Moves `*words` past it and its value. */
static bool read_option(struct record_options *options, char ***words, struct error *error) {
    const char *word = *(*words)++;
    bool is_short = strncmp(word, "-o", 2) == 0;
    const char *equals = strchr(word, '=');
    const char *value = is_short ? (word[2] ? word + 2 : NULL) : equals ? equals + 1 : NULL;
    char *name = string_format("%.*s", (int)strcspn(word, "="), word);
    size_t option = OUTPUT;
    bool is_known = is_short || choose_word(name, names, RECORD_OPTIONS, "option", &option, error);
    free(name);
    if (is_known && option == DATAFLOW_STACK) {
        options->counts_stack = true;
        return !value || fail(error, "%s takes no value", names[option]);
    }
    if (!value && **words && strcmp(**words, "--") != 0)
        value = *(*words)++;
    return is_known && take_option(options, option, value, error);
}

bool record_options_parse(struct record_options *options, char **words, struct error *error) {
    while (*words && **words == '-' && strcmp(*words, "--") != 0) {
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            return true;
        if (!read_option(options, &words, error))
            return false;
    }
    options->command = words + (*words && strcmp(*words, "--") == 0);
    return *options->command ||
           fail(error, "record what? As in: tview record -o run -- mpirun -n 4 ./app");
}
