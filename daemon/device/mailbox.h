/* Hands items from any thread to one other, in order and in batches, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A member of each item. */
struct mailbox_item {
    struct mailbox_item *next;
};

/* Starts zeroed. */
struct mailbox {
    struct mailbox_item *_Atomic newest;
};

/* Gives true if the box was empty, so that its reader may need waking. */
static inline bool mailbox_post(struct mailbox *box, struct mailbox_item *item)
{
    struct mailbox_item *newest = atomic_load(&box->newest);
    do
        item->next = newest;
    while (!atomic_compare_exchange_weak(&box->newest, &newest, item));
    return newest == NULL;
}

/* Empties the box and gives its items as a list, oldest first. */
static inline struct mailbox_item *mailbox_collect(struct mailbox *box)
{
    if (!atomic_load(&box->newest))
        return NULL;
    struct mailbox_item *oldest = NULL;
    for (struct mailbox_item *item = atomic_exchange(&box->newest, NULL), *older; item;
         item = older) {
        older = item->next;
        item->next = oldest;
        oldest = item;
    }
    return oldest;
}
