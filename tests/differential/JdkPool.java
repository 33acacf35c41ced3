// Plays a script on a real ThreadPoolExecutor, with the JDK's own queues and rejection policies.
//
// Each place where filch differs on purpose is marked with its number in docs/contract.md. Nothing
// else adjusts what the JDK does.

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

final class JdkPool {
    private static final List<RejectedExecutionHandler> POLICIES = List.of(
        new ThreadPoolExecutor.AbortPolicy(), new ThreadPoolExecutor.CallerRunsPolicy(),
        new ThreadPoolExecutor.DiscardPolicy(), new ThreadPoolExecutor.DiscardOldestPolicy());

    private final List<JdkTask> tasks = new ArrayList<>();
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private HookedExecutor executor;
    private RejectedExecutionHandler policy;
    private int rejections;

    String play(String step) {
        String[] words = step.split(" ");
        try {
            return play(words[0],
                        Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray());
        } catch (IllegalArgumentException invalid) {
            return "invalid";
        }
    }

    private String play(String name, int[] args) {
        switch (name) {
            case "execute", "submit" -> { return add(args[0] != 0, name.equals("submit")); }
            case "cancel" -> { return "" + cancel(tasks.get(args[0]), args[1] != 0); }
            case "remove" -> { return "" + remove(tasks.get(args[0]), "handed-back"); }
            case "prestart" -> { return "" + prestart(args[0] != 0); }
            case "shutdown-now" -> { return shutdownNow(); }
            case "state" -> { return state(); }
            case "new" -> create(args[0], args[1], args[2], args[3], args[4]);
            case "finish" -> tasks.get(args[0]).finish(args[1] != 0);
            case "core" -> executor.setCorePoolSize(args[0]);
            case "max" -> executor.setMaximumPoolSize(args[0]);
            case "keep-alive" -> executor.setKeepAliveTime(args[0], TimeUnit.HOURS);
            case "core-timeout" -> executor.allowCoreThreadTimeOut(args[0] != 0);
            case "policy" -> policy = POLICIES.get(args[0]);
            case "shutdown" -> executor.shutdown();
            case "destroy" -> workers.clear();
            default -> throw new IllegalStateException("no such step: " + name);
        }
        return "ok";
    }

    List<JdkTask> tasks() {
        return tasks;
    }

    boolean isShutdown() {
        return executor.isShutdown();
    }

    boolean isTerminated() {
        return executor.isTerminated();
    }

    // For Rest. A worker that waits for the JVM, not for the pool, is asleep only to the kernel.
    List<Path> sleepers() {
        List<Path> sleepers = new ArrayList<>();
        int known = workers.size();
        for (Worker worker : workers) {
            switch (worker.getState()) {
                case WAITING, TIMED_WAITING -> sleepers.add(worker.procEntry);
                case TERMINATED -> { }
                default -> { return null; }
            }
        }
        // A worker that died of a failure may have started its replacement meanwhile.
        return workers.size() == known ? sleepers : null;
    }

    private void create(int core, int max, int hours, int capacity, int policyIndex) {
        BlockingQueue<Runnable> queue = capacity < 0    ? new LinkedBlockingQueue<>()
                                        : capacity == 0 ? new SynchronousQueue<>()
                                                        : new ArrayBlockingQueue<>(capacity);
        tasks.clear();
        rejections = 0;
        policy = POLICIES.get(policyIndex);
        executor = new HookedExecutor(core, max, hours, queue);
    }

    private String add(boolean sleeps, boolean withFuture) {
        JdkTask task = new JdkTask(tasks.size(), sleeps);
        tasks.add(task);
        if (withFuture) {
            task.future = new FutureTask<>(task, task); // as submit does, but known to reject()
        }
        try {
            executor.execute(task.entry());
            return "ok";
        } catch (RejectedExecutionException refused) {
            task.phase = "refused";
            task.future = null;
            return executor.isShutdown() ? "shut-down" : "saturated";
        }
    }

    private void reject(Runnable entry, ThreadPoolExecutor pool) {
        rejections++;
        if (pool.isShutdown()) {
            throw new RejectedExecutionException(); // V2: whatever the policy
        }
        if (policy instanceof ThreadPoolExecutor.DiscardPolicy) {
            abandon(entry, "dropped");
        } else if (policy instanceof ThreadPoolExecutor.DiscardOldestPolicy) {
            Runnable oldest = pool.getQueue().peek();
            if (oldest == null) {
                abandon(entry, "dropped"); // V3: the JDK would recurse without end
                return;
            }
            abandon(oldest, "dropped");
        }
        policy.rejectedExecution(entry, pool);
    }

    // V1: the future of a task that will never run is cancelled.
    private JdkTask abandon(Runnable entry, String phase) {
        JdkTask task = tasks.stream().filter(t -> t.entry() == entry).findFirst().orElseThrow();
        task.phase = phase;
        if (task.future != null) {
            task.future.cancel(false);
        }
        return task;
    }

    private boolean cancel(JdkTask task, boolean interrupt) {
        boolean cancelled = task.future.cancel(interrupt);
        if (cancelled) {
            remove(task, "dropped"); // V4: an unstarted task frees its place at once
        } else if (interrupt && task.isRunning()) {
            task.runner.interrupt(); // V5: a second cancel can add the interrupt
        }
        return cancelled;
    }

    private boolean remove(JdkTask task, String phase) {
        boolean removed = executor.remove(task.entry());
        if (removed) {
            abandon(task.entry(), phase);
        }
        return removed;
    }

    private int prestart(boolean all) {
        return all ? executor.prestartAllCoreThreads() : executor.prestartCoreThread() ? 1 : 0;
    }

    private String shutdownNow() {
        StringBuilder reply = new StringBuilder("ok");
        for (Runnable entry : executor.shutdownNow()) {
            reply.append(' ').append(abandon(entry, "handed-back").id);
        }
        return reply.toString();
    }

    private String state() {
        StringBuilder state = new StringBuilder(String.format(
            "shutdown=%d terminated=%d core=%d max=%d threads=%d active=%d largest=%d queued=%d"
                + " completed=%d rejected=%d failed=%d dropped=%d hooks=%s/%s/%s",
            isShutdown() ? 1 : 0, isTerminated() ? 1 : 0, executor.getCorePoolSize(),
            executor.getMaximumPoolSize(), executor.getPoolSize(), executor.getActiveCount(),
            executor.getLargestPoolSize(), executor.getQueue().size(),
            executor.getCompletedTaskCount(), rejections,
            tasks.stream().filter(task -> task.fails).count(),
            tasks.stream().filter(task -> task.phase.equals("dropped")).count(),
            executor.beforeCalls, executor.afterCalls, executor.terminatedCalls));
        tasks.forEach(task -> state.append(' ').append(task));
        return state.toString();
    }

    private final class HookedExecutor extends ThreadPoolExecutor {
        final AtomicInteger beforeCalls = new AtomicInteger();
        final AtomicInteger afterCalls = new AtomicInteger();
        final AtomicInteger terminatedCalls = new AtomicInteger();

        HookedExecutor(int core, int max, int hours, BlockingQueue<Runnable> queue) {
            super(core, max, hours, TimeUnit.HOURS, queue, body -> new Worker(body),
                  JdkPool.this::reject);
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable entry) {
            beforeCalls.incrementAndGet();
        }

        @Override
        protected void afterExecute(Runnable entry, Throwable failure) {
            afterCalls.incrementAndGet();
        }

        @Override
        protected void terminated() {
            terminatedCalls.incrementAndGet();
        }
    }

    private final class Worker extends Thread {
        volatile Path procEntry;

        Worker(Runnable body) {
            super(body);
            workers.add(this);
        }

        @Override
        public void run() {
            try {
                procEntry = Path.of("/proc/thread-self").toRealPath();
                super.run();
            } catch (JdkTask.Failure expected) {
                // The executor has replaced this worker already.
            } catch (IOException noProc) {
                throw new IllegalStateException("this test needs /proc", noProc);
            }
        }
    }
}
