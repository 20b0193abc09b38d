/* The command line. Options may come before or after the command, and pipeline text may start with
 * a minus: only a word that spells an option is one. */
#pragma once

#include "formats/format.h"

/* A command takes the options of some of these groups, and always the general ones. */
enum option_group {
    OPTIONS_GENERAL = 0,
    OPTIONS_PIPELINE = 1 << 0,
    OPTIONS_OUTPUT = 1 << 1,
    OPTIONS_INPUT = 1 << 2,
    OPTIONS_FILE = 1 << 3, /* for both input and output */
    OPTIONS_KERNEL = 1 << 4,
    OPTIONS_RENDER = 1 << 5,
    OPTIONS_PUT = 1 << 6,
    OPTIONS_STATS = 1 << 7,
    OPTIONS_TOP = 1 << 8,
    OPTIONS_TUNE = 1 << 9,
};

struct words {
    const char **items;
    size_t count;
};

/* The flags of `render`, as typed. camera_parse reads them. */
struct render_options {
    const char *size, *supersample, *frames, *texture, *background;
    const char *azimuth, *elevation, *fov, *eye, *target;
    const char *light, *ambient;
    const char *origin; /* for put */
    bool cull;
};

struct tune_options {
    const char *budget;
    bool show, reset;
};

struct cli_options {
    const struct cli_command *command; /* NULL if none was given */
    struct words operands;
    const char *socket;
    const char *space;
    const char *device;
    const char *timeout;
    uint64_t timeout_ms; /* what that says, or 0 */
    bool json;
    bool help;
    bool version;
    struct words values;  /* -a */
    struct words strings; /* -s */
    struct words defines; /* -D */
    const char *output;
    const char *repeat;
    bool save;
    bool append;
    bool check;
    bool explain;
    bool profile;
    const char *trace;
    bool prometheus;
    const char *interval;
    struct format_options file;
    struct render_options render;
    struct tune_options tune;
};

/* Fills zeroed options, which point into `argv`. That has no program name and ends in NULL. Even
 * after a failure `json` is right, and the options must be finished. */
gpuc_status options_parse(struct cli_options *options, const char *const *argv,
                          struct failure *err);
void options_fini(struct cli_options *options);
/* The value of an option that takes up to a day's seconds, and more than none. */
gpuc_status options_parse_seconds(const char *option, const char *text, double *seconds,
                                  struct failure *err);
/* Describes the general options and those of `groups`. */
void options_print_help(unsigned groups);
