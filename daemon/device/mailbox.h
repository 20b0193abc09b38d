/* Hands items from any thread to one other, in order and in batches, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A member of each item. */
struct letter {
    struct letter *next;
};

/* Starts zeroed. */
struct mailbox {
    struct letter *_Atomic newest;
};

/* Gives true if the box was empty, so that its reader may need waking. */
static inline bool mailbox_post(struct mailbox *box, struct letter *letter)
{
    struct letter *newest = atomic_load(&box->newest);
    do
        letter->next = newest;
    while (!atomic_compare_exchange_weak(&box->newest, &newest, letter));
    return newest == NULL;
}

/* Empties the box and gives its letters as a list, oldest first. */
static inline struct letter *mailbox_collect(struct mailbox *box)
{
    if (!atomic_load(&box->newest))
        return NULL;
    struct letter *oldest = NULL;
    for (struct letter *letter = atomic_exchange(&box->newest, NULL), *older; letter;
         letter = older) {
        older = letter->next;
        letter->next = oldest;
        oldest = letter;
    }
    return oldest;
}
