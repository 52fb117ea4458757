/* Parses a Score-P filter file, and writes a name as a pattern for one. */
#include "filters/filter_file.h"

#include "base/text/suggest.h"
#include "base/text/text.h"
#include "base/text/text_file.h"

#include <string.h>
#include <strings.h>

enum { LARGEST_FILE_MIB = 16, NO_BREAK_SPACE = 0xa0 };

enum keyword {
    FILES_BEGIN,
    REGIONS_BEGIN,
    FILES_END,
    REGIONS_END,
    INCLUDE,
    EXCLUDE,
    MANGLED,
    DEMANGLED,
    NO_KEYWORD
};

static const char *const keywords[NO_KEYWORD] = {
    [FILES_BEGIN] = "SCOREP_FILE_NAMES_BEGIN",
    [REGIONS_BEGIN] = "SCOREP_REGION_NAMES_BEGIN",
    [FILES_END] = "SCOREP_FILE_NAMES_END",
    [REGIONS_END] = "SCOREP_REGION_NAMES_END",
    [INCLUDE] = "INCLUDE",
    [EXCLUDE] = "EXCLUDE",
    [MANGLED] = "MANGLED",
    [DEMANGLED] = "DEMANGLED",
};

struct reader {
    struct filter_file *file;
    size_t line;
    enum keyword block_end; /* These two are NO_KEYWORD outside a block, and before a rule. */
    enum keyword action;
    bool mangled;
    bool any_case; /* The file has had a keyword that is not in capitals. */
    bool warned_of_case;
};

static enum keyword keyword_in_any_case(const char *word) {
    enum keyword keyword = 0;
    while (keyword < NO_KEYWORD && strcasecmp(word, keywords[keyword]) != 0)
        keyword++;
    return keyword;
}

/* Score-P reads a lower-case `include` among patterns as a function's name. So does this, unless
 * the file has already had a keyword that is not in capitals. */
static enum keyword classify(struct reader *reader, const char *word) {
    enum keyword keyword = keyword_in_any_case(word);
    if (keyword == NO_KEYWORD || strcmp(word, keywords[keyword]) == 0)
        return keyword;
    reader->any_case |= reader->action == NO_KEYWORD || keyword < INCLUDE;
    if (reader->any_case)
        return keyword;
    if (!reader->warned_of_case)
        buffer_format(&reader->file->warnings,
                      "%s:%zu: '%s' is read as a name; the keyword is %s\n", reader->file->path,
                      reader->line, word, keywords[keyword]);
    reader->warned_of_case = true;
    return NO_KEYWORD;
}

static bool fail_outside_block(const char *word, enum keyword keyword, struct error *error) {
    if (keyword != NO_KEYWORD)
        return fail(error, "%s is outside any block; begin one with %s or %s", keywords[keyword],
                    keywords[REGIONS_BEGIN], keywords[FILES_BEGIN]);
    struct suggestion nearest = {.typed = word};
    suggestion_offer(&nearest, keywords[REGIONS_BEGIN]);
    suggestion_offer(&nearest, keywords[FILES_BEGIN]);
    return fail(error, "'%.80s' is outside any block; did you mean %s?", word, nearest.best);
}

static bool fail_before_rule(const struct reader *reader, const char *word, struct error *error) {
    struct suggestion nearest = {.typed = word};
    suggestion_offer(&nearest, keywords[EXCLUDE]);
    suggestion_offer(&nearest, keywords[INCLUDE]);
    suggestion_offer(&nearest, keywords[reader->block_end]);
    return fail(error, "'%.80s' comes before any INCLUDE or EXCLUDE; did you mean %s?", word,
                nearest.best);
}

static void add_rule(const struct reader *reader, const char *pattern) {
    struct filter_file *file = reader->file;
    filter_rules *rules = reader->block_end == FILES_END ? &file->file_rules : &file->region_rules;
    array_push(rules, (struct filter_rule){string_copy(pattern), reader->action == EXCLUDE,
                                           reader->mangled});
}

static bool read_word(struct reader *reader, const char *word, struct error *error) {
    enum keyword keyword = classify(reader, word);
    if (reader->block_end == NO_KEYWORD) {
        if (keyword != FILES_BEGIN && keyword != REGIONS_BEGIN)
            return fail_outside_block(word, keyword, error);
        reader->block_end = keyword == FILES_BEGIN ? FILES_END : REGIONS_END;
    } else if (keyword == reader->block_end) {
        reader->block_end = reader->action = NO_KEYWORD;
    } else if (keyword < INCLUDE) {
        return fail(error, "%s is inside a block; end that with %s", keywords[keyword],
                    keywords[reader->block_end]);
    } else if (keyword == INCLUDE || keyword == EXCLUDE) {
        reader->action = keyword;
        reader->mangled = false;
    } else if (reader->action == NO_KEYWORD) {
        return fail_before_rule(reader, word, error);
    } else if (keyword == NO_KEYWORD) {
        add_rule(reader, word);
    } else if (reader->block_end == FILES_END) {
        return fail(error, "%s is for regions; it belongs after %s", keywords[keyword],
                    keywords[REGIONS_BEGIN]);
    } else {
        reader->mangled = keyword == MANGLED;
    }
    return true;
}

/* Backslashes stay in a word: they are fnmatch's escapes too. */
static bool read_line(struct reader *reader, char *line, struct error *error) {
    for (char *word = line;;) {
        word += strspn(word, " \t");
        if (!*word || *word == '#')
            return true;
        char *end = word;
        for (; *end && !strchr(" \t#", *end); end++)
            if (*end == '\\' && !*++end)
                return fail(error, "a line cannot end in a backslash; a rule goes on without one");
        char after = *end;
        *end = '\0';
        if (!read_word(reader, word, error))
            return false;
        *end = after;
        word = end;
    }
}

struct filter_file *filter_file_read(const char *path, struct error *error) {
    char *text = text_file_read(path, LARGEST_FILE_MIB, error);
    if (!text)
        return NULL;
    struct filter_file *file = memory_new(1, sizeof *file);
    file->path = string_copy(path);
    file->text = string_copy(text);
    struct reader reader = {.file = file, .block_end = NO_KEYWORD, .action = NO_KEYWORD};
    struct error cause;
    bool valid = true;
    for (char *rest = text; valid && *rest;) {
        reader.line++;
        valid = read_line(&reader, text_file_take_line(&rest), &cause);
    }
    free(text);
    if (valid)
        return file;
    fail(error, "%s:%zu: %s", path, reader.line, cause.message);
    filter_file_free(file);
    return NULL;
}

static void free_rules(filter_rules *rules) {
    array_each(rule, rules)
        free(rule->pattern);
    array_free(rules);
}

void filter_file_free(struct filter_file *file) {
    if (!file)
        return;
    free_rules(&file->file_rules);
    free_rules(&file->region_rules);
    array_free(&file->warnings);
    free(file->path);
    free(file->text);
    free(file);
}

static void add_character(buffer *pattern, uint32_t character) {
    char bytes[TEXT_MAX_BYTES + 1];
    if (character == TEXT_REPLACEMENT || character == NO_BREAK_SPACE)
        buffer_add(pattern, "*"); /* What `?` takes depends on the reader's locale. */
    else if (character == '\\')
        buffer_add(pattern, "[\\\\]"); /* A word must not end in a backslash. */
    else if (character < 0x80 && strchr(" #*?[", (int)character))
        buffer_format(pattern, "\\%c", (int)character);
    else
        buffer_add(pattern, text_encode(character, bytes));
}

char *filter_file_pattern(const char *name) {
    if (keyword_in_any_case(name) != NO_KEYWORD)
        return string_format("[%c]%s", name[0], name + 1);
    buffer pattern = {0};
    while (*name)
        add_character(&pattern, text_take_printable(&name));
    return buffer_take(&pattern);
}
