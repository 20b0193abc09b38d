/* The store's values as the wire describes them. A description is a copy in the call's memory, so
 * the value may change or go before the reply is sent. */
#pragma once

#include "request/pipeline.h"
#include "server/rpc.h"

/* Gives the reply `count` blank values. */
enum status describe_begin(struct rpc *rpc, size_t count);
enum status describe_value(struct rpc *rpc, struct value *value, const char *name,
                           Gpuc__Value *out);
enum status describe_built_in(struct rpc *rpc, const struct built_in *function, Gpuc__Value *out);
enum status describe_kernel(struct rpc *rpc, const struct user_kernel *kernel, const char *name,
                            Gpuc__Value *out);
