/* Spelling any tensor's name as a valid name of the daemon, in a way that can be undone. A dot
 * becomes "__". Any other byte that cannot stay becomes "__X" and two hexadecimal digits. */
#pragma once

#include <stddef.h>

#define NAME_SEPARATOR "__"

/* These give memory to be freed, or NULL if there is none. An empty prefix adds nothing. */
char *tensor_name_encode(const char *prefix, const char *tensor);
char *tensor_name_decode(const char *name);
/* Where the tensor's part of `name` starts, or 0 if `name` is not under `prefix`, which may be
 * written with its separator. No name is under an empty prefix. */
size_t tensor_name_start(const char *name, const char *prefix);
