/* Folders that the daemon keeps files in. */
#pragma once

#include "base/error.h"

/* Makes `path` and the folders above it, private to the user and safe from a power cut, and checks
 * that it is writable. */
enum status directory_make(const char *path, struct error *err);
