/* Files in and out. Each format is a row of the table in format.c, with a reader and a writer. */
#pragma once

#include "formats/codec.h"

/* The format is the one asked for, else the one whose signature starts the file, else that of the
 * extension, else CSV. "-" is standard input. Finish the dataset even after a failure. */
gpuc_status format_read(const char *path, const struct format_options *options,
                        struct dataset *dataset, struct failure *err);
/* The same for files that are one table between them. Here too a folder stands for its files. */
gpuc_status format_read_all(const char *const *paths, size_t n_paths,
                            const struct format_options *options, struct dataset *dataset,
                            struct failure *err);
/* The format is the one asked for, else that of the extension, and CSV if there is none. "-" is
 * standard output, and a name that ends in ".gz" is compressed. */
gpuc_status format_write(const char *path, const struct format_options *options,
                         const gpuc_value *value, struct failure *err);
/* Fails as format_write would for want of a format, so that no work is done in vain. */
gpuc_status format_check_output(const char *path, const struct format_options *options,
                                struct failure *err);
/* Whether format_write would take, in place of a table, named arrays of any shapes. */
bool format_writes_bundles(const char *path, const struct format_options *options);
