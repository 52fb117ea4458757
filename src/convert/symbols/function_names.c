#include "convert/symbols/function_names.h"

#include "base/files/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool is_function_excluded(const struct filter_file *filter, const struct source_line *function) {
    if (!filter)
        return false;
    char *name = readable_name(function->function);
    bool is_excluded = filter_file_excludes(filter, name, function->function, function->file);
    free(name);
    return is_excluded;
}

static byte_array find_exclusions(const struct filter_file *filter, const char *module) {
    static const uint64_t highest_address = UINT32_MAX; /* The converter sees to any beyond. */
    byte_array bits = {0};
    struct module_file file = {.path = string_copy(module)};
    array_each(symbol, functions_in(&file)) {
        /* Finding the files takes far longer than the rest. */
        struct source_line function = filter->file_rules.count > 0
                                          ? *function_at(&file, symbol->address)
                                          : (struct source_line){symbol->name, (char[]){""}, 0};
        if (symbol->address > highest_address || !is_function_excluded(filter, &function))
            continue;
        while (bits.count <= symbol->address / 8)
            array_push(&bits, 0);
        bits.items[symbol->address / 8] |= (uint8_t)(1 << symbol->address % 8);
    }
    symbols_free(file.symbols);
    free(file.path);
    return bits;
}

static bool write_table(const char *filter_path, const char *module, const char *table_path,
                        struct error *error) {
    struct filter_file *filter = filter_file_read(filter_path, error);
    struct output output;
    bool success = filter && output_open(&output, table_path, error);
    if (success) {
        byte_array bits = find_exclusions(filter, module);
        if (bits.count > 0)
            fwrite(bits.items, 1, bits.count, output.stream);
        array_free(&bits);
        success = output_finish(&output, error);
    }
    filter_file_free(filter);
    return success;
}

bool write_exclusions(const char *filter_path, const char *module, const char *table_path,
                      struct error *error) {
    /* Of the ranks that ask at once, one does the work. Without locks all do, to the same end. */
    int lock = open(filter_path, O_RDWR | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool success =
        access(table_path, R_OK) == 0 || write_table(filter_path, module, table_path, error);
    if (lock >= 0)
        close(lock);
    return success;
}
