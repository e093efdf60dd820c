/* cmocka, with the headers that it needs before it. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A failed assertion never returns, but cmocka does not declare that. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#define fail() abort()
#endif

#endif
