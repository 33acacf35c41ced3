/* tests/model/spin/retirement.pml: the last worker retires, and threads fail to start, while tasks
 * are submitted.
 *
 * Each accepted task runs once, though no later event comes to its rescue. No refused task runs,
 * no submitter waits for ever, and the head counts end up right.
 */
#define TIMEOUTS true

#include "pool.pml"

init
{
    byte a;
    atomic { start_processes() };
    timeout;
    atomic { check_books() }
}
