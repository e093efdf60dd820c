/* What both fuzzers stand on. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <framegraph/check.h>
#include <framegraph/null.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Refuses large blocks, so that a huge size ends in an error and not in the fuzzer's own limit. */
extern const fg_allocator modest_allocator;

/* Aborts on an error with no message, and on a fault that the plan checker found. */
void judge_error(const fg_error *error, void *user);

#endif
