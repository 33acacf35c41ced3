/* Suspends a thread by making it wait in a signal handler. */
#include "suspend.h"

#include <signal.h>

static _Atomic(struct gate *) next_gate;

static void wait_at_the_gate(int number)
{
    (void)number;
    int saved = errno;
    gate_pass(next_gate);
    errno = saved;
}

void suspend_at(struct gate *gate, pthread_t thread)
{
    next_gate = gate;
    REQUIRE_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wait_at_the_gate}, NULL), 0);
    REQUIRE_EQ(pthread_kill(thread, SIGUSR1), 0);
    gate_await_arrivals(gate, 1);
}
