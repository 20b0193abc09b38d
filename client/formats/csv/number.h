/* Numbers as people write them, read exactly: with either decimal mark, thousands set apart, an
 * exponent or a typographic minus. What would lose digits, such as 007, is not a number. */
#pragma once

#include "formats/csv/cell_format.h"

/* Gives the element's bits, unless the text does not fit. The text need not be padded. */
enum fit cell_parse_number(struct byte_span text, struct cell_format format, uint64_t *bits);

/* Reads the cell at `index` of each row into `elements`, and gives how many it read. It stops at a
 * cell that is absent or does not fit and, unless `any_fit`, at one that is not FIT_EITHER_STYLE.
 */
size_t cells_parse_numbers(const struct csv_row *rows, size_t n_rows, size_t index,
                           struct cell_format format, bool any_fit, void *elements);
