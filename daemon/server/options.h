/* gpucd's command line. */
#pragma once

#include "device/device.h"

struct options {
    const char *socket_path; /* NULL for the user's */
    const char *state_dir;
    struct device_options devices;
    uint64_t idle_exit_ms;
    bool detach, help, version;
};

extern const char options_help[];

enum status options_parse(struct options *options, int argc, char **argv, struct error *err);
