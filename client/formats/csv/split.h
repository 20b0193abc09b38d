/* Splits delimited text into rows of cells. It does no input and shares no state, so any text that
 * begins at the start of a row can be given to a splitter of its own.
 *
 * The rules are those of RFC 4180, loosened for files as people save them: a line ends in LF, CRLF
 * or CR; spaces and tabs may surround a quoted cell; and a quote inside an unquoted cell is plain
 * text, as in 5" nails. Text after a closing quote is refused, since a stray quote would otherwise
 * swallow the rows below it. An escape, in or out of quotes, makes text of a structural character
 * after it, and before any other is text itself. */
#pragma once

#include "common/buffer.h"
#include "formats/csv/cell_format.h"
#include "formats/failure.h"

enum {
    CSV_BATCH_ROWS = 128
};

/* The characters that give a file its structure. */
struct csv_dialect {
    char delimiter;
    char quote;  /* or 0 for none */
    char escape; /* or 0 for none */
    bool merges; /* a run of delimiters is one, and none counts at either end of a line */
};

/* Starts zeroed, but for the first two. */
struct csv_splitter {
    struct csv_dialect dialect;
    int64_t line;  /* where the next row starts */
    bool after_cr; /* the last row ended in a CR, whose LF may be yet to come */
    struct csv_row rows[CSV_BATCH_ROWS];
    size_t n_rows;
    struct byte_buffer cells;     /* struct csv_cell, for `rows` */
    struct byte_buffer unescaped; /* the text of cells that held an escape */
};

/* Takes a batch of whole rows off the front of `text`, which is padded. The rows point into it, and
 * last until the next call. There are none once the text holds no further row with its line end. A
 * malformed row is a failure only when it comes first, so that the rows above it are given. */
gpuc_status csv_split(struct csv_splitter *splitter, struct byte_span *text, struct failure *err);
/* Whether the text is nothing but spaces and tabs that are not the delimiter. */
bool csv_is_blank(struct byte_span text, char delimiter);
void csv_splitter_fini(struct csv_splitter *splitter);
