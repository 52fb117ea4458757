#define NCURSES_WIDECHAR 1
#include "tui/keyboard.h"

#include "base/clock.h"
#include "base/text/text.h"
#include "tui/answers.h"
#include "tui/terminal.h"

#include <curses.h>
#include <poll.h>
#include <string.h>

enum { KEY_MOUSE_REPORT = KEY_MAX + 1, KEY_OLD_MOUSE_REPORT, ESCAPE = 27, DELETE = 127 };
enum { REPORT_TIMEOUT_MS = 500, DOUBLE_CLICK_MS = 400 };
enum { MOUSE_BUTTON_BITS = 3, MOUSE_SHIFT = 4, MOUSE_MOVED = 32, MOUSE_WHEEL = 64 };
enum { NO_BUTTON = 3, MOUSE_EXTRA_BUTTON = 128, OLD_REPORT_OFFSET = 32 };

static struct {
    /* The escape sequence being read, after its ESC. The rest may come in any later packet. */
    char sequence[128];
    size_t length;
    bool string_is_ending; /* After the ESC of its terminator. */
    struct input last_press;
    int64_t last_press_ms;
} keyboard;

/* Each key has the sequences that terminals send for it, whatever terminfo says. */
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
    {KEY_OLD_MOUSE_REPORT, "", {"\033[M"}},
};

void keyboard_start(void) {
    for (size_t key = 0; key < COUNT_OF(special_keys); key++)
        for (size_t i = 0;
             i < COUNT_OF(special_keys[key].sequences) && special_keys[key].sequences[i]; i++)
            define_key(special_keys[key].sequences[i], special_keys[key].code);
}

static int next_byte_within(int milliseconds) {
    timeout(milliseconds);
    int byte = getch();
    nodelay(stdscr, TRUE);
    return byte;
}

static void note_press(struct input *input) {
    const struct input *last = &keyboard.last_press;
    input->is_double = !last->is_double && last->column == input->column &&
                       last->row == input->row &&
                       now_ms() - keyboard.last_press_ms <= DOUBLE_CLICK_MS;
    keyboard.last_press = *input;
    keyboard.last_press_ms = now_ms();
}

/* The column and the row count from 1. */
static bool name_mouse_event(int code, int column, int row, bool is_release, struct input *input) {
    static const enum input_kind wheels[] = {INPUT_WHEEL_UP, INPUT_WHEEL_DOWN, INPUT_WHEEL_LEFT,
                                             INPUT_WHEEL_RIGHT};
    int button = code & MOUSE_BUTTON_BITS;
    *input = (struct input){.column = column - 1, .row = row - 1};
    if (code & MOUSE_EXTRA_BUTTON || (code & MOUSE_WHEEL && (is_release || code & MOUSE_MOVED)))
        return false;
    if (code & MOUSE_WHEEL)
        input->kind = wheels[code & MOUSE_SHIFT ? button | 2 : button];
    else if (code & MOUSE_MOVED)
        input->kind = button == NO_BUTTON ? INPUT_HOVER : INPUT_DRAG;
    else if (is_release || button == NO_BUTTON)
        input->kind = INPUT_RELEASE;
    else
        input->kind = button == 0 ? INPUT_PRESS : INPUT_GRAB;
    if (input->kind == INPUT_PRESS)
        note_press(input);
    return true;
}

/* CODE;COLUMN;ROW, then M for a press or m for a release. */
static bool parse_mouse_report(const char *text, struct input *input) {
    int numbers[3] = {0};
    size_t field = 0;
    for (;; text++) {
        if (*text == ';' && field < 2)
            field++;
        else if (*text >= '0' && *text <= '9' && numbers[field] < 10000)
            numbers[field] = numbers[field] * 10 + *text - '0';
        else
            break;
    }
    return (*text == 'M' || *text == 'm') && field == 2 &&
           name_mouse_event(numbers[0], numbers[1], numbers[2], *text == 'm', input);
}

/* Reads the three-byte report of a terminal without SGR mouse mode, such as screen before 4.7. */
static bool read_old_mouse_report(struct input *input) {
    int numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = next_byte_within(REPORT_TIMEOUT_MS) - OLD_REPORT_OFFSET;
    return numbers[0] >= 0 && numbers[1] > 0 && numbers[2] > 0 &&
           name_mouse_event(numbers[0], numbers[1], numbers[2], false, input);
}

static void start_sequence(const char *start) {
    keyboard.length = (size_t)snprintf(keyboard.sequence, sizeof keyboard.sequence, "%s", start);
    keyboard.string_is_ending = false;
}

/* Returns true if the sequence is an input. Others are swallowed, so that no letter runs a
 * command. */
static bool end_sequence(struct input *input) {
    keyboard.length = 0;
    if (strncmp(keyboard.sequence, "[<", 2) == 0)
        return parse_mouse_report(keyboard.sequence + 2, input);
    if (strcmp(keyboard.sequence, "[M") == 0)
        return read_old_mouse_report(input);
    answers_take(keyboard.sequence);
    return false;
}

/* A control sequence ends with its first letter, and a string with BEL or with ESC and a backslash.
 */
static bool continue_sequence(uint32_t character, struct input *input) {
    bool is_string = keyboard.sequence[0] != '[';
    if (is_string && (character == '\a' || keyboard.string_is_ending))
        return end_sequence(input);
    if (is_string && character == ESCAPE) {
        keyboard.string_is_ending = true;
    } else if (character < ' ' || character >= DELETE ||
               keyboard.length + 1 == sizeof keyboard.sequence) {
        keyboard.length = 0;
        unget_wch((wchar_t)character);
    } else {
        keyboard.sequence[keyboard.length++] = (char)character;
        keyboard.sequence[keyboard.length] = '\0';
        if (!is_string && character >= '@')
            return end_sequence(input);
    }
    return false;
}

/* Whether an ESC begins a sequence, and is not the key. While an answer is due, even its first two
 * bytes may come far apart. */
static bool escape_starts_sequence(void) {
    int first = next_byte_within(answers_due_ms());
    bool may_be_string = first == ']' || first == '_';
    int second = may_be_string ? next_byte_within(answers_due_ms()) : ERR;
    if (second != ERR)
        ungetch(second);
    if (first == '[' || (may_be_string && second == (first == ']' ? '1' : 'G'))) {
        start_sequence((char[]){(char)first, '\0'});
        return true;
    }
    if (first != ERR)
        ungetch(first);
    return false;
}

static bool name_special_key(int code, struct input *input) {
    for (size_t key = 0; key < COUNT_OF(special_keys); key++)
        if (special_keys[key].code == code)
            snprintf(input->key, sizeof input->key, "%s", special_keys[key].name);
    if (code >= KEY_F(1) && code <= KEY_F(12))
        snprintf(input->key, sizeof input->key, "F%d", code - KEY_F(0));
    return input->key[0] != '\0';
}

static bool name_character(uint32_t character, struct input *input) {
    const char *name = character == '\r' || character == '\n'     ? "Enter"
                       : character == '\t'                        ? "Tab"
                       : character == ' '                         ? "Space"
                       : character == ESCAPE                      ? "Escape"
                       : character == '\b' || character == DELETE ? "Backspace"
                                                                  : NULL;
    if (character == ESCAPE && escape_starts_sequence())
        return false;
    if (name)
        snprintf(input->key, sizeof input->key, "%s", name);
    else if (character < ' ')
        snprintf(input->key, sizeof input->key, "Ctrl-%c", (char)('@' + character));
    else
        text_encode(character, input->key);
    return true;
}

/* Reads a character, or a sequence that ncurses knows. Returns false if there is none. */
static bool read_piece(struct input *input, bool *is_input) {
    wint_t code = 0;
    int status = get_wch(&code);
    *input = (struct input){.kind = INPUT_KEY};
    *is_input = false;
    if (status == ERR)
        return false;
    if (status != KEY_CODE_YES)
        *is_input =
            keyboard.length > 0 ? continue_sequence(code, input) : name_character(code, input);
    else if (code == KEY_MOUSE_REPORT)
        start_sequence("[<");
    else if (code == KEY_OLD_MOUSE_REPORT)
        *is_input = read_old_mouse_report(input);
    else
        *is_input = name_special_key((int)code, input);
    return true;
}

bool keyboard_read(struct input *input) {
    for (bool is_input; read_piece(input, &is_input);)
        if (is_input)
            return true;
    return false;
}

/* Stops at the last answer's last byte, so that what is typed after that is kept. */
void keyboard_await_answers(void) {
    struct pollfd source = {terminal_input_descriptor(), POLLIN, 0};
    while (answers_due_ms() > 0 && !(source.revents & ~POLLIN))
        if (!read_piece(&(struct input){0}, &(bool){false}))
            poll(&source, 1, answers_due_ms());
}

void keyboard_drain(void) {
    terminal_stop_mouse();
    ask_for_receipt();
    keyboard_await_answers();
}
