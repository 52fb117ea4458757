/* Detects damage to stored bytes, at the speed of memory. It is no defence against forgery. */
#ifndef TVIEW_BASE_CHECKSUM_H
#define TVIEW_BASE_CHECKSUM_H

#include "base/common.h"

enum { CHECKSUM_BLOCK = 64 };

/* `size` is a multiple of CHECKSUM_BLOCK. */
uint64_t checksum_of(const uint8_t *bytes, size_t size);

/* Continues a sum, which starts at 0, over any number of bytes. The result depends on how the bytes
 * are divided among the calls. */
uint64_t checksum_add(uint64_t sum, const uint8_t *bytes, size_t size);

#endif
