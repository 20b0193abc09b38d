/* A search service's query path: sends an embedding, read from standard input, to the stored
 * function `search` (see search.sh), and prints the best rows. With gpuc installed:
 *
 *     cc search-client.c $(pkg-config --cflags --libs gpuc) -o search-client */
#include <gpuc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 384
};

static bool read_embedding(float *embedding)
{
    for (int i = 0; i < WIDTH; i++) {
        char word[64], *end;
        if (scanf("%63s", word) != 1)
            return false;
        embedding[i] = strtof(word, &end);
        if (*end)
            return false;
    }
    return true;
}

/* A service would keep its connection and call this for each query. */
static gpuc_status search(gpuc_connection *conn, const float *embedding, int64_t since,
                          gpuc_value **best, gpuc_error *err)
{
    gpuc_array array = {.type = GPUC_F32, .rank = 1, .shape = {WIDTH}, .data = embedding};
    gpuc_value value = {.kind = GPUC_ARRAY, .n_arrays = 1, .arrays = &array};
    gpuc_handle query;
    if (gpuc_upload(conn, &value, NULL, &query, err))
        return err->status;

    /* With GPUC_FETCH the answer comes in the reply, so the download makes no second trip. */
    gpuc_arg args[] = {gpuc_arg_handle(NULL, query), gpuc_arg_int("since", since)};
    gpuc_request request = {.size = sizeof(request),
                            .function = "search",
                            .args = args,
                            .n_args = 2,
                            .flags = GPUC_FETCH};
    gpuc_job *job;
    gpuc_status status = gpuc_run(conn, &request, &job, err);
    if (status == GPUC_OK)
        status = gpuc_job_download(job, 0, NULL, best, err);
    gpuc_job_free(job);
    gpuc_release(conn, query, NULL);
    return status;
}

int main(int argc, char **argv)
{
    float embedding[WIDTH];
    if (argc != 2 || !read_embedding(embedding)) {
        fprintf(stderr, "usage: search-client SINCE_YEAR, with %d numbers as input\n", WIDTH);
        return 2;
    }

    gpuc_error err = {0};
    gpuc_connection *conn = NULL;
    gpuc_value *best = NULL;
    if (gpuc_connect(NULL, &conn, &err) == GPUC_OK)
        search(conn, embedding, strtoll(argv[1], NULL, 10), &best, &err);
    gpuc_disconnect(conn);
    if (!best) {
        fprintf(stderr, "search-client: %s\n", err.message);
        gpuc_error_clear(&err);
        return 1;
    }

    const float *scores = best->arrays[0].data;
    const int64_t *rows = best->arrays[1].data;
    for (int64_t i = 0; i < best->arrays[0].shape[0]; i++)
        printf("row %" PRId64 ": %.3f\n", rows[i], scores[i]);
    gpuc_value_free(best);
    return 0;
}
