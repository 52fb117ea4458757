/* cmocka, with checks that say where in a large input they failed. */
#ifndef TVIEW_TESTS_CHECK_H
#define TVIEW_TESTS_CHECK_H

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#undef fail /* base/error.h has a function of that name. */

/* Names the input at hand, such as a seed or a file, for the failures that follow. */
void check_context(const char *format, ...) PRINTF_LIKE(1);

_Noreturn void check_failed(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
void check_equal_at(const char *file, int line, const char *what, uint64_t actual, uint64_t wanted);
void check_contains_at(const char *file, int line, const char *text, const char *part);

#define check(condition)                                                                           \
    ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, "%s is false", #condition))
#define check_equal(actual, wanted)                                                                \
    check_equal_at(__FILE__, __LINE__, #actual, (uint64_t)(actual), (uint64_t)(wanted))
#define check_contains(text, part) check_contains_at(__FILE__, __LINE__, text, part)

/* Declares a test that needs no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
