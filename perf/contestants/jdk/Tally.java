import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** Counts finished tasks, and sums a value from each, in one padded slot per thread. */
final class Tally {
    private static final int COUNT = 16;
    private static final int SUM = 17;
    private static final int SLOT_LENGTH = 34;
    private static final Queue<AtomicLongArray> slots = new ConcurrentLinkedQueue<>();
    private static final ThreadLocal<AtomicLongArray> helperSlot =
        ThreadLocal.withInitial(Tally::newSlot);

    /** Workers carry their slot, which is quicker than a ThreadLocal. */
    static final class Worker extends Thread {
        final AtomicLongArray slot = newSlot();

        Worker(Runnable work) {
            super(work);
        }
    }

    static final class ForkJoinWorker extends ForkJoinWorkerThread {
        final AtomicLongArray slot = newSlot();

        ForkJoinWorker(ForkJoinPool pool) {
            super(pool);
        }
    }

    private static long countAtReset;
    private static long sumAtReset;

    private static AtomicLongArray newSlot() {
        AtomicLongArray slot = new AtomicLongArray(SLOT_LENGTH);
        slots.add(slot);
        return slot;
    }

    static void add(long value) {
        Thread thread = Thread.currentThread();
        AtomicLongArray slot = thread instanceof ForkJoinWorker worker ? worker.slot
            : thread instanceof Worker worker ? worker.slot : helperSlot.get();

        slot.setPlain(SUM, slot.getPlain(SUM) + value);
        slot.setRelease(COUNT, slot.getPlain(COUNT) + 1);
    }

    private static long total(int field) {
        long total = 0;
        for (AtomicLongArray slot : slots) {
            total += slot.get(field);
        }
        return total;
    }

    static void reset() {
        countAtReset = total(COUNT);
        sumAtReset = total(SUM);
    }

    static void await(long count) {
        long start = System.nanoTime();

        while (total(COUNT) - countAtReset < count) {
            if (System.nanoTime() - start < 100_000) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(50_000);
            }
        }
    }

    static void check(long count, long sum) {
        Runner.require(total(COUNT) - countAtReset == count, "the wrong number of tasks ran");
        Runner.require(total(SUM) - sumAtReset == sum, "the tasks' checksum is wrong");
    }

    /** Ends a round that began at start, and whose tasks tally 0 to count - 1. */
    static Runner.Outcome finishNumbered(long start, long count) {
        await(count);
        Runner.Outcome outcome = Runner.Outcome.since(start, count);
        check(count, count * (count - 1) / 2);
        return outcome;
    }
}
