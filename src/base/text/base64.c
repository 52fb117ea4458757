#include "base/text/base64.h"

void base64_add(buffer *text, const void *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = bytes;
    for (size_t start = 0; start < size; start += 3) {
        size_t count = SMALLER(size - start, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)in[start + i] << (16 - 8 * i);
        char out[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++)
            out[i] = digits[group >> (18 - 6 * i) & 63];
        buffer_add_bytes(text, out, sizeof out);
    }
}
