/* Reads and writes the arguments that several commands share. */
#ifndef TVIEW_APP_COMMANDS_ARGUMENTS_H
#define TVIEW_APP_COMMANDS_ARGUMENTS_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/definitions.h"
#include "render/view.h"

bool is_word(const char *arguments, const char *word);

/* Copies the text into a field of the view, or empties the field if the text is `off`. */
void set_or_clear(char *field, size_t size, const char *text);

/* The new state of a switch: as the argument says, or without one the opposite of `now`. */
bool switch_value(const char *arguments, bool now);

/* The place of a word among a command's choices; see TAKES_CHOICE. */
bool find_choice(const char *usage, const char *word, size_t *place, struct error *error);

/* Lists the choices in a usage. The caller frees the list. */
string_list choices_in(const char *usage);

/* What an id in a set stands for. All three are typed as RANK or RANK.LANE. */
enum id_kind { IDS_OF_LANES, IDS_OF_RANKS, IDS_OF_NODES };

uint32_t id_of_lane(const struct definitions *definitions, enum id_kind kind, uint32_t lane);

/* `0,2.1`, `0-3`, `all`, `all,^3` or `none`. Without definitions, it checks the spelling alone. */
bool parse_id_set(const struct definitions *definitions, enum id_kind kind, const char *text,
                  struct id_set *set, struct error *error);
void format_id_set(const struct definitions *definitions, enum id_kind kind,
                   const struct id_set *set, buffer *text);

/* Reads a set of lanes, or `auto` with exceptions: `auto,0,^2.1` opens one lane and closes one. */
bool parse_expansion(const struct definitions *definitions, const char *text,
                     struct expansion *expansion, struct error *error);
void format_expansion(const struct definitions *definitions, const struct expansion *expansion,
                      buffer *text);

/* Reads N or N:M. The second number is 0 if it is left out. */
bool parse_numbers(const char *text, uint32_t numbers[2], struct error *error);

/* Takes one pair of quotes off. The caller frees the result. */
char *unquoted(const char *text, size_t length);

#endif
