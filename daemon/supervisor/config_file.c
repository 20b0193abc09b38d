#include "supervisor/config_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

#include "base/hash.h"
#include "proto/near_name.h"
#include "server/setting_types.h"

#define SPACE_HEADING "[space "

struct config_reader {
    struct config *config;
    struct options flags;
    FILE *file;
    int line;
    struct shared_space *space; /* whose section this is; NULL for the daemon's */
    struct error err;           /* the first, at which reading stops */
};

static enum status begin_space(struct config_reader *reader, const char *name)
{
    struct config *config = reader->config;
    TRY(space_name_check(name, &reader->err));
    if (strcmp(name, DEFAULT_SPACE) == 0)
        return FAIL(&reader->err, E_INVALID, "the space '%s' is each user's own", name);
    if (config_find_space(config, name))
        return FAIL(&reader->err, E_INVALID, "the space '%s' is declared twice", name);
    struct shared_space *space = arena_alloc(&config->arena, sizeof(*space));
    if (!space)
        return FAIL_MEMORY(&reader->err);
    *space = (struct shared_space){.line = reader->line, .writers = NO_GROUP, .readers = NO_GROUP};
    space->name = arena_copy(&config->arena, name, strlen(name));
    if (!space->name)
        return FAIL_MEMORY(&reader->err);
    LL_APPEND(config->shared_spaces, space);
    reader->space = space;
    return OK;
}

/* Headings are taken here, because inih cuts long ones short and hides those with no key. */
static enum status take_heading(struct config_reader *reader, char *line)
{
    char *end = strchr(line, ']');
    if (!end)
        return FAIL(&reader->err, E_SYNTAX, "the heading has no ']'");
    *end = '\0';
    reader->space = NULL;
    if (strncmp(line, SPACE_HEADING, strlen(SPACE_HEADING)) == 0)
        TRY(begin_space(reader, line + strlen(SPACE_HEADING)));
    else if (strcmp(line, "[daemon") != 0)
        return FAIL(&reader->err, E_INVALID, "%s] is neither [daemon] nor [space NAME]", line);
    *line = '\0';
    return OK;
}

static char *read_line(char *line, int capacity, void *context)
{
    struct config_reader *reader = context;
    if (reader->err.status != OK || !fgets(line, capacity, reader->file))
        return NULL;
    reader->line++;
    if (!strchr(line, '\n') && !feof(reader->file))
        error_set(&reader->err, E_LIMIT, "a line has at most %d bytes", capacity - 2);
    /* inih would take an indented line for the rest of the value before it. */
    const char *start = line + strspn(line, " \t");
    memmove(line, start, strlen(start) + 1);
    if (*line == '[')
        take_heading(reader, line);
    return reader->err.status == OK ? line : NULL;
}

/* A # after a space begins a comment. A path such as "/data/run #2" keeps one that text follows. */
static size_t length_before_comment(const char *value, bool is_path)
{
    size_t length = 0;
    for (const char *at = value; *at; at++) {
        bool starts_word = at == value || isblank((unsigned char)at[-1]);
        if (*at == '#' && starts_word && !(is_path && isalnum((unsigned char)at[1])))
            break;
        if (!isblank((unsigned char)*at))
            length = (size_t)(at + 1 - value);
    }
    return length;
}

static enum status set_members(struct config_reader *reader, const char *key, const char *value,
                               gid_t *group)
{
    if (!setting_group.parse(value, group))
        return FAIL(&reader->err, E_INVALID, "%s takes %s, not '%s'", key, setting_group.phrase,
                    value);
    return OK;
}

static enum status set_key(struct config_reader *reader, const char *key, const char *value)
{
    const struct setting *setting = setting_find(key);
    bool is_path = setting && setting->type == &setting_path;
    value = arena_copy(&reader->config->arena, value, length_before_comment(value, is_path));
    if (!value)
        return FAIL_MEMORY(&reader->err);
    struct shared_space *space = reader->space;
    if (space && strcmp(key, "group") == 0)
        return set_members(reader, key, value, &space->writers);
    if (space && strcmp(key, "readers") == 0)
        return set_members(reader, key, value, &space->readers);
    if (!setting || setting->scope == SCOPE_COMMAND) {
        struct near_name near = {key};
        settings_consider(false, &near);
        return FAIL(&reader->err, E_INVALID, "there is no setting '%s'%s", key,
                    near_name_question(&near).text);
    }
    if (space && setting->scope != SCOPE_SPACE)
        return FAIL(&reader->err, E_INVALID, "%s belongs under [daemon]", key);
    if (is_path && *value != '/')
        return FAIL(&reader->err, E_INVALID, "%s takes an absolute path, not '%s'", key, value);
    if (space)
        return options_set(&space->own, setting, value, &reader->err);
    /* Where a flag wins, the value is still checked. */
    bool is_overridden = reader->flags.given[setting - settings] != NULL;
    return options_set(is_overridden ? &reader->flags : &reader->config->options, setting, value,
                       &reader->err);
}

static int on_key(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    return set_key(context, key, value ? value : "") == OK;
}

static enum status parse(struct config_reader *reader)
{
    int first_bad_line = ini_parse_stream(read_line, reader, on_key, reader);
    if (ferror(reader->file))
        return FAIL(&reader->err, E_IO, "%s", strerror(errno));
    if (first_bad_line && (reader->err.status == OK || first_bad_line < reader->line)) {
        error_clear(&reader->err);
        reader->line = first_bad_line;
        return FAIL(&reader->err, E_SYNTAX, "expected KEY = VALUE or a [heading]");
    }
    TRY(reader->err.status);
    for (const struct shared_space *space = reader->config->shared_spaces; space;
         space = space->next) {
        reader->line = space->line;
        if (space->writers == NO_GROUP)
            return FAIL(&reader->err, E_INVALID, "the space '%s' needs a group", space->name);
    }
    return OK;
}

enum status config_file_read(struct config *config, const char *path, struct error *err)
{
    struct config_reader reader = {config, config->options, fopen(path, "re")};
    if (!reader.file)
        return FAIL(err, E_IO, "cannot read %s: %s", path, strerror(errno));
    if (parse(&reader) != OK)
        error_set(err, reader.err.status, "%s:%d: %s", path, reader.line,
                  error_message(&reader.err));
    fclose(reader.file);
    error_clear(&reader.err);
    return err->status;
}
