/* A hash table with linear probing. */
#include "record/mpi/handles.h"

#include "record/mpi_records.h"

#include <pthread.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 64 };

static struct handle *slots;
static size_t capacity; /* 0 or a power of two. */
static size_t count;
static _Atomic uint64_t serials;
static bool is_shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void share_handles_among_threads(void) {
    is_shared = true;
}

void lock_handles(void) {
    if (is_shared)
        pthread_mutex_lock(&lock);
}

void unlock_handles(void) {
    if (is_shared)
        pthread_mutex_unlock(&lock);
}

uint64_t last_serial(void) {
    return atomic_load_explicit(&serials, memory_order_acquire);
}

uint64_t new_serials(uint64_t wanted) {
    if (is_shared)
        return atomic_fetch_add(&serials, wanted) + 1;
    uint64_t last = last_serial();
    atomic_store_explicit(&serials, last + wanted, memory_order_relaxed);
    return last + 1;
}

uint32_t new_object_number(void) {
    static atomic_uint next = FIRST_FREE_NUMBER;
    return next++;
}

static size_t home_of(uintptr_t key) {
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (capacity - 1);
}

static size_t after(size_t slot) {
    return (slot + 1) & (capacity - 1);
}

static bool insert(struct handle *handle) {
    size_t slot = home_of(handle->key);
    while (slots[slot].key && (is_shared || slots[slot].key != handle->key))
        slot = after(slot);
    if (LIKELY(!slots[slot].key)) {
        slots[slot] = *handle;
        count++;
        return false;
    }
    struct handle replaced = slots[slot];
    slots[slot] = *handle;
    *handle = replaced;
    return true;
}

static bool grow(void) {
    size_t old_capacity = capacity;
    size_t new_capacity = LARGER(2 * capacity, SMALLEST_CAPACITY);
    struct handle *old = slots;
    struct handle *larger = calloc(new_capacity, sizeof *larger);
    if (!larger)
        return false;
    slots = larger;
    capacity = new_capacity;
    count = 0;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key)
            insert(&old[i]);
    free(old);
    return true;
}

bool add_handle(struct handle *handle) {
    handle->serial = new_serials(1);
    lock_handles();
    bool replaces = handle->key && (2 * count < capacity || grow()) && insert(handle);
    unlock_handles();
    return replaces;
}

struct handle *find_handle(uintptr_t key, uint64_t serial) {
    if (count == 0)
        return NULL;
    struct handle *found = NULL;
    for (size_t slot = home_of(key); slots[slot].key; slot = after(slot)) {
        struct handle *handle = &slots[slot];
        if (handle->key == key && handle->serial <= serial &&
            (!found || handle->serial > found->serial))
            found = handle;
    }
    return found;
}

void remove_handle(struct handle *handle) {
    size_t hole = (size_t)(handle - slots);
    for (size_t slot = after(hole); slots[slot].key; slot = after(slot)) {
        size_t from_home = (slot - home_of(slots[slot].key)) & (capacity - 1);
        size_t from_hole = (slot - hole) & (capacity - 1);
        if (from_home >= from_hole) {
            slots[hole] = slots[slot];
            hole = slot;
        }
    }
    slots[hole].key = 0;
    count--;
}

static struct handle look_up(uintptr_t key, bool removes) {
    lock_handles();
    struct handle *found = find_handle(key, LATEST_SERIAL);
    struct handle copy;
    if (found)
        copy = *found;
    else
        memset(&copy, 0, sizeof copy);
    if (found && removes)
        remove_handle(found);
    unlock_handles();
    return copy;
}

struct handle copy_of_handle(uintptr_t key) {
    return look_up(key, false);
}

struct handle take_handle(uintptr_t key) {
    return look_up(key, true);
}
