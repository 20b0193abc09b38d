/* Getting a device ready for work: its tuning values, and its general kernels. */
#include "block.h"
#include "connection.h"

static ProtobufCBinaryData wire_device(const gpuc_connection *conn, const char *device)
{
    return wire_text(device ? device : conn->device);
}

static gpuc_tuning *copy_tuning(const Gpuc__Tuning *from)
{
    size_t list_bytes = from->n_settings * sizeof(gpuc_setting);
    size_t room = block_room(sizeof(gpuc_tuning)) + block_room(list_bytes) +
                  block_text_room(from->device) + block_text_room(from->problem);
    for (size_t i = 0; i < from->n_settings; i++)
        room +=
            block_text_room(from->settings[i]->name) + block_text_room(from->settings[i]->source);
    struct result_block block = {malloc(room)};
    if (!block.next)
        return NULL;
    gpuc_tuning *tuning = block_take(&block, sizeof(*tuning));
    gpuc_setting *settings = block_take(&block, list_bytes);
    for (size_t i = 0; i < from->n_settings; i++) {
        const Gpuc__Setting *setting = from->settings[i];
        settings[i] = (gpuc_setting){
            .name = block_text(&block, setting->name),
            .value = setting->value,
            .source = block_text(&block, setting->source),
            .lowest = setting->lowest,
            .highest = setting->highest,
            .powers_of_two = setting->powers_of_two,
        };
    }
    *tuning = (gpuc_tuning){
        .device = block_text(&block, from->device),
        .settings = settings,
        .n_settings = from->n_settings,
        .problem = block_text(&block, from->problem),
    };
    return tuning;
}

gpuc_status gpuc_tuning_get(gpuc_connection *conn, const char *device, gpuc_tuning **tuning,
                            gpuc_error *err)
{
    REQUIRE(err, tuning);
    *tuning = NULL;
    REQUIRE(err, conn);
    Gpuc__GetTuning message = GPUC__GET_TUNING__INIT;
    message.device = wire_device(conn, device);
    gpuc_job *job;
    TRY(connection_call(conn, &REQUEST(GET_TUNING, get_tuning, &message), &job, err));
    bool is_answered = job->reply->tuning != NULL;
    *tuning = is_answered ? copy_tuning(job->reply->tuning) : NULL;
    gpuc_job_free(job);
    if (!is_answered)
        return FAIL(err, GPUC_E_PROTOCOL, "the daemon's reply has no tuning values");
    return *tuning ? GPUC_OK : FAIL_MEMORY(err);
}

/* The messages follow the pointers to them, in one allocation. NULL when out of memory. */
static Gpuc__SettingChange **wire_changes(const gpuc_setting *settings, size_t count)
{
    Gpuc__SettingChange **list =
        calloc(count + 1, sizeof(Gpuc__SettingChange *) + sizeof(Gpuc__SettingChange));
    for (size_t i = 0; list && i < count; i++) {
        list[i] = (Gpuc__SettingChange *)(list + count) + i;
        gpuc__setting_change__init(list[i]);
        list[i]->name = wire_text(settings[i].name);
        list[i]->value = settings[i].value;
    }
    return list;
}

gpuc_status gpuc_tuning_set(gpuc_connection *conn, const char *device, const gpuc_setting *settings,
                            size_t n_settings, uint64_t flags, gpuc_error *err)
{
    REQUIRE(err, conn);
    if (n_settings)
        REQUIRE(err, settings);
    if (flags & ~(uint64_t)(GPUC_TUNING_RESET | GPUC_TUNING_SAVE))
        return FAIL(err, GPUC_E_UNSUPPORTED, "this library does not know all of those flags");
    Gpuc__SetTuning message = GPUC__SET_TUNING__INIT;
    message.device = wire_device(conn, device);
    message.reset = (flags & GPUC_TUNING_RESET) != 0;
    message.save = (flags & GPUC_TUNING_SAVE) != 0;
    message.n_changes = n_settings;
    message.changes = wire_changes(settings, n_settings);
    if (!message.changes)
        return FAIL_MEMORY(err);
    gpuc_status status =
        connection_call(conn, &REQUEST(SET_TUNING, set_tuning, &message), NULL, err);
    free(message.changes);
    return status;
}

gpuc_status gpuc_warm(gpuc_connection *conn, const char *device, gpuc_warm_progress *progress,
                      gpuc_error *err)
{
    REQUIRE(err, progress);
    *progress = (gpuc_warm_progress){0};
    REQUIRE(err, conn);
    Gpuc__Warm message = GPUC__WARM__INIT;
    message.device = wire_device(conn, device);
    gpuc_job *job;
    TRY(connection_call(conn, &REQUEST(WARM, warm, &message), &job, err));
    const Gpuc__WarmProgress *reply = job->reply->warm_progress;
    bool is_answered = reply != NULL;
    if (is_answered)
        *progress = (gpuc_warm_progress){reply->n_built, reply->n_programs, reply->is_done};
    gpuc_job_free(job);
    return is_answered ? GPUC_OK : FAIL(err, GPUC_E_PROTOCOL, "the daemon's reply has no progress");
}
