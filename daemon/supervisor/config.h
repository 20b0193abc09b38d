/* The daemon's whole configuration: its flags, over its configuration file, over the defaults. It
 * is read once, so an engine that starts later gets the settings that its predecessors had. */
#pragma once

#include "base/arena.h"
#include "server/options.h"

#define DEFAULT_SPACE "default"

/* A [space NAME] section. */
struct shared_space {
    struct shared_space *next;
    const char *name;
    int line;
    gid_t writers, readers; /* may be NO_GROUP */
    struct options own;     /* its `given` settings replace the daemon's */
};

struct config {
    struct options options;
    struct shared_space *shared_spaces;
    struct arena arena;
};

/* Completes `config->options`, which has the flags. The error names the file and the line. */
enum status config_load(struct config *config, struct error *err);
void config_fini(struct config *config);
/* NULL if no section declares it. */
const struct shared_space *config_find_space(const struct config *config, const char *name);

/* A space's name becomes a folder's, so it is letters, digits, `_`, `-` and inner dots. */
enum status space_name_check(const char *name, struct error *err);
