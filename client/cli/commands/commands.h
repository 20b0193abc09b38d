/* The table of commands, from which come dispatch, help and completion. */
#pragma once

#include "cli/cli.h"
#include "formats/utf8.h"

typedef gpuc_status command_function(struct cli *cli, struct failure *err);

struct cli_command {
    const char *name;
    const char *operands;
    size_t min_operands;
    size_t max_operands;
    command_function *run;
    const char *summary;
    unsigned groups;     /* of options */
    bool takes_text;     /* its operand may start with a minus */
    bool yields_to_name; /* at the prompt, in an entry that parses as a pipeline */
};

/* Ends with a row that has no name. */
extern const struct cli_command commands[];

command_function command_put, command_get;                           /* transfer.c */
command_function command_eval, command_run, command_kernel;          /* pipeline.c */
command_function command_ls, command_info, command_rm, command_save; /* names.c */
command_function command_devices, command_stats, command_stop;       /* daemon.c */
command_function command_warm;                                       /* warm.c */
command_function command_jobs, command_cancel;                       /* jobs.c */
command_function command_render;                                     /* render.c */
command_function command_doctor;                                     /* doctor/doctor.c */
command_function command_top;                                        /* top.c */
command_function command_tune;                                       /* tune/tune.c */

/* NULL if there is none. */
const struct cli_command *command_find(struct byte_span name);
gpuc_status command_require(const char *name, const struct cli_command **command,
                            struct failure *err);
/* Does what the options ask: their command, or --help or --version. */
gpuc_status command_dispatch(struct cli *cli, struct failure *err);
