/* Runs a case's text on one device, as a whole or a statement at a time, and keeps what came of it.
 */
#include "parity.h"

enum {
    MAX_BINDINGS = 64
};

static const char separator[] = "; ";

/* The numbers, inputs and temporaries that the text can mention. */
struct scope {
    struct target target;
    uint64_t flags;
    size_t n_bindings;
    gpuc_arg bindings[MAX_BINDINGS];
};

static bool is_let(const char *statement)
{
    return strncmp(statement, "let ", strlen("let ")) == 0;
}

/* NULL past the last. */
static const char *statement_at(const char *text, size_t index)
{
    const char *end = strstr(text, separator);
    if (index > 0)
        return end ? statement_at(end + strlen(separator), index - 1) : NULL;
    return end ? test_format("%.*s", (int)(end - text), text) : text;
}

const char *text_replace(const char *text, const char *old, const char *new)
{
    const char *found = strstr(text, old);
    if (!found)
        return text;
    return test_format("%.*s%s%s", (int)(found - text), text, new,
                       text_replace(found + strlen(old), old, new));
}

static void scope_bind(struct scope *scope, gpuc_arg binding)
{
    ck_assert_uint_lt(scope->n_bindings, MAX_BINDINGS);
    scope->bindings[scope->n_bindings++] = binding;
}

static void scope_init(struct scope *scope, struct target target, const struct trial *trial)
{
    *scope = (struct scope){target, GPUC_PROFILE};
    scope_bind(scope, gpuc_arg_int("m", trial->sizes.m));
    scope_bind(scope, gpuc_arg_int("n", trial->sizes.n));
    scope_bind(scope, gpuc_arg_int("k", trial->sizes.k));
    for (int i = 0; i < trial->n_inputs; i++) {
        gpuc_value value = {GPUC_ARRAY, 1, &trial->inputs[i]};
        gpuc_transfer_options options = {sizeof(options), .device = target.device};
        gpuc_handle handle;
        assert_ok(gpuc_upload(target.conn, &value, &options, &handle, &session.err));
        scope_bind(scope, gpuc_arg_handle(trial->row->inputs[i].name, handle));
    }
}

static void scope_fini(struct scope *scope)
{
    for (size_t i = 0; i < scope->n_bindings; i++)
        if (scope->bindings[i].kind == GPUC_ARG_HANDLE)
            assert_ok(gpuc_release(scope->target.conn, scope->bindings[i].as.handle, &session.err));
}

/* NULL if the request failed, as `answer` then records. */
static gpuc_job *run(const struct scope *scope, const char *text, struct answer *answer)
{
    gpuc_request request = {sizeof(request),         .text = text,
                            .args = scope->bindings, .n_args = scope->n_bindings,
                            .flags = scope->flags,   .device = scope->target.device};
    gpuc_job *job;
    if (gpuc_run(scope->target.conn, &request, &job, &answer->err) != GPUC_OK)
        return NULL;
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    answer->descriptions = "";
    for (size_t i = 0; i < n_steps; i++) {
        answer->descriptions = test_format("%s%s\n", answer->descriptions, steps[i].description);
        ck_assert_str_eq(steps[i].device, scope->target.device);
        answer->steps += steps[i].kernel_launches > 0;
        answer->launches += (int)steps[i].kernel_launches;
    }
    return job;
}

static void run_for_results(const struct scope *scope, const char *text, struct answer *answer)
{
    gpuc_job *job = run(scope, text, answer);
    for (size_t i = 0; job && i < gpuc_job_count(job); i++) {
        ck_assert_uint_lt(answer->n_results, MAX_RESULTS);
        assert_ok(
            gpuc_job_download(job, i, NULL, &answer->results[answer->n_results++], &session.err));
    }
    gpuc_job_free(job);
}

/* Of "NAME = EXPRESSION". */
static void run_for_binding(struct scope *scope, const char *text, struct answer *answer)
{
    const char *equals = strstr(text, " = ");
    gpuc_job *job = run(scope, equals + strlen(" = "), answer);
    if (job)
        scope_bind(scope, gpuc_arg_handle(test_format("%.*s", (int)(equals - text), text),
                                          gpuc_job_take(job, 0)));
    gpuc_job_free(job);
}

struct answer answer_fused(struct target target, const struct trial *trial)
{
    struct answer answer = {test_format("%s, fused,", target.device)};
    struct scope scope;
    scope_init(&scope, target, trial);
    run_for_results(&scope, trial->text, &answer);
    scope_fini(&scope);
    return answer;
}

struct answer answer_replayed(struct target target, const struct trial *trial)
{
    enum {
        MOST_RUNS = 6 /* to be seen and recorded, and again once its keys' ranges are known */
    };
    struct answer answer = {test_format("%s, replayed,", target.device)};
    struct scope scope;
    scope_init(&scope, target, trial);
    scope.flags = 0;
    uint64_t before = counter_of(target.conn, "replays");
    for (int n_runs = 0; !answer.err.status && counter_of(target.conn, "replays") == before;
         n_runs++) {
        ck_assert_msg(n_runs < MOST_RUNS, "%s is never replayed", trial_label(trial));
        gpuc_job_free(run(&scope, trial->text, &answer));
    }
    gpuc_error_clear(&answer.err);
    run_for_results(&scope, trial->text, &answer);
    scope_fini(&scope);
    return answer;
}

struct answer answer_unfused(struct target target, const struct trial *trial)
{
    struct answer answer = {test_format("%s, unfused,", target.device)};
    struct scope scope;
    scope_init(&scope, target, trial);
    const char *statement;
    for (size_t i = 0; !answer.err.status && (statement = statement_at(trial->text, i)); i++) {
        if (is_let(statement))
            run_for_binding(&scope, statement + strlen("let "), &answer);
        else
            run_for_results(&scope, statement, &answer);
    }
    scope_fini(&scope);
    return answer;
}

const char *result_statement(const char *text, size_t index)
{
    const char *statement;
    for (size_t i = 0; (statement = statement_at(text, i)); i++)
        if (!is_let(statement) && index-- == 0)
            return statement;
    return text;
}

void answer_free(struct answer *answer)
{
    for (size_t i = 0; i < answer->n_results; i++)
        gpuc_value_free(answer->results[i]);
    gpuc_error_clear(&answer->err);
}
