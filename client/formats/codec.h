/* What the reader and the writer of each format are given. The table in format.c calls them. */
#pragma once

#include <stdio.h>

#include "formats/dataset.h"
#include "formats/destination.h"
#include "formats/file_set.h"
#include "formats/utf8.h"

enum {
    DEFLATE_MAX_RATIO = 1032 /* of a size to that of its deflated form */
};

/* The flags that concern files, as the user typed them. Zero means the default. */
struct format_options {
    const char *format;
    /* Reading any table. */
    const char *columns;
    const char *except;
    /* Reading Parquet and Arrow. */
    bool decimals_as_f64;
    bool round_times;
    bool ignore_metadata;
    bool pad_lists;
    /* Reading ONNX. */
    const char *dtype;
    /* Reading CSV. */
    const char *types;
    const char *names;
    const char *encoding;
    const char *date_order;
    const char *decimal;
    const char *skip;
    const char *nulls;
    const char *quote;
    const char *escape;
    bool header;
    bool keep_empty_rows;
    /* Reading and writing CSV. */
    const char *delimiter;
    bool no_header;
    /* Writing CSV. */
    bool spreadsheet;

    /* The caller takes a bundle. Otherwise one of a single array is read as that array. */
    bool takes_bundle;
    /* Where a table may go as it is read. May be NULL. */
    struct destination *destination;
    /* How the reading of CSV is divided, which changes no result. */
    int n_threads;
    size_t chunk_bytes; /* of text, for one thread at a time */
    size_t part_bytes;  /* of rows, that are held before they go to the destination */

    /* Hears of each guess that changes what is loaded. May be NULL. */
    void (*note)(const char *path, const char *message);
    /* Hears how far a slow format has been read, and gives false to stop. May be NULL. */
    bool (*progress)(uint64_t done_bytes, uint64_t total_bytes);
};

/* A reader fills a zeroed dataset from a file that is not empty. The caller cleans up. A reader of
 * tables is given the first of `files`, and reads them all. */
struct reading {
    const char *path;
    struct input input;
    const struct format_options *options;
    struct dataset *dataset;
    struct file_set *files;
    size_t file; /* which of them this is */
};

/* A writer need not check `file` for errors. */
struct writing {
    FILE *file;
    bool to_named_file; /* rather than to a pipe or terminal */
    const struct format_options *options;
    const gpuc_value *value;
};

typedef gpuc_status format_reader(const struct reading *reading, struct failure *err);
typedef gpuc_status format_writer(const struct writing *writing, struct failure *err);

format_reader csv_read_commas, csv_read_tabs, jpeg_read, npy_read, png_read, safetensors_read;
format_writer csv_write_commas, csv_write_tabs, jpeg_write, npy_write, png_write, safetensors_write;
format_reader arrow_read, npz_read, onnx_read, parquet_read;
format_writer arrow_write_file, arrow_write_stream, parquet_write;

/* For formats with no fixed signature: whether a file that starts with `head` is of the format. */
typedef bool format_test(struct byte_span head);
format_test npz_starts, safetensors_starts;

/* In any case. The list ends at `count` or at a NULL. */
bool extension_is_among(struct byte_span name, const char *const *extensions, size_t count);

/* Tells the user of a guess that changes what is loaded. */
void reading_note(const struct reading *reading, const char *format, ...) PRINTF_LIKE(2, 3);
/* Reports how much of the file has been read, and fails if the user has interrupted. */
gpuc_status reading_progress(const struct reading *reading, uint64_t done_bytes,
                             struct failure *err);
/* Points `reading` at another of its files, which is opened, and is blamed for any failure. */
gpuc_status reading_turn_to(struct reading *reading, size_t file, struct failure *err);
/* The description of the table that the rows are appended to, or NULL. */
const gpuc_value *reading_appends_to(const struct reading *reading);
