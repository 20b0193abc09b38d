/* What each kind of message does. A handler runs in its connection's task and may wait. It checks
 * all that it is given, queues the work in the call's request and prepares the reply. */
#pragma once

#include "server/rpc.h"

/* Passes the call to its handler. */
enum status handle_message(struct rpc *rpc);

/* run.c */
enum status handle_run(struct rpc *rpc, const Gpuc__Run *run);
enum status handle_prepare(struct rpc *rpc, const Gpuc__Prepare *prepare);
enum status handle_build(struct rpc *rpc, const Gpuc__Program *message);

/* upload.c, download.c, transfer.c and region.c */
enum status handle_upload(struct rpc *rpc, const Gpuc__Upload *upload);
enum status handle_download(struct rpc *rpc, const Gpuc__Download *download);
enum status handle_chunk(struct rpc *rpc, const Gpuc__Chunk *chunk);
enum status handle_finish(struct rpc *rpc, const Gpuc__Finish *finish);
enum status handle_attach(struct rpc *rpc, const Gpuc__Region *message);
enum status handle_detach(struct rpc *rpc, const Gpuc__Region *message);

/* naming.c */
enum status handle_describe(struct rpc *rpc, const Gpuc__Source *source);
enum status handle_open(struct rpc *rpc, const Gpuc__Link *link);
enum status handle_bind(struct rpc *rpc, const Gpuc__Link *link);
enum status handle_remove(struct rpc *rpc, const Gpuc__Names *message);
enum status handle_save(struct rpc *rpc, const Gpuc__Names *message);
enum status handle_list_names(struct rpc *rpc);
enum status handle_move(struct rpc *rpc, const Gpuc__Move *move);

/* jobs.c */
enum status handle_list_jobs(struct rpc *rpc);
enum status handle_cancel(struct rpc *rpc, const Gpuc__Cancel *cancel);

/* warm.c */
enum status handle_warm(struct rpc *rpc, const Gpuc__Warm *message);

/* tuning.c */
enum status handle_get_tuning(struct rpc *rpc, const Gpuc__GetTuning *message);
enum status handle_set_tuning(struct rpc *rpc, const Gpuc__SetTuning *message);

/* inventory.c */
enum status handle_list_devices(struct rpc *rpc);
enum status handle_list_functions(struct rpc *rpc);
enum status handle_list_counters(struct rpc *rpc);
