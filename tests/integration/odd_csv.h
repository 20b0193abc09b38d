/* CSV files whose reading depends on what comes late in them: a cell of another type, a null word,
 * a quoted line end, a stray byte or a malformed row. */
#pragma once

#include <stdio.h>

/* The same seed gives the same file. */
void odd_csv_write(FILE *file, unsigned seed);
