#include "formats/decimal_text.h"

__extension__ typedef unsigned __int128 wide_uint;

enum {
    MAX_DIGITS = 39 /* of 2^127 */
};

char *decimal_write(char *out, const gpuc_decimal *decimal, int scale)
{
    wide_uint rest = (wide_uint)decimal->high << 64 | decimal->low;
    if (decimal->high < 0) {
        *out++ = '-';
        rest = -rest;
    }
    char digits[MAX_DIGITS];
    int count = 0;
    for (; rest >> 64; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    for (uint64_t low = (uint64_t)rest; (low || count <= scale) && count < MAX_DIGITS; low /= 10)
        digits[count++] = (char)('0' + low % 10);
    while (count > 0) {
        if (count == scale)
            *out++ = '.';
        *out++ = digits[--count];
    }
    return out;
}
