// Plays a script on filch, by talking to the program that driver.c builds.

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

final class FilchPool {
    private final Process driver;
    private final BufferedWriter steps;
    private final BufferedReader replies;

    FilchPool(List<String> command) throws IOException {
        driver = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        steps = driver.outputWriter();
        replies = driver.inputReader();
    }

    String play(String step) throws IOException {
        steps.write(step + "\n");
        steps.flush();
        String reply = replies.readLine();
        if (reply == null) {
            throw new IOException("The driver crashed or hung in " + step);
        }
        return reply;
    }

    // For Rest: every thread of the driver.
    List<Path> sleepers() throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + driver.pid() + "/task"))) {
            return threads.toList();
        }
    }

    // Whether all went well, down to the driver's exit status, which is how a sanitizer reports.
    boolean close(boolean agreed) throws IOException, InterruptedException {
        if (!agreed) {
            driver.destroyForcibly().waitFor();
            return false;
        }
        steps.close();
        int status = driver.waitFor();
        if (status != 0) {
            System.out.println("The driver exited with status " + status);
        }
        return status == 0;
    }
}
