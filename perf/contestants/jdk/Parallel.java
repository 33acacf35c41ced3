import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.function.LongSupplier;

/** The fork-join, loop and group workloads, on a ForkJoinPool. */
@SuppressWarnings("serial")
final class Parallel {
    private static final int INSERTION_LIMIT = 16;
    private static final int SERIAL_LIMIT = 2048;
    private static final int SMALL_LOOP = 4096;
    private static final int LOOP_GRAIN = 1024;

    private static ForkJoinPool pool;
    private static int steps;

    private interface RangeBody {
        void run(int begin, int end);
    }

    /** A task with an unboxed result. */
    private abstract static class Job extends RecursiveAction {
        long result;

        @Override
        protected void compute() {
            result = work();
        }

        abstract long work();
    }

    static Runner.Workload find(String name, Runner.Trial trial) {
        pool = new ForkJoinPool(trial.workers(), Tally.ForkJoinWorker::new, null, false);
        steps = trial.steps();
        return switch (name) {
            case "fib" -> Parallel::fib;
            case "tree" -> size -> timeInside(() -> walkTree(size, 1), size, size);
            case "queens" -> Parallel::queens;
            case "sort" -> Parallel::sort;
            case "small-loop" -> Parallel::smallLoop;
            case "even-loop" -> size -> longLoop(size, 1);
            case "skewed-loop" -> size -> longLoop(size, 8);
            case "group" -> Parallel::group;
            default -> null;
        };
    }

    /** The caller waits without helping, so that only the workers work. */
    private static Runner.Outcome timeInside(LongSupplier work, long operations, long expected) {
        long start = System.nanoTime();
        long result =
            CompletableFuture.supplyAsync(work::getAsLong, pool).join();
        Runner.Outcome outcome = Runner.Outcome.since(start, operations);

        Runner.require(result == expected, "the result is wrong");
        return outcome;
    }

    /** Forks one job while this thread does the other, and sums their results. */
    private static long forkBoth(Job own, Job forked) {
        forked.fork();
        long result = own.work();
        forked.join();
        return result + forked.result;
    }

    private static void forkBoth(Runnable own, Runnable forked) {
        ForkJoinTask<?> task = ForkJoinTask.adapt(forked).fork();
        own.run();
        task.join();
    }

    private static final class Fib extends RecursiveAction {
        long value; // n, and then fib(n)

        Fib(long n) {
            value = n;
        }

        @Override
        protected void compute() {
            value = of(value);
        }

        static long of(long n) {
            if (n < 2) {
                return n;
            }
            Fib forked = new Fib(n - 2);
            forked.fork();
            long own = of(n - 1);
            if (forked.tryUnfork()) {
                return own + of(n - 2);
            }
            forked.join();
            return own + forked.value;
        }
    }

    private static Runner.Outcome fib(int size) {
        int n = 1;
        long value = 1;
        long next = 1;

        for (; next - 1 < size; n++) {
            next += value;
            value = next - value;
        }
        long argument = n;
        return timeInside(() -> Fib.of(argument), next - 1, value);
    }

    private static Job subtree(long nodes, long seed) {
        return new Job() {
            @Override
            long work() {
                return walkTree(nodes, seed);
            }
        };
    }

    private static long walkTree(long nodes, long seed) {
        long hash = Runner.churn(seed, steps);
        long left = (hash >>> 32) * nodes >>> 32;
        long right = nodes - 1 - left;

        if (left > 0 && right > 0) {
            return 1 + forkBoth(subtree(left, hash + 1), subtree(right, hash + 2));
        }
        return 1 + (left > 0 ? walkTree(left, hash + 1) : right > 0 ? walkTree(right, hash + 2) : 0);
    }

    private static final class Board extends Job {
        private static final int PARALLEL_ROWS = 4;
        private final int all, columns, left, right, candidates;

        Board(int all, int columns, int left, int right, int untried) {
            this.all = all;
            this.columns = columns;
            this.left = left;
            this.right = right;
            candidates = untried & ~(columns | left | right);
        }

        static long count(int all, int columns, int left, int right, int untried) {
            long solutions = columns == all ? 1 : 0;

            for (int rest = untried & ~(columns | left | right); rest != 0; rest &= rest - 1) {
                int square = rest & -rest;
                solutions +=
                    count(all, columns | square, (left | square) << 1, (right | square) >>> 1, all);
            }
            return solutions;
        }

        @Override
        long work() {
            if (candidates == 0 || Integer.bitCount(columns) >= PARALLEL_ROWS) {
                return count(all, columns, left, right, candidates);
            }
            int square = candidates & -candidates;
            return forkBoth(
                new Board(all, columns | square, (left | square) << 1, (right | square) >>> 1, all),
                new Board(all, columns, left, right, candidates - square));
        }
    }

    private static Runner.Outcome queens(int size) {
        long[] solutions = {1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596,
            2279184, 14772512}; // OEIS A000170
        int all = (1 << size) - 1;

        return timeInside(new Board(all, 0, 0, 0, all)::work, solutions[size], solutions[size]);
    }

    /** Merges from[a, aEnd) and from[b, bEnd) into to, starting at out. */
    private static void merge(int[] from, int a, int aEnd, int b, int bEnd, int[] to, int out) {
        if (aEnd - a > SERIAL_LIMIT) {
            int i = (a + aEnd) >>> 1;
            int found = Arrays.binarySearch(from, b, bEnd, from[i]);
            int j = found < 0 ? ~found : found;
            forkBoth(() -> merge(from, a, i, b, j, to, out),
                () -> merge(from, i, aEnd, j, bEnd, to, out + (i - a) + (j - b)));
        } else {
            mergeSerially(from, a, aEnd, b, bEnd, to, out);
        }
    }

    private static void mergeSerially(int[] from, int a, int aEnd, int b, int bEnd, int[] to,
                                      int out) {
        while (a < aEnd && b < bEnd) {
            int fromB = (from[b] - from[a]) >>> 31; // the values are not negative
            to[out++] = Math.min(from[a], from[b]);
            a += 1 - fromB;
            b += fromB;
        }
        System.arraycopy(from, a, to, out, aEnd - a);
        System.arraycopy(from, b, to, out + (aEnd - a), bEnd - b);
    }

    /** Both arrays start with the same values in [begin, end); they end up sorted in to. */
    private static void mergeSort(int[] spare, int[] to, int begin, int end) {
        int middle = (begin + end) >>> 1;

        if (end - begin <= INSERTION_LIMIT) {
            Arrays.sort(to, begin, end);
            return;
        }
        if (end - begin <= SERIAL_LIMIT) {
            mergeSort(to, spare, begin, middle);
            mergeSort(to, spare, middle, end);
        } else {
            forkBoth(() -> mergeSort(to, spare, begin, middle),
                () -> mergeSort(to, spare, middle, end));
        }
        merge(spare, begin, middle, middle, end, to, begin);
    }

    private static Runner.Outcome sort(int size) {
        int[] values = new int[size];
        Arrays.setAll(values, i -> (int) (Runner.churn(i, 3) >>> 33));
        int[] spare = values.clone();
        long checksum = 0;

        for (int value : values) {
            checksum += Runner.churn(value, 2);
        }
        Runner.Outcome outcome = timeInside(() -> mergeSort(spare, values, 0, size), size);
        for (int i = 0; i < size; i++) {
            Runner.require(i == 0 || values[i - 1] <= values[i], "a value is out of order");
            checksum -= Runner.churn(values[i], 2);
        }
        Runner.require(checksum == 0, "the sort changed the values");
        return outcome;
    }

    private static Runner.Outcome timeInside(Runnable work, long operations) {
        return timeInside(() -> {
            work.run();
            return 0;
        }, operations, 0);
    }

    private static void loop(int begin, int end, RangeBody body) {
        int middle = (begin + end) >>> 1;

        if (end - begin <= LOOP_GRAIN) {
            body.run(begin, end);
        } else {
            forkBoth(() -> loop(begin, middle, body), () -> loop(middle, end, body));
        }
    }

    private static Runner.Outcome smallLoop(int size) {
        float[] addends = new float[SMALL_LOOP];
        float[] sums = new float[SMALL_LOOP];
        RangeBody add = (begin, end) -> {
            for (int i = begin; i < end; i++) {
                sums[i] += addends[i];
            }
        };

        for (int i = 0; i < SMALL_LOOP; i++) {
            addends[i] = 1 << i % 4;
        }
        Runner.Outcome outcome = timeInside(() -> {
            for (int i = 0; i < size; i++) {
                loop(0, SMALL_LOOP, add);
            }
        }, size);
        for (int i = 0; i < SMALL_LOOP; i++) {
            Runner.require(sums[i] == addends[i] * size, "a sum is wrong");
        }
        return outcome;
    }

    private static Runner.Outcome longLoop(int size, int skew) {
        byte[] visits = new byte[size];
        int heavyEnd = size / skew;
        Runner.Outcome outcome = timeInside(() -> loop(0, size, (begin, end) -> {
            long chain = begin + 1;
            for (int i = begin; i < end; i++) {
                chain = Runner.churn(chain, i < heavyEnd ? steps * skew : 0);
                visits[i]++;
            }
            Runner.require(chain != 0, "churn gave 0");
        }), size);

        for (byte count : visits) {
            Runner.require(count == 1, "an item was not visited exactly once");
        }
        return outcome;
    }

    private static final class Member extends CountedCompleter<Void> {
        private final int number;

        Member(CountedCompleter<?> group, int number) {
            super(group);
            this.number = number;
        }

        @Override
        public void compute() {
            Runner.busyWork(number, steps);
            Tally.add(number);
            propagateCompletion();
        }
    }

    private static Runner.Outcome group(int size) {
        CountedCompleter<Void> group = new CountedCompleter<>(null, size) {
            @Override
            public void compute() {
                for (int i = 0; i < size; i++) {
                    new Member(this, i).fork();
                }
                propagateCompletion();
            }
        };
        Runner.Outcome outcome = timeInside(group::invoke, size);

        Tally.check(size, (long) size * (size - 1) / 2);
        return outcome;
    }
}
