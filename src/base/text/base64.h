/* Base64, as terminal protocols want their payloads. */
#ifndef TVIEW_BASE_TEXT_BASE64_H
#define TVIEW_BASE_TEXT_BASE64_H

#include "base/buffer.h"

void base64_add(buffer *text, const void *bytes, size_t size);

#endif
