/* Numbers as people write them, read exactly: with either decimal mark, thousands set apart, an
 * exponent or a typographic minus. What would lose digits, such as 007, is not a number. */
#pragma once

#include "formats/csv/cell_format.h"

/* Gives the fit and, unless it is FIT_NONE, the element's bits. The text need not be padded. */
unsigned cell_parse_number(struct byte_span text, struct cell_format format, uint64_t *bits);

/* Reads the cell at `index` of each row into `elements`, and gives how many it read. It stops at a
 * cell that is absent or does not fit, and at one whose fit has a bit other than
 * FIT_EITHER_STYLE and those of `known`. */
size_t cells_parse_numbers(const struct csv_row *rows, size_t n_rows, size_t index,
                           struct cell_format format, unsigned known, void *elements);
