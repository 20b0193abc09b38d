/* What vault.c and vault_change.c share. */
#pragma once

#include "base/error.h"

/* No name holds a dot. */
#define DRAFT_PREFIX ".draft-"

/* What a file counts against the limit: whole blocks, as a disk gives them out. */
static inline uint64_t save_dir_charge(uint64_t size_bytes)
{
    const uint64_t block_bytes = 4096;
    return (size_bytes + block_bytes - 1) / block_bytes * block_bytes;
}

/* Makes, opens and locks the folder. Blocks. */
enum status save_dir_take_folder(const char *path, int *fd, struct error *err);
