/* How requests take turns at names, for the rest of this folder. */
#pragma once

#include "request/request.h"

/* Whether the request would have to wait before it takes the name's value: if it `writes` any name,
 * for every claim, and otherwise as in request_peek_name. */
bool request_is_held_up(const struct request *request, const char *name, bool writes);
/* Waits until that holds for none of the names. */
enum status request_await_names(struct request *request, const char *const *names, int count,
                                bool writes);
/* The request whose claim this one is waiting for, or NULL. */
const struct request *request_awaited_claimant(const struct request *request);

/* Waits for other changes of the names' saved copies, and claims those. The request is then
 * irrevocable, as its changes on the disk will be. */
enum status request_claim_copies(struct request *request, const char *const *names, int count);

/* What request_write_name gave a name. */
struct value *request_written_value(const struct request *request, const char *name);
/* Makes readers of a claimed name wait too, until the request finishes. */
void request_bar_readers(struct request *request, const char *name);

/* Commits the request's names if it succeeded, and gives up its claims. */
void request_settle_names(struct request *request);
