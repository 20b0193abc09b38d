/* What a command works with: its options, and a connection that is made when first needed. Answers
 * go to standard output and messages to standard error. */
#pragma once

#include "cli/options.h"

struct cli {
    const struct cli_options *options;
    gpuc_connection *conn;
    bool to_terminal; /* standard output is one */
    bool answered;    /* JSON is printed, so a failure must not add a second document */
};

gpuc_status cli_connect(struct cli *cli, struct failure *err);
/* As cli_connect, but never starts a daemon. */
gpuc_status cli_connect_existing(struct cli *cli, struct failure *err);
void cli_disconnect(struct cli *cli);
/* Sends a request and waits for it, showing that it runs and heeding an interrupt. Free the job
 * even after a failure. */
gpuc_status cli_request(struct cli *cli, const gpuc_request *request, gpuc_job **job,
                        struct failure *err);
/* Reads a value's files, with progress and notes on standard error. */
gpuc_status cli_read_files(const char *const *paths, size_t n_paths, struct format_options options,
                           struct dataset *dataset, struct failure *err);

/* Ends a command: flushes its answer, reports its failure, and gives the exit status. */
int cli_conclude(struct cli *cli, gpuc_status status, struct failure *err);
/* Prints text of any origin so that it cannot steer a terminal. Line ends and tabs are kept. */
void print_safely(FILE *file, const char *text);
/* Tells, on standard error, of a guess made in reading a file. */
void print_note(const char *path, const char *message);
/* With --save, saves a name that `put` has just written. */
gpuc_status cli_save_if_asked(struct cli *cli, const char *name, struct failure *err);
