#include "request/site.h"

#include "lang/ast.h"

void site_describe(const struct site *site, const char *message, struct text *out)
{
    if (!site->script) {
        text_printf(out, "%s", message);
        return;
    }
    if (site->function)
        text_printf(out, "in %s, ", site->function);
    script_point_at(site->script->text, site->script->length, site->offset, message, out);
}

struct site site_share(const struct site *site)
{
    if (site->script)
        script_ref(site->script);
    return *site;
}

void site_release(struct site *site)
{
    script_unref(site->script);
}
