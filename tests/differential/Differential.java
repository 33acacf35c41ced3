// Plays seeded random scripts on the JDK's ThreadPoolExecutor and on filch, in lockstep.
//
// Every reply, and the whole state once both pools are at rest, must be the same text.
// Usage: java -jar differential.jar FIRST_SEED COUNT DRIVER...

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

final class Differential {
    private final JdkPool jdk = new JdkPool();
    private final FilchPool filch;
    private final List<String> transcript = new ArrayList<>();
    private final Map<String, Integer> tally = new TreeMap<>();

    private Differential(FilchPool filch) {
        this.filch = filch;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length < 3 || !args[0].matches("\\d{1,18}") || !args[1].matches("[1-9]\\d{0,8}")) {
            System.err.println("usage: java -jar differential.jar FIRST_SEED COUNT DRIVER...");
            System.exit(2);
        }
        FilchPool filch = new FilchPool(List.of(args).subList(2, args.length));
        boolean agreed = new Differential(filch).playAll(Long.parseLong(args[0]),
                                                         Integer.parseInt(args[1]));
        System.exit(filch.close(agreed) ? 0 : 1);
    }

    private boolean playAll(long firstSeed, int count) {
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            try {
                play(new Script(seed, jdk));
            } catch (IOException | IllegalStateException failure) {
                System.out.println("The script with seed " + seed + ":");
                transcript.forEach(line -> System.out.println("    " + line));
                System.out.println(failure.getMessage());
                return false;
            }
        }
        tally.forEach((kind, times) -> System.out.printf("%7d  %s%n", times, kind));
        System.out.println(count + " scripts agree");
        return true;
    }

    private void play(Script script) throws IOException {
        transcript.clear();
        while (script.hasNext()) {
            String step = script.next();
            transcript.add(step);
            String reply = compare(step);
            transcript.set(transcript.size() - 1, String.format("%-18s -> %s", step, reply));
            tally.merge(step.split(" ")[0] + " -> " + reply.split(" ")[0], 1, Integer::sum);
            Rest.await("the JDK", jdk::sleepers);
            Rest.await("filch", filch::sleepers);
            compare("state");
        }
        compare("destroy");
    }

    private String compare(String step) throws IOException {
        String expected = jdk.play(step);
        String actual = filch.play(step);
        if (!expected.equals(actual)) {
            throw new IllegalStateException(
                "Mismatch in " + step + "\n  JDK:   " + expected + "\n  filch: " + actual);
        }
        return expected;
    }
}
