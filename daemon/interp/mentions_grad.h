/* Whether tracing a block may call grad, itself or through stored functions. */
#pragma once

#include "interp/trace.h"

bool block_mentions_grad(struct trace *t, struct statement_block block);
