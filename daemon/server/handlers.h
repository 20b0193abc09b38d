/* What each kind of message does. A handler runs in its connection's task and may wait. It checks
 * all that it is given, queues the work in the call's request and prepares the reply. */
#pragma once

#include "server/rpc.h"

/* Passes the call to its handler. */
enum status handle_message(struct call *call);

/* run.c */
enum status handle_run(struct call *call, const Gpuc__Run *run);
enum status handle_prepare(struct call *call, const Gpuc__Prepare *prepare);
enum status handle_build(struct call *call, const Gpuc__Program *message);

/* upload.c, download.c, transfer.c and region.c */
enum status handle_upload(struct call *call, const Gpuc__Upload *upload);
enum status handle_download(struct call *call, const Gpuc__Download *download);
enum status handle_chunk(struct call *call, const Gpuc__Chunk *chunk);
enum status handle_finish(struct call *call, const Gpuc__Finish *finish);
enum status handle_attach(struct call *call, const Gpuc__Region *message);
enum status handle_detach(struct call *call, const Gpuc__Region *message);

/* naming.c */
enum status handle_describe(struct call *call, const Gpuc__Source *source);
enum status handle_open(struct call *call, const Gpuc__Link *link);
enum status handle_bind(struct call *call, const Gpuc__Link *link);
enum status handle_remove(struct call *call, const Gpuc__Names *message);
enum status handle_save(struct call *call, const Gpuc__Names *message);
enum status handle_list_names(struct call *call);
enum status handle_move(struct call *call, const Gpuc__Move *move);

/* tuning.c */
enum status handle_get_tuning(struct call *call, const Gpuc__GetTuning *message);
enum status handle_set_tuning(struct call *call, const Gpuc__SetTuning *message);

/* inventory.c */
enum status handle_list_devices(struct call *call);
enum status handle_list_functions(struct call *call);
enum status handle_list_counters(struct call *call);
