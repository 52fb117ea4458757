#include "otf2/archive/definition_file.h"

#include "base/files/mapping_guard.h"
#include "otf2/archive/mappings.h"
#include "otf2/events/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RECORD_STRING = 10, RECORD_GROUP = 18 };

enum ending { GOES_ON, ENDS_WELL, ENDS_CUT, ENDS_CORRUPT, ENDS_IN_LONG_NAME, ENDS_IN_TOO_MANY };

struct walk {
    const uint8_t *file;
    size_t size;
    size_t sound_size;
    size_t records;
};

static enum ending check_record(uint8_t id, struct bytes payload) {
    if (id == RECORD_STRING) {
        bytes_c32(&payload);
        size_t length = strnlen((const char *)payload.next, bytes_left(&payload));
        if (length == bytes_left(&payload))
            return ENDS_CORRUPT;
        if (length > LONGEST_NAME)
            return ENDS_IN_LONG_NAME;
    } else if (id == RECORD_GROUP) {
        bytes_c32(&payload); /* Its id, name and type. */
        bytes_c32(&payload);
        bytes_u8(&payload);
        uint32_t members = bytes_c32(&payload);
        if (members > bytes_left(&payload))
            return ENDS_CORRUPT;
    }
    return bytes_failed(&payload) ? ENDS_CORRUPT : GOES_ON;
}

static enum ending walk_chunk(struct walk *walk, struct bytes *records) {
    for (uint8_t id; !bytes_failed(records) && (id = bytes_u8(records)) != MARK_END_OF_CHUNK;) {
        if (id == MARK_END_OF_FILE)
            return ENDS_WELL;
        struct bytes payload = bytes_payload(records);
        if (bytes_failed(records))
            break;
        enum ending ending =
            ++walk->records > MOST_DEFINITIONS ? ENDS_IN_TOO_MANY : check_record(id, payload);
        if (ending != GOES_ON)
            return ending;
        walk->sound_size = (size_t)(records->next - walk->file);
    }
    if (!bytes_failed(records))
        return GOES_ON;
    return records->fault == BYTES_EXHAUSTED ? ENDS_CUT : ENDS_CORRUPT;
}

/* Follows the records' lengths to the end. Looking at the last bytes is not enough, since many
 * records end with the same bytes as a file. */
static enum ending walk_to_end(struct walk *walk) {
    for (size_t start = 0; start < walk->size;) {
        struct bytes records = chunk_open(walk->file, walk->size, start, walk->size).records;
        enum ending ending = walk_chunk(walk, &records);
        if (ending != GOES_ON)
            return ending;
        start = (size_t)(records.next - walk->file);
        while (start < walk->size && walk->file[start] == MARK_END_OF_CHUNK)
            start++;
    }
    return ENDS_CUT;
}

static enum file_state judge(const char *path, enum ending ending, const struct walk *walk,
                             struct error *error) {
    switch (ending) {
    case ENDS_WELL:
        return FILE_INTACT;
    case ENDS_IN_LONG_NAME:
        fail(error, "%s: a name is longer than the limit of %d bytes", path, LONGEST_NAME);
        return FILE_PAST_LIMIT;
    case ENDS_IN_TOO_MANY:
        fail(error, "%s: there are more definitions than the limit of %d", path, MOST_DEFINITIONS);
        return FILE_PAST_LIMIT;
    case ENDS_CORRUPT:
        fail(error, "%s: corrupt record at byte %zu", path, walk->sound_size);
        return FILE_DAMAGED;
    default:
        fail(error, "%s: the file is cut off after %zu bytes", path, walk->size);
        return FILE_DAMAGED;
    }
}

enum file_state examine_definition_file(const char *path, size_t *sound_size, struct error *error) {
    *sound_size = 0;
    struct stat status;
    int file = open_regular_file(AT_FDCWD, path, &status);
    size_t size = (size_t)status.st_size;
    void *content = file >= 0 && size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    int failure = errno;
    if (file >= 0)
        close(file);
    if (file < 0 || content == MAP_FAILED) {
        fail(error, "%s: %s", path, strerror(failure));
        return file < 0 ? FILE_DAMAGED : FILE_PAST_LIMIT;
    }
    struct walk walk = {.file = content, .size = size};
    if (!content)
        return judge(path, ENDS_CUT, &walk, error);
    atomic_bool was_cut = false;
    struct mapping_guard *guard = mapping_guard_new(content, size, &was_cut);
    enum ending ending = walk_to_end(&walk);
    mapping_guard_free(guard);
    *sound_size = walk.sound_size;
    return judge(path, ending, &walk, error);
}

bool check_file_is_intact(const char *path, struct error *error) {
    size_t sound_size = 0;
    return examine_definition_file(path, &sound_size, error) == FILE_INTACT;
}
