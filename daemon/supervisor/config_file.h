/* Reads the configuration file, with inih. */
#pragma once

#include "supervisor/config.h"

/* Leaves the settings that flags have given as they are. The error names the line. */
enum status config_file_read(struct config *config, const char *path, struct error *err);
