#include "cli/prompt.h"

#include <ctype.h>
#include <histedit.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/editor.h"
#include "cli/entry.h"
#include "cli/output/progress.h"

struct prompt {
    struct cli *cli;
    struct editor *editor; /* NULL unless a person is typing */
    char *line;            /* getline's */
    size_t line_capacity;
    const char *held_line;    /* was read, but begins the next entry */
    struct byte_buffer entry; /* one or more lines, and a NUL after its size */
};

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

/* `get x` is a command, but `get = 1` and `stats.mean` are pipelines. */
static bool is_command(const char *entry)
{
    struct byte_span word = {entry, strcspn(entry, " \t\r\n")};
    const char *next = entry + word.size + strspn(entry + word.size, " \t");
    if (!command_find(word) || (*next && strchr("=+*%@<>&|^!,[(", *next)))
        return false;
    return !((*next == '-' || *next == '/') && next[1] == ' ');
}

static const char *read_line(struct prompt *prompt)
{
    const char *held = prompt->held_line;
    prompt->held_line = NULL;
    if (held)
        return held;
    if (prompt->editor)
        return editor_read(prompt->editor, prompt->entry.size > 0 ? "  ... " : "gpuc> ");
    return getline(&prompt->line, &prompt->line_capacity, stdin) > 0 ? prompt->line : NULL;
}

/* The entry is left empty at the end of input, or after an interrupt. */
static gpuc_status read_entry(struct prompt *prompt, struct failure *err)
{
    struct byte_buffer *entry = &prompt->entry;
    entry->size = 0;
    enum entry_state state = ENTRY_UNFINISHED;
    for (const char *line; state != ENTRY_FINISHED && (line = read_line(prompt));) {
        const char *start = line + strspn(line, " \t\r\n");
        if (state == ENTRY_MAY_TAKE_ELSE && *start != '#' && !line_begins_else(start)) {
            prompt->held_line = *start ? line : NULL;
            break;
        }
        line = entry->size == 0 ? start : line;
        if (!buffer_append(entry, line, strlen(line) + 1))
            return FAIL_MEMORY(err);
        if (--entry->size > 0)
            state = is_command(entry->data) ? ENTRY_FINISHED : entry_state(entry->data);
    }
    if (interrupted)
        entry->size = 0;
    while (entry->size > 0 && isspace((unsigned char)entry->data[entry->size - 1]))
        entry->data[--entry->size] = '\0';
    return GPUC_OK;
}

/* The general options that gpucli was started with hold for every entry. */
static int run_words(struct cli *cli, const char *const *words, struct failure *err)
{
    const struct cli_options *outer = cli->options;
    struct cli_options options = {.device = outer->device, .json = outer->json};
    gpuc_status status = options_parse(&options, words, err);
    if (status == GPUC_OK && (options.socket || options.space))
        status = FAIL_USAGE(err, "the prompt keeps the --socket and --space that it started with");
    if (status == GPUC_OK && options.timeout)
        status = FAIL_USAGE(err, "the prompt keeps the --timeout that it started with");
    options.timeout_ms = outer->timeout_ms;
    options.socket = outer->socket;
    options.space = outer->space;
    cli->options = &options;
    cli->answered = false;
    status = status ? status : command_dispatch(cli, err);
    int exit_status = cli_conclude(cli, status, err);
    cli->options = outer;
    options_fini(&options);
    /* Disconnecting abandons an interrupted request, and the next entry connects again. */
    bool is_lost = status == GPUC_E_DEVICE_LOST || status == GPUC_E_NO_DAEMON;
    if (interrupted || is_lost || (cli->conn && gpuc_flush(cli->conn, NULL) != GPUC_OK))
        cli_disconnect(cli);
    return exit_status;
}

/* `jobs` is a pipeline too, if something has that name. */
static bool means_name(struct cli *cli, const char *entry)
{
    const struct cli_command *command =
        command_find((struct byte_span){entry, strcspn(entry, " \t\r\n")});
    struct failure ignored = {0};
    gpuc_value *value = NULL;
    gpuc_handle parsed = 0;
    if (command->yields_to_name && cli_connect(cli, &ignored) == GPUC_OK &&
        gpuc_name_describe(cli->conn, command->name, &value, NULL) == GPUC_OK &&
        gpuc_prepare(cli->conn, entry, &parsed, NULL) == GPUC_OK)
        gpuc_release(cli->conn, parsed, NULL);
    gpuc_value_free(value);
    failure_clear(&ignored);
    return parsed != 0;
}

static int run_entry(struct cli *cli, const char *entry, struct failure *err)
{
    if (!is_command(entry) || means_name(cli, entry))
        return run_words(cli, (const char *const[]){"eval", "--", entry, NULL}, err);
    Tokenizer *tokenizer = tok_init(NULL);
    if (!tokenizer)
        return cli_conclude(cli, FAIL_MEMORY(err), err);
    int n_words;
    const char **words;
    int exit_status = tok_str(tokenizer, entry, &n_words, &words) == 0
                          ? run_words(cli, words, err)
                          : cli_conclude(cli, FAIL_USAGE(err, "a quote is never closed"), err);
    tok_end(tokenizer);
    return exit_status;
}

/* Gives false when the session is over. */
static bool read_and_run_entry(struct prompt *prompt, int *exit_status, struct failure *err)
{
    interrupted = false;
    gpuc_status status = read_entry(prompt, err);
    const char *entry = prompt->entry.data;
    if (status != GPUC_OK || prompt->entry.size == 0) {
        if (prompt->editor)
            putchar('\n');
        *exit_status = cli_conclude(prompt->cli, status, err);
        return interrupted;
    }
    if (strcmp(entry, "quit") == 0 || strcmp(entry, "exit") == 0)
        return false;
    if (prompt->editor)
        editor_remember(prompt->editor, entry);
    int outcome = run_entry(prompt->cli, entry, err);
    *exit_status = prompt->editor ? 0 : outcome;
    return *exit_status == 0;
}

int prompt_run(struct cli *cli)
{
    struct prompt prompt = {.cli = cli};
    struct failure err = {0};
    if (isatty(STDIN_FILENO)) {
        prompt.editor = editor_new(cli);
        if (!prompt.editor)
            return cli_conclude(cli, FAIL_MEMORY(&err), &err);
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
        fprintf(stderr, "gpucli %s. Type a pipeline, a command, help or quit.\n", gpuc_version());
    }
    int exit_status = 0;
    while (read_and_run_entry(&prompt, &exit_status, &err))
        failure_clear(&err);
    failure_clear(&err);
    editor_free(prompt.editor);
    free(prompt.line);
    free(prompt.entry.data);
    return exit_status;
}
