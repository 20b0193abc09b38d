/* What an import guessed or could not keep. Each note names its column and what settles it. */
#pragma once

#include "fields.h"

/* Starts zeroed. */
struct arrow_notes {
    struct byte_buffer texts; /* a char * for each */
    bool lacks_memory;
};

/* `fields` are finished, and none is refused. */
gpuc_status arrow_notes_init(struct arrow_notes *notes, struct arrow_fields *fields,
                             gpuc_error *err);
void arrow_notes_fini(struct arrow_notes *notes);
/* NULL past the last. */
const char *arrow_notes_get(const struct arrow_notes *notes, size_t index);
