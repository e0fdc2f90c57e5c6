#include "tests/unit/client/fixture.h"

/* The linker sends the library's allocations through these. */
static long allocations, failing_allocation = -1;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAP(name, parameters, arguments)                                            \
    void *__real_##name parameters, *__wrap_##name parameters;                       \
    void *__wrap_##name parameters                                                   \
    {                                                                                \
        return allocations++ == failing_allocation ? NULL : __real_##name arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

bool deliver_failing(long nth)
{
    struct datagram datagram = seal();
    long failing = failing_allocation = nth < 0 ? -1 : allocations + nth;
    give(datagram);
    if (throng_client_state(client) == THRONG_CLIENT_CONNECTED)
        take();
    failing_allocation = -1;
    return nth >= 0 && allocations > failing;
}
