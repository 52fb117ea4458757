/* The calls of stdio. glibc's own reads and writes cannot be interposed, so these count the bytes
 * that pass between the program and a stream, and the time includes formatting. */
#include "record/io/io.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
static int descriptor_of(FILE *stream) {
    int saved = errno;
    int descriptor = stream ? fileno_unlocked(stream) : -1;
    errno = saved;
    return descriptor;
}

/* The buffer's pointers are part of glibc's ABI, since its getc_unlocked and putc_unlocked are
 * macros. */
static ptrdiff_t left_to_read(const FILE *stream) {
    return stream->_IO_read_end - stream->_IO_read_ptr;
}

static ptrdiff_t room_to_write(const FILE *stream) {
    return stream->_IO_write_end - stream->_IO_write_ptr;
}

/* std::cin flushes std::cout before each read, mostly with nothing to write. */
static ptrdiff_t is_drained(const FILE *stream) {
    return stream->_mode <= 0 && stream->_IO_write_ptr == stream->_IO_write_base &&
           left_to_read(stream) == 0;
}

/* What ungetc has given back was counted when it was first read. std::cin does that to each byte.
 */
static volatile struct given_back {
    uint32_t handle;
    uint32_t bytes;
} given_back[256];

static volatile struct given_back *given_back_to(uint32_t handle) {
    return &given_back[handle % COUNT_OF(given_back)];
}

static inline int64_t new_bytes(enum io_function function, uint32_t handle, int64_t bytes) {
    if (function != CALL_fgetc && function != CALL_fread && function != CALL_fgets &&
        function != CALL_getline && function != CALL_fscanf && function != CALL_scanf)
        return bytes;
    volatile struct given_back *given = given_back_to(handle);
    int64_t old = given->bytes;
    if (old == 0 || bytes <= 0 || given->handle != handle)
        return bytes;
    given->bytes = (uint32_t)LARGER(old - bytes, 0);
    return LARGER(bytes - old, 0);
}

WRAP(int, ungetc, int letter, FILE *stream) {
    int result = next_ungetc()(letter, stream);
    uint32_t handle = result == EOF ? 0 : known_handle(stream->_fileno);
    if (handle) {
        volatile struct given_back *given = given_back_to(handle);
        given->bytes = given->handle == handle ? given->bytes + 1 : 1;
        given->handle = handle;
    }
    return result;
}

/* The body of a wrapper. `bytes` may use the `result` of `real`. */
#define TRANSFER(type, shown, stream, real, bytes)                                                 \
    struct io_call call = IO_CALL(shown);                                                          \
    call.handle = handle_of(descriptor_of(stream), call.site);                                     \
    begin_io(&call);                                                                               \
    type result = real;                                                                            \
    end_io(&call, call.handle ? new_bytes(CALL_##shown, call.handle, (int64_t)(bytes)) : 0)

/* Asking fileno is slow, but a stream in memory may have a 0 in place of a descriptor. */
static inline uint32_t handle_of_copy(FILE *stream, uint64_t site) {
    int descriptor =
        stream->_fileno > 0 || stream == stdin ? stream->_fileno : descriptor_of(stream);
    uint32_t handle = known_handle(descriptor);
    return handle ? handle : handle_of(descriptor, site);
}

/* For a call that moves at most `size` bytes. If the buffer can serve it, it is not timed. */
#define WRAP_SIZED(type, name, shown, stream, size, buffered, bytes, arguments, ...)               \
    WRAP(type, name, __VA_ARGS__) {                                                                \
        if (LIKELY((stream) && buffered(stream) > 0 &&                                             \
                   (size_t)buffered(stream) >= (size_t)(size))) {                                  \
            type result = next_##name() arguments;                                                 \
            uint32_t handle = handle_of_copy(stream, RETURN_ADDRESS);                              \
            if (handle)                                                                            \
                count_copy(CALL_##shown, RETURN_ADDRESS, handle,                                   \
                           (uint64_t)new_bytes(CALL_##shown, handle, (int64_t)(bytes)));           \
            return result;                                                                         \
        }                                                                                          \
        TRANSFER(type, shown, stream, next_##name() arguments, bytes);                             \
        return result;                                                                             \
    }

#define WRAP_PUT(name, stream, arguments, ...)                                                     \
    WRAP_SIZED(int, name, fputc, stream, 1, room_to_write, result != EOF, arguments, __VA_ARGS__)

#define WRAP_GET(name, stream, arguments, ...)                                                     \
    WRAP_SIZED(int, name, fgetc, stream, 1, left_to_read, result != EOF, arguments, __VA_ARGS__)

#define WRAP_BLOCK(name, shown, buffered, arguments, ...)                                          \
    WRAP_SIZED(size_t, name, shown, stream, size *count, buffered, size *result, arguments,        \
               __VA_ARGS__, size_t size, size_t count, FILE *stream)

#define WRAP_TIMED(type, name, shown, stream, bytes, arguments, ...)                               \
    WRAP(type, name, __VA_ARGS__) {                                                                \
        TRANSFER(type, shown, stream, next_##name() arguments, bytes);                             \
        return result;                                                                             \
    }

/* Each of these has a twin that ends in _unlocked. */
#define WRAP_TWINS(suffix)                                                                         \
    WRAP_PUT(fputc##suffix, stream, (letter, stream), int letter, FILE *stream)                    \
    WRAP_PUT(putc##suffix, stream, (letter, stream), int letter, FILE *stream)                     \
    WRAP_PUT(putchar##suffix, stdout, (letter), int letter)                                        \
    WRAP_GET(fgetc##suffix, stream, (stream), FILE *stream)                                        \
    WRAP_GET(getc##suffix, stream, (stream), FILE *stream)                                         \
    WRAP_GET(getchar##suffix, stdin, (), void)                                                     \
    WRAP_BLOCK(fwrite##suffix, fwrite, room_to_write, (from, size, count, stream),                 \
               const void *from)                                                                   \
    WRAP_BLOCK(fread##suffix, fread, left_to_read, (to, size, count, stream), void *to)            \
    WRAP_BLOCK(__fread##suffix##_chk, fread, left_to_read, (to, room, size, count, stream),        \
               void *to, size_t room)                                                              \
    WRAP_SIZED(int, fputs##suffix, fputs, stream, strlen(text), room_to_write,                     \
               result < 0 ? 0 : strlen(text), (text, stream), const char *text, FILE *stream)      \
    WRAP_SIZED(char *, fgets##suffix, fgets, stream, size, left_to_read,                           \
               result ? strlen(result) : 0, (to, size, stream), char *to, int size, FILE *stream)  \
    WRAP_SIZED(char *, __fgets##suffix##_chk, fgets, stream, size, left_to_read,                   \
               result ? strlen(result) : 0, (to, room, size, stream), char *to, size_t room,       \
               int size, FILE *stream)                                                             \
    WRAP_SIZED(int, fflush##suffix, fflush, stream, 1, is_drained, 0, (stream), FILE *stream)

WRAP_TWINS()
WRAP_TWINS(_unlocked)

/* What putc and getc were before glibc 2.28. */
WRAP_PUT(_IO_putc, stream, (letter, stream), int letter, FILE *stream)
WRAP_GET(_IO_getc, stream, (stream), FILE *stream)

WRAP_SIZED(int, puts, puts, stdout, strlen(text) + 1, room_to_write,
           result < 0 ? 0 : strlen(text) + 1, (text), const char *text)
WRAP_TIMED(ssize_t, getline, getline, stream, result, (line, room, stream), char **line,
           size_t *room, FILE *stream)
WRAP_TIMED(ssize_t, getdelim, getline, stream, result, (line, room, end, stream), char **line,
           size_t *room, int end, FILE *stream)
WRAP_TIMED(ssize_t, __getdelim, getline, stream, result, (line, room, end, stream), char **line,
           size_t *room, int end, FILE *stream)
WRAP_TIMED(int, fseek, fseek, stream, 0, (stream, offset, from), FILE *stream, long offset,
           int from)
WRAP_TIMED(int, fseeko, fseek, stream, 0, (stream, offset, from), FILE *stream, long offset,
           int from)
WRAP_TIMED(int, fseeko64, fseek, stream, 0, (stream, offset, from), FILE *stream, off64_t offset,
           int from)

/* scanf does not say how much it has read. This is exact unless one call takes a whole buffer. */
struct read_position {
    ptrdiff_t taken;
    ptrdiff_t left;
};

static struct read_position position_in(const FILE *stream) {
    return (struct read_position){stream->_IO_read_ptr - stream->_IO_read_base,
                                  left_to_read(stream)};
}

static ptrdiff_t read_since(struct read_position before, const FILE *stream) {
    ptrdiff_t taken = position_in(stream).taken;
    return taken < before.taken || before.left == 0 ? before.left + taken : taken - before.taken;
}

#define PRINT(shown, stream, real) TRANSFER(int, shown, stream, real, result)
#define SCAN(shown, stream, real)                                                                  \
    struct read_position before = position_in(stream);                                             \
    TRANSFER(int, shown, stream, real, read_since(before, stream))

/* A function that takes a va_list, and the variadic one that goes through it. */
#define WRAP_FORMATTED(action, name, with_list, shown, stream, arguments, ...)                     \
    WRAP(int, with_list, __VA_ARGS__, va_list rest) {                                              \
        action(shown, stream, next_##with_list() arguments);                                       \
        return result;                                                                             \
    }                                                                                              \
    EXPORTED int wrap_##name(__VA_ARGS__, ...) __asm__(#name);                                     \
    int wrap_##name(__VA_ARGS__, ...) {                                                            \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        action(shown, stream, next_##with_list() arguments);                                       \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_FORMATTED(PRINT, fprintf, vfprintf, fprintf, stream, (stream, format, rest), FILE *stream,
               const char *format)
WRAP_FORMATTED(PRINT, __fprintf_chk, __vfprintf_chk, fprintf, stream, (stream, level, format, rest),
               FILE *stream, int level, const char *format)
WRAP_FORMATTED(PRINT, printf, vprintf, printf, stdout, (format, rest), const char *format)
WRAP_FORMATTED(PRINT, __printf_chk, __vprintf_chk, printf, stdout, (level, format, rest), int level,
               const char *format)

/* Each edition of C has its own. */
#define WRAP_SCANS(prefix)                                                                         \
    WRAP_FORMATTED(SCAN, prefix##fscanf, prefix##vfscanf, fscanf, stream, (stream, format, rest),  \
                   FILE *stream, const char *format)                                               \
    WRAP_FORMATTED(SCAN, prefix##scanf, prefix##vscanf, scanf, stdin, (format, rest),              \
                   const char *format)

WRAP_SCANS()
WRAP_SCANS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
WRAP_SCANS(__isoc23_)
#endif

/* `replaced` is a stream that the call closes, or NULL. */
#define WRAP_OPEN(name, replaced, arguments, ...)                                                  \
    WRAP(FILE *, name, __VA_ARGS__) {                                                              \
        struct io_call call = IO_CALL(fopen);                                                      \
        close_handle(descriptor_of(replaced), call.site);                                          \
        call.begin = record_now();                                                                 \
        FILE *opened = next_##name() arguments;                                                    \
        end_open(&call, descriptor_of(opened));                                                    \
        return opened;                                                                             \
    }

WRAP_OPEN(fopen, NULL, (path, mode), const char *path, const char *mode)
WRAP_OPEN(fopen64, NULL, (path, mode), const char *path, const char *mode)
WRAP_OPEN(freopen, stream, (path, mode, stream), const char *path, const char *mode, FILE *stream)
WRAP_OPEN(freopen64, stream, (path, mode, stream), const char *path, const char *mode, FILE *stream)

WRAP(int, fclose, FILE *stream) {
    struct io_call call = IO_CALL(fclose);
    call.handle = close_handle(descriptor_of(stream), call.site);
    size_t pending = call.handle ? __fpending(stream) : 0;
    begin_io(&call);
    int result = next_fclose()(stream);
    end_io(&call, (int64_t)pending);
    return result;
}

WRAP(int, pclose, FILE *stream) {
    close_handle(descriptor_of(stream), RETURN_ADDRESS);
    return next_pclose()(stream);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
