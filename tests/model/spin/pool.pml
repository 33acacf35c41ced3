/* tests/model/spin/pool.pml: a FIFO pool's workers and submitters, for the models that include it.
 *
 * Each inline follows the C function of nearly the same name. A statement is one seq_cst access,
 * and an atomic block is a CAS loop, or a few accesses taken as one. Each submitter has one task.
 * The queue is a slot for each, taken in any order, and a hole goes at once. Futexes and events are
 * blocking conditions.
 *
 * The includer defines CORE, MAX, SUBMITTERS, PRESTARTED (0 or 1 workers), FAILED_STARTS (at most)
 * and TIMEOUTS (whether idle workers retire, core ones too). FAULT names a planted fault.
 */
#define NO_FAULT 0
#define LAST_WORKER_DOES_NOT_LOOK 1
#define PUBLISHER_DOES_NOT_LOOK 2
#define LAST_WORKER_LEAVES_IN_ONE_STEP 3
#define ALIVE_BEFORE_STARTED 4
#define FAILED_START_KEEPS_COUNT 5
#define RETIRES_BEFORE_LAUNCHED 6
#define SLEEPER_DOES_NOT_LOOK 7
#define RETIREE_TAKES_NO_HOLD 8
#define DRAINER_TAKES_NO_HOLD 9
#define REVIEW_WAKES_NOBODY 10
#define NO_REVIEW_AFTER_ABANDON 11
#define NO_REVIEW_AFTER_FAILED_START 12
#define HOOK_DOES_NOT_RECHECK_HOLDS 13
#ifndef FAULT
#define FAULT NO_FAULT
#endif

#define RUNNING 0
#define SHUTDOWN 1
#define STOP 2
#define TIDYING 3
#define TERMINATED 4

/* A worker that is leaving has a record, but no longer counts. */
#define RECORDS (MAX + 1)
#define NO_TASK 255
#define BIT(n) (1 << (n))
#define GROWTH_LIMIT (CORE > 0 -> CORE : 1)

byte state, workers, alive; /* ctl */
byte searchers, sleepers;   /* the idle word */
byte holds, drainers;
byte employed, started, launched, asleep, alarmed; /* a bit for each record */
byte first_task[RECORDS] = NO_TASK;
byte reserved, published; /* a bit for each submitter */
bool closed;
byte failed_starts;

/* What the properties speak of. */
byte accepted, ended; /* a bit for each submitter */

#define HAS_QUEUED (reserved | published)
#define IS_DRAINED (state == STOP && drainers > 0)
#define CAN_COME(idle_sleepers) \
    (idle_sleepers > 0 -> workers - idle_sleepers < MAX : workers < GROWTH_LIMIT)

/* Each process has these. They are zero while unused, which keeps the search small. */
#define LOCALS byte a, b, seat; bool ok, summoning, no_threads

inline lowest(bits, n)
{
    n = ((bits) & 1 -> 0 : ((bits) & 2 -> 1 : 2))
}

/* Runs, drops or hands back a task. */
inline end_task(task)
{
    atomic {
        assert(!(ended & BIT(task)) && state < TIDYING);
        ended = ended | BIT(task);
        task = 0
    }
}

/* Blocks unless a task is published. */
inline take(task)
{
    atomic {
        if
        :: published & 1 -> task = 0
        :: published & 2 -> task = 1
        fi;
        published = published & ~BIT(task)
    }
}

/* ---- lifetime.c ---- */

inline wake_all_if_none_is_queued()
{
    alarmed = alarmed | (HAS_QUEUED || FAULT == REVIEW_WAKES_NOBODY -> 0 : asleep)
}

inline terminate_if_finished()
{
    do
    :: atomic {
           if
           :: state < TIDYING && workers == 0 -> a = state
           :: state == TIDYING -> ok = true; break
           :: else -> break
           fi
       };
       atomic {
           if
           :: closed && !HAS_QUEUED
           :: else -> a = 0; break
           fi
       };
       atomic {
           if
           :: holds == 0
           :: else -> a = 0; break
           fi
       };
       atomic { state = (state == a && workers == 0 -> TIDYING : state); a = 0 }
    od;
    if
    :: ok ->
       atomic {
           state = (holds == 0 || FAULT == HOOK_DOES_NOT_RECHECK_HOLDS -> TERMINATED : state);
           ok = false
       }
    :: else
    fi
}

inline review()
{
    if
    :: atomic { state != RUNNING -> ok = false; wake_all_if_none_is_queued() };
       terminate_if_finished()
    :: else
    fi
}

inline let_go()
{
    holds--;
    review()
}

/* ---- birth.c ---- */

inline reserve_worker(limit, latest)
{
    atomic {
        ok = workers < limit && state <= latest;
        workers = workers + ok;
        alive = alive + (ok && FAULT == ALIVE_BEFORE_STARTED)
    }
}

inline launch_worker(task)
{
    if
    :: atomic {
           employed != BIT(RECORDS) - 1 ->
           lowest(~employed, seat);
           employed = employed | BIT(seat);
           started = started | BIT(seat);
           first_task[seat] = task
       };
       alive = alive + (FAULT != ALIVE_BEFORE_STARTED);
       atomic { launched = launched | BIT(seat); seat = 0; ok = true }
    :: atomic {
           failed_starts < FAILED_STARTS ->
           failed_starts++;
           workers = workers - (FAULT != FAILED_START_KEEPS_COUNT);
           alive = alive - (FAULT == ALIVE_BEFORE_STARTED)
       };
       if
       :: FAULT != NO_REVIEW_AFTER_FAILED_START -> review()
       :: else
       fi;
       ok = false
    fi
}

/* ---- summon.c. no_threads stands for FILCH_WORK_FOR_SLEEPERS. ---- */

inline summon()
{
    do
    :: summoning ->
       atomic {
           summoning = searchers == 0 && CAN_COME(sleepers) && (sleepers || !no_threads) &&
                       !IS_DRAINED;
           searchers = searchers + summoning;
           a = summoning && sleepers;
           b = (summoning && !sleepers -> workers : 0)
       };
       if
       :: !summoning -> break
       :: a -> atomic { a = 0; ok = asleep != 0; asleep = asleep & (asleep - 1) }
       :: else ->
          reserve_worker(GROWTH_LIMIT, STOP);
          if
          :: ok -> launch_worker(NO_TASK)
          :: else
          fi;
          if
          :: ok
          :: else -> atomic { no_threads = no_threads || workers <= b; b = 0 }
          fi
       fi;
       if
       :: ok -> break
       :: else -> searchers--; summoning = HAS_QUEUED != 0
       fi
    :: else -> break
    od;
    b = 0; ok = false; summoning = false; no_threads = false
}

inline summon_if_work()
{
    summoning = searchers == 0 && CAN_COME(sleepers) && !IS_DRAINED;
    if
    :: summoning -> summoning = HAS_QUEUED != 0
    :: else
    fi;
    summon()
}

/* ---- admission.c and enqueue.c ---- */

#define AGAIN 0
#define GIVEN 1
#define NO_THREAD 2
#define REFUSED 3

inline give_to_new_worker(limit, task, outcome)
{
    reserve_worker(limit, RUNNING);
    if
    :: ok ->
       launch_worker(task);
       if
       :: atomic { ok -> outcome = GIVEN; ok = false }
       :: else -> atomic { outcome = NO_THREAD; no_threads = true }; summon_if_work()
       fi
    :: else -> outcome = AGAIN
    fi
}

inline publish(task, outcome)
{
    atomic { a = searchers > 0; b = (a -> 0 : sleepers) };
    atomic {
        ok = alive > 0 || FAULT == PUBLISHER_DOES_NOT_LOOK;
        summoning = ok && a == 0 && CAN_COME(b) && !IS_DRAINED;
        a = 0; b = 0
    };
    if
    :: ok ->
       atomic {
           outcome = (reserved & BIT(task) -> GIVEN : AGAIN);
           published = published | (reserved & BIT(task));
           reserved = reserved & ~BIT(task);
           summoning = summoning && outcome == GIVEN
       };
       summon()
    :: else ->
       reserved = reserved & ~BIT(task);
       if
       :: FAULT != NO_REVIEW_AFTER_ABANDON -> review()
       :: else
       fi
    fi
}

inline attempt(task, outcome)
{
    if
    :: CORE > 0 -> give_to_new_worker(CORE, task, outcome)
    :: else
    fi;
    if
    :: outcome != GIVEN ->
       atomic { alive > 0 || workers == 0 -> outcome = AGAIN };
       if
       :: alive == 0 -> give_to_new_worker(1, task, outcome)
       :: else ->
          if
          :: atomic { closed -> outcome = REFUSED }
          :: atomic { !closed -> reserved = reserved | BIT(task) }; publish(task, outcome)
          fi
       fi
    :: else
    fi
}

proctype submitter(byte task)
{
    LOCALS;
    byte outcome;
    do
    :: outcome == AGAIN && state == RUNNING -> attempt(task, outcome)
    :: else -> break
    od;
    atomic { accepted = accepted | (outcome == GIVEN -> BIT(task) : 0); outcome = 0 }
}

/* ---- idle.c, retirement.c and worker_main.c ---- */

#define MAY_TIME_OUT (TIMEOUTS && !IS_DRAINED)

/* Sets ok if the worker's time has come, or if it may have. */
inline is_time_to_retire()
{
    if
    :: state != RUNNING -> ok = !HAS_QUEUED
    :: state == RUNNING
    :: MAY_TIME_OUT -> ok = true
    fi
}

/* Whoever woke the worker has counted it as a searcher already. */
inline get_up(me)
{
    searchers = searchers + (asleep >> me & 1);
    sleepers--;
    asleep = asleep & ~BIT(me);
    alarmed = alarmed & ~BIT(me)
}

inline give_up_count()
{
    is_time_to_retire();
    if
    :: ok ->
       atomic {
           assert(alive > 0);
           ok = alive == 1 && FAULT != LAST_WORKER_LEAVES_IN_ONE_STEP;
           alive--;
           workers = workers - !ok
       };
       if
       :: ok ->
          ok = !HAS_QUEUED || FAULT == LAST_WORKER_DOES_NOT_LOOK;
          atomic { workers = workers - ok; alive = alive + !ok }
       :: else -> ok = true
       fi
    :: else
    fi
}

#define HOLD (FAULT != RETIREE_TAKES_NO_HOLD)

proctype worker(byte me)
{
    LOCALS;
    byte task;
    bool searching;

end_vacant:
    atomic {
        started & BIT(me) ->
        started = started & ~BIT(me);
        searching = first_task[me] == NO_TASK;
        task = (searching -> 0 : first_task[me]);
        first_task[me] = NO_TASK
    };
    if
    :: searching
    :: else -> end_task(task)
    fi;

work:
    if
    :: atomic { !IS_DRAINED && published -> take(task) };
       if
       :: atomic { searching -> searching = false; searchers-- }; summon_if_work()
       :: else
       fi;
       end_task(task);
       goto work
    :: atomic { IS_DRAINED || !published -> searchers = searchers + !searching; searching = true }
    fi;

park:
    atomic { asleep = asleep | BIT(me); searchers--; sleepers++ };
    if
    :: !IS_DRAINED && HAS_QUEUED && FAULT != SLEEPER_DOES_NOT_LOOK ->
       atomic {
           get_up(me);
           if /* filch_injector_unstall() */
           :: reserved = reserved & (reserved - 1)
           :: skip
           fi
       };
       goto work
    :: else
    fi;
    is_time_to_retire();
end_asleep:
    atomic { ok || !(asleep & ~alarmed & BIT(me)) -> get_up(me) };
    if
    :: atomic { !IS_DRAINED && published -> ok = false; goto work }
    :: atomic { ok -> ok = false }
    :: else -> goto park
    fi;

    atomic { (launched & BIT(me)) || FAULT == RETIRES_BEFORE_LAUNCHED -> holds = holds + HOLD };
    give_up_count();
    if
    :: atomic { !ok -> holds = holds - HOLD; goto park }
    :: atomic { ok -> ok = false; searching = false; searchers-- }
    fi;
    summon_if_work();
    atomic { assert(state < TERMINATED); /* the on_exit hook */ holds = holds - HOLD };
    review();
    atomic { employed = employed & ~BIT(me); launched = launched & ~BIT(me) };
    goto end_vacant
}

inline start_processes()
{
    if /* filch_prestart() */
    :: PRESTARTED -> workers = 1; alive = 1; searchers = 1; employed = 1; started = 1; launched = 1
    :: else
    fi;
    for (a : 0 .. RECORDS - 1) {
        run worker(a)
    };
    for (a : 0 .. SUBMITTERS - 1) {
        run submitter(a)
    };
    a = 0
}

/* Call once nothing can move. */
inline check_books()
{
    assert(ended == accepted && !HAS_QUEUED);
    assert(workers == alive && alive == sleepers && searchers == 0 && holds == 0)
}
