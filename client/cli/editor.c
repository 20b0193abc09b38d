#include "cli/editor.h"

#include <histedit.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/completion.h"

enum {
    HISTORY_ENTRIES = 1000
};

struct editor {
    struct cli *cli;
    EditLine *line;
    History *history;
    const char *prompt;
    char history_path[PATH_MAX]; /* empty if there is no home */
};

static struct editor *editor_of(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *on_prompt(EditLine *line)
{
    return editor_of(line)->prompt;
}

static unsigned char on_tab(EditLine *line, int key)
{
    (void)key;
    const LineInfo *info = el_line(line);
    struct byte_span typed = {info->buffer, (size_t)(info->cursor - info->buffer)};
    struct completion completion = completion_find(editor_of(line)->cli, typed);
    unsigned char outcome = CC_REFRESH_BEEP;
    if (completion.addition[0] && el_insertstr(line, completion.addition) == 0) {
        outcome = CC_REFRESH;
    } else if (completion.n_matches > 1) {
        putchar('\n');
        print_safely(stdout, completion.matches);
        putchar('\n');
        outcome = CC_REDISPLAY;
    }
    return outcome;
}

/* Makes the folders on the way to it too. */
static void locate_history(char *path)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && *state)
        snprintf(path, PATH_MAX, "%s/gpuc/history", state);
    else if (home && *home)
        snprintf(path, PATH_MAX, "%s/.local/state/gpuc/history", home);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static void configure(struct editor *editor)
{
    HistEvent event;
    locate_history(editor->history_path);
    history(editor->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_PROMPT, on_prompt);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_SIGNAL, 1);
    el_set(editor->line, EL_HIST, history, editor->history);
    el_set(editor->line, EL_ADDFN, "complete", "Complete a word", on_tab);
    el_set(editor->line, EL_BIND, "^I", "complete", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor->line, NULL);
}

struct editor *editor_new(struct cli *cli)
{
    struct editor *editor = calloc(1, sizeof(*editor));
    if (!editor)
        return NULL;
    editor->cli = cli;
    editor->history = history_init();
    editor->line = el_init("gpucli", stdin, stdout, stderr);
    if (!editor->history || !editor->line) {
        editor_free(editor);
        return NULL;
    }
    configure(editor);
    return editor;
}

void editor_free(struct editor *editor)
{
    if (editor && editor->line)
        el_end(editor->line);
    if (editor && editor->history)
        history_end(editor->history);
    free(editor);
}

const char *editor_read(struct editor *editor, const char *prompt)
{
    int size;
    editor->prompt = prompt;
    /* libedit shows the prompt before it leaves line mode, where a quick Ctrl-D would be lost. */
    el_set(editor->line, EL_PREP_TERM, 1);
    return el_gets(editor->line, &size);
}

void editor_remember(struct editor *editor, const char *entry)
{
    HistEvent event;
    history(editor->history, &event, H_ENTER, entry);
    history(editor->history, &event, H_SAVE, editor->history_path);
}
