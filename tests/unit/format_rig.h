/* Terse ways for the tests of file formats to read and write. Options may be NULL. */
#pragma once

#include "formats/format.h"
#include "support.h"
#include "value_text.h"

#define OPTIONS(...) (&(struct format_options){__VA_ARGS__})

/* What the last read noted, a line for each. */
extern const char *rig_notes;

/* A case whose tests may use the functions below. */
TCase *rig_case(Suite *suite, const char *name);

/* The value lasts until the test ends. */
const gpuc_value *load(const char *path, const struct format_options *options);
/* Writes a temporary file and gives its path. */
const char *save(const char *name, const gpuc_value *value, const struct format_options *options);
/* These must fail, and give the message. */
const char *load_failure(const char *path, const struct format_options *options);
const char *save_failure(const char *name, const gpuc_value *value);

const gpuc_value *value_of(gpuc_array array);
/* Of a gzipped file, followed by a NUL. */
const char *gunzip(const char *path);

/* Gives the path of a temporary file that holds the text. */
const char *csv_file(const char *text);
const char *as_csv(const gpuc_value *value, const struct format_options *options);
/* As in "i64 str". */
const char *column_types(const gpuc_value *table);
