/* Tests that must fail, for assertions_test.sh. */
#include "tests/criterion.h"

Test(failing, an_assertion_ends_its_test)
{
    int calls = 0;
    cr_assert_eq(++calls, 1, "%d", ++calls);
    cr_assert_eq(calls, 2);
    cr_assert_fail("not reached");
}

Test(failing, an_expectation_does_not)
{
    const char *word = "this";
    cr_expect_str_eq(word, "that");
    cr_expect_null(word, "it is '%s'", word);
}
