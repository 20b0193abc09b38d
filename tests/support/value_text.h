/* Downloaded values as the text that session.h describes. */
#pragma once

#include <gpuc.h>

const char *value_text(const gpuc_value *value);
const char *type_text(const gpuc_value *value);
/* An element of any numeric type. */
double array_number(const gpuc_array *array, int64_t index);
