#include "cli/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "formats/utf8.h"
#include "proto/near_name.h"

enum {
    MOST_SECONDS = 24 * 60 * 60
};

struct option_spec {
    const char *name;
    const char *value; /* what help calls it; NULL for a switch */
    enum option_group group;
    size_t offset; /* of a bool, a string, or words if it repeats */
    const char *help;
    bool repeats;
};

#define AT(field) offsetof(struct cli_options, field)

static const struct option_spec table[] = {
    {"-a", "NAME=FILE|NUMBER", OPTIONS_PIPELINE, AT(values),
     "bind a value, or a [list], for this request", true},
    {"-s", "NAME=TEXT", OPTIONS_PIPELINE, AT(strings), "bind a string for this request", true},
    {"--repeat", "N", OPTIONS_PIPELINE, AT(repeat), "send it N times and print the last answer"},
    {"--check", NULL, OPTIONS_PIPELINE, AT(check), "only check it"},
    {"--explain", NULL, OPTIONS_PIPELINE, AT(explain), "print the plan instead of running it"},
    {"--profile", NULL, OPTIONS_PIPELINE, AT(profile), "print each step's time and GB/s"},
    {"--save", NULL, OPTIONS_PUT, AT(save), "also make it outlive the daemon"},
    {"--dtype", "f16|bf16", OPTIONS_PUT, AT(file.dtype), "convert a model's f32 to that type"},
    {"--append", NULL, OPTIONS_PUT, AT(append), "add rows to the name, with its types"},
    {"--origin", "X,Y,Z", OPTIONS_PUT, AT(render.origin), "count a mesh's positions from there"},
    {"--trace", "FILE", OPTIONS_PIPELINE, AT(trace), "--profile, and write it as a Chrome trace"},
    {"--prometheus", NULL, OPTIONS_STATS, AT(prometheus), "in Prometheus's text format"},
    {"--interval", "SECONDS", OPTIONS_TOP, AT(interval), "between views (1)"},
    {"--budget", "SECONDS", OPTIONS_TUNE, AT(tune.budget), "stop searching after this long (120)"},
    {"--show", NULL, OPTIONS_TUNE, AT(tune.show), "list the values in force, with their sources"},
    {"--reset", NULL, OPTIONS_TUNE, AT(tune.reset), "forget the tuned values"},
    {"-D", "NAME=VALUE", OPTIONS_KERNEL, AT(defines), "define a macro", true},
    {"-o", "FILE", OPTIONS_OUTPUT, AT(output), "write the (last) value to a file"},
    {"--spreadsheet", NULL, OPTIONS_OUTPUT, AT(file.spreadsheet),
     "guard text that would run as a formula"},
    {"--format", "FORMAT", OPTIONS_FILE, AT(file.format),
     "csv, tsv, npy, parquet, arrow, png, jpeg and others"},
    {"--delimiter", "CHAR", OPTIONS_FILE, AT(file.delimiter),
     "between fields; also 'tab' or 'spaces'"},
    {"--no-header", NULL, OPTIONS_FILE, AT(file.no_header), "no line names the columns"},
    {"--header", NULL, OPTIONS_INPUT, AT(file.header), "the first line names the columns"},
    {"--names", "A,B,...", OPTIONS_INPUT, AT(file.names), "name the columns"},
    {"--columns", "A,B,...", OPTIONS_INPUT, AT(file.columns), "load only these columns"},
    {"--except", "A,B,...", OPTIONS_INPUT, AT(file.except), "load all columns but these"},
    {"--types", "A=TYPE,...", OPTIONS_INPUT, AT(file.types), "choose types; a bare one is for all"},
    {"--date-order", "dmy|mdy", OPTIONS_INPUT, AT(file.date_order), "how to read 03/04/2020"},
    {"--decimal", "point|comma", OPTIONS_INPUT, AT(file.decimal), "the decimal mark"},
    {"--null", "A,B,...", OPTIONS_INPUT, AT(file.nulls), "what is null, besides an empty cell"},
    {"--quote", "CHAR|none", OPTIONS_INPUT, AT(file.quote), "around text (\")"},
    {"--escape", "CHAR", OPTIONS_INPUT, AT(file.escape), "makes the next quote or delimiter text"},
    {"--encoding", "NAME", OPTIONS_INPUT, AT(file.encoding), "such as shift_jis or cp1251"},
    {"--skip", "N", OPTIONS_INPUT, AT(file.skip), "the table starts after N lines"},
    {"--keep-empty-rows", NULL, OPTIONS_INPUT, AT(file.keep_empty_rows),
     "load rows of bare delimiters as nulls"},
    {"--decimals-as-f64", NULL, OPTIONS_INPUT, AT(file.decimals_as_f64),
     "round Parquet and Arrow decimals"},
    {"--round-times", NULL, OPTIONS_INPUT, AT(file.round_times),
     "round nanoseconds to microseconds"},
    {"--ignore-metadata", NULL, OPTIONS_INPUT, AT(file.ignore_metadata),
     "load Parquet and Arrow columns as stored"},
    {"--pad-lists", NULL, OPTIONS_INPUT, AT(file.pad_lists),
     "make lists as long as the longest, with nulls"},
    {"--size", "WxH", OPTIONS_RENDER, AT(render.size), "of the picture (800x600)"},
    {"--frames", "N", OPTIONS_RENDER, AT(render.frames),
     "turn the mesh once in N files: -o f%03d.png"},
    {"--texture", "FILE", OPTIONS_RENDER, AT(render.texture), "for every material"},
    {"--background", "RRGGBB[AA]", OPTIONS_RENDER, AT(render.background), "by default transparent"},
    {"--supersample", "N", OPTIONS_RENDER, AT(render.supersample),
     "N x N samples for each pixel (2)"},
    {"--cull", NULL, OPTIONS_RENDER, AT(render.cull), "leave out back faces"},
    {"--azimuth", "DEGREES", OPTIONS_RENDER, AT(render.azimuth),
     "of the camera, from +z towards +x (30)"},
    {"--elevation", "DEGREES", OPTIONS_RENDER, AT(render.elevation), "of the camera (20)"},
    {"--fov", "DEGREES", OPTIONS_RENDER, AT(render.fov), "the vertical field of view (35)"},
    {"--eye", "X,Y,Z", OPTIONS_RENDER, AT(render.eye), "where the camera stands"},
    {"--target", "X,Y,Z", OPTIONS_RENDER, AT(render.target),
     "what it looks at (the mesh's centre)"},
    {"--light", "X,Y,Z", OPTIONS_RENDER, AT(render.light), "the direction towards the light"},
    {"--ambient", "SHARE", OPTIONS_RENDER, AT(render.ambient),
     "of the light that comes from all sides (0.2)"},
    {"--on", "DEVICE", OPTIONS_GENERAL, AT(device), "where new arrays go"},
    {"--socket", "PATH", OPTIONS_GENERAL, AT(socket), "use the daemon there, and start none"},
    {"--space", "NAME", OPTIONS_GENERAL, AT(space), "work in another space of names"},
    {"--timeout", "SECONDS", OPTIONS_GENERAL, AT(timeout), "end any request that takes longer"},
    {"--json", NULL, OPTIONS_GENERAL, AT(json), "answer in JSON"},
    {"--help", NULL, OPTIONS_GENERAL, AT(help), "print help"},
    {"--version", NULL, OPTIONS_GENERAL, AT(version), "print the version"},
};

struct option_parser {
    struct cli_options *options;
    const char *const *next;
    bool given[ARRAY_LEN(table)];
    bool options_ended;
};

static gpuc_status words_add(struct words *words, const char *word, struct failure *err)
{
    const char **items = reallocarray(words->items, words->count + 1, sizeof(*items));
    if (!items)
        return FAIL_MEMORY(err);
    items[words->count++] = word;
    words->items = items;
    return GPUC_OK;
}

static bool awaits_text(const struct cli_options *options)
{
    return options->command && options->command->takes_text && options->operands.count == 0;
}

/* `attached` is set for --name=VALUE and -DVALUE. */
static const struct option_spec *find_option(const struct cli_options *options, const char *word,
                                             const char **attached)
{
    struct byte_span name = span_of(strcmp(word, "-h") == 0 ? "--help" : word);
    if (word[1] == '-') {
        name.size = strcspn(word, "=");
        *attached = word[name.size] ? word + name.size + 1 : NULL;
    } else if (word[1] == 'D' && word[2] && !awaits_text(options)) {
        name.size = 2;
        *attached = word + 2;
    }
    for (const struct option_spec *option = table; option < table + ARRAY_LEN(table); option++)
        if (span_equals(name, option->name))
            return option;
    return NULL;
}

static gpuc_status take_option(struct option_parser *parser, const struct option_spec *option,
                               const char *value, struct failure *err)
{
    void *field = (char *)parser->options + option->offset;
    parser->given[option - table] = true;
    if (!option->value) {
        *(bool *)field = true;
        return value ? FAIL_USAGE(err, "%s takes no value", option->name) : GPUC_OK;
    }
    if (!value && !*parser->next)
        return FAIL_USAGE(err, "%s needs %s", option->name, option->value);
    if (!value)
        value = *parser->next++;
    if (option->repeats)
        return words_add(field, value, err);
    *(const char **)field = value;
    return GPUC_OK;
}

static bool spells_long_option(const char *word)
{
    const char *end = word + strspn(word, "-abcdefghijklmnopqrstuvwxyz");
    return word[1] == '-' && isalpha((unsigned char)word[2]) && (!*end || *end == '=');
}

/* Offers only an option that the command takes. */
static gpuc_status fail_unknown_option(const struct cli_command *command, const char *word,
                                       struct failure *err)
{
    const char *start = word + strspn(word, "-");
    char name[NEAR_NAME_MAX_BYTES + 1];
    snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, "="), start);
    struct near_name near = {name};
    for (const struct option_spec *option = table; option < table + ARRAY_LEN(table); option++)
        if (option->name[1] == '-' && !(command && (option->group & ~command->groups)))
            near_name_consider(&near, option->name + 2);
    if (near.best)
        return FAIL_USAGE(err, "unknown option '%s'; did you mean '--%s'?", word, near.best);
    return FAIL_USAGE(err, "unknown option '%s'", word);
}

static gpuc_status take_word(struct option_parser *parser, const char *word, struct failure *err)
{
    struct cli_options *options = parser->options;
    if (!parser->options_ended && word[0] == '-' && word[1]) {
        const char *attached = NULL;
        const struct option_spec *option = find_option(options, word, &attached);
        parser->options_ended = strcmp(word, "--") == 0;
        if (option || parser->options_ended)
            return option ? take_option(parser, option, attached, err) : GPUC_OK;
        if (!awaits_text(options) || spells_long_option(word))
            return fail_unknown_option(options->command, word, err);
    }
    if (options->command)
        return words_add(&options->operands, word, err);
    return command_require(word, &options->command, err);
}

static gpuc_status check_fit(const struct option_parser *parser, struct failure *err)
{
    const struct cli_options *options = parser->options;
    const struct cli_command *command = options->command;
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (parser->given[i] && (table[i].group & ~(command ? command->groups : 0)))
            return FAIL_USAGE(err, "%s does not take %s", command ? command->name : "the prompt",
                              table[i].name);
    if (command && options->operands.count < command->min_operands)
        return FAIL_USAGE(err, "%s needs %s", command->name, command->operands);
    if (command && options->operands.count > command->max_operands)
        return FAIL_USAGE(err, "'%s' is one argument too many for %s%s",
                          options->operands.items[command->max_operands], command->name,
                          command->takes_text ? "; put the whole pipeline in quotes" : "");
    return GPUC_OK;
}

gpuc_status options_parse(struct cli_options *options, const char *const *argv, struct failure *err)
{
    struct option_parser parser = {.options = options, .next = argv};
    gpuc_status status = GPUC_OK;
    while (status == GPUC_OK && *parser.next)
        status = take_word(&parser, *parser.next++, err);
    for (; *parser.next; parser.next++)
        options->json |= strcmp(*parser.next, "--json") == 0;
    options->profile |= options->trace != NULL;
    if (status != GPUC_OK || options->help || options->version)
        return status;
    double seconds = 0;
    if (options->timeout)
        TRY(options_parse_seconds("--timeout", options->timeout, &seconds, err));
    options->timeout_ms = (uint64_t)ceil(seconds * 1000);
    return check_fit(&parser, err);
}

void options_fini(struct cli_options *options)
{
    free(options->operands.items);
    free(options->values.items);
    free(options->strings.items);
    free(options->defines.items);
}

gpuc_status options_parse_seconds(const char *option, const char *text, double *seconds,
                                  struct failure *err)
{
    char *end = NULL;
    *seconds = strtod(text, &end);
    if (*end || !(*seconds > 0 && *seconds <= MOST_SECONDS))
        return FAIL_USAGE(err, "%s takes a number of seconds above 0 and up to %d, not '%s'",
                          option, MOST_SECONDS, text);
    return GPUC_OK;
}

void options_print_help(unsigned groups)
{
    for (const struct option_spec *option = table; option < table + ARRAY_LEN(table); option++)
        if (!(option->group & ~groups))
            printf("  %s %-*s %s\n", option->name, 22 - (int)strlen(option->name),
                   option->value ? option->value : "", option->help);
}
