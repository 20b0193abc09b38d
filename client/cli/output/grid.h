/* A small table of text, for a listing or a preview: aligned for people, CSV for programs. */
#pragma once

#include <stdio.h>

#include "common/buffer.h"
#include "formats/failure.h"
#include "formats/utf8.h"

/* Starts zeroed but for the first fields. Cells are added row by row. */
struct grid {
    size_t n_columns;
    bool aligned;
    size_t max_width; /* if not 0, aligned columns that would pass it are left out */
    struct byte_buffer cells;
    bool out_of_memory;
};

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT
};

void grid_add(struct grid *grid, enum alignment alignment, struct byte_span text);
void grid_addf(struct grid *grid, enum alignment alignment, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Such as "1.5 GiB" when aligned; else the number. */
void grid_add_bytes(struct grid *grid, uint64_t size_bytes);
/* A row of names, split at spaces; one that starts with '>' is aligned right. Sets `n_columns`. */
void grid_add_header(struct grid *grid, const char *names);
/* Prints the grid and frees its cells. */
gpuc_status grid_finish(struct grid *grid, FILE *file, struct failure *err);
