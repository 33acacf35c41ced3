// The JDK's twin of the task in driver.c: it runs until its gate opens or, if it sleeps, until it
// is interrupted.

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

final class JdkTask implements Runnable {
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final int id;
    final boolean sleeps;
    FutureTask<JdkTask> future; // null unless submit accepted it
    volatile String phase = "queued";
    volatile boolean fails;
    volatile Thread runner;

    private final Thread submitter = Thread.currentThread();
    private final Semaphore gate = new Semaphore(0);

    JdkTask(int id, boolean sleeps) {
        this.id = id;
        this.sleeps = sleeps;
    }

    @Override
    public void run() {
        runner = Thread.currentThread();
        if (runner == submitter) {
            phase = "ran-in-caller";
            return;
        }
        phase = "running";
        phase = awaitEnd() ? "interrupted" : "done";
        if (fails) {
            throw new Failure();
        }
    }

    // Whether the task was interrupted.
    private boolean awaitEnd() {
        if (!sleeps) {
            gate.acquireUninterruptibly();
            return Thread.currentThread().isInterrupted();
        }
        try {
            new CountDownLatch(1).await();
            return false;
        } catch (InterruptedException expected) {
            return true;
        }
    }

    void finish(boolean withFailure) {
        fails = withFailure;
        gate.release();
    }

    // What stands for this task in the executor's queue.
    Runnable entry() {
        return future != null ? future : this;
    }

    boolean isRunning() {
        return phase.equals("running");
    }

    boolean isLive() {
        return isRunning() || phase.equals("queued");
    }

    @Override
    public String toString() {
        return id + ":" + phase + (future != null ? "/" + describeFuture() : "");
    }

    private String describeFuture() {
        try {
            return future.get(0, TimeUnit.SECONDS) == this ? "value" : "wrong-value";
        } catch (CancellationException cancelled) {
            return isRunning() ? "pending" : "cancelled"; // V5: it settles when its body returns
        } catch (ExecutionException failed) {
            return "failed";
        } catch (TimeoutException | InterruptedException unsettled) {
            return "pending";
        }
    }
}
