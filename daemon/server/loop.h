/* Ending libuv's loops and handles. */
#pragma once

#include <uv.h>

/* Closes every handle that is still open, and then the loop. */
void loop_close(uv_loop_t *loop);
/* For uv_close, where the handle lies in the allocation that its `data` points to. */
void loop_free_data(uv_handle_t *handle);
