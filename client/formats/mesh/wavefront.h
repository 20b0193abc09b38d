/* The statements of an OBJ or MTL file: a keyword and the rest of a line. Lines may end in LF, CRLF
 * or CR, a backslash continues one, and a word that starts with # ends it. */
#pragma once

#include "common/buffer.h"
#include "formats/input.h"
#include "formats/utf8.h"

struct wavefront_statement {
    struct byte_span keyword;
    const char *rest; /* what has not been taken; ends in a NUL */
    size_t line;
};

typedef gpuc_status statement_handler(void *context, struct wavefront_statement *statement,
                                      struct failure *err);

/* Calls `handle` for each statement. A failure's message gets the file and the line. */
gpuc_status wavefront_read(const char *path, statement_handler *handle, void *context,
                           struct failure *err);

/* Empty at the end. */
struct byte_span statement_word(struct wavefront_statement *statement);
/* Takes the rest, which must be at least `least` numbers, and keeps the first `most`. Gives their
 * number in `count`, which may be NULL. */
gpuc_status statement_numbers(struct wavefront_statement *statement, double *numbers, int least,
                              int most, int *count, struct failure *err);
/* The path of a file that `path` names, which may be written for Windows. The caller frees it. */
char *wavefront_path(const char *path, struct byte_span name);
