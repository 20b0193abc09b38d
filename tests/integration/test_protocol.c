/* What a client that is not libgpuc can send: each fault gets a clear answer, and the daemon keeps
 * serving. */
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/codes.h"
#include "proto/frame.h"
#include "proto/gpuc.pb-c.h"
#include "proto/host.h"
#include "session.h"

#define REQUEST(CASE, ...)                                                 \
    (&(Gpuc__Request){PROTOBUF_C_MESSAGE_INIT(&gpuc__request__descriptor), \
                      .body_case = GPUC__REQUEST__BODY_##CASE, __VA_ARGS__})
#define MESSAGE(Type, type, ...) \
    (&(Gpuc__##Type){PROTOBUF_C_MESSAGE_INIT(&gpuc__##type##__descriptor), __VA_ARGS__})
#define BYTES(literal) ((ProtobufCBinaryData){sizeof(literal) - 1, (uint8_t *)(literal)})
#define SYNC REQUEST(SYNC, .sync = MESSAGE(Empty, empty))

enum {
    NO_FD = -1,
    REGION_BYTES = 4096,
};

static int client;
static struct byte_queue input, output;

static void flush(int passed_fd)
{
    while (byte_queue_length(&output)) {
        poll(&(struct pollfd){client, POLLOUT}, 1, -1);
        ck_assert_int_gt(byte_queue_send(&output, client, passed_fd), 0);
        passed_fd = NO_FD;
    }
}

static void send_bytes(const void *bytes, size_t size_bytes)
{
    ck_assert(byte_queue_append(&output, bytes, size_bytes));
    flush(NO_FD);
}

static void append(const Gpuc__Request *request, uint32_t n_fds)
{
    struct frame_header header = {(uint32_t)gpuc__request__get_packed_size(request), n_fds};
    ck_assert(frame_append(&output, header, &request->base));
}

static ssize_t receive(void)
{
    poll(&(struct pollfd){client, POLLIN}, 1, -1);
    return byte_queue_receive(&input, client, NULL);
}

/* Gives whether the reply was fatal. */
static bool expect(enum status status, const char *part)
{
    struct frame_header header;
    const uint8_t *message;
    while (!(message = frame_peek(&input, &header)))
        ck_assert_int_gt(receive(), 0);
    Gpuc__Reply *reply = gpuc__reply__unpack(NULL, header.size_bytes, message);
    frame_drop(&input, header);
    ck_assert_msg(reply->status == status, "status %u: %s", reply->status, reply->message);
    assert_contains(reply->message, part);
    bool fatal = reply->fatal;
    gpuc__reply__free_unpacked(reply, NULL);
    return fatal;
}

static void expect_hang_up(enum status status, const char *part)
{
    ck_assert(expect(status, part));
    ck_assert_int_le(receive(), 0);
    close(client);
    assert_eventually(counter("connections") == 1);
}

static void call_with_fd(const Gpuc__Request *request, int fd, enum status status, const char *part)
{
    append(request, fd != NO_FD);
    flush(fd);
    ck_assert(!expect(status, part));
}

static void call(const Gpuc__Request *request, enum status status, const char *part)
{
    call_with_fd(request, NO_FD, status, part);
}

static void open_client(void)
{
    byte_queue_fini(&input);
    client = host_connect(session.daemon.socket_path);
    ck_assert_int_ge(client, 0);
}

static void greet(void)
{
    open_client();
    send_bytes(&(struct greeting){GREETING_MAGIC, PROTOCOL_VERSION}, sizeof(struct greeting));
    expect(OK, "");
}

static void send_frame(const void *message, uint32_t size_bytes)
{
    byte_queue_append(&output, &(struct frame_header){size_bytes}, sizeof(struct frame_header));
    send_bytes(message, size_bytes);
}

static int make_memfd(int seals)
{
    int fd = memfd_create("test", MFD_ALLOW_SEALING);
    ck_assert(fd >= 0 && ftruncate(fd, REGION_BYTES) == 0 && fcntl(fd, F_ADD_SEALS, seals) == 0);
    return fd;
}

static void attach(int fd, enum status status, const char *part)
{
    call_with_fd(REQUEST(ATTACH, .attach = MESSAGE(Region, region, .id = 1)), fd, status, part);
}

static int count_daemon_fds(void)
{
    DIR *folder = opendir(test_format("/proc/%d/fd", (int)counter("engine_pid")));
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void upload(Gpuc__Array *array, ProtobufCBinaryData contents, enum status status,
                   const char *part)
{
    Gpuc__Value value = GPUC__VALUE__INIT;
    value.n_arrays = 1;
    value.arrays = &array;
    value.whole = contents.data != NULL;
    value.contents = contents;
    Gpuc__Source *target = MESSAGE(Source, source, .name = BYTES("x"));
    call(REQUEST(UPLOAD, .upload = MESSAGE(Upload, upload, &value, target)), status, part);
}

static void begin_upload(int64_t length, enum status status)
{
    upload(MESSAGE(Array, array, .type = TYPE_U8, .n_shape = 1, .shape = &length),
           (ProtobufCBinaryData){0}, status, "");
}

static Gpuc__Request *chunk(uint64_t offset, uint64_t size, uint64_t region_offset)
{
    static Gpuc__Chunk body;
    static Gpuc__Request request;
    body = *MESSAGE(Chunk, chunk, offset, size, 1, region_offset);
    request = *REQUEST(CHUNK, .chunk = &body);
    return &request;
}

#define FINISH REQUEST(FINISH, .finish = MESSAGE(Finish, finish))

START_TEST(a_wrong_greeting_is_answered)
{
    open_client();
    send_bytes("GET /", 5);
    expect_hang_up(E_PROTOCOL, "greeting");
    open_client();
    send_bytes(&(struct greeting){GREETING_MAGIC, 99}, sizeof(struct greeting));
    expect_hang_up(E_UNSUPPORTED, "protocol 99");
}

START_TEST(a_bad_frame_ends_only_its_connection)
{
    greet();
    send_bytes(&(struct frame_header){UINT32_MAX}, sizeof(struct frame_header));
    expect_hang_up(E_LIMIT, "limit");
    greet();
    send_frame("\xff\xff\xff", 3);
    expect_hang_up(E_PROTOCOL, "not a request");
}

START_TEST(a_frame_may_come_a_byte_at_a_time)
{
    greet();
    const uint8_t sync[] = {2, 0, 0, 0, 0, 0, 0, 0, 5 << 3 | 2, 0};
    for (size_t i = 0; i < sizeof(sync); i++) {
        send_bytes(sync + i, 1);
        assert_eval("sum(arange(4))", "6"); /* for another client */
    }
    expect(OK, "");
}

START_TEST(a_message_that_swells_is_refused)
{
    static uint8_t unknown_fields[8 << 20];
    for (size_t i = 0; i < sizeof(unknown_fields); i += 4)
        memcpy(unknown_fields + i, (uint8_t[]){0xa0, 0x06, 0x80, 0}, 4);
    greet();
    send_frame(unknown_fields, sizeof(unknown_fields));
    expect_hang_up(E_PROTOCOL, "unpack");
}

START_TEST(fields_of_a_later_protocol_are_not_ignored)
{
    greet();
    send_frame("\xa0\x06\x01", 3);
    expect(E_UNSUPPORTED, "field 100 of Request");
    send_frame("\x2a\x02\x08\x01", 4);
    expect(E_UNSUPPORTED, "field 1 of Empty");
    call(SYNC, OK, "");
}

START_TEST(every_empty_body_gets_a_reply)
{
    greet();
    for (unsigned field = GPUC__REQUEST__BODY_RUN; field < GPUC__REQUEST__BODY_STOP; field++)
        send_frame((uint8_t[]){(uint8_t)(field << 3 | 2 | 0x80), (uint8_t)(field >> 4), 0}, 3);
    static const enum status expected[] = {
        E_INVALID, E_HANDLE, OK,       E_INVALID,   E_HANDLE, E_PROTOCOL, E_PROTOCOL,
        E_INVALID, E_HANDLE, E_HANDLE, E_NOT_FOUND, E_HANDLE, OK,         OK,
    };
    for (size_t i = 0; i < sizeof(expected) / sizeof(expected[0]); i++)
        ck_assert(!expect(expected[i], ""));
}

START_TEST(a_nul_does_not_shorten_a_name)
{
    put_vector("x", GPUC_I8, (int8_t[]){1}, 1);
    greet();
    call(REQUEST(REMOVE, .remove = MESSAGE(Names, names, 1, &BYTES("x\0y"))), E_INVALID, "NUL");
    ck_assert_uint_eq(counter("names"), 1);
}

START_TEST(a_handle_in_use_is_not_replaced)
{
    greet();
    Gpuc__Request *run = REQUEST(RUN, .run = MESSAGE(Run, run, .first_result = 7, .all_results = 1,
                                                     .target_case = GPUC__RUN__TARGET_TEXT,
                                                     .text = BYTES("ones([1])")));
    call(run, OK, "");
    call(run, E_HANDLE, "in use");
    ck_assert_uint_eq(counter("handles"), 1);
}

START_TEST(only_a_sealed_memfd_is_mapped)
{
    greet();
    int n_fds = count_daemon_fds(), pipe_ends[2];
    ck_assert_int_eq(pipe(pipe_ends), 0);
    attach(NO_FD, E_INVALID, "memfd");
    attach(pipe_ends[0], E_INVALID, "memfd");
    attach(open(temp_file("plain", "data", 4), O_RDWR), E_INVALID, "memfd");
    attach(make_memfd(F_SEAL_GROW), E_INVALID, "sealed");
    attach(make_memfd(F_SEAL_SHRINK | F_SEAL_WRITE), E_INVALID, "cannot map");
    attach(make_memfd(F_SEAL_SHRINK), OK, "");
    attach(make_memfd(F_SEAL_SHRINK), E_HANDLE, "already");
    assert_eventually(count_daemon_fds() <= n_fds);
}

START_TEST(descriptors_must_match_their_frames)
{
    int n_fds = count_daemon_fds(), fd = make_memfd(0);
    greet();
    append(SYNC, 1);
    flush(NO_FD);
    expect_hang_up(E_PROTOCOL, "declares 1");
    greet();
    for (int i = 0; i <= MAX_QUEUED_FDS; i++) {
        byte_queue_append(&output, "", 1);
        flush(fd);
    }
    expect_hang_up(E_LIMIT, "descriptors");
    assert_eventually(count_daemon_fds() <= n_fds);
}

START_TEST(an_upload_is_published_only_when_every_byte_has_come)
{
    greet();
    attach(make_memfd(F_SEAL_SHRINK), OK, "");
    begin_upload(100, OK);
    begin_upload(100, E_PROTOCOL);
    call(chunk(0, 50, 0), OK, "");
    call(FINISH, E_PROTOCOL, "after 50");
    begin_upload(100, OK);
    call(chunk(8, 92, 0), E_PROTOCOL, "starts at byte 8");
    call(chunk(0, UINT64_MAX, 0), E_RANGE, "value");
    call(chunk(0, 100, REGION_BYTES - 99), E_RANGE, "shared buffer");
    call(chunk(0, 100, UINT64_MAX), E_RANGE, "shared buffer");
    call(FINISH, E_PROTOCOL, "starts at byte 8");
    ck_assert_uint_eq(counter("names"), 0);
}

START_TEST(detaching_a_buffer_in_use_lets_the_transfer_complete)
{
    greet();
    int fd = make_memfd(F_SEAL_SHRINK);
    ck_assert_int_eq(write(fd, "\1\2\3", 3), 3);
    attach(fd, OK, "");
    begin_upload(3, OK);
    append(chunk(0, 3, 0), 0);
    append(REQUEST(DETACH, .quiet = true, .detach = MESSAGE(Region, region, .id = 1)), 0);
    call(FINISH, OK, "");
    expect(OK, "");
    assert_eval("x", "[1, 2, 3]");
}

START_TEST(contents_are_checked_on_the_daemons_copy)
{
    greet();
    upload(MESSAGE(Array, array, .type = TYPE_I64), BYTES("1234"), E_PROTOCOL, "4 came");
    upload(MESSAGE(Array, array, .type = UINT32_MAX), BYTES(""), E_TYPE, "type");
    int64_t backwards[] = {0, 0, 3, 2, 'b' | 'a' << 8};
    upload(MESSAGE(Array, array, .type = TYPE_STR, .n_strings = 2, .string_bytes = 2),
           (ProtobufCBinaryData){sizeof(backwards), (uint8_t *)backwards}, E_INVALID, "dictionary");
    upload(MESSAGE(Array, array, .type = TYPE_I8, .nullable = true),
           BYTES("\5\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0"), OK, "");
    assert_eval("count(x)", "1");
}

START_TEST(a_client_that_never_reads_is_held_back)
{
    static uint8_t data[32 << 10];
    put_vector("x", GPUC_U8, data, sizeof(data));
    greet();
    Gpuc__Request *download = REQUEST(
        DOWNLOAD, .download = MESSAGE(Download, download, MESSAGE(Source, source, 0, BYTES("x"))));
    while (poll(&(struct pollfd){client, POLLOUT}, 1, 200) == 1) {
        while (byte_queue_length(&output) < sizeof(data))
            append(download, 0);
        byte_queue_send(&output, client, NO_FD);
    }
    ck_assert_uint_lt(counter("bytes_downloaded"), 32 << 20);
    assert_eval("sum(x)", "0"); /* for another client */
    close(client);
    assert_eventually(counter("connections") == 1);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("protocol");
    TCase *frames = session_case(suite, "frames");
    tcase_add_test(frames, a_wrong_greeting_is_answered);
    tcase_add_test(frames, a_bad_frame_ends_only_its_connection);
    tcase_add_test(frames, a_frame_may_come_a_byte_at_a_time);
    tcase_add_test(frames, a_message_that_swells_is_refused);
    tcase_add_test(frames, fields_of_a_later_protocol_are_not_ignored);
    tcase_add_test(frames, every_empty_body_gets_a_reply);
    tcase_add_test(frames, a_nul_does_not_shorten_a_name);
    tcase_add_test(frames, a_handle_in_use_is_not_replaced);
    tcase_add_test(frames, a_client_that_never_reads_is_held_back);
    TCase *transfers = session_case(suite, "transfers");
    tcase_add_test(transfers, only_a_sealed_memfd_is_mapped);
    tcase_add_test(transfers, descriptors_must_match_their_frames);
    tcase_add_test(transfers, an_upload_is_published_only_when_every_byte_has_come);
    tcase_add_test(transfers, detaching_a_buffer_in_use_lets_the_transfer_complete);
    tcase_add_test(transfers, contents_are_checked_on_the_daemons_copy);
    return suite;
}
