/* Handles and names. */
#include <stdlib.h>

#include "connection.h"
#include "handles.h"
#include "listing.h"

gpuc_status gpuc_release(gpuc_connection *conn, gpuc_handle handle, gpuc_error *err)
{
    REQUIRE(err, conn);
    if (!handle)
        return GPUC_OK;
    if (handle < conn->first_handle || handle >= conn->next_handle)
        return FAIL(err, GPUC_E_HANDLE, "the handle is not one of this connection's");
    if (!handles_queue_release(conn, handle))
        return FAIL_MEMORY(err);
    return conn->n_releases < MAX_WAITING_RELEASES ? GPUC_OK : gpuc_flush(conn, err);
}

gpuc_status gpuc_move(gpuc_connection *conn, gpuc_handle handle, const char *device,
                      gpuc_handle *moved, gpuc_error *err)
{
    REQUIRE(err, moved);
    *moved = 0;
    REQUIRE(err, conn);
    REQUIRE(err, device);
    Gpuc__Move move = GPUC__MOVE__INIT;
    move.handle = handle;
    move.moved = handles_new(conn, 1);
    move.device = wire_text(device);
    TRY(connection_call(conn, &REQUEST(MOVE, move, &move), NULL, err));
    *moved = move.moved;
    return GPUC_OK;
}

static gpuc_status describe(gpuc_connection *conn, Gpuc__Source source, gpuc_value **value,
                            gpuc_error *err)
{
    REQUIRE(err, value);
    return listing_call(conn, &REQUEST(DESCRIBE, describe, &source), value, NULL, err);
}

gpuc_status gpuc_describe(gpuc_connection *conn, gpuc_handle handle, gpuc_value **value,
                          gpuc_error *err)
{
    return describe(conn, wire_source(handle, NULL), value, err);
}

gpuc_status gpuc_name_describe(gpuc_connection *conn, const char *name, gpuc_value **value,
                               gpuc_error *err)
{
    return describe(conn, wire_source(0, name), value, err);
}

static Gpuc__Link wire_link(gpuc_handle handle, const char *name)
{
    Gpuc__Link link = GPUC__LINK__INIT;
    link.handle = handle;
    link.name = wire_text(name);
    return link;
}

gpuc_status gpuc_name_open(gpuc_connection *conn, const char *name, gpuc_handle *handle,
                           gpuc_error *err)
{
    REQUIRE(err, handle);
    *handle = 0;
    REQUIRE(err, conn);
    REQUIRE(err, name);
    Gpuc__Link link = wire_link(handles_new(conn, 1), name);
    TRY(connection_call(conn, &REQUEST(OPEN, open, &link), NULL, err));
    *handle = link.handle;
    return GPUC_OK;
}

gpuc_status gpuc_name_bind(gpuc_connection *conn, const char *name, gpuc_handle handle,
                           gpuc_error *err)
{
    REQUIRE(err, name);
    Gpuc__Link link = wire_link(handle, name);
    return connection_call(conn, &REQUEST(BIND, bind, &link), NULL, err);
}

/* Sends `request`, whose body is `list`. `values` and `n_values` may be NULL. */
static gpuc_status call_on_names(gpuc_connection *conn, Gpuc__Request *request, Gpuc__Names *list,
                                 const char *const *names, size_t n_names, gpuc_value **values,
                                 size_t *n_values, gpuc_error *err)
{
    if (n_names)
        REQUIRE(err, names);
    list->n_names = n_names;
    list->names = wire_texts(names, n_names);
    if (!list->names)
        return FAIL_MEMORY(err);
    gpuc_status status = listing_call(conn, request, values, n_values, err);
    free(list->names);
    return status;
}

gpuc_status gpuc_save(gpuc_connection *conn, const char *const *names, size_t n_names,
                      gpuc_error *err)
{
    Gpuc__Names list = GPUC__NAMES__INIT;
    return call_on_names(conn, &REQUEST(SAVE, save, &list), &list, names, n_names, NULL, NULL, err);
}

gpuc_status gpuc_save_with_report(gpuc_connection *conn, const char *const *names, size_t n_names,
                                  gpuc_value **unsaved, size_t *n_unsaved, gpuc_error *err)
{
    listing_clear(unsaved, n_unsaved);
    REQUIRE(err, unsaved);
    REQUIRE(err, n_unsaved);
    Gpuc__Names list = GPUC__NAMES__INIT;
    return call_on_names(conn, &REQUEST(SAVE, save, &list), &list, names, n_names, unsaved,
                         n_unsaved, err);
}

gpuc_status gpuc_name_remove(gpuc_connection *conn, const char *const *names, size_t n_names,
                             gpuc_error *err)
{
    Gpuc__Names list = GPUC__NAMES__INIT;
    return call_on_names(conn, &REQUEST(REMOVE, remove, &list), &list, names, n_names, NULL, NULL,
                         err);
}

gpuc_status gpuc_function_list(gpuc_connection *conn, gpuc_value **values, size_t *n_values,
                               gpuc_error *err)
{
    REQUIRE(err, values);
    REQUIRE(err, n_values);
    return listing_call(conn, &EMPTY_REQUEST(LIST_FUNCTIONS, list_functions), values, n_values,
                        err);
}

gpuc_status gpuc_name_list(gpuc_connection *conn, gpuc_value **values, size_t *n_values,
                           gpuc_error *err)
{
    REQUIRE(err, values);
    REQUIRE(err, n_values);
    return listing_call(conn, &EMPTY_REQUEST(LIST_NAMES, list_names), values, n_values, err);
}
