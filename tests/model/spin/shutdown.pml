/* tests/model/spin/shutdown.pml: filch_shutdown() or filch_shutdown_now(), against submitters and
 * against workers that start, fail to start and retire.
 *
 * The pool terminates, and only after each accepted task has been run, dropped or handed back
 * and each worker has called its on_exit hook. No thread is left.
 */
#include "pool.pml"

inline close_down(new_state)
{
    state = new_state;
    closed = true
}

inline shutdown()
{
    holds++;
    close_down(SHUTDOWN);
    let_go()
}

inline shutdown_now()
{
    holds = holds + (FAULT != DRAINER_TAKES_NO_HOLD);
    drainers++;
    close_down(STOP);
    do /* filch_injector_pop() */
    :: take(a); end_task(a)
    :: atomic { reserved -> reserved = reserved & (reserved - 1) }
    :: !HAS_QUEUED -> break
    od;
    drainers--;
    summon_if_work();
    holds = holds - (FAULT != DRAINER_TAKES_NO_HOLD);
    review()
}

init
{
    LOCALS;
    atomic { start_processes() };
    if
    :: shutdown()
    :: shutdown_now()
    fi;
    timeout;
    atomic {
        assert(state == TERMINATED && !employed);
        check_books()
    }
}
