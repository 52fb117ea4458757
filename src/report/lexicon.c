#include "report/lexicon.h"

#include "base/checksum.h"
#include "base/map.h"
#include "base/text/signature.h"

#include <ctype.h>
#include <string.h>

/* Only a name with a bracket can have a short form, and none is shorter than "f()". */
static const char brackets[] = "(<[";
enum { HEAD = 3, LONGEST_UNKNOWN = 4096 };

struct term {
    const char *full;
    const char *brief;
};

struct lexicon {
    const struct definitions *sources[2]; /* The definitions not yet read. */
    ARRAY(struct term) terms;
    ARRAY(char *) own_texts;
    struct map by_full_name;
    struct map taken; /* The set of the short names. */
    struct map longest_by_head;
    struct map lengths; /* A set of pairs of a head and a length, which spares most hashing. */
};

struct lexicon *lexicon_new(const struct definitions *own, const struct definitions *other) {
    struct lexicon *lexicon = memory_new(1, sizeof *lexicon);
    *lexicon = (struct lexicon){.sources = {own, other}};
    return lexicon;
}

void lexicon_free(struct lexicon *lexicon) {
    if (!lexicon)
        return;
    array_each(text, &lexicon->own_texts)
        free(*text);
    array_free(&lexicon->own_texts);
    array_free(&lexicon->terms);
    map_free(&lexicon->by_full_name);
    map_free(&lexicon->taken);
    map_free(&lexicon->longest_by_head);
    map_free(&lexicon->lengths);
    free(lexicon);
}

static uint32_t head_of(const char *text) {
    uint32_t head = 0;
    memcpy(&head, text, HEAD);
    return head;
}

static uint64_t key_of(const char *text, size_t length) {
    size_t blocks = length - length % CHECKSUM_BLOCK;
    uint64_t seed = blocks ? checksum_of((const uint8_t *)text, blocks) : 0;
    return hash_bytes(text + blocks, length - blocks, seed);
}

static const char *copy_of(struct lexicon *lexicon, const char *text) {
    array_push(&lexicon->own_texts, string_copy(text));
    return *array_last(&lexicon->own_texts);
}

static void add_term(struct lexicon *lexicon, struct term term, bool copies) {
    size_t length = strlen(term.full);
    if (length < HEAD || !strpbrk(term.full, brackets)) {
        map_add(&lexicon->taken, key_of(term.full, length), 0);
        return;
    }
    if (!map_add(&lexicon->by_full_name, key_of(term.full, length), lexicon->terms.count))
        return;
    if (!map_add(&lexicon->taken, key_of(term.brief, strlen(term.brief)), 0))
        term.brief = term.full;
    if (copies)
        term = (struct term){copy_of(lexicon, term.full), copy_of(lexicon, term.brief)};
    array_push(&lexicon->terms, term);
    uint32_t head = head_of(term.full);
    uint64_t longest = map_get(&lexicon->longest_by_head, head);
    if (longest == MAP_ABSENT || longest < length)
        map_put(&lexicon->longest_by_head, head, length);
    map_add(&lexicon->lengths, map_pair(head, (uint32_t)length), 0);
}

static void add_terms(struct lexicon *lexicon, const struct definitions *definitions, bool copies) {
    array_each(region, &definitions->regions)
        add_term(lexicon, (struct term){region->name, region->short_name}, copies);
    /* The functions of the data flow need not be regions. */
    struct signature signature = {0};
    array_each(function, &definitions->dataflow.functions) {
        signature_read(&signature, function->name);
        add_term(lexicon, (struct term){function->name, buffer_text(&signature.bare)}, true);
    }
    signature_free(&signature);
}

void lexicon_learn(struct lexicon *lexicon, const struct definitions *definitions) {
    add_terms(lexicon, definitions, true);
}

static void read_sources(struct lexicon *lexicon) {
    for (size_t i = 0; i < COUNT_OF(lexicon->sources); i++) {
        if (lexicon->sources[i])
            add_terms(lexicon, lexicon->sources[i], false);
        lexicon->sources[i] = NULL;
    }
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* The longest name that begins a text of so many bytes, or NULL. */
static const struct term *term_at(const struct lexicon *lexicon, const char *text, size_t size) {
    uint64_t longest = size < HEAD ? MAP_ABSENT : map_get(&lexicon->longest_by_head, head_of(text));
    for (size_t length = longest == MAP_ABSENT ? 0 : SMALLER(longest, size); length >= HEAD;
         length--) {
        if (is_in_word(text[length]) ||
            map_get(&lexicon->lengths, map_pair(head_of(text), (uint32_t)length)) == MAP_ABSENT)
            continue;
        uint32_t found = map_index(&lexicon->by_full_name, key_of(text, length));
        if (found != NONE && strncmp(lexicon->terms.items[found].full, text, length) == 0 &&
            !lexicon->terms.items[found].full[length])
            return &lexicon->terms.items[found];
    }
    return NULL;
}

/* A call site may name its function, which need be no region. Appends the bare name of a signature
 * that begins the text, and returns the signature's length; or 0. */
static size_t abridge_unknown(const char *text, struct signature *signature, buffer *result) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(" ,.;", text[length])); length++) {
        depth += (strchr("(<", text[length]) != NULL) - (strchr(")>", text[length]) != NULL);
        if (length == LONGEST_UNKNOWN)
            return 0;
    }
    if (length == 0 || text[length - 1] != ')')
        return 0;
    if (strncmp(text + length, " const", strlen(" const")) == 0)
        length += strlen(" const");
    char *name = string_format("%.*s", (int)length, text);
    signature_read(signature, name);
    free(name);
    if (signature->omissions.count == 0)
        return 0;
    buffer_add(result, buffer_text(&signature->bare));
    return length;
}

char *lexicon_abridge(struct lexicon *lexicon, const char *text) {
    if (!lexicon || !strpbrk(text, brackets))
        return string_copy(text);
    read_sources(lexicon);
    buffer result = {0};
    struct signature signature = {0};
    const char *end = text + strlen(text);
    for (const char *at = text; at < end;) {
        bool begins_word = at == text || at[-1] == ' ' || at[-1] == '(';
        const struct term *term = begins_word ? term_at(lexicon, at, (size_t)(end - at)) : NULL;
        size_t taken = term ? strlen(term->full) : 0;
        if (term)
            buffer_add(&result, term->brief);
        else if (begins_word)
            taken = abridge_unknown(at, &signature, &result);
        if (taken == 0)
            buffer_add_bytes(&result, at, ++taken);
        at += taken;
    }
    signature_free(&signature);
    char *abridged = string_copy(buffer_text(&result));
    array_free(&result);
    return abridged;
}

void lexicon_abridge_buffer(struct lexicon *lexicon, buffer *text) {
    char *abridged = lexicon_abridge(lexicon, buffer_text(text));
    buffer_clear(text);
    buffer_add(text, abridged);
    free(abridged);
}
