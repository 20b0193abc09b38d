/* The prompt's line editor, through libedit: history kept between sessions, and completion. */
#pragma once

#include "cli/cli.h"

struct editor;

/* NULL if memory runs out. Names are completed from `cli`'s daemon. */
struct editor *editor_new(struct cli *cli);
void editor_free(struct editor *editor);
/* A line, with its end, good until the next call. NULL at the end of input or on an interrupt. */
const char *editor_read(struct editor *editor, const char *prompt);
void editor_remember(struct editor *editor, const char *entry);
