#include "base/text/signature.h"

#include <string.h>

struct reader {
    struct signature *signature;
    const char *name;
    const char *at;
    size_t kept;     /* The length of the prefix, such as "!$omp parallel @". */
    bool has_type;   /* Words came before the name. */
    bool is_called;  /* The last part of the name has its arguments. */
    bool converting; /* In "operator char const*", blanks and stars belong to the name. */
};

static bool is_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '\'' || (unsigned char)c >= 0x80;
}

static size_t starts(const char *text, const char *start) {
    return *text == *start && strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

static size_t starts_any(const char *text, const char *const *list, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count && !length; i++)
        length = starts(text, list[i]);
    return length;
}

static size_t symbol_length(const char *text) {
    static const char *const symbols[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",   "<<",  ">>",
                                          "->", "++", "--",  "&&",  "||",  "\"\" ", "\"\""};
    size_t length = starts_any(text, symbols, COUNT_OF(symbols));
    if (length || !*text || !strchr("+-*/%^&|~!=<>,", *text))
        return length;
    return text[1] == '=' ? 2 : 1;
}

/* Returns what follows the bracket that opens at `at`, or NULL if it never closes. */
static const char *after_bracket(const char *at) {
    const char *pair = *at == '(' ? "()" : *at == '[' ? "[]" : "{}";
    for (size_t depth = 0; (at = strpbrk(at, pair)); at++)
        if (*at == pair[0])
            depth++;
        else if (--depth == 0)
            return at + 1;
    return NULL;
}

/* Among template arguments, < and > also stand in expressions and in the names of operators. */
static const char *after_template(const char *begin) {
    size_t depth = 1;
    for (const char *at = begin + 1; at && (at = strpbrk(at, "<>("));) {
        if (at - begin > 8 && at[-1] == 'r' && starts(at - 8, "operator") && !is_word(at[-9]))
            at += symbol_length(at) ? symbol_length(at) : 1;
        else if (*at == '(')
            at = after_bracket(at);
        else if (*at == '<' && (at[-1] == ')' || at[1] == ' ' || at[1] == '='))
            at += symbol_length(at);
        else if (*at == '<')
            depth++, at++;
        else if (at[-1] == '-' || at[1] == '=')
            at++;
        else if (at++, --depth == 0)
            return at;
    }
    return NULL;
}

static bool keep(struct reader *reader, size_t length) {
    buffer_add_bytes(&reader->signature->bare, reader->at, length);
    reader->at += length;
    return true;
}

static bool omit(struct reader *reader, const char *end) {
    if (!end)
        return false;
    array_push(&reader->signature->omissions,
               (struct omission){(size_t)(reader->at - reader->name), (size_t)(end - reader->name),
                                 reader->signature->bare.count});
    reader->at = end;
    return true;
}

static bool has_name(const struct reader *reader) {
    const buffer *bare = &reader->signature->bare;
    return bare->count > reader->kept && bare->items[bare->count - 1] != ':';
}

/* Discards what has been read so far, which turned out to be the return type. */
static bool start_again(struct reader *reader, const char *at) {
    struct signature *signature = reader->signature;
    if (signature->bare.count > reader->kept)
        signature->bare.items[signature->bare.count = reader->kept] = '\0';
    signature->omissions.count = 0;
    reader->has_type = true;
    reader->is_called = false;
    reader->at = at;
    return at != NULL;
}

static bool read_arguments(struct reader *reader) {
    static const char *const qualifiers[] = {" const", " volatile", " &&",
                                             " &",     " noexcept", " mutable"};
    /* In a user's region such as phase(1), the bracket holds no argument types. */
    if (!has_name(reader) || (reader->at[1] >= '0' && reader->at[1] <= '9') ||
        !omit(reader, after_bracket(reader->at)))
        return false;
    reader->is_called = true;
    reader->converting = false;
    const char *end = reader->at;
    for (size_t length; (length = starts_any(end, qualifiers, COUNT_OF(qualifiers)));)
        end += length;
    return end == reader->at || omit(reader, end);
}

/* The demangler's {lambda(int)#1} and the compiler's <lambda(int)> become lambda#1 and lambda.
 * Their call operator says nothing more. */
static bool read_lambda(struct reader *reader) {
    const char *end = *reader->at == '{' ? after_bracket(reader->at) : after_template(reader->at);
    if (!end)
        return false;
    const char *arguments = reader->at + strlen("{lambda");
    const char *number = end - 1;
    while (number[-1] >= '0' && number[-1] <= '9')
        number--;
    buffer_add(&reader->signature->bare, "lambda");
    if (number[-1] == '#')
        buffer_add_bytes(&reader->signature->bare, number - 1, (size_t)(end - number));
    reader->at = arguments;
    if (*arguments == '(' && (!omit(reader, after_bracket(arguments)) || reader->at >= end))
        return false;
    reader->at = end + starts(end, "::operator()") + starts(end, " mutable");
    reader->is_called = true;
    return true;
}

static bool read_word(struct reader *reader) {
    size_t length = 1;
    while (is_word(reader->at[length]))
        length++;
    const char *after = reader->at + length;
    if (length == 8 && starts(reader->at, "decltype"))
        return after[*after == ' '] == '(' &&
               start_again(reader, after_bracket(after + (*after == ' ')));
    reader->is_called = false;
    if (length != 8 || !starts(reader->at, "operator"))
        return keep(reader, length);
    reader->converting = *after == ' ';
    keep(reader, length + symbol_length(after));
    reader->at += starts(reader->at, " <") ? 1 : 0;
    return true;
}

/* Omits [abi:cxx11], [with T = int] and [clone .cold], but keeps an OpenMP body's number. */
static bool read_tag(struct reader *reader) {
    const char *tag = reader->at + (*reader->at == ' ');
    const char *end = after_bracket(tag);
    if (!end || !(reader->is_called || starts(tag, "[abi:")))
        return false;
    if (!starts(tag, "[clone ._omp_fn."))
        return omit(reader, end);
    reader->at = tag + strlen("[clone ");
    keep(reader, (size_t)(end - 1 - reader->at));
    reader->at = end;
    return true;
}

static bool read_next(struct reader *reader) {
    static const char *const unnamed[] = {
        "(anonymous namespace)::", "{anonymous}::", "<unnamed>::"};
    const char *at = reader->at;
    if (is_word(*at) || *at == '~')
        return read_word(reader);
    if (starts(at, "::"))
        return keep(reader, 2);
    size_t length = starts_any(at, unnamed, COUNT_OF(unnamed));
    if (length)
        return omit(reader, at + length);
    if (!has_name(reader) && (starts(at, "{lambda") || starts(at, "<lambda")))
        return read_lambda(reader);
    if (starts(at, "{unnamed type#") && after_bracket(at))
        return keep(reader, (size_t)(after_bracket(at) - at));
    if (*at == '(')
        return read_arguments(reader);
    if (*at == '<')
        return has_name(reader) && omit(reader, after_template(at));
    if (reader->converting && (starts(at, "[]") || strchr(" *&", *at)))
        return keep(reader, *at == '[' ? 2 : 1);
    if (*at == '[' || starts(at, " ["))
        return read_tag(reader);
    if (reader->is_called && strcmp(at, ".kd") == 0) /* AMD's kernel descriptor. */
        return omit(reader, at + strlen(at));
    return strchr(" *&", *at) && start_again(reader, at + 1);
}

static bool read_all(struct reader *reader) {
    const char *place = starts(reader->name, "!$omp ") ? strchr(reader->name, '@') : NULL;
    reader->kept = place ? (size_t)(place + 1 - reader->name) : 0;
    keep(reader, reader->kept);
    while (*reader->at)
        if (!read_next(reader))
            return false;
    /* Some tools name a kernel without its arguments. */
    return has_name(reader) &&
           (reader->is_called || !reader->has_type || starts(reader->name, "void "));
}

void signature_read(struct signature *signature, const char *name) {
    buffer_clear(&signature->bare);
    signature->omissions.count = 0;
    if (strpbrk(name, "(<[") &&
        read_all(&(struct reader){.signature = signature, .name = name, .at = name}))
        return;
    buffer_set(&signature->bare, name);
    signature->omissions.count = 0;
}

void signature_free(struct signature *signature) {
    array_free(&signature->bare);
    array_free(&signature->omissions);
}
