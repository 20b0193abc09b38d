/* A pass through a file on every core, with the results and failures of one that goes row by row.
 *
 * Workers parse chunks ahead into drafts, on two guesses: that the chunk starts a row, and that no
 * column changes its format. The caller's thread takes the chunks in order. It merges a draft whose
 * guesses have held, and otherwise parses that chunk itself. */
#pragma once

#include "formats/csv/pass.h"

/* Called between chunks, when every row so far is stored. */
typedef gpuc_status csv_pause(void *context, struct failure *err);

/* `pass` has been started, and its file is open. A failure of the file starts with its line. */
gpuc_status csv_pass_run(struct csv_pass *pass, csv_pause *pause, void *context,
                         struct failure *err);
