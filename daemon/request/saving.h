/* Names that outlive the daemon. Contents pass between device and file in pieces, so host memory
 * stays bounded whatever their size. These wait, unless they say not. */
#pragma once

#include "request/request.h"

enum {
    SAVED_PIECE_BYTES = 8 << 20
};

/* Saves the values that the names have now, and returns once they are on the disk. Others may read
 * and change the names meanwhile. The request must not have claimed any. */
enum status request_save_names(struct request *request, const char *const *names, int count);
/* Lives as long as the request. */
struct name_list {
    const struct name **items;
    int count;
};

/* The other names that the functions among `names` use, directly or through further functions, and
 * that are not saved as they are now. It does not wait, and the list holds only until a wait. */
enum status request_find_unsaved(struct request *request, const char *const *names, int count,
                                 struct name_list *unsaved);
/* Claims and removes the names, with their saved copies. */
enum status request_remove_names(struct request *request, const char *const *names, int count);
/* Brings the contents of `value` from its saved file to its device, if they are not there yet. */
enum status request_load(struct request *request, struct value *value);
