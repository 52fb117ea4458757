#define NCURSES_WIDECHAR 1
#include "tui/keyboard.h"

#include "base/text.h"

#include <curses.h>

enum { KEY_MOUSE_REPORT = KEY_MAX + 1, ESCAPE = 27, DELETE = 127 };
/* The rest of a mouse report may come in a later packet. */
enum { REPORT_TIMEOUT_MS = 500, LONGEST_REPORT = 24 };
enum { MOUSE_BUTTON_BITS = 3, MOUSE_MOVED = 32, MOUSE_WHEEL = 64 };

/* Each with the sequences that terminals send for it, whatever terminfo says of them. */
static const struct {
    int code;
    const char *name;
    const char *sequences[3];
} special_keys[] = {
    {KEY_LEFT, "Left", {"\033[D", "\033OD"}},
    {KEY_RIGHT, "Right", {"\033[C", "\033OC"}},
    {KEY_UP, "Up", {"\033[A", "\033OA"}},
    {KEY_DOWN, "Down", {"\033[B", "\033OB"}},
    {KEY_SLEFT, "Shift-Left", {"\033[1;2D"}},
    {KEY_SRIGHT, "Shift-Right", {"\033[1;2C"}},
    {KEY_PPAGE, "PageUp", {"\033[5~"}},
    {KEY_NPAGE, "PageDown", {"\033[6~"}},
    {KEY_HOME, "Home", {"\033[H", "\033OH", "\033[1~"}},
    {KEY_END, "End", {"\033[F", "\033OF", "\033[4~"}},
    {KEY_DC, "Delete", {"\033[3~"}},
    {KEY_BACKSPACE, "Backspace", {0}},
    {KEY_ENTER, "Enter", {0}},
    {KEY_MOUSE_REPORT, "", {"\033[<"}},
};

void keyboard_start(void) {
    for (size_t key = 0; key < COUNT_OF(special_keys); key++)
        for (size_t i = 0;
             i < COUNT_OF(special_keys[key].sequences) && special_keys[key].sequences[i]; i++)
            define_key(special_keys[key].sequences[i], special_keys[key].code);
}

/* BUTTON;COLUMN;ROW, then M for a press or m for a release. */
static bool read_mouse_report(struct input *input) {
    int numbers[3] = {0};
    size_t field = 0;
    int character = 0;
    timeout(REPORT_TIMEOUT_MS);
    for (int length = 0; length < LONGEST_REPORT; length++) {
        character = getch();
        if (character == ';' && field < 2)
            field++;
        else if (character >= '0' && character <= '9' && numbers[field] < 10000)
            numbers[field] = numbers[field] * 10 + character - '0';
        else
            break;
    }
    nodelay(stdscr, TRUE);
    int button = numbers[0] & MOUSE_BUTTON_BITS;
    *input = (struct input){.column = numbers[1] - 1, .row = numbers[2] - 1};
    if (numbers[0] & MOUSE_WHEEL)
        input->kind = button == 0 ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    else
        input->kind = character == 'm'           ? INPUT_RELEASE
                      : numbers[0] & MOUSE_MOVED ? INPUT_DRAG
                                                 : INPUT_PRESS;
    return (character == 'M' || character == 'm') && field == 2 &&
           button <= (numbers[0] & MOUSE_WHEEL ? 1 : 0);
}

static bool name_special_key(int code, struct input *input) {
    for (size_t key = 0; key < COUNT_OF(special_keys); key++)
        if (special_keys[key].code == code)
            snprintf(input->key, sizeof input->key, "%s", special_keys[key].name);
    if (code >= KEY_F(1) && code <= KEY_F(12))
        snprintf(input->key, sizeof input->key, "F%d", code - KEY_F(0));
    return input->key[0] != '\0';
}

/* The letters of a sequence that nobody knows must not run as commands. */
static bool skip_unknown_sequence(void) {
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    while ((next = getch()) != ERR && next < '@')
        continue;
    return true;
}

static bool name_character(uint32_t character, struct input *input) {
    const char *name = character == '\r' || character == '\n'     ? "Enter"
                       : character == '\t'                        ? "Tab"
                       : character == ' '                         ? "Space"
                       : character == ESCAPE                      ? "Escape"
                       : character == '\b' || character == DELETE ? "Backspace"
                                                                  : NULL;
    if (character == ESCAPE && skip_unknown_sequence())
        return false;
    if (name)
        snprintf(input->key, sizeof input->key, "%s", name);
    else if (character < ' ')
        snprintf(input->key, sizeof input->key, "Ctrl-%c", (char)('@' + character));
    else
        text_encode(character, input->key);
    return true;
}

bool keyboard_read(struct input *input) {
    for (;;) {
        wint_t code = 0;
        int status = get_wch(&code);
        if (status == ERR)
            return false;
        *input = (struct input){.kind = INPUT_KEY};
        bool is_mouse = status == KEY_CODE_YES && code == KEY_MOUSE_REPORT;
        if (is_mouse                 ? read_mouse_report(input)
            : status == KEY_CODE_YES ? name_special_key((int)code, input)
                                     : name_character(code, input))
            return true;
    }
}
