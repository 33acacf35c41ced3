// The steps of one random script. The seed and the JDK's state decide them; filch has no say.
//
//   new CORE MAX HOURS CAPACITY POLICY   capacity -1 is unbounded, and 0 is hand-off
//   execute SLEEPS, submit SLEEPS        adds the next task, counting from 0. It waits at its gate
//                                        or, if SLEEPS is 1, until it is interrupted
//   finish TASK FAILS                    opens the gate of a running task
//   cancel TASK INTERRUPT, remove TASK
//   core N, max N, keep-alive HOURS, core-timeout ON, prestart ALL
//   policy POLICY                        0 abort, 1 caller runs, 2 discard, 3 discard oldest
//   shutdown, shutdown-now
//
// Keep-alive is zero or hours, so no outcome depends on how fast a script is played.

import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;

final class Script implements Iterator<String> {
    private static final int[] CAPACITIES = {-1, 0, 1, 2, 3, 5};

    private final SplittableRandom random;
    private final JdkPool jdk;
    private final int length;
    private int played;

    Script(long seed, JdkPool jdk) {
        this.random = new SplittableRandom(seed);
        this.jdk = jdk;
        this.length = random.nextInt(15, 60);
    }

    @Override
    public boolean hasNext() {
        return played == 0 || played < length || !jdk.isTerminated();
    }

    @Override
    public String next() {
        if (played++ == 0) {
            return newPool();
        }
        if (played == 2 && oneIn(4) == 1) {
            return prestart(); // later, a pool is seldom below its core size
        }
        String step = played > length ? windDown() : null;
        while (step == null) {
            step = randomStep();
        }
        return step;
    }

    private String newPool() {
        int core = random.nextInt(4);
        int max = Math.max(1, core + random.nextInt(3));
        int capacity = CAPACITIES[random.nextInt(CAPACITIES.length)];
        return "new " + core + " " + max + " " + oneIn(2) + " " + capacity + " " + policy();
    }

    // Null if the kind of step that was drawn has no task to act on.
    private String randomStep() {
        int draw = random.nextInt(100);
        if (draw < 46) {
            return (draw < 18 ? "execute " : "submit ") + oneIn(8);
        }
        if (draw < 62) {
            return finish();
        }
        if (draw < 73) {
            return onTask(task -> task.future != null,
                          task -> "cancel " + task.id + " " + oneIn(2));
        }
        if (draw < 79) {
            return onTask(task -> true, task -> "remove " + task.id);
        }
        if (draw < 95) {
            return reconfigure();
        }
        // Held back at first, or most scripts would spend their steps on a closed pool.
        return played < length / 2 ? null : draw < 98 ? "shutdown" : "shutdown-now";
    }

    // Some of these arguments are invalid, on purpose.
    private String reconfigure() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2 -> "core " + random.nextInt(-1, 6);
            case 3, 4, 5 -> "max " + random.nextInt(-1, 7);
            case 6 -> "keep-alive " + random.nextInt(-1, 3);
            case 7 -> "core-timeout " + oneIn(2);
            case 8 -> prestart();
            default -> "policy " + policy();
        };
    }

    private String prestart() {
        return "prestart " + oneIn(2);
    }

    private String windDown() {
        if (!jdk.isShutdown()) {
            return "shutdown";
        }
        String finish = finish();
        return finish != null ? finish : "shutdown-now";
    }

    private String finish() {
        return onTask(task -> task.isRunning() && !task.sleeps,
                      task -> "finish " + task.id + " " + oneIn(4));
    }

    // Favours the tasks that are still in the pool, where a step has most to get wrong.
    private String onTask(Predicate<JdkTask> suits, Function<JdkTask, String> step) {
        boolean liveOnly = oneIn(4) == 0;
        List<JdkTask> tasks =
            jdk.tasks().stream().filter(suits).filter(task -> !liveOnly || task.isLive()).toList();
        return tasks.isEmpty() ? null : step.apply(tasks.get(random.nextInt(tasks.size())));
    }

    private int policy() {
        return random.nextInt(4);
    }

    private int oneIn(int odds) {
        return random.nextInt(odds) == 0 ? 1 : 0;
    }
}
