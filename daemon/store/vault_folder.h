/* What vault.c and vault_change.c share. */
#pragma once

#include "base/error.h"

/* No name holds a dot. */
#define DRAFT_PREFIX ".draft-"

/* Makes, opens and locks the folder. Blocks. */
enum status vault_take_folder(const char *path, int *fd, struct error *err);
