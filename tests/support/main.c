/* The main of every test program that has none of its own. */
#include "support.h"

int main(void)
{
    return test_run(test_suite);
}
