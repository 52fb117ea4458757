/* One comparison of an expression, as typed: `duration > 1ms`, `rank in 0-3`. */
#include "filters/expression.h"

#include "base/text/suggest.h"
#include "filters/glob.h"
#include "filters/ranks.h"

#include <string.h>

/* Longer symbols come first, so that <= is not read as <. */
static const struct symbol {
    const char *text;
    enum relation relation;
    bool negated;
} symbols[] = {
    {"==", IS_EQUAL, false},    {"!=", IS_EQUAL, true}, {"<=", IS_AT_MOST, false},
    {">=", IS_AT_LEAST, false}, {"=", IS_EQUAL, false}, {"<", IS_LESS, false},
    {">", IS_MORE, false},
};

static bool fail_unknown(const struct scanner *scanner, const char *place,
                         const struct suggestion *nearest, const char *what) {
    struct error cause;
    suggestion_fail(nearest, what, &cause);
    return scanner_fail(scanner, place, "%s", cause.message);
}

/* NULL on failure. */
static const struct field *parse_field(struct scanner *scanner, enum expression_subject subject) {
    const char *place = scanner->next;
    bool is_joining_word = scanner_at_joining_word(scanner);
    struct token word = scanner_take_word(scanner);
    const struct field *field = field_find(subject, word.text);
    if (field)
        return field;
    enum expression_subject other = subject == ABOUT_CALLS ? ABOUT_MESSAGES : ABOUT_CALLS;
    if (!*word.text || is_joining_word) {
        scanner_fail(scanner, place, "a comparison is needed, like %s",
                     subject == ABOUT_CALLS ? "duration > 1ms" : "bytes >= 1MiB");
    } else if (field_find(other, word.text)) {
        scanner_fail(scanner, place, "'%s' is a field of %s; it belongs in %s", word.text,
                     other == ABOUT_CALLS ? "calls" : "messages", subject_option(other));
    } else {
        struct suggestion nearest = {.typed = word.text};
        for (field = fields_of(subject); field->name; field++)
            suggestion_offer(&nearest, field->name);
        suggestion_offer(&nearest, "not");
        fail_unknown(scanner, place, &nearest, "field");
    }
    return NULL;
}

static bool take_relation(struct scanner *scanner, struct comparison *comparison) {
    for (const struct symbol *symbol = symbols; symbol < symbols + COUNT_OF(symbols); symbol++) {
        if (scanner_take_symbol(scanner, symbol->text)) {
            comparison->relation = symbol->relation;
            comparison->negated = symbol->negated;
            return true;
        }
    }
    comparison->relation = IS_IN_LIST;
    comparison->negated = scanner_take_keyword(scanner, "not");
    return scanner_take_keyword(scanner, "in");
}

static bool parse_relation(struct scanner *scanner, struct comparison *comparison) {
    const char *place = scanner->next;
    const struct field *field = &comparison->field;
    bool found = take_relation(scanner, comparison);
    if (field->type == VALUE_NAME)
        return (found && comparison->relation == IS_EQUAL) ||
               scanner_fail(scanner, place, "== or != must follow '%s'", field->name);
    bool takes_list = field->type == VALUE_RANK || field->type == VALUE_COUNT;
    return (found && (takes_list || comparison->relation != IS_IN_LIST)) ||
           scanner_fail(scanner, place, "one of == != < <= > >=%s must follow '%s'",
                        takes_list ? " in" : "", field->name);
}

static bool parse_glob(struct scanner *scanner, struct comparison *comparison) {
    const char *place = scanner->next;
    struct token name;
    if (!scanner_take_name(scanner, &name))
        return false;
    enum name_kind kind = comparison->field.names;
    struct fixed_names valid = names_fixed(kind);
    struct error cause;
    if (valid.count > 0 && !glob_has_wildcard(name.text) &&
        !choose_word(name.text, valid.items, valid.count, names_noun(kind), &(size_t){0}, &cause))
        return scanner_fail(scanner, place, "%.*s", (int)strcspn(cause.message, "\r\n"),
                            cause.message);
    comparison->glob = string_copy(name.text);
    return true;
}

static bool parse_list(struct scanner *scanner, struct comparison *comparison) {
    size_t length = strspn(scanner->next, "0123456789,-: \t");
    char *text = string_part(scanner->next, length);
    struct rank_set list;
    bool valid = parse_ranks(text, &list, &(struct error){0});
    free(text);
    if (!valid)
        return scanner_fail(scanner, scanner->next,
                            "a list of at most %d parts is needed, like 0-3,8,16-63:4",
                            RANK_SET_MAX_RUNS);
    comparison->list = memory_copy(&list, 1, sizeof list);
    scanner_skip(scanner, length);
    return true;
}

static bool parse_unit(struct scanner *scanner, const struct unit *units, struct quantity *number) {
    if (scanner_at_joining_word(scanner))
        return true;
    const char *place = scanner->next;
    struct token word = scanner_take_word(scanner);
    if (quantity_apply_unit(number, units, word.text))
        return true;
    struct suggestion nearest = {.typed = word.text};
    for (const struct unit *unit = units; unit->name; unit++)
        suggestion_offer(&nearest, unit->name);
    return fail_unknown(scanner, place, &nearest, "unit");
}

static bool parse_number(struct scanner *scanner, struct comparison *comparison) {
    static const char *const wanted[] = {
        [VALUE_RANK] = "a rank is needed, like 3",
        [VALUE_COUNT] = "a number is needed, like 3",
        [VALUE_TIME] = "a time is needed, like 1.5ms",
        [VALUE_SIZE] = "a size is needed, like 64KiB",
    };
    enum value_type type = comparison->field.type;
    const char *end = quantity_read(scanner->next, &comparison->number);
    if (!end)
        return scanner_fail(scanner, scanner->next, "%s", wanted[type]);
    scanner_skip(scanner, (size_t)(end - scanner->next));
    if (type != VALUE_TIME && type != VALUE_SIZE)
        return true;
    return parse_unit(scanner, type == VALUE_TIME ? time_units : size_units, &comparison->number);
}

bool comparison_parse(struct scanner *scanner, enum expression_subject subject,
                      struct comparison *comparison) {
    const struct field *field = parse_field(scanner, subject);
    if (!field)
        return false;
    comparison->field = *field;
    if (!parse_relation(scanner, comparison))
        return false;
    comparison->column = scanner_column(scanner, scanner->next);
    if (comparison->field.type == VALUE_NAME)
        return parse_glob(scanner, comparison);
    return comparison->relation == IS_IN_LIST ? parse_list(scanner, comparison)
                                              : parse_number(scanner, comparison);
}

void comparison_free(struct comparison *comparison) {
    free(comparison->glob);
    free(comparison->list);
    free(comparison->matches);
}
