#include "otf2/write/task_names.h"

#include "otf2/events/layouts.h"

enum { LEGACY_CREATE = 28, LEGACY_SWITCH = 29, TASK_CREATE = 59, TASK_SWITCH = 60 };
enum { GENERATION_FIELD = 2 };

struct task_name task_name_of(const struct record *task_switch) {
    struct task_name name = {.is_legacy = task_switch->id == LEGACY_SWITCH};
    for (size_t i = 0; i < SMALLER(task_switch->fields.count, COUNT_OF(name.fields)); i++)
        name.fields[i] = task_switch->fields.items[i];
    return name;
}

struct task_name implicit_task_name(struct task_name other) {
    if (other.is_legacy)
        other.fields[0] = UINT64_MAX; /* Nobody creates that. */
    else
        other.fields[GENERATION_FIELD] = 0;
    return other;
}

static struct record record_naming(uint8_t id, const struct task_name *name) {
    struct record record = {.id = id, .name = layouts[id].name};
    for (size_t i = 0; i < (name->is_legacy ? 1 : COUNT_OF(name->fields)); i++)
        array_push(&record.fields, name->fields[i]);
    return record;
}

struct record record_task_create(const struct task_name *name) {
    return record_naming(name->is_legacy ? LEGACY_CREATE : TASK_CREATE, name);
}

struct record record_task_switch(const struct task_name *name) {
    return record_naming(name->is_legacy ? LEGACY_SWITCH : TASK_SWITCH, name);
}
