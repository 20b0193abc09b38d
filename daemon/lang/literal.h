/* The numbers and strings of pipeline text. Each function reads the literal at `lexer->next` into
 * `token` and moves past it. */
#pragma once

#include "lang/lexer.h"

enum status literal_number(struct lexer *lexer, struct token *token);
enum status literal_string(struct lexer *lexer, struct token *token);
