/* Streams one JSON document, on one line, to standard output. A tree in memory would cost many
 * times an array's size and round 64-bit integers. `key` is NULL except inside an object. */
#pragma once

#include <gpuc.h>
#include <stdio.h>

#include "formats/utf8.h"

/* Between documents: the next go to `file`, or with NULL to standard output again. */
void json_redirect(FILE *file);
void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *text);
void json_unsigned(const char *key, uint64_t number);
void json_bool(const char *key, bool truth);
/* Dates, timestamps, "nan", "inf" and "-inf" are strings. */
void json_element(const char *key, const gpuc_array *array, int64_t index);

/* Members of an open object: an array's name, type and shape, and its elements if `with_data`. */
void json_array_members(const gpuc_array *array, bool with_data);
/* Members of an open object: all that describes a value, but a table's columns. */
void json_value_members(const gpuc_value *value, bool with_data);
void json_value(const gpuc_value *value, bool with_data);

const char *kind_name(gpuc_kind kind);
const char *saved_name(gpuc_saved saved);
