/* uthash and utlist, set up so that running out of memory is survivable: after HASH_ADD, an item
 * whose `hh.tbl` is NULL was not added. */
#pragma once

#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))

#include <uthash.h>
#include <utlist.h>
