/*     any      = all {("or" | "||") all}
 *     all      = operand {("and" | "&&") operand}
 *     operand  = ("not" | "!") operand | "(" any ")" | comparison */
#include "filters/expression.h"

#include <string.h>

/* The parser backpatches. An operand's jumps first lead to the verdicts that it alone would give,
 * and are redirected once the operator after it is known. */
struct parser {
    struct scanner scanner;
    enum expression_subject subject;
    struct expression *expression;
    unsigned nesting;
};

static uint32_t comparison_count(const struct parser *parser) {
    return (uint32_t)parser->expression->comparisons.count;
}

static void redirect(struct parser *parser, uint32_t first, uint32_t on_drop, uint32_t on_keep) {
    for (uint32_t i = first; i < comparison_count(parser); i++) {
        uint32_t *next = parser->expression->comparisons.items[i].next;
        for (size_t answer = 0; answer < 2; answer++)
            if (next[answer] >= VERDICT_DROP)
                next[answer] = next[answer] == VERDICT_KEEP ? on_keep : on_drop;
    }
}

static bool take_operator(struct parser *parser, const char *keyword, const char *symbol) {
    return scanner_take_keyword(&parser->scanner, keyword) ||
           scanner_take_symbol(&parser->scanner, symbol);
}

static bool fail_after_operand(const struct scanner *scanner) {
    if (*scanner->next == ')')
        return scanner_fail(scanner, scanner->next, "this ')' closes nothing");
    return scanner_fail(scanner, scanner->next,
                        "'and' or 'or' is needed; a name with spaces goes in quotes");
}

static bool parse_any(struct parser *parser);
static bool parse_operand(struct parser *parser);

static bool parse_negation(struct parser *parser) {
    uint32_t first = comparison_count(parser);
    if (!parse_operand(parser))
        return false;
    redirect(parser, first, VERDICT_KEEP, VERDICT_DROP);
    return true;
}

static bool parse_parentheses(struct parser *parser, const char *opening) {
    struct scanner *scanner = &parser->scanner;
    if (!parse_any(parser))
        return false;
    if (!*scanner->next)
        return scanner_fail(scanner, opening, "this '(' is never closed");
    return scanner_take_symbol(scanner, ")") || fail_after_operand(scanner);
}

static bool parse_comparison(struct parser *parser) {
    struct comparison comparison = {.next = {VERDICT_DROP, VERDICT_KEEP}};
    if (!comparison_parse(&parser->scanner, parser->subject, &comparison))
        return false;
    array_push(&parser->expression->comparisons, comparison);
    return true;
}

static bool parse_operand(struct parser *parser) {
    const char *place = parser->scanner.next;
    bool is_negation = take_operator(parser, "not", "!");
    if (!is_negation && !scanner_take_symbol(&parser->scanner, "("))
        return parse_comparison(parser);
    if (parser->nesting == EXPRESSION_MAX_NESTING)
        return scanner_fail(&parser->scanner, place, "parentheses and 'not' nest at most %d deep",
                            EXPRESSION_MAX_NESTING);
    parser->nesting++;
    bool valid = is_negation ? parse_negation(parser) : parse_parentheses(parser, place);
    parser->nesting--;
    return valid;
}

static bool parse_all(struct parser *parser) {
    uint32_t first = comparison_count(parser);
    while (parse_operand(parser)) {
        if (!take_operator(parser, "and", "&&"))
            return true;
        redirect(parser, first, VERDICT_DROP, comparison_count(parser));
    }
    return false;
}

static bool parse_any(struct parser *parser) {
    uint32_t first = comparison_count(parser);
    while (parse_all(parser)) {
        if (!take_operator(parser, "or", "||"))
            return true;
        redirect(parser, first, comparison_count(parser), VERDICT_KEEP);
    }
    return false;
}

bool expression_parse(enum expression_subject subject, const char *text,
                      struct expression *expression, struct error *error) {
    *expression = (struct expression){0};
    if (strlen(text) >= FILTER_TEXT_SIZE)
        return fail(error, "an expression can have at most %d bytes", FILTER_TEXT_SIZE - 1);
    struct parser parser = {{text, text, error}, subject, expression, 0};
    scanner_skip(&parser.scanner, 0);
    if (parse_any(&parser) && (!*parser.scanner.next || fail_after_operand(&parser.scanner)))
        return true;
    expression_free(expression);
    return false;
}

void expression_free(struct expression *expression) {
    array_each(comparison, &expression->comparisons)
        comparison_free(comparison);
    array_free(&expression->comparisons);
}

bool check_expression_syntax(enum expression_subject subject, const char *text,
                             struct error *error) {
    struct expression expression;
    if (!expression_parse(subject, text, &expression, error))
        return false;
    expression_free(&expression);
    return true;
}
