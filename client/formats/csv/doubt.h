/* What becomes of the doubts that a column's cells raise. The rest of the file dispels some; a
 * column that is a number only by a doubtful reading becomes text; and each doubt that remains gets
 * a note, which names the column, a line and a flag that silences it. */
#pragma once

#include "formats/csv/file.h"

/* Once no row is stale: turns columns into text, and NA into a code. Either makes rows stale. */
gpuc_status csv_doubts_settle(const struct csv_schema *schema, const struct csv_layout *layout,
                              struct failure *err);
/* Once the types are final: raises and dispels the doubts that change no value. */
void csv_doubts_review(const struct csv_schema *schema, const struct csv_layout *layout);
void csv_doubts_note(const struct csv_schema *schema, const struct csv_files *files);
