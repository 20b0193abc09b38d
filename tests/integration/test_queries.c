/* Whole queries, on real files and on TPC-H's tables, give the rows that SQLite does, and download
 * nothing but their answers. SQLite reads the files for itself. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

static const char *sqlite(const char *script)
{
    struct outcome outcome =
        program_run(ARGS("sqlite3", "-bail", "-csv", temp_path("oracle.db")), script);
    ck_assert_msg(outcome.status == 0, "sqlite3 gave %d: %.1000s", outcome.status, outcome.err);
    return outcome.out;
}

/* `columns` selects from the file's text, which is the table `raw`. */
static void import(const char *name, const char *path, const char *columns)
{
    sqlite(test_format(".import \"%s\" raw\ncreate table %s as select %s from raw; drop table raw;",
                       path, name, columns));
}

/* Takes the next cell of CSV text, without its quotes. None here holds a comma or a quote. */
static const char *next_cell(const char **text)
{
    size_t length = strcspn(*text, ",\n");
    const char *start = *text + (**text == '"');
    *text += length + ((*text)[length] != '\0');
    return test_format("%.*s", (int)strcspn(start, "\",\r\n"), start);
}

static bool cells_agree(const char *a, const char *b)
{
    char *a_end, *b_end;
    double x = strtod(a, &a_end), y = strtod(b, &b_end);
    return *a && *b && !*a_end && !*b_end ? fabs(x - y) <= 1e-9 * fabs(y) : strcmp(a, b) == 0;
}

/* `pipeline` gives a table. */
static void assert_same_rows(const char *pipeline, const char *sql)
{
    struct outcome outcome = GPUCLI("eval", pipeline);
    ck_assert_msg(outcome.status == 0, "%s failed: %.1000s", pipeline, outcome.err);
    const char *got = strchr(outcome.out, '\n') + 1, *expected = sqlite(sql);
    ck_assert_msg(*expected, "SQLite has no rows for %s", sql);
    for (int cell = 0; *got || *expected; cell++) {
        ck_assert_msg(*got && *expected, "%s has too %s rows", pipeline, *got ? "many" : "few");
        const char *ours = next_cell(&got), *theirs = next_cell(&expected);
        ck_assert_msg(cells_agree(ours, theirs), "%s: cell %d is '%s', not '%s'", pipeline, cell,
                      ours, theirs);
    }
}

static bool load_real(const char *name, const char *columns)
{
    const char *path = data_path(test_format("csv-real/%s.csv", name));
    if (path) {
        ck_assert_int_eq(GPUCLI("put", name, path).status, 0);
        import(name, path, columns);
    }
    return path != NULL;
}

static bool load_taxis(void)
{
    return load_real("taxis", "pickup, 0 + passengers passengers, 0.0 + distance distance,"
                              "0.0 + fare fare, 0.0 + tip tip, color, nullif(payment, '') payment,"
                              "nullif(pickup_zone, '') pickup_zone,"
                              "nullif(dropoff_zone, '') dropoff_zone,"
                              "nullif(pickup_borough, '') pickup_borough");
}

START_TEST(taxis_are_grouped)
{
    if (!load_taxis())
        return;
    assert_same_rows("let t = taxis; group_by(t.payment, n=count(), tip=mean(t.tip / t.fare))",
                     "select payment, count(*), avg(tip / fare) from taxis"
                     " group by 1 order by 1 nulls last");
    assert_same_rows("let t = taxis[taxis.distance > 2]\n"
                     "group_by(t.pickup_borough, hour=hour(t.pickup), riders=sum(t.passengers),"
                     "zones=count_distinct(t.dropoff_zone), first=min(t.dropoff_zone))",
                     "select pickup_borough, 0 + strftime('%H', pickup), sum(passengers),"
                     " count(distinct dropoff_zone), min(dropoff_zone) from taxis"
                     " where distance > 2 group by 1, 2 order by 1 nulls last, 2");
    assert_same_rows("group_by(taxis.fare, taxis.tip, n=count(), far=max(taxis.distance))",
                     "select fare, tip, count(*), max(distance) from taxis group by 1, 2");
}
END_TEST

START_TEST(taxis_are_joined)
{
    if (!load_taxis())
        return;
    assert_same_rows(
        "let long = taxis[taxis.distance > 20][[\"dropoff_zone\", \"fare\"]]\n"
        "join(long, taxis[taxis.tip > 9], left_on=\"dropoff_zone\", right_on=\"pickup_zone\","
        "how=\"left\")[[\"dropoff_zone\", \"fare\", \"tip\"]]",
        "select l.dropoff_zone, l.fare, r.tip from taxis l left join taxis r"
        " on l.dropoff_zone = r.pickup_zone and r.tip > 9 where l.distance > 20"
        " order by l.rowid, r.rowid");
    assert_same_rows(
        "let t = join(taxis, taxis, left_on=[\"dropoff_zone\", \"color\"],"
        "right_on=[\"pickup_zone\", \"color\"], how=\"anti\"); group_by(t.dropoff_zone, n=count())",
        "select dropoff_zone, count(*) from taxis l where not exists (select 1 from taxis"
        " where pickup_zone = l.dropoff_zone and color = l.color) group by 1 order by 1 nulls "
        "last");
}
END_TEST

START_TEST(penguins_with_missing_values_are_grouped)
{
    if (!load_real("penguins",
                   "species, nullif(sex, 'NA') sex, 0.0 + nullif(body_mass_g, 'NA') mass"))
        return;
    assert_same_rows("let p = penguins; let m = p.body_mass_g\n"
                     "group_by(p.species, p.sex, n=count(), weighed=count(m), v=var(m))",
                     "select species, sex, count(*), count(mass),"
                     " avg(mass * mass) - avg(mass) * avg(mass) from penguins"
                     " group by 1, 2 order by 1, 2 nulls last");
    assert_same_rows("group_by(penguins.species, m=median(penguins.body_mass_g))",
                     "select species, avg(mass) from (select species, mass,"
                     " row_number() over (partition by species order by mass) place,"
                     " count(*) over (partition by species) n from penguins where mass not null)"
                     " where place in ((n + 1) / 2, n / 2 + 1) group by 1");
}
END_TEST

static void copy_to_sqlite(const char *name, const char *columns)
{
    const char *path = temp_path(test_format("%s.csv", name));
    ck_assert_int_eq(GPUCLI("get", name, "-o", path).status, 0);
    import(name, path, columns);
}

static void make_tpch(void)
{
    struct outcome outcome =
        GPUCLI("run", "-a", "n_orders=5000", source_path("docs/examples/tpch-data.gpc"));
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    assert_ok(eval_status(file_read(source_path("docs/examples/tpch.gpc"), NULL)));
}

START_TEST(tpch_queries_match)
{
    make_tpch();
    copy_to_sqlite("customer", "0 + custkey custkey, mktsegment");
    copy_to_sqlite("orders", "0 + orderkey orderkey, 0 + custkey custkey, orderdate, shippriority");
    copy_to_sqlite("lineitem", "0 + orderkey orderkey, 0.0 + quantity quantity,"
                               "0.0 + extendedprice price, 0.0 + discount discount, 0.0 + tax tax,"
                               "returnflag, linestatus, shipdate");
    assert_same_rows(
        "pricing_summary()",
        "select returnflag, linestatus, sum(quantity), sum(price),"
        " sum(price * (1 - discount)), sum(price * (1 - discount) * (1 + tax)),"
        " avg(quantity), avg(price), avg(discount), count(*) from lineitem"
        " where shipdate <= date('1998-12-01', '-90 days') group by 1, 2 order by 1, 2");
    assert_same_rows("shipping_priority()",
                     "select orderkey, orderdate, shippriority, sum(price * (1 - discount))"
                     " from customer join orders using (custkey) join lineitem using (orderkey)"
                     " where mktsegment = 'BUILDING' and orderdate < '1995-03-15'"
                     " and shipdate > '1995-03-15' group by 1, 2, 3 order by 4 desc, 2 limit 10");
    assert_same_rows("table(revenue=[forecast_revenue()])",
                     "select sum(price * discount) from lineitem where shipdate >= '1994-01-01'"
                     " and shipdate < '1995-01-01' and discount between 0.05 and 0.07"
                     " and quantity < 24");
}
END_TEST

START_TEST(a_query_downloads_only_its_answer)
{
    enum {
        SIZES_BYTES = 128 /* the counts and ranges that are read back between stages */
    };
    static const struct {
        const char *text;
        uint64_t answer_bytes;
    } queries[] = {
        {"pricing_summary()", 288}, {"shipping_priority()", 200}, {"forecast_revenue()", 9}};
    make_tpch();
    for (size_t i = 0; i < sizeof(queries) / sizeof(*queries); i++) {
        uint64_t before = counter("bytes_downloaded");
        eval(queries[i].text);
        ck_assert_uint_le(counter("bytes_downloaded") - before,
                          queries[i].answer_bytes + SIZES_BYTES);
    }
}
END_TEST

/* The steps that go over all of lineitem's rows. */
static int count_passes(const char *text)
{
    int count = 0;
    struct outcome outcome = GPUCLI("eval", "--explain", text);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    for (const char *at = outcome.out; (at = strstr(at, " 20000")); at++)
        count++;
    return count;
}

START_TEST(a_filter_and_its_aggregates_are_one_pass)
{
    make_tpch();
    ck_assert_int_eq(count_passes("pricing_summary()"), 1);
    ck_assert_int_eq(count_passes("forecast_revenue()"), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queries");
    TCase *files = session_case(suite, "files");
    tcase_add_test(files, taxis_are_grouped);
    tcase_add_test(files, taxis_are_joined);
    tcase_add_test(files, penguins_with_missing_values_are_grouped);
    TCase *tpch = session_case(suite, "tpch");
    tcase_add_test(tpch, tpch_queries_match);
    tcase_add_test(tpch, a_query_downloads_only_its_answer);
    tcase_add_test(tpch, a_filter_and_its_aggregates_are_one_pass);
    return suite;
}
