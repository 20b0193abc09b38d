/* The host memory that clients make the engine keep between requests: small dictionaries, shared
 * buffers, and the descriptions, pipelines and kernels behind names and handles. An engine is a
 * process, so there is one account. For any thread. */
#pragma once

#include "base/error.h"

/* Before anything is charged. Until then there is no limit. */
void host_account_set_limit(uint64_t limit_bytes);
uint64_t host_account_used_bytes(void);
/* E_LIMIT if there is no room for `what`, such as "a dictionary". */
enum status host_account_take(uint64_t size_bytes, const char *what, struct error *err);
void host_account_refund(uint64_t size_bytes);
