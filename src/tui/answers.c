#include "tui/answers.h"

#include "base/clock.h"
#include "base/text/text.h"
#include "tui/terminal.h"
#include "tui/tmux.h"

#include <string.h>

enum { PATIENCE_MS = 3000, LIGHT_GREY = 7, WHITE = 15 };

#define ASK_BACKGROUND "\033]11;?\a"
#define ASK_MODEL "\033[>c"
#define ASK_ATTRIBUTES "\033[c"
#define ASK_STATUS "\033[5n"
#define ASK_KITTY_GRAPHICS "\033_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\033\\"

static struct {
    struct terminal_traits traits;
    unsigned open_rounds;
    int64_t deadline_ms;
    bool knows_background;
    bool knows_attributes;
    bool asked_around_tmux;
} answers;

struct terminal_traits terminal_traits(void) {
    return answers.traits;
}

int answers_due_ms(void) {
    return answers.open_rounds > 0 ? (int)LARGER(answers.deadline_ms - now_ms(), 0) : 0;
}

static void open_round(void) {
    answers.open_rounds = answers_due_ms() > 0 ? answers.open_rounds + 1 : 1;
    answers.deadline_ms = now_ms() + PATIENCE_MS;
}

static void ask(const char *questions) {
    if (terminal_write(questions))
        open_round();
}

static bool is_terminal_type(const char *start) {
    const char *name = getenv("TERM");
    return name && text_starts_with(name, start);
}

static enum multiplexer hinted_multiplexer(void) {
    if (getenv("TMUX") || is_terminal_type("tmux"))
        return MULTIPLEXER_TMUX;
    return getenv("STY") || is_terminal_type("screen") ? MULTIPLEXER_SCREEN : MULTIPLEXER_NONE;
}

/* COLORFGBG ends in the number of the background's colour. */
static bool hinted_light(void) {
    const char *colours = getenv("COLORFGBG");
    const char *last = colours ? strrchr(colours, ';') : NULL;
    long background = last ? strtol(last + 1, NULL, 10) : 0;
    return background == LIGHT_GREY || background == WHITE;
}

void ask_about_terminal(void) {
    answers.traits.multiplexer = hinted_multiplexer();
    answers.traits.is_light = hinted_light();
    /* The Linux console tells no colours, and old kernels print the question. */
    ask(is_terminal_type("linux") ? ASK_ATTRIBUTES : ASK_BACKGROUND ASK_MODEL ASK_ATTRIBUTES);
}

/* tmux tells the background from version 3.4 on. An older one hands the outer terminal's answers to
 * the active pane as keys, apart from the device attributes. */
void ask_around_tmux(void) {
    if (answers.traits.multiplexer != MULTIPLEXER_TMUX || !answers.knows_attributes ||
        answers.knows_background || answers.asked_around_tmux)
        return;
    answers.asked_around_tmux = true;
    if (tmux_write_to_client(ASK_BACKGROUND ASK_STATUS))
        open_round();
}

/* tmux and screen would take kitty's question for a title. */
void ask_about_graphics(void) {
    if (answers.traits.multiplexer == MULTIPLEXER_NONE)
        ask(ASK_KITTY_GRAPHICS ASK_ATTRIBUTES);
}

void ask_for_receipt(void) {
    if (answers.knows_attributes)
        ask(ASK_ATTRIBUTES);
}

/* "rgb:R/G/B" or "rgba:R/G/B/A", with one to four hexadecimal digits each. */
static void take_background(const char *colour) {
    static const double weights[] = {.299, .587, .114};
    const char *rest = strchr(colour, ':');
    double luma = 0;
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        size_t digits =
            rest && *rest == (i ? '/' : ':') ? strspn(rest + 1, "0123456789abcdefABCDEF") : 0;
        if (digits < 1 || digits > 4)
            return;
        luma += weights[i] * (double)strtol(rest + 1, NULL, 16) / ((1 << 4 * digits) - 1);
        rest += 1 + digits;
    }
    answers.traits.is_light = luma > .5;
    answers.knows_background = true;
}

/* tmux and screen report the code of their initial, T or S, as the model's number. */
static void take_model(const char *numbers) {
    long model = strtol(numbers, NULL, 10);
    answers.traits.multiplexer = model == 'T'   ? MULTIPLEXER_TMUX
                                 : model == 'S' ? MULTIPLEXER_SCREEN
                                                : MULTIPLEXER_NONE;
}

/* screen answers for itself at once, while the outer terminal's colour may be on its way. So the
 * round is repeated in a DCS string, which screen passes on. */
static void take_attributes(const char *numbers) {
    if (answers.knows_attributes)
        return;
    answers.knows_attributes = true;
    answers.traits.has_sixel = strstr(numbers, ";4;") || strstr(numbers, ";4c");
    if (answers.traits.multiplexer == MULTIPLEXER_SCREEN && !answers.knows_background)
        ask("\033P" ASK_BACKGROUND ASK_ATTRIBUTES "\033\\");
}

void answers_take(const char *sequence) {
    bool is_attributes = text_starts_with(sequence, "[?") && strchr(sequence, 'c');
    if ((is_attributes || strcmp(sequence, "[0n") == 0) && answers.open_rounds > 0)
        answers.open_rounds--;
    if (is_attributes)
        take_attributes(sequence + 2);
    else if (text_starts_with(sequence, "[>") && strchr(sequence, 'c'))
        take_model(sequence + 2);
    else if (text_starts_with(sequence, "]11;rgb"))
        take_background(sequence + 4);
    else if (text_starts_with(sequence, "_Gi=31;OK"))
        answers.traits.has_kitty_graphics = true;
}
