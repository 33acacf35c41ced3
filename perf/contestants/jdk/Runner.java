import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Locale;

/**
 * The JDK's runner: "jdk-fj" is ForkJoinPool, and "jdk-tpe" is ThreadPoolExecutor. It speaks the
 * protocol of workloads/runner.c, and its workloads are twins of the C ones of the same names.
 */
final class Runner {
    record Trial(boolean forkJoin, int workers, int producers, int capacity, int burst, long gap,
                 int steps) {}

    record Outcome(long operations, double figure, double p99, double p999) {
        static Outcome since(long start, long operations) {
            return new Outcome(operations, (double) (System.nanoTime() - start) / operations, 0, 0);
        }
    }

    interface Workload {
        Outcome run(int size) throws Exception;
    }

    static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalStateException(complaint);
        }
    }

    /** Gives 0 only for 0, which lets callers check it and so keep it from being optimized out. */
    static long churn(long value, int steps) {
        for (int i = 0; i < steps; i++) {
            value = (value ^ (value >>> 29)) * 0x9e3779b97f4a7c15L;
        }
        return value;
    }

    static void busyWork(long seed, int steps) {
        require(churn(seed | 1, steps) != 0, "churn gave 0");
    }

    /** Null if this contestant cannot play it. */
    private static Workload find(String name, Trial trial) throws Exception {
        if (!trial.forkJoin()) {
            return Tasks.find(name, trial);
        }
        if (trial.capacity() != 0) {
            return null;
        }
        Workload parallel = Parallel.find(name, trial);
        return parallel != null ? parallel : Tasks.find(name, trial);
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Workload workload = find(args[1], new Trial(
            args[0].equals("jdk-fj"), Integer.parseInt(args[2]), Integer.parseInt(args[3]),
            Integer.parseInt(args[4]), Integer.parseInt(args[5]), Long.parseLong(args[6]),
            Integer.parseInt(args[7])));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        for (String line; (line = input.readLine()) != null;) {
            if (workload == null) {
                System.out.println("skip");
                continue;
            }
            Tally.reset();
            Outcome outcome = workload.run(Integer.parseInt(line));
            // Java's own CPU clock ticks every 10 ms, so -1 asks the driver to read the kernel's.
            System.out.println(String.format(Locale.ROOT, "%d %.4f -1 %.0f %.0f",
                outcome.operations(), outcome.figure(), outcome.p99(), outcome.p999()));
        }
        Runtime.getRuntime().halt(0);
    }
}
