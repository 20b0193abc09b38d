/* A request that writes takes its values only when no unfinished one has claimed any of the names,
 * and takes all its claims at once, so writers act as if run in the order in which they got past
 * this point, and cannot deadlock. One that only reads takes the last committed values, claimed or
 * not. Values that anything holds are immutable, so readers hold nothing up either. */
#include "request/claims.h"

#include <assert.h>
#include <string.h>

#include "proto/near_name.h"
#include "request/request_job.h"
#include "request/saving.h"

struct claim {
    struct claim *next;
    const struct request *request;
    struct name *name;
    enum claim_kind kind;
    bool written, bars_readers;
    struct value *value;
};

static struct names *names_of(const struct request *request)
{
    return &request->session->engine->names;
}

/* Whichever request has it, or NULL. */
static struct claim *find_claim(const struct request *request, const char *text,
                                enum claim_kind kind)
{
    const struct name *name = names_find(names_of(request), text);
    return name ? name->claims[kind] : NULL;
}

static struct claim *own_claim(const struct request *request, const char *text)
{
    struct claim *claim = find_claim(request, text, CLAIM_VALUE);
    assert(claim && claim->request == request);
    return claim;
}

static bool holds_up(const struct claim *claim, const struct request *request, bool writes)
{
    return claim && claim->request != request &&
           (writes || claim->bars_readers || claim->request->session == request->session);
}

bool request_is_held_up(const struct request *request, const char *name, bool writes)
{
    return holds_up(find_claim(request, name, CLAIM_VALUE), request, writes);
}

static enum status await_claims(struct request *request, const char *const *names, int count,
                                enum claim_kind kind, bool writes)
{
    for (int i = 0; i < count;) {
        const char *name = names[i++];
        if (!holds_up(find_claim(request, name, kind), request, writes))
            continue;
        request->awaited_name = name;
        request->awaited_claim = kind;
        enum status status = request_sleep(request, &names_of(request)->released);
        request->awaited_name = NULL;
        TRY(status);
        i = 0;
    }
    return request_error(request)->status;
}

enum status request_await_names(struct request *request, const char *const *names, int count,
                                bool writes)
{
    return await_claims(request, names, count, CLAIM_VALUE, writes);
}

const struct request *request_awaited_claimant(const struct request *request)
{
    const char *name = request->awaited_name;
    const struct claim *claim = name ? find_claim(request, name, request->awaited_claim) : NULL;
    return claim ? claim->request : NULL;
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
    TRY(request_await_names(request, &name, 1, false));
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

static enum status take_claims(struct request *request, const char *const *names, int count,
                               enum claim_kind kind)
{
    TRY(await_claims(request, names, count, kind, true));
    for (int i = 0; i < count; i++) {
        if (find_claim(request, names[i], kind))
            continue;
        struct claim *claim = request_alloc(request, sizeof(*claim));
        if (claim)
            claim->name = names_claim(names_of(request), names[i], kind, claim);
        if (!claim || !claim->name)
            return FAIL_MEMORY(request_error(request));
        claim->request = request;
        claim->kind = kind;
        LL_PREPEND(request->claims, claim);
    }
    return OK;
}

enum status request_claim_names(struct request *request, const char *const *names, int count)
{
    assert(!request->claims);
    if (count > 0)
        TRY(request_check_writable(request));
    for (int i = 0; i < count; i++)
        TRY(name_check(names[i], strlen(names[i]), request_error(request)));
    return take_claims(request, names, count, CLAIM_VALUE);
}

enum status request_claim_copies(struct request *request, const char *const *names, int count)
{
    TRY(take_claims(request, names, count, CLAIM_SAVED_COPY));
    request->is_irrevocable = true;
    return OK;
}

enum status request_write_name(struct request *request, const char *name, struct value *value)
{
    TRY(request_error(request)->status);
    struct claim *claim = own_claim(request, name);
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

struct value *request_written_value(const struct request *request, const char *name)
{
    return own_claim(request, name)->value;
}

void request_bar_readers(struct request *request, const char *name)
{
    own_claim(request, name)->bars_readers = true;
}

void request_settle_names(struct request *request)
{
    bool succeeded = request_error(request)->status == OK;
    for (struct claim *claim = request->claims; claim; claim = claim->next) {
        if (succeeded && claim->written)
            names_set(names_of(request), claim->name, claim->value);
        else
            value_unref(claim->value);
        names_release(names_of(request), claim->name, claim->kind);
    }
    request->claims = NULL;
}
