/* A dictionary that is filled from a file and ends in a dataset. */
#pragma once

#include "common/dictionary.h"
#include "formats/dataset.h"
#include "formats/utf8.h"

/* These are dictionary_code and dictionary_enter. */
gpuc_status dictionary_add(struct dictionary_builder *dictionary, struct byte_span text,
                           int32_t *code, struct failure *err);
gpuc_status dictionary_add_row(struct dictionary_builder *dictionary, struct byte_span text,
                               int32_t *code, struct failure *err);
/* Hands the strings to `dataset`, describes them in `out`, and leaves the dictionary empty. */
gpuc_status dictionary_finish(struct dictionary_builder *dictionary, struct dataset *dataset,
                              gpuc_dictionary *out, struct failure *err);
