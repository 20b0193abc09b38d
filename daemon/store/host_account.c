#include "store/host_account.h"

#include "base/quota.h"
#include "base/text.h"

static struct quota account = {.limit_bytes = UINT64_MAX};

void host_account_set_limit(uint64_t limit_bytes)
{
    account.limit_bytes = limit_bytes;
}

uint64_t host_account_used_bytes(void)
{
    return account.used_bytes;
}

enum status host_account_take(uint64_t size_bytes, const char *what, struct error *err)
{
    if (quota_take(&account, size_bytes, 0))
        return OK;
    return FAIL(err, E_LIMIT, "%s needs %s of host memory, with %s in use of the host-limit of %s",
                what, size_text(size_bytes).text, size_text(account.used_bytes).text,
                size_text(account.limit_bytes).text);
}

void host_account_refund(uint64_t size_bytes)
{
    quota_refund(&account, size_bytes);
}
