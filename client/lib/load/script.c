#include "script.h"

#include <stdio.h>
#include <stdlib.h>

typedef char binding_name[sizeof("h18446744073709551615")];

gpuc_status script_run(gpuc_connection *conn, const char *text, const gpuc_arg *args, size_t n_args,
                       gpuc_handle *results, size_t n_results, gpuc_error *err)
{
    gpuc_request request = {sizeof(request), .text = text, .args = args, .n_args = n_args};
    gpuc_job *job;
    gpuc_status status = gpuc_run(conn, &request, &job, err);
    for (size_t i = 0; i < n_results; i++)
        results[i] = gpuc_job_take(job, i);
    gpuc_job_free(job);
    return status;
}

/* NULL when out of memory. */
static char *write_text(const struct script_form *form)
{
    char *text = NULL;
    size_t size_bytes;
    FILE *file = open_memstream(&text, &size_bytes);
    if (!file)
        return NULL;
    fputs(form->start, file);
    for (size_t i = 0; i < form->n_items; i++)
        for (const char *at = form->each; *at; at++)
            *at == '#' ? fprintf(file, "%zu", i) : fputc(*at, file);
    fputs(form->end, file);
    if (fclose(file) == 0)
        return text;
    free(text);
    return NULL;
}

static size_t bind_items(const struct script_form *form, gpuc_arg *args, binding_name *names)
{
    size_t count = 0;
    for (size_t i = 0; form->handles && i < form->n_items; i++, count++) {
        sprintf(names[count], "h%zu", i);
        args[count] = gpuc_arg_handle(names[count], form->handles[i]);
    }
    for (size_t i = 0; form->names && i < form->n_items; i++, count++) {
        sprintf(names[count], "n%zu", i);
        args[count] = gpuc_arg_string(names[count], form->names[i]);
    }
    if (form->table)
        args[count++] = gpuc_arg_handle("t", form->table);
    return count;
}

gpuc_status script_run_form(gpuc_connection *conn, const struct script_form *form,
                            gpuc_handle *results, size_t n_results, gpuc_error *err)
{
    char *text = write_text(form);
    gpuc_arg *args = calloc(2 * form->n_items + 1, sizeof(*args));
    binding_name *names = calloc(2 * form->n_items + 1, sizeof(*names));
    for (size_t i = 0; i < n_results; i++)
        results[i] = 0;
    gpuc_status status = text && args && names ? GPUC_OK : FAIL_MEMORY(err);
    size_t n_args = status == GPUC_OK ? bind_items(form, args, names) : 0;
    gpuc_request request = {sizeof(request), .text = text, .args = args, .n_args = n_args};
    if (status == GPUC_OK)
        status = form->is_queued ? gpuc_queue(conn, &request, results, n_results, err)
                                 : script_run(conn, text, args, n_args, results, n_results, err);
    free(text);
    free(args);
    free(names);
    return status;
}
