#include "listing.h"

#include "value.h"

void listing_clear(gpuc_value **values, size_t *count)
{
    if (values)
        *values = NULL;
    if (count)
        *count = 0;
}

gpuc_status listing_call(gpuc_connection *conn, Gpuc__Request *request, gpuc_value **values,
                         size_t *count, gpuc_error *err)
{
    listing_clear(values, count);
    gpuc_job *job;
    TRY(connection_call(conn, request, &job, err));
    size_t n_values = job->reply->n_values;
    if (values)
        *values = value_list_new(job->reply->values, n_values);
    gpuc_job_free(job);
    if (values && !*values)
        return FAIL_MEMORY(err);
    if (count)
        *count = n_values;
    return GPUC_OK;
}
