// Waits until a pool has nothing left to do, without knowing what it ought to have done.
//
// The kernel marks a thread runnable before the call that wakes it returns, and counts its context
// switches. So if two looks in a row find the same threads, all asleep and with the same counts,
// there was a moment when none was running, and none will run until the next step wakes it.

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

final class Rest {
    interface Threads {
        // Their entries in /proc, or null if one is known to be awake.
        List<Path> list() throws IOException;
    }

    private static final long HANG = TimeUnit.SECONDS.toNanos(20);
    private static final long PAUSE = TimeUnit.MICROSECONDS.toNanos(20);

    private Rest() {}

    static void await(String who, Threads threads) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < HANG) {
            String first = look(threads);
            if (first != null && first.equals(look(threads))) {
                return;
            }
            LockSupport.parkNanos(PAUSE); // leaves the core to the threads that are awaited
        }
        throw new IllegalStateException("The threads of " + who + " never came to rest");
    }

    // Each thread with its switch counts, or null unless all are asleep.
    private static String look(Threads threads) {
        try {
            List<Path> entries = threads.list();
            if (entries == null) {
                return null;
            }
            StringBuilder seen = new StringBuilder();
            for (Path entry : entries) {
                String status =
                    Files.readString(entry.resolve("status"), StandardCharsets.ISO_8859_1);
                if (!status.contains("\nState:\tS")) {
                    return null;
                }
                seen.append(entry).append(status.substring(status.indexOf("\nvoluntary_ctxt")));
            }
            return seen.toString();
        } catch (IOException | UncheckedIOException threadExited) {
            return null;
        }
    }
}
