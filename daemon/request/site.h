/* What a site (ir/site.h) means: a place in the text of a pipeline. */
#pragma once

#include "base/text.h"
#include "ir/site.h"

/* Appends `message` with the site's line, column and caret. */
void site_describe(const struct site *site, const char *message, struct text *out);
/* A copy that keeps its text alive until site_release. */
struct site site_share(const struct site *site);
void site_release(struct site *site);
