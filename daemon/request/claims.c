/* How requests take turns at names. A request reads a name only when no unfinished one has claimed
 * it, and takes all its claims at once, so requests act as if run in the order in which they got
 * past this point, and cannot deadlock. Values are immutable, so readers hold nothing up. */
#include <assert.h>
#include <string.h>

#include "proto/near_name.h"
#include "request/request_job.h"
#include "request/saving.h"

struct claim {
    struct claim *next;
    const struct request *request;
    struct name *name;
    bool written;
    struct value *value;
};

static struct names *names_of(const struct request *request)
{
    return &request->session->engine->names;
}

static bool is_claimed(const struct names *names, const char *text)
{
    const struct name *name = names_find(names, text);
    return name && name->claimed;
}

enum status request_await_names(struct request *request, const char *const *names, int count)
{
    for (int i = 0; i < count;) {
        if (!is_claimed(names_of(request), names[i++]))
            continue;
        TRY(request_sleep(request, &names_of(request)->released));
        i = 0;
    }
    return request_error(request)->status;
}

static struct claim *find_claim(const struct request *request, const char *text)
{
    const struct name *name = names_find(names_of(request), text);
    return name && name->claim && name->claim->request == request ? name->claim : NULL;
}

static enum status fail_missing(struct request *request, const char *text)
{
    TRY(names_check_not_lost(names_of(request), text, request_error(request)));
    struct near_name near = {text};
    names_consider(names_of(request), &near, NAMES_OF_ANY_KIND);
    return FAIL(request_error(request), E_NOT_FOUND, "nothing is named '%s'%s", text,
                near_name_question(&near).text);
}

enum status request_check_writable(struct request *request)
{
    if (request->session->read_only)
        return FAIL(request_error(request), E_PERMISSION,
                    "you may read this space but not change it; `let` makes a temporary");
    return OK;
}

enum status request_peek_name(struct request *request, const char *name, struct value **value)
{
    if (!find_claim(request, name))
        TRY(request_await_names(request, &name, 1));
    const struct name *entry = names_find(names_of(request), name);
    if (!entry || !entry->value)
        return fail_missing(request, name);
    *value = entry->value;
    return request_hold(request, value_ref(entry->value));
}

enum status request_read_name(struct request *request, const char *name, struct value **value)
{
    TRY(request_peek_name(request, name, value));
    return request_load(request, *value);
}

enum status request_claim_names(struct request *request, const char *const *names, int count)
{
    assert(!request->claims);
    if (count > 0)
        TRY(request_check_writable(request));
    for (int i = 0; i < count; i++)
        TRY(name_check(names[i], strlen(names[i]), request_error(request)));
    TRY(request_await_names(request, names, count));
    for (int i = 0; i < count; i++) {
        if (is_claimed(names_of(request), names[i]))
            continue;
        struct claim *claim = request_alloc(request, sizeof(*claim));
        if (claim)
            claim->name = names_claim(names_of(request), names[i]);
        if (!claim || !claim->name)
            return FAIL_MEMORY(request_error(request));
        claim->request = request;
        claim->name->claim = claim;
        LL_PREPEND(request->claims, claim);
    }
    return OK;
}

enum status request_write_name(struct request *request, const char *name, struct value *value)
{
    TRY(request_error(request)->status);
    struct claim *claim = find_claim(request, name);
    assert(claim);
    if (!value && !claim->name->value && !name_is_lost(claim->name))
        return fail_missing(request, name);
    if (value && !claim->name->value && HASH_COUNT(names_of(request)->table) > MAX_NAMES)
        return FAIL(request_error(request), E_LIMIT, "a space holds at most %d names", MAX_NAMES);
    TRY(value_charge(value, request_error(request)));
    value_ref(value);
    value_unref(claim->value);
    claim->value = value;
    claim->written = true;
    return OK;
}

void request_settle_names(struct request *request)
{
    bool succeeded = request_error(request)->status == OK;
    for (struct claim *claim = request->claims; claim; claim = claim->next) {
        if (succeeded && claim->written)
            names_set(names_of(request), claim->name, claim->value);
        else
            value_unref(claim->value);
        names_release(names_of(request), claim->name);
    }
    request->claims = NULL;
}
