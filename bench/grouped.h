/* Whole numbers for people: "1,234,567". */
#pragma once

#include <stdint.h>

enum {
    GROUPED_BYTES = 32
};

static inline const char *grouped(uint64_t number, char text[GROUPED_BYTES])
{
    char *at = text + GROUPED_BYTES;
    *--at = '\0';
    for (int digits = 0; number || !digits; digits++, number /= 10) {
        if (digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + number % 10);
    }
    return at;
}

/* It lasts until the end of the block. */
#define GROUPED(number) grouped((uint64_t)(number), (char[GROUPED_BYTES]){0})
