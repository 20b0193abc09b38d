#include "cli/commands/commands.h"

#include "cli/output/json.h"
#include "proto/near_name.h"

enum {
    READS = OPTIONS_FILE | OPTIONS_INPUT,
    WRITES = OPTIONS_FILE | OPTIONS_OUTPUT,
    RUNS = READS | WRITES | OPTIONS_PIPELINE
};

static command_function command_help;

const struct cli_command commands[] = {
    {"put", "NAME PATH...", 2, SIZE_MAX, command_put,
     "Upload a file, or a table's files or folder; - is standard input", READS | OPTIONS_PUT},
    {"get", "NAME...", 1, SIZE_MAX, command_get,
     "Download a name's value, or several into a safetensors file", WRITES},
    {"eval", "TEXT", 1, 1, command_eval, "Run a pipeline and print its bare expressions", RUNS,
     .takes_text = true},
    {"run", "FILE.gpc", 1, 1, command_run, "Run a pipeline from a file", RUNS},
    {"kernel", "FILE.cl", 1, 1, command_kernel, "Register each OpenCL C kernel as a function",
     OPTIONS_KERNEL},
    {"render", "MESH.obj", 1, 1, command_render, "Draw a mesh", WRITES | OPTIONS_RENDER},
    {"ls", "[NAME...]", 0, SIZE_MAX, command_ls, "List names, with type, shape, device and size"},
    {"info", "NAME", 1, 1, command_info, "Describe a name, or each column of a table"},
    {"rm", "NAME...", 1, SIZE_MAX, command_rm, "Remove names, and their saved copies"},
    {"save", "NAME...", 1, SIZE_MAX, command_save, "Make names outlive the daemon"},
    {"devices", "", 0, 0, command_devices, "List devices, with their memory"},
    {"stats", "", 0, 0, command_stats, "Print the space's counters", OPTIONS_STATS},
    {"top", "", 0, 0, command_top, "Watch the space's activity and memory", OPTIONS_TOP},
    {"jobs", "", 0, 0, command_jobs, "List running and waiting requests", .yields_to_name = true},
    {"cancel", "ID", 1, 1, command_cancel, "End a request, which then changes no name",
     .yields_to_name = true},
    {"doctor", "", 0, 0, command_doctor, "Say why a GPU is not found, and test each device"},
    {"warm", "", 0, 0, command_warm, "Build the kernels that answer new pipelines at once"},
    {"tune", "[SETTING...]", 0, SIZE_MAX, command_tune,
     "Search for the values that make a device's kernels fastest", OPTIONS_TUNE},
    {"stop", "", 0, 0, command_stop, "End the daemon"},
    {"help", "[COMMAND]", 0, 1, command_help, "Describe a command and its options"},
    {NULL},
};

const struct cli_command *command_find(struct byte_span name)
{
    for (const struct cli_command *command = commands; command->name; command++)
        if (span_equals(name, command->name))
            return command;
    return NULL;
}

gpuc_status command_require(const char *name, const struct cli_command **command,
                            struct failure *err)
{
    *command = command_find(span_of(name));
    if (*command)
        return GPUC_OK;
    struct near_name near = {name};
    for (const struct cli_command *each = commands; each->name; each++)
        near_name_consider(&near, each->name);
    return FAIL_USAGE(err, "unknown command '%s'%s", name, near_name_question(&near).text);
}

static void print_overview(void)
{
    puts("Usage: gpucli [OPTION...] [COMMAND]\n\n"
         "Keeps arrays and tables on a GPU and computes on them. With no command, it opens a "
         "prompt.\n\nCommands:");
    for (const struct cli_command *command = commands; command->name; command++)
        printf("  %s %-*s %s\n", command->name, 22 - (int)strlen(command->name), command->operands,
               command->summary);
    puts("\nOptions of every command ('gpucli COMMAND --help' lists the rest):");
    options_print_help(OPTIONS_GENERAL);
    puts("\nExample:\n"
         "  gpucli put trips taxis.csv\n"
         "  gpucli eval 'mean(trips.tip / trips.fare)'\n\n"
         "Exit status: 0, 1 the request failed, 2 usage, 3 no daemon. See also gpucli(1).");
}

static gpuc_status print_help(const struct cli_command *command)
{
    if (!command) {
        print_overview();
        return GPUC_OK;
    }
    printf("Usage: gpucli %s [OPTION...]%s%s\n\n%s.\n\nOptions:\n", command->name,
           *command->operands ? " " : "", command->operands, command->summary);
    options_print_help(command->groups);
    return GPUC_OK;
}

static gpuc_status command_help(struct cli *cli, struct failure *err)
{
    const struct cli_command *command = NULL;
    if (cli->options->operands.count > 0)
        TRY(command_require(cli->options->operands.items[0], &command, err));
    return print_help(command);
}

static gpuc_status print_version(const struct cli *cli)
{
    if (!cli->options->json) {
        printf("gpucli %s\n", gpuc_version());
        return GPUC_OK;
    }
    json_open(NULL, '{');
    json_string("version", gpuc_version());
    json_close('}');
    return GPUC_OK;
}

gpuc_status command_dispatch(struct cli *cli, struct failure *err)
{
    if (cli->options->help)
        return print_help(cli->options->command);
    return cli->options->version ? print_version(cli) : cli->options->command->run(cli, err);
}
