/* Decimals as text, exactly. */
#pragma once

#include <gpuc.h>

/* With `scale` digits after the point, as -0.50. Writes at most 42 bytes and no NUL, and gives the
 * end. */
char *decimal_write(char *out, const gpuc_decimal *decimal, int scale);
