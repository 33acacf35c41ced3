import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** The workloads that time streams of tasks, timers, latency and memory. */
final class Tasks {
    private static int steps;

    private final Runner.Trial trial;
    /** Kept from round to round, as the JVM's threads are slow to start. */
    private final ExecutorService producers = Executors.newCachedThreadPool();
    private ExecutorService pool;
    private long nextArrival;

    private interface Launch {
        void start(int number, long[] samples, long gap) throws Exception;
    }

    private record Numbered(int number) implements Runnable, Callable<Integer> {
        @Override
        public void run() {
            Runner.busyWork(number, steps);
            Tally.add(number);
        }

        @Override
        public Integer call() {
            run();
            return number;
        }
    }

    /** A ForkJoinPool takes this as it is, with no adapter around it. */
    @SuppressWarnings("serial")
    private static final class NumberedAction extends RecursiveAction {
        private final int number;

        NumberedAction(int number) {
            this.number = number;
        }

        @Override
        protected void compute() {
            new Numbered(number).run();
        }
    }

    @SuppressWarnings("serial")
    private static final class Branch extends RecursiveAction {
        private final int below;

        Branch(int tasks) {
            below = tasks - 1;
        }

        @Override
        protected void compute() {
            if (below > 0) {
                new Branch(below - below / 2).fork();
            }
            if (below > 1) {
                new Branch(below / 2).fork();
            }
            new Numbered(1).run();
        }
    }

    private Tasks(Runner.Trial trial) {
        this.trial = trial;
        steps = trial.steps();
        pool = newPool();
    }

    static Runner.Workload find(String name, Runner.Trial trial) throws Exception {
        Tasks tasks = new Tasks(trial);

        return switch (name) {
            case "execute" -> tasks::execute;
            case "bursts" -> tasks::bursts;
            case "futures" -> tasks::futures;
            case "cached" -> tasks.useCachedPool() ? tasks::futures : null;
            case "lifetimes" -> tasks::lifetimes;
            case "nested" -> tasks::nested;
            case "invoke-all" -> tasks::invokeAll;
            case "completions" -> tasks::completions;
            case "memory" -> size -> tasks.memory(Math.min(size, 2_000_000));
            case "trickle" -> tasks.latency(tasks::launchThenRest);
            case "arrivals" -> tasks.latency(tasks::launchOnTimetable);
            case "timers" -> tasks.useScheduledPool() ? tasks::timers : null;
            case "lateness" -> tasks.useScheduledPool() ? tasks.latency(tasks::launchTimer) : null;
            default -> null;
        };
    }

    private ExecutorService newPool() {
        int workers = trial.workers();

        if (trial.forkJoin()) {
            return new ForkJoinPool(workers, Tally.ForkJoinWorker::new, null, false);
        }
        if (trial.capacity() == 0) {
            return Executors.newFixedThreadPool(workers, Tally.Worker::new);
        }
        return new ThreadPoolExecutor(workers, workers, 0, TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(trial.capacity()), Tally.Worker::new, Tasks::waitForRoom);
    }

    private static void waitForRoom(Runnable task, ThreadPoolExecutor executor) {
        try {
            executor.getQueue().put(task);
        } catch (InterruptedException error) {
            throw new RejectedExecutionException(error);
        }
    }

    private boolean useCachedPool() {
        pool = Executors.newCachedThreadPool(Tally.Worker::new);
        return !trial.forkJoin();
    }

    /** A ForkJoinPool can schedule from JDK 25 on. */
    private boolean useScheduledPool() {
        if (!trial.forkJoin()) {
            ScheduledThreadPoolExecutor scheduled =
                new ScheduledThreadPoolExecutor(trial.workers(), Tally.Worker::new);
            scheduled.setRemoveOnCancelPolicy(true);
            pool = scheduled;
        }
        return pool instanceof ScheduledExecutorService;
    }

    private void executeRange(long begin, long end) {
        if (pool instanceof ForkJoinPool forkJoin) {
            for (int i = (int) begin; i < end; i++) {
                forkJoin.execute(new NumberedAction(i));
            }
        } else {
            for (int i = (int) begin; i < end; i++) {
                pool.execute(new Numbered(i));
            }
        }
    }

    private int nextBurst(int done, int size) {
        return Math.min(trial.burst(), size - done);
    }

    private Runner.Outcome execute(int size) throws Exception {
        int count = trial.producers();
        CyclicBarrier ready = new CyclicBarrier(count);
        List<Future<?>> others = new ArrayList<>();

        for (int i = 1; i < count; i++) {
            long share = i;
            others.add(producers.submit(() -> {
                ready.await();
                executeRange(size * share / count, size * (share + 1) / count);
                return null;
            }));
        }
        long start = System.nanoTime();
        ready.await();
        executeRange(0, size / count);
        for (Future<?> other : others) {
            other.get();
        }
        return Tally.finishNumbered(start, size);
    }

    private static void rest(long time) {
        for (long end = System.nanoTime() + time; time > 0; time = end - System.nanoTime()) {
            LockSupport.parkNanos(time);
        }
    }

    private Runner.Outcome bursts(int size) {
        long start = System.nanoTime();

        for (int done = 0; done < size; done += trial.burst()) {
            if (trial.gap() > 0) {
                long restBegan = System.nanoTime();
                rest(trial.gap());
                start += System.nanoTime() - restBegan;
            }
            executeRange(done, done + nextBurst(done, size));
            Tally.await(done + nextBurst(done, size));
        }
        return Tally.finishNumbered(start, size);
    }

    private Runner.Outcome futures(int size) throws Exception {
        Future<?>[] futures = new Future<?>[trial.burst()];
        long start = System.nanoTime();

        for (int done = 0; done < size; done += trial.burst()) {
            int count = nextBurst(done, size);
            for (int i = 0; i < count; i++) {
                futures[i] = pool.submit((Callable<Integer>) new Numbered(done + i));
            }
            for (int i = 0; i < count; i++) {
                Runner.require((Integer) futures[i].get() == done + i, "a future is wrong");
            }
        }
        return Tally.finishNumbered(start, size);
    }

    private Runner.Outcome invokeAll(int size) throws Exception {
        List<Callable<Integer>> tasks = new ArrayList<>();
        long start = System.nanoTime();

        for (int done = 0; done < size; tasks.clear()) {
            for (int i = 0, count = nextBurst(done, size); i < count; i++) {
                tasks.add(new Numbered(done + i));
            }
            for (Future<Integer> future : pool.invokeAll(tasks)) {
                Runner.require(future.get() == done++, "a future is wrong");
            }
        }
        return Tally.finishNumbered(start, size);
    }

    private Runner.Outcome completions(int size) throws Exception {
        long unmatched = 0;
        long start = System.nanoTime();

        for (int done = 0; done < size; done += trial.burst()) {
            CompletionService<Integer> queue = new ExecutorCompletionService<>(pool);
            int count = nextBurst(done, size);
            for (int i = 0; i < count; i++) {
                queue.submit(new Numbered(done + i));
            }
            for (int i = 0; i < count; i++) {
                unmatched += queue.take().get() - (done + i);
            }
        }
        Runner.require(unmatched == 0, "the completion queue gave the wrong futures");
        return Tally.finishNumbered(start, size);
    }

    private Runner.Outcome lifetimes(int size) throws InterruptedException {
        long start = System.nanoTime();

        for (int done = 0; done < size; done += trial.burst()) {
            pool = newPool();
            executeRange(done, done + nextBurst(done, size));
            pool.shutdown();
            Runner.require(pool.awaitTermination(1, TimeUnit.HOURS), "the pool did not end");
        }
        return Tally.finishNumbered(start, size);
    }

    private void branch(int tasks) {
        int below = tasks - 1;

        if (below > 0) {
            pool.execute(() -> branch(below - below / 2));
        }
        if (below > 1) {
            pool.execute(() -> branch(below / 2));
        }
        new Numbered(1).run();
    }

    private Runner.Outcome nested(int size) {
        long start = System.nanoTime();

        if (pool instanceof ForkJoinPool forkJoin) {
            forkJoin.execute(new Branch(size));
        } else {
            pool.execute(() -> branch(size));
        }
        Tally.await(size);
        Runner.Outcome outcome = Runner.Outcome.since(start, size);
        Tally.check(size, size);
        return outcome;
    }

    private Future<?> schedule(Runnable task, long delay) {
        return ((ScheduledExecutorService) pool).schedule(task, delay, TimeUnit.NANOSECONDS);
    }

    private Runner.Outcome timers(int size) {
        Future<?>[] timers = new Future<?>[trial.burst()];
        long start = System.nanoTime();

        for (int done = 0; done < size; done += trial.burst()) {
            int count = nextBurst(done, size);
            for (int i = 0; i < count; i++) {
                long milliseconds = 3_600_000 + (done + i) * 7919L % 1000;
                timers[i] = schedule(new Numbered(done + i), milliseconds * 1_000_000);
            }
            for (int i = 0; i < count; i++) {
                Runner.require(timers[i].cancel(false), "a timer could not be cancelled");
            }
        }
        Runner.Outcome outcome = Runner.Outcome.since(start, size);
        Tally.check(0, 0);
        return outcome;
    }

    private static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Counts only what is live in the heap, which is less than the process grows by. */
    private Runner.Outcome memory(int size) {
        Phaser gate = new Phaser(trial.workers() + 1);
        Semaphore hold = new Semaphore(0);

        for (int i = 0; i < trial.workers(); i++) {
            pool.execute(() -> {
                gate.arrive();
                hold.acquireUninterruptibly();
            });
        }
        gate.arriveAndAwaitAdvance();
        long before = liveBytes();
        executeRange(0, size);
        double each = (double) (liveBytes() - before) / size;
        Tally.check(0, 0);
        hold.release(trial.workers());
        Tally.finishNumbered(0, size);
        return new Runner.Outcome(size, each, 0, 0);
    }

    /** A sample holds the time that its task is due, and then how late it started. */
    private static Runnable recordStart(int number, long[] samples, long due) {
        samples[number] = due;
        return () -> {
            samples[number] = System.nanoTime() - samples[number];
            new Numbered(number).run();
        };
    }

    private void launchThenRest(int number, long[] samples, long gap) {
        pool.execute(recordStart(number, samples, System.nanoTime()));
        rest(gap);
    }

    private void launchOnTimetable(int number, long[] samples, long gap) {
        nextArrival = (number == 0 ? System.nanoTime() : nextArrival) + gap;
        while (System.nanoTime() - nextArrival < 0) {
            continue;
        }
        pool.execute(recordStart(number, samples, nextArrival));
    }

    private void launchTimer(int number, long[] samples, long gap) throws Exception {
        schedule(recordStart(number, samples, System.nanoTime() + gap), gap).get();
    }

    private static Runner.Outcome sample(int size, Launch launch, long gap) throws Exception {
        long[] samples = new long[size];

        for (int i = 0; i < size; i++) {
            launch.start(i, samples, gap);
        }
        Tally.finishNumbered(0, size);
        Arrays.sort(samples);
        Runner.require(samples[0] >= 0, "a task started before it was due");
        return new Runner.Outcome(size, percentile(samples, 0.5), percentile(samples, 0.99),
            percentile(samples, 0.999));
    }

    private static long percentile(long[] sorted, double fraction) {
        return sorted[(int) Math.ceil(fraction * sorted.length) - 1];
    }

    /** Rounds with gaps are too slow to warm up the compiler, so one without goes first. */
    private Runner.Workload latency(Launch launch) throws Exception {
        sample(10_000, launch, 0);
        return size -> sample(size, launch, trial.gap());
    }
}
