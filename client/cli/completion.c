#include "cli/completion.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>

#include "cli/commands/commands.h"
#include "cli/tune/workloads.h"

/* `ending` follows the word once it is the only match. */
static void offer(struct completion *completion, struct byte_span prefix, struct byte_span word,
                  const char *ending)
{
    if (word.size < prefix.size || memcmp(word.bytes, prefix.bytes, prefix.size) != 0)
        return;
    char rest[sizeof(completion->addition)];
    snprintf(rest, sizeof(rest), "%.*s%s", (int)(word.size - prefix.size), word.bytes + prefix.size,
             ending);
    if (completion->n_matches++ == 0)
        memcpy(completion->addition, rest, strlen(rest) + 1);
    size_t n_shared = 0;
    while (rest[n_shared] && rest[n_shared] == completion->addition[n_shared])
        n_shared++;
    completion->addition[n_shared] = '\0';
    size_t used = strlen(completion->matches);
    snprintf(completion->matches + used, sizeof(completion->matches) - used, "%.*s  ",
             (int)word.size, word.bytes);
}

/* The identifier that ends where `end` is. */
static struct byte_span word_before(struct byte_span line, const char *end)
{
    const char *start = end;
    while (start > line.bytes && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    return (struct byte_span){start, (size_t)(end - start)};
}

/* With a `table`, its columns; else all names. */
static void offer_names(struct completion *completion, struct cli *cli, struct byte_span prefix,
                        const struct byte_span *table, const char *call)
{
    struct failure ignored = {0};
    gpuc_value *values = NULL;
    size_t n_values = 0;
    if (cli_connect_existing(cli, &ignored) == GPUC_OK)
        gpuc_name_list(cli->conn, &values, &n_values, NULL);
    for (size_t i = 0; i < n_values; i++) {
        const gpuc_value *value = &values[i];
        if (!table)
            offer(completion, prefix, span_of(value->name), value->kind > GPUC_TABLE ? call : "");
        else if (value->kind == GPUC_TABLE && span_equals(*table, value->name))
            for (size_t k = 0; k < value->n_arrays; k++)
                offer(completion, prefix, span_of(value->arrays[k].name), "");
    }
    gpuc_list_free(values);
    failure_clear(&ignored);
}

/* Only the daemon knows the built-ins, so this starts one if none is running. */
static void offer_built_ins(struct completion *completion, struct cli *cli, struct byte_span prefix)
{
    struct failure ignored = {0};
    gpuc_value *functions = NULL;
    size_t n_functions = 0;
    if (cli_connect(cli, &ignored) == GPUC_OK)
        gpuc_function_list(cli->conn, &functions, &n_functions, NULL);
    for (size_t i = 0; i < n_functions; i++)
        offer(completion, prefix, span_of(functions[i].name), "(");
    gpuc_list_free(functions);
    failure_clear(&ignored);
}

static void offer_settings(struct completion *completion, struct byte_span prefix)
{
    for (const struct searched_setting *searched = searched_settings; searched->name; searched++)
        offer(completion, prefix, span_of(searched->name), "");
}

static void offer_files(struct completion *completion, struct byte_span prefix)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof(pattern), "%.*s*", (int)prefix.size, prefix.bytes);
    glob_t files = {0};
    glob(pattern, GLOB_MARK, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        offer(completion, prefix, span_of(files.gl_pathv[i]), "");
    globfree(&files);
}

static void complete_operand(struct completion *completion, struct cli *cli, struct byte_span typed,
                             const struct cli_command *command)
{
    const char *end = typed.bytes + typed.size;
    const char *start = (const char *)memrchr(typed.bytes, ' ', typed.size) + 1;
    struct byte_span prefix = {start, (size_t)(end - start)};
    bool is_first = start == typed.bytes + strlen(command->name) + 1;
    if (strstr(command->operands, "NAME") && (is_first || !command->groups))
        offer_names(completion, cli, prefix, NULL, "");
    else if (command->groups & OPTIONS_TUNE)
        offer_settings(completion, prefix);
    else
        offer_files(completion, prefix);
}

static void complete_pipeline(struct completion *completion, struct cli *cli,
                              struct byte_span typed)
{
    struct byte_span prefix = word_before(typed, typed.bytes + typed.size);
    if (prefix.bytes > typed.bytes && prefix.bytes[-1] == '.') {
        struct byte_span table = word_before(typed, prefix.bytes - 1);
        offer_names(completion, cli, prefix, &table, "");
        return;
    }
    for (const struct cli_command *command = commands; command->name; command++)
        if (prefix.bytes == typed.bytes)
            offer(completion, prefix, span_of(command->name), " ");
    offer_names(completion, cli, prefix, NULL, "(");
    offer_built_ins(completion, cli, prefix);
}

struct completion completion_find(struct cli *cli, struct byte_span typed)
{
    struct completion completion = {0};
    const char *space = memchr(typed.bytes, ' ', typed.size);
    const struct cli_command *command =
        space ? command_find((struct byte_span){typed.bytes, (size_t)(space - typed.bytes)}) : NULL;
    if (command && !command->takes_text)
        complete_operand(&completion, cli, typed, command);
    else
        complete_pipeline(&completion, cli, typed);
    return completion;
}
