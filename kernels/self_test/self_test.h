/* What self_test.cl and its host share. */
#ifndef SELF_TEST_SELF_TEST_H
#define SELF_TEST_SELF_TEST_H

#define SELF_TEST_ITEMS 128 /* in all work-groups together */
#define SELF_TEST_BATCH 4   /* the inputs of each item */

/* The kernel writes one long for each of these and each item: answers[check][item]. */
enum self_test_check {
    SELF_TEST_SUM,    /* of the item's inputs */
    SELF_TEST_ARGMAX, /* the position of its largest input */
    SELF_TEST_FLOATS, /* the sum of the squares of its inputs' low bytes, in f32 vectors */
    SELF_TEST_SCAN,   /* the sum of the inputs of its work-group's earlier items */
    SELF_TEST_TOTAL,  /* the sum of all of its work-group's inputs */
    SELF_TEST_CHECKS
};

#endif
