/* Downloads: from the reply if the value is small, and as a transfer otherwise. */
#pragma once

#include "connection.h"

/* As gpuc_download, but needs no daemon if `known`, from a job's reply, holds what is wanted. */
gpuc_status download_result(gpuc_connection *conn, gpuc_handle handle, const Gpuc__Value *known,
                            const gpuc_transfer_options *options, gpuc_value **value,
                            gpuc_error *err);
