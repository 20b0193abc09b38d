/* The runtime that every device shares: order, fairness, memory and failure. */
#include <stdlib.h>
#include <string.h>

#include "device/runtime.h"
#include "device_rig.h"
#include "gated_backend.h"

enum {
    MIB = 1 << 20,
    LIMIT_BYTES = 48 * MIB,
    SETTLE_MS = 30, /* long enough for something that should not happen to show */
};

static char host[LIMIT_BYTES];

static void setup(void)
{
    struct backend *backend = gated_backend();
    struct device_options options = {.memory_limit_bytes = LIMIT_BYTES};
    struct device_set *set;
    struct error err = {0};
    ck_assert_int_eq(device_set_new(&options, &backend, 1, &set, &err), OK);
    rig_start(set);
}

static void teardown(void)
{
    rig_stop();
    ck_assert_uint_eq(gate.allocated_bytes, 0);
}

static void open_gates(void)
{
    gate.is_shut[QUEUE_COMPUTE] = gate.is_shut[QUEUE_COPY] = false;
    gate.is_compiled = true;
    gate_changed();
}

static struct step *new_step(char tag, int64_t n_points)
{
    static const struct slot SLOTS[] = {{TYPE_U8, SLOT_WRITE}, {TYPE_U8, SLOT_READ}};
    struct gated_step *gated = test_keep(malloc(sizeof *gated));
    *gated = (struct gated_step){{.rank = 1, .dims = {n_points}, .slots = SLOTS}, .tag = tag};
    return &gated->step;
}

static struct step *slow_to_compile(char tag)
{
    struct step *step = new_step(tag, 1);
    GATED(step)->needs_compile = true;
    return step;
}

/* `from` may be NULL. */
static void add_step(struct job *job, struct buffer *to, struct buffer *from)
{
    struct step *step = new_step('s', 1);
    step->n_slots = from ? 2 : 1;
    job_run(job, step, (struct binding[]){{to}, {from}}, NULL, NULL);
}

static struct ticket *submit_steps(struct client_queue *client, const struct step *step, int count)
{
    struct job *job = job_new(rig.device, client);
    for (int index = 0; index < count; index++)
        job_run(job, step, NULL, NULL, NULL);
    return submit(job);
}

/* The buffer is released before the job is submitted. */
static struct ticket *submit_write(struct client_queue *client, size_t size_bytes,
                                   struct host_region *region)
{
    struct buffer *buffer = buffer_new(rig.device, size_bytes);
    struct job *job = job_new(rig.device, client);
    job_write(job, buffer, 0, host, MIN(size_bytes, sizeof host), region);
    buffer_unref(buffer);
    return submit(job);
}

static struct client_queue *other_client(void)
{
    return test_keep(client_queue_new(rig.set));
}

START_TEST(a_transfer_in_pieces_arrives_whole)
{
    size_t size_bytes = 33 * MIB + 5;
    for (size_t index = 0; index < size_bytes; index += 4093)
        host[index] = (char)(index % 251 + 1);
    host[size_bytes - 1] = 7;
    struct buffer *buffer = upload(host, size_bytes);
    ck_assert_int_eq(gate.n_writes[QUEUE_COPY], 2);
    char *back = test_keep(malloc(size_bytes));
    download(buffer, back);
    ck_assert(memcmp(back, host, size_bytes) == 0);
    buffer_unref(buffer);
}
END_TEST

START_TEST(a_transfer_past_the_end_is_refused)
{
    struct buffer *buffer = upload(host, 100);
    struct job *job = rig_job();
    job_read(job, buffer, UINT64_MAX, host, 2, NULL);
    assert_ends_with(submit(job), E_RANGE, "do not fit a 100-byte buffer");
    buffer_unref(buffer);
}
END_TEST

START_TEST(a_client_keeps_its_order_across_queues_while_others_overlap)
{
    gate.is_shut[QUEUE_COPY] = true;
    struct ticket *copy = submit_write(rig.client, MIB, NULL);
    struct ticket *empty = submit(rig_job());
    struct ticket *kernel = submit_steps(rig.client, new_step('a', 1), 1);
    assert_succeeds(submit_steps(other_client(), new_step('b', 1), 1));
    ck_assert(!is_done(copy) && !is_done(empty));
    ck_assert_int_eq(gate.n_steps, 1);
    open_gates();
    assert_succeeds(kernel);
    ck_assert(copy->rank < empty->rank && empty->rank < kernel->rank);
}
END_TEST

START_TEST(chunks_are_queued_back_to_back)
{
    gate.is_shut[QUEUE_COPY] = true;
    for (int chunk = 0; chunk < 4; chunk++)
        submit_write(rig.client, 4 * MIB, NULL);
    struct ticket *last = submit_write(rig.client, 10, NULL);
    assert_eventually(gate.n_writes[QUEUE_COPY] == 5);
    open_gates();
    assert_succeeds(last);
}
END_TEST

START_TEST(small_steps_are_bounded_and_share_fences)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *ticket = submit_steps(rig.client, new_step('a', 1), 1000);
    assert_eventually(gate.n_steps >= 100);
    test_sleep_ms(SETTLE_MS);
    ck_assert_int_le(gate.n_steps, 256);
    open_gates();
    assert_succeeds(ticket);
    ck_assert_uint_eq(device_stats(rig.device).kernel_launches, 1000);
    ck_assert_int_lt(gate.n_fences, 100);
}
END_TEST

START_TEST(a_newcomer_waits_for_few_long_steps)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *hog = submit_steps(rig.client, new_step('a', INT64_C(1) << 40), 50);
    assert_eventually(gate.n_steps == 2);
    struct ticket *newcomer = submit_steps(other_client(), new_step('b', 1), 1);
    test_sleep_ms(SETTLE_MS);
    ck_assert_int_eq(gate.n_steps, 2);
    open_gates();
    assert_succeeds(newcomer);
    assert_succeeds(hog);
    ck_assert_int_le(strchr(gate.log, 'b') - gate.log, 3);
}
END_TEST

START_TEST(steps_that_ran_long_are_queued_one_at_a_time)
{
    struct step *step = new_step('a', INT64_C(1) << 40);
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *timed = submit_steps(rig.client, step, 1);
    assert_eventually(gate.n_steps == 1);
    test_sleep_ms(SETTLE_MS);
    open_gates();
    assert_succeeds(timed);

    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *hog = submit_steps(rig.client, step, 3);
    assert_eventually(gate.n_steps == 2);
    struct ticket *newcomer = submit_steps(other_client(), new_step('b', 1), 1);
    assert_eventually(gate.n_steps >= 3);
    open_gates();
    assert_succeeds(newcomer);
    assert_succeeds(hog);
    ck_assert_str_eq(gate.log, "aabaa");
}
END_TEST

START_TEST(a_cancelled_job_stops_part_of_the_way_and_spares_the_next)
{
    struct job *job = rig_job();
    job_run(job, new_step('a', 1), NULL, NULL, NULL);
    job_run(job, slow_to_compile('b'), NULL, NULL, NULL);
    struct ticket *parked = submit(job), *next = submit_steps(rig.client, new_step('c', 1), 1);
    assert_eventually(job_awaits_compiler(job));
    job_cancel(job);
    assert_ends_with(parked, E_CANCELLED, "cancelled");
    assert_succeeds(next);
    ck_assert_str_eq(gate.log, "ac");
}
END_TEST

START_TEST(a_job_that_insists_outlives_its_client)
{
    client_queue_cancel(rig.client);
    struct job *job = rig_job();
    job_run(job, new_step('a', 1), NULL, NULL, NULL);
    job_insist(job);
    assert_succeeds(submit(job));
    ck_assert_str_eq(gate.log, "a");
}
END_TEST

START_TEST(a_compile_parks_only_its_client)
{
    struct ticket *parked = submit_steps(rig.client, slow_to_compile('a'), 1);
    assert_succeeds(submit_steps(other_client(), new_step('b', 1), 1));
    ck_assert(!is_done(parked));
    open_gates();
    assert_succeeds(parked);
    ck_assert_str_eq(gate.log, "ba");
}
END_TEST

START_TEST(cancelling_drops_the_jobs_that_have_not_started)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *started = submit_steps(rig.client, new_step('a', 1), 1);
    struct ticket *parked = submit_steps(rig.client, slow_to_compile('b'), 1);
    assert_eventually(gate.n_steps == 1);
    client_queue_cancel(rig.client);
    struct ticket *later = submit_write(rig.client, 10, NULL);
    gate.is_shut[QUEUE_COMPUTE] = false;
    assert_succeeds(started);
    assert_ends_with(parked, E_CANCELLED, "cancelled");
    assert_ends_with(later, E_CANCELLED, "cancelled");
}
END_TEST

START_TEST(a_chain_of_temporaries_needs_two_blocks)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct job *job = rig_job();
    struct buffer *previous = NULL;
    for (int link = 0; link < 20; link++) {
        struct buffer *next = buffer_new(rig.device, 20 * MIB);
        add_step(job, next, previous);
        buffer_unref(previous);
        previous = next;
    }
    buffer_unref(previous);
    struct ticket *ticket = submit(job);
    assert_eventually(gate.n_steps == 20);
    open_gates();
    assert_succeeds(ticket);
    ck_assert_int_eq(gate.n_allocations, 2);
    ck_assert_uint_eq(device_stats(rig.device).bytes_peak, 40 * MIB);
}
END_TEST

START_TEST(a_block_in_flight_is_not_given_to_the_other_queue)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct step *step = new_step('a', 1);
    GATED(step)->scratch_bytes = MIB;
    struct ticket *kernel = submit_steps(rig.client, step, 1);
    assert_eventually(device_stats(rig.device).bytes_pooled == MIB);
    assert_succeeds(submit_write(other_client(), MIB, NULL));
    ck_assert_int_eq(gate.n_allocations, 2);
    open_gates();
    assert_succeeds(kernel);
}
END_TEST

START_TEST(a_reserved_block_waits_for_its_last_user)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct step *step = new_step('a', 1);
    GATED(step)->scratch_bytes = MIB;
    submit_steps(other_client(), step, 1);
    assert_eventually(device_stats(rig.device).bytes_pooled == MIB);

    struct buffer *buffer = buffer_new(rig.device, MIB);
    struct job *job = rig_job();
    job_write(job, buffer, 0, NULL, 0, NULL);
    job_write(job, buffer, 0, host, MIB, NULL);
    buffer_unref(buffer);
    struct ticket *ticket = submit(job);
    test_sleep_ms(SETTLE_MS);
    ck_assert_int_eq(gate.n_writes[QUEUE_COPY], 0);
    open_gates();
    assert_succeeds(ticket);
}
END_TEST

START_TEST(sizes_that_add_up_to_the_limit_fit_and_no_more)
{
    buffer_unref(upload(NULL, 30 * MIB));
    struct buffer *first = upload(NULL, 7 * MIB + 1);
    struct buffer *second = upload(NULL, LIMIT_BYTES - 7 * MIB - 1);
    ck_assert_uint_eq(device_stats(rig.device).bytes_resident, LIMIT_BYTES);
    ck_assert_uint_lt(gate.allocated_bytes, LIMIT_BYTES + LIMIT_BYTES / 100);
    assert_ends_with(submit_write(rig.client, 1, NULL), E_MEMORY, size_text(LIMIT_BYTES).text);
    buffer_unref(first);
    ck_assert_uint_eq(device_stats(rig.device).bytes_resident, second->capacity_bytes);
    assert_succeeds(submit_write(rig.client, 7 * MIB + 1, NULL));
    buffer_unref(second);
}
END_TEST

START_TEST(a_full_card_waits_for_work_in_flight_before_it_fails)
{
    gate.capacity_bytes = 10 * MIB;
    gate.is_shut[QUEUE_COPY] = true;
    submit_write(other_client(), 6 * MIB, NULL);
    struct ticket *second = submit_write(rig.client, 9 * MIB, NULL);
    test_sleep_ms(SETTLE_MS);
    ck_assert_uint_le(gate.allocated_bytes, 6 * MIB);
    open_gates();
    assert_succeeds(second);
    assert_ends_with(submit_write(rig.client, 11 * MIB, NULL), E_MEMORY, "the card is full");
}
END_TEST

START_TEST(a_client_waits_for_the_temporaries_of_another)
{
    struct buffer *temporary = buffer_new(rig.device, 30 * MIB);
    struct job *job = job_new(rig.device, other_client());
    add_step(job, temporary, NULL);
    job_run(job, slow_to_compile('a'), NULL, NULL, NULL);
    add_step(job, temporary, NULL);
    buffer_unref(temporary);
    struct ticket *holder = submit(job);
    struct ticket *waiter = submit_write(rig.client, 30 * MIB, NULL);
    test_sleep_ms(SETTLE_MS);
    ck_assert(!is_done(waiter));
    open_gates();
    assert_succeeds(holder);
    assert_succeeds(waiter);
}
END_TEST

START_TEST(idle_memory_goes_back)
{
    assert_succeeds(submit_write(rig.client, MIB, NULL));
    ck_assert_uint_eq(device_stats(rig.device).bytes_pooled, MIB);
    assert_eventually(gate.allocated_bytes == 0);
    ck_assert_uint_eq(device_stats(rig.device).bytes_pooled, 0);
}
END_TEST

START_TEST(a_failure_passes_to_whatever_reads_the_buffer)
{
    struct buffer *huge = buffer_new(rig.device, UINT64_MAX);
    struct buffer *skipped = buffer_new(rig.device, 8);
    struct job *job = rig_job();
    add_step(job, huge, NULL);
    add_step(job, skipped, NULL);
    assert_ends_with(submit(job), E_MEMORY, "gpu0 is out of memory");
    ck_assert_int_eq(gate.n_steps, 0);

    job = rig_job();
    job_read(job, skipped, 0, host, 8, NULL);
    assert_ends_with(submit(job), E_MEMORY, "gpu0 is out of memory");
    buffer_unref(huge);
    buffer_unref(skipped);
}
END_TEST

START_TEST(the_status_word_is_reset_only_after_a_failed_check)
{
    struct step *clean = new_step('a', 1), *failing = new_step('b', 1);
    clean->has_checks = failing->has_checks = true;
    GATED(failing)->check_word = 42;
    for (int run = 0; run < 3; run++)
        ck_assert_uint_eq(await(submit_steps(rig.client, clean, 2))->status_word, CHECK_CLEAN);
    ck_assert_uint_eq(await(submit_steps(rig.client, failing, 1))->status_word, 42);
    ck_assert_int_eq(gate.n_writes[QUEUE_COMPUTE], 1);
    ck_assert_uint_eq(await(submit_steps(rig.client, clean, 1))->status_word, CHECK_CLEAN);
}
END_TEST

START_TEST(a_fault_fails_the_jobs_in_flight_and_all_later_ones)
{
    gate.is_shut[QUEUE_COMPUTE] = true;
    struct ticket *in_flight = submit_steps(rig.client, new_step('a', 1), 1);
    struct ticket *parked = submit_steps(other_client(), slow_to_compile('b'), 1);
    assert_eventually(gate.n_steps == 1);
    gate.has_faulted = true;
    assert_ends_with(in_flight, E_DEVICE_LOST, "a kernel faulted");
    assert_ends_with(parked, E_DEVICE_LOST, "gpu0 was lost");
    assert_ends_with(submit_write(rig.client, 1, NULL), E_DEVICE_LOST, "gpu0 was lost");
}
END_TEST

static _Atomic bool is_released;

static void note_release(void *base, size_t size_bytes)
{
    is_released = base == host && size_bytes == sizeof host && gate.n_pins == 0;
}

START_TEST(a_region_is_pinned_once_aside_and_outlives_its_jobs)
{
    struct host_region *region = host_region_new(host, sizeof host, note_release);
    gate.is_pinning_slow = true;
    struct ticket *first = submit_write(rig.client, MIB, region);
    assert_succeeds(submit_steps(other_client(), new_step('b', 1), 1));
    ck_assert(!is_done(first));
    gate.is_pinning_slow = false;
    assert_succeeds(first);

    struct ticket *second = submit_write(rig.client, MIB, region);
    host_region_free(region);
    test_sleep_ms(SETTLE_MS);
    ck_assert(gate.n_pins == 1 && !is_released);
    assert_succeeds(second);
    assert_eventually(is_released);
}
END_TEST

static const char *const BAD_DEFINES[] = {
    "", "=1", "1A", "A B", "A -I/etc", "-w", "A=1\n#include <x>", "A=1\\", "A=/*", "A=?\?/",
};

START_TEST(a_define_cannot_leave_its_line)
{
    struct user_program *program = user_program_new("", &BAD_DEFINES[_i], 1);
    struct job *job = rig_job();
    job_build(job, program);
    assert_ends_with(submit(job), E_INVALID, "define");
    user_program_unref(program);
}
END_TEST

START_TEST(devices_are_found_by_name_or_kind)
{
    struct device_set *set;
    struct device *device;
    struct error err = {0};
    ck_assert_int_eq(device_set_open(&(struct device_options){"mock:2"}, &set, &err), OK);
    ck_assert_int_eq(device_set_find(set, "mock1", &device, &err), OK);
    ck_assert_ptr_eq(device, device_set_at(set, 1));
    ck_assert_int_eq(device_set_find(set, "mock", &device, &err), OK);
    ck_assert_ptr_eq(device, device_set_at(set, 0));
    ck_assert_int_eq(device_set_find(set, "gpu", &device, &err), E_NOT_FOUND);
    assert_contains(error_message(&err), "mock0, mock1");
    error_clear(&err);
    device_set_close(set);
}
END_TEST

static const char *const BAD_SELECTIONS[] = {"",        "tpu",     "mocks", "mock:", "mock:0",
                                             "mock:17", "mock:2x", "gpus",  "gpu-1", "cpu0x"};

START_TEST(a_bad_selection_is_named)
{
    struct device_set *set;
    struct error err = {0};
    ck_assert_int_eq(device_set_open(&(struct device_options){BAD_SELECTIONS[_i]}, &set, &err),
                     E_INVALID);
    assert_contains(error_message(&err), test_format("'%s'", BAD_SELECTIONS[_i]));
    error_clear(&err);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("device");
    TCase *jobs = tcase_create("jobs");
    tcase_add_checked_fixture(jobs, setup, teardown);
    tcase_set_timeout(jobs, 30);
    tcase_add_test(jobs, a_transfer_in_pieces_arrives_whole);
    tcase_add_test(jobs, a_transfer_past_the_end_is_refused);
    tcase_add_test(jobs, a_client_keeps_its_order_across_queues_while_others_overlap);
    tcase_add_test(jobs, chunks_are_queued_back_to_back);
    tcase_add_test(jobs, small_steps_are_bounded_and_share_fences);
    tcase_add_test(jobs, a_newcomer_waits_for_few_long_steps);
    tcase_add_test(jobs, steps_that_ran_long_are_queued_one_at_a_time);
    tcase_add_test(jobs, a_cancelled_job_stops_part_of_the_way_and_spares_the_next);
    tcase_add_test(jobs, a_job_that_insists_outlives_its_client);
    tcase_add_test(jobs, a_compile_parks_only_its_client);
    tcase_add_test(jobs, cancelling_drops_the_jobs_that_have_not_started);
    tcase_add_test(jobs, a_chain_of_temporaries_needs_two_blocks);
    tcase_add_test(jobs, a_block_in_flight_is_not_given_to_the_other_queue);
    tcase_add_test(jobs, a_reserved_block_waits_for_its_last_user);
    tcase_add_test(jobs, sizes_that_add_up_to_the_limit_fit_and_no_more);
    tcase_add_test(jobs, a_full_card_waits_for_work_in_flight_before_it_fails);
    tcase_add_test(jobs, a_client_waits_for_the_temporaries_of_another);
    tcase_add_test(jobs, idle_memory_goes_back);
    tcase_add_test(jobs, a_failure_passes_to_whatever_reads_the_buffer);
    tcase_add_test(jobs, the_status_word_is_reset_only_after_a_failed_check);
    tcase_add_test(jobs, a_fault_fails_the_jobs_in_flight_and_all_later_ones);
    tcase_add_test(jobs, a_region_is_pinned_once_aside_and_outlives_its_jobs);
    tcase_add_loop_test(jobs, a_define_cannot_leave_its_line, 0, ARRAY_LEN(BAD_DEFINES));
    suite_add_tcase(suite, jobs);

    TCase *selection = tcase_create("selection");
    tcase_add_test(selection, devices_are_found_by_name_or_kind);
    tcase_add_loop_test(selection, a_bad_selection_is_named, 0, ARRAY_LEN(BAD_SELECTIONS));
    suite_add_tcase(suite, selection);
    return suite;
}
