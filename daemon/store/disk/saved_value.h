/* A value as the head of its saved file describes it (docs/internals/saved-format.md). That is all
 * there is of a pipeline or a kernel, and all but the elements and texts of an array or a table. */
#pragma once

#include "store/disk/saved_file.h"
#include "store/value.h"

/* Starts zeroed. */
struct saved_value {
    struct value *value; /* its arrays and dictionaries have unwritten buffers */
};

void saved_value_encode(struct value *value, struct text *description);
/* The size of what follows the head. */
uint64_t saved_value_contents_bytes(struct value *value);
/* Puts arrays on the device that they were saved from, or else on the default one. E_VALUE unless
 * the description is sound and agrees with the file's size. Finish `saved` even if it fails. */
enum status saved_value_decode(struct saved_value *saved, const struct saved_head *head,
                               const struct device_set *devices, struct error *err);
void saved_value_fini(struct saved_value *saved);
