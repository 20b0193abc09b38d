/* A job's life from request to reply. However and whenever it is freed, the results that the
 * caller has not taken are released. */
#pragma once

#include "connection_state.h"

/* Joins the queue for a reply. NULL when out of memory. */
gpuc_job *job_new(gpuc_connection *conn);
/* The job owns `reply` from here on, and may be gone on return. */
void job_take_reply(gpuc_job *job, Gpuc__Reply *reply);
/* The owner is done with the job, which lasts until its reply has come. Gives the bytes of the
 * results whose release this queued. */
uint64_t job_drop(gpuc_job *job);
/* The status in the job's reply, which must have come. */
gpuc_status job_status(const gpuc_job *job, gpuc_error *err);
/* For a connection that is ending. */
void job_destroy_all(gpuc_connection *conn);
