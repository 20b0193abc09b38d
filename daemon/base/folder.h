/* The daemon's own folders. */
#pragma once

#include "base/error.h"

/* Makes `path` and the folders above it, private to the user, and checks that it is writable. */
enum status folder_make(const char *path, struct error *err);
