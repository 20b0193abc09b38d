/* The supervisor's spaces, and how many of them one user may have. */
#pragma once

#include "supervisor/space.h"

/* Finds or makes a space. At the user's limit an idle one gives way, and otherwise this fails. */
enum status spaces_open(struct supervisor *supervisor, const struct space_id *id,
                        struct space **space, struct error *err);
/* Does what is due in each, and frees those that have nothing left to remember. */
void spaces_update(struct supervisor *supervisor);
