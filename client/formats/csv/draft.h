/* What a worker makes of a chunk, before the rows above it are known. */
#pragma once

#include "formats/csv/feeder.h"
#include "formats/csv/pass.h"

/* Starts zeroed, and is used again for later chunks. */
struct csv_draft {
    struct csv_pass pass;
    struct csv_column *columns;
    struct csv_splitter splitter;
    struct byte_span rest; /* of the chunk, after its last whole row */
    bool is_sound;         /* nothing has failed */
};

/* Readies it for rows of `file`, in the formats of `models`. */
void csv_draft_start(struct csv_draft *draft, const struct csv_file *file,
                     const struct csv_column *models, size_t n_columns);
/* `text` is padded, and must last until the draft is merged. */
void csv_draft_parse(struct csv_draft *draft, struct byte_span text);
/* Whether the top of the file, which is read with more care, is behind the feeder. */
bool csv_drafts_may_begin(const struct csv_pass *pass, const struct csv_feeder *feeder);
/* Whether merging it would be the same as feeding its text. */
bool csv_draft_fits(const struct csv_draft *draft, const struct csv_pass *pass,
                    const struct csv_feeder *feeder);
gpuc_status csv_draft_merge(const struct csv_draft *draft, struct csv_pass *pass,
                            struct csv_feeder *feeder, struct failure *err);
void csv_draft_fini(struct csv_draft *draft);
