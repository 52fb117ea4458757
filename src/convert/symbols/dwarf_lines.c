/* libdw's own lookups do not serve here. dwarf_addrdie needs .debug_aranges, which clang omits, and
 * dwarf_getscopes walks a whole unit for each address. So units and functions are indexed. */
#include "convert/symbols/dwarf_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { DEEPEST_NESTING = 256 };

/* Addresses that belong to a unit or a function, which `owner` numbers. */
struct code_range {
    uint64_t first;
    uint64_t end;
    size_t owner;
};

typedef ARRAY(struct code_range) code_ranges;

struct unit {
    Dwarf_Die die;
    Dwarf_Die tree; /* With -gsplit-dwarf, the functions are in another file. */
    bool is_indexed;
    ARRAY(Dwarf_Die) functions;
    code_ranges ranges;
};

struct dwarf_lines {
    Dwarf *dwarf;
    ARRAY(struct unit) units;
    code_ranges ranges;
};

/* Returns whether the entry has code. What the linker has discarded lies at address 0. */
static bool add_ranges(code_ranges *ranges, Dwarf_Die *die, size_t owner) {
    size_t before = ranges->count;
    Dwarf_Addr base, first, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &first, &end)) > 0;)
        if (first > 0 && first < end)
            array_push(ranges, (struct code_range){first, end, owner});
    return ranges->count > before;
}

static int compare_ranges(const void *left, const void *right) {
    const struct code_range *a = left;
    const struct code_range *b = right;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(b->owner, a->owner);
}

/* Units that share an inline function all claim its code. The linker kept the first one's. */
static const struct code_range *range_at(const code_ranges *ranges, uint64_t address) {
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].first <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

struct dwarf_lines *dwarf_lines_open(Elf *module, Elf *debug_file) {
    struct dwarf_lines *lines = memory_new(1, sizeof *lines);
    lines->dwarf = module ? dwarf_begin_elf(module, DWARF_C_READ, NULL) : NULL;
    if (!lines->dwarf && debug_file)
        lines->dwarf = dwarf_begin_elf(debug_file, DWARF_C_READ, NULL);
    struct unit unit = {0};
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(lines->dwarf, at, &at, NULL, NULL, &unit.die, NULL) == 0;)
        if (add_ranges(&lines->ranges, &unit.die, lines->units.count))
            array_push(&lines->units, unit);
    array_sort(&lines->ranges, compare_ranges);
    return lines;
}

void dwarf_lines_close(struct dwarf_lines *lines) {
    if (!lines)
        return;
    array_each(unit, &lines->units) {
        array_free(&unit->functions);
        array_free(&unit->ranges);
    }
    array_free(&lines->units);
    array_free(&lines->ranges);
    dwarf_end(lines->dwarf);
    free(lines);
}

/* A function may stand anywhere: in a namespace, a module, a local class or another function. */
static void add_functions(struct unit *unit, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram &&
            add_ranges(&unit->ranges, &die, unit->functions.count))
            array_push(&unit->functions, die);
        if (depth < DEEPEST_NESTING && dwarf_haschildren(&die) > 0)
            add_functions(unit, &die, depth + 1);
    }
}

static Dwarf_Die *function_in(struct unit *unit, uint64_t address) {
    if (!unit->is_indexed) {
        uint8_t type = 0;
        dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->tree, NULL, NULL, NULL);
        if (type != DW_UT_skeleton || !unit->tree.addr)
            unit->tree = unit->die;
        add_functions(unit, &unit->tree, 0);
        array_sort(&unit->ranges, compare_ranges);
        unit->is_indexed = true;
    }
    const struct code_range *range = range_at(&unit->ranges, address);
    return range ? &unit->functions.items[range->owner] : NULL;
}

/* NULL if neither the entry nor its declaration has it. */
static const char *text_of(Dwarf_Die *die, unsigned name) {
    return dwarf_formstring(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &(Dwarf_Attribute){0}), &number);
    return number;
}

static char *name_of(Dwarf_Die *function) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !name; i++)
        name = text_of(function, names[i]);
    return string_copy(name ? name : "");
}

/* libdw puts the compiler's folder only before the files that lie in it. */
static struct source_line line_in(struct unit *unit, char *function, const char *file,
                                  uint64_t line) {
    if (!file || line == 0)
        return (struct source_line){function, string_copy(""), 0};
    const char *folder = text_of(&unit->die, DW_AT_comp_dir);
    bool is_whole = *file == '/' || !folder ||
                    (strncmp(file, folder, strlen(folder)) == 0 && file[strlen(folder)] == '/');
    char *path = is_whole ? string_copy(file) : string_format("%s/%s", folder, file);
    /* -fdebug-prefix-map=FOLDER=. leaves these. */
    while (strncmp(path, "./", 2) == 0)
        memmove(path, path + 2, strlen(path + 2) + 1);
    return (struct source_line){function, path, (uint32_t)line};
}

/* Moves to the block or inlined call in `scope` that holds the address, if there is one. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&die, address) > 0) {
            *scope = die;
            return true;
        }
    }
    return false;
}

/* Adds each function with the line at which it calls the next, from the outermost in. */
static void add_lines(struct place *place, struct unit *unit, uint64_t address) {
    Dwarf_Die *function = function_in(unit, address);
    char *name = function ? name_of(function) : string_copy("");
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    for (Dwarf_Die scope = function ? *function : unit->die;
         function && enter_scope(&scope, address);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        const char *file = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
        array_push(&place->lines, line_in(unit, name, file, number_of(&scope, DW_AT_call_line)));
        name = name_of(&scope);
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    dwarf_lineno(row, &line);
    array_push(&place->lines, line_in(unit, name, dwarf_linesrc(row, NULL, NULL), (uint32_t)line));
}

struct place dwarf_place_at(struct dwarf_lines *lines, uint64_t address) {
    struct place place = {0};
    const struct code_range *range = range_at(&lines->ranges, address);
    if (range)
        add_lines(&place, &lines->units.items[range->owner], address);
    else
        array_push(&place.lines, line_in(NULL, string_copy(""), NULL, 0));
    for (size_t low = 0, high = place.lines.count - 1; low < high; low++, high--) {
        struct source_line outer = place.lines.items[low];
        place.lines.items[low] = place.lines.items[high];
        place.lines.items[high] = outer;
    }
    return place;
}
