"""Runs one example, scaled down, and checks what it did. Usage: check.py NAME COMMAND..."""

import contextlib
import json
import math
import os
import random
import re
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

Command = list[str]

# Quotes, a newline, controls and valid UTF-8; then a stray byte, an overlong form, a surrogate, a
# code point past the last, and a character cut short.
AWKWARD_NAME = (
    'a "b" \\ c\nd\t\x01 é€😀 %s'.encode() + b"\xff \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe2"
)
AWKWARD_TEXT = AWKWARD_NAME.decode(errors="replace")


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"expected {expected!r:.2000}\n but got {actual!r:.2000}")


def require(condition: bool, evidence: object) -> None:
    if not condition:
        raise AssertionError(evidence)


def run(command: Command, *args: str | bytes, stdin: bytes = b"") -> bytes:
    return subprocess.run([*command, *args], input=stdin, stdout=subprocess.PIPE, check=True).stdout


def expect_failure(command: Command, *args: str, saying: str, stdin: bytes = b"") -> None:
    result = subprocess.run([*command, *args], input=stdin, capture_output=True, check=False)
    require(result.returncode in (1, 2) and saying in result.stderr.decode(), result)


@contextlib.contextmanager
def start(command: Command, *args: str) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, *args], bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as p:
        try:
            yield p
        finally:
            p.kill()


def check_hello(command: Command) -> None:
    expect(run(command), b"12 squared is 144\n")


def check_thread_per_task(command: Command) -> None:
    counts = re.findall(r"(.*): (\d+) tasks in [\d.]+ ms", run(command, "501").decode())
    expect(counts, [("a thread each", "501"), ("a pool of four", "501")])
    expect_failure(command, "many", saying="the number of tasks")


def check_saturation(command: Command) -> None:
    expect(
        run(command).decode().splitlines(),
        [
            "ABORT          1:runs 2:runs 3:waits 4:waits 5:runs 6:runs 7:refused",
            "CALLER_RUNS    1:runs 2:runs 3:waits 4:waits 5:runs 6:runs 7:caller",
            "DISCARD        1:runs 2:runs 3:waits 4:waits 5:runs 6:runs 7:dropped",
            "DISCARD_OLDEST 1:runs 2:runs 3:dropped 4:waits 5:runs 6:runs 7:waits",
            "BLOCK          1:runs 2:runs 3:waits 4:waits 5:runs 6:runs 7:waits"
            " (its submitter blocked)",
        ],
    )


def check_thread_names(command: Command) -> None:
    output = run(command, "5").decode()

    def names(kind: str) -> set[str]:
        runs = re.findall(rf"^{kind}: task (\d+) on (.*)$", output, re.MULTILINE)
        expect(sorted(int(number) for number, _ in runs), list(range(1, 11)))
        return {name for _, name in runs}

    expect(re.findall(r"single: task (\d+)", output), [str(n) for n in range(1, 11)])
    expect(names("single"), {"pool-1-thread-1"})
    expect(names("fixed"), {f"pool-2-thread-{n}" for n in (1, 2, 3)})
    cached = names("cached")
    expect(cached, {f"pool-3-thread-{n + 1}" for n in range(len(cached))})
    expect(names("named"), {"order-1", "order-2"})


def check_timers(command: Command) -> None:
    output = run(command, "150").decode()

    def starts(name: str, earliest: list[int]) -> list[float]:
        times = [float(time) for time in re.findall(rf"{name}: starts at (.*) s", output)]
        require(len(times) >= len(earliest), output)
        require(all(time >= due for time, due in zip(times, earliest)), output)
        return times

    expect(len(starts("delayed", [1])), 1)
    starts("fixed delay", [1, 6, 11])
    rate = starts("fixed rate", [1, 4, 7])
    # A fixed delay could never start two runs less than 5 s apart.
    require(min(rate[1] - rate[0], rate[2] - rate[1]) < 4.9, output)


def check_merge_sort(command: Command) -> None:
    generator = random.Random(1)
    for count in (0, 1, 2, 50_001):
        numbers = [generator.randrange(-20_000, 20_000) for _ in range(count)]
        output = run(command, stdin=" ".join(map(str, numbers)).encode())
        expect([int(line) for line in output.split()], sorted(numbers))
    expect_failure(command, stdin=b"1 two 3", saying="not an integer")


def check_sum(command: Command) -> None:
    terms = 1_000_000
    sums = re.findall(r"\((0x.*)\)", run(command, str(terms)).decode())
    expect(sums, sums[:1] * 4)
    exact = math.fsum(1 / n for n in range(1, terms + 1))
    require(math.isclose(float.fromhex(sums[0]), exact, rel_tol=1e-12), (sums, exact))


def check_walk(command: Command) -> None:
    with tempfile.TemporaryDirectory() as root:
        for n in range(1500):
            Path(root, f"{n % 10}", f"{n % 70:0200}", f"{n:0200}").mkdir(parents=True)
        paths = sorted([*map(str, Path(root).rglob("*")), f"{root}/loop"])
        Path(root, "loop").symlink_to(root)
        expect(sorted(run(command, root).decode().splitlines()), paths)
        expect_failure(command, f"{root}/absent", saying="No such file")

        # The listing is many times a pipe's size, so the walk cannot end while nobody reads it.
        with start(command, root) as walk:
            assert walk.stdout and walk.stderr
            first = walk.stdout.readline()
            walk.send_signal(signal.SIGINT)
            require(walk.stderr.readline().endswith(b"cancelled\n"), "no word of cancelling")
            rest, errors = walk.communicate()
            expect((walk.returncode, errors), (128 + signal.SIGINT, b""))
            require(set((first + rest).decode().splitlines()) < set(paths), "the walk went on")


def check_prometheus(command: Command) -> None:
    label = AWKWARD_TEXT.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    sample = re.escape(f'{{pool="{label}"') + r'(?:,worker="\d+")?} (\S+)\n'
    family = rf"# HELP (\w+) .+\n# TYPE \1 (?:gauge|counter)\n(?:\1{sample})+"
    output = run(command, AWKWARD_NAME).decode()
    expect(re.sub(family, "", output), "")

    def values(name: str) -> list[float]:
        return [float(value) for value in re.findall(f"filch_{name}{sample}", output)]

    expect(values("completed_total"), [1000])
    expect(values("failed_total"), [10])
    expect(values("timers"), [1])
    expect(sum(values("worker_tasks_total")), 1000)
    expect([len(values("worker_parks_total"))], values("threads"))


def check_timeline(command: Command) -> None:
    plain = [f"task {n}" for n in range(8)]
    events = json.loads(run(command, AWKWARD_NAME, *plain).decode())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    slices = [event for event in events if event["ph"] == "X"]
    expect([event["name"] for event in slices], [AWKWARD_TEXT, *plain])
    free_at = dict.fromkeys(tracks, 0.0)
    for event in sorted(slices, key=lambda event: event["ts"]):
        require(tracks[event["tid"]].startswith("worker-") and event["dur"] >= 2000, event)
        require(event["ts"] >= free_at[event["tid"]], "two slices overlap on one thread")
        free_at[event["tid"]] = event["ts"] + event["dur"] - 0.01  # less the rounding


def check_parallel_gzip(command: Command) -> None:
    block = 256 * 1024
    noise = random.Random(1).randbytes(block)
    # Slow blocks before quick ones, so that they finish out of order.
    mixed = b"".join(noise + bytes([n]) * block for n in range(12))
    for data in (b"", b"x", noise, mixed, mixed + b"tail"):
        require(run(["gunzip"], stdin=run(command, stdin=data)) == data, f"{len(data)} bytes")

    # With nobody reading its output, it must stop taking input once its ring is full.
    limit = (2 * (os.cpu_count() or 1) + 8) * block
    with start(command) as compressor:
        assert compressor.stdin
        os.set_blocking(compressor.stdin.fileno(), False)
        taken = 0
        while select.select([], [compressor.stdin], [], 0.5)[1]:
            taken += compressor.stdin.write(noise) or 0
            require(taken < limit, f"it took {taken} bytes without writing any")


def ask(port: int, line: bytes) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", port))
    client.sendall(line)
    return client


def reply(client: socket.socket) -> str:
    with client, client.makefile() as lines:
        return lines.readline().strip()


def check_server(command: Command) -> None:
    with start(command) as server:
        assert server.stdout
        port = int(server.stdout.readline().rpartition(b":")[2])

        # Two run and two queue, until their deadline. The rest are shed.
        flood = [ask(port, b"3600000 1000\n") for _ in range(12)]
        replies = [reply(client) for client in flood]
        expect((replies[:4], set(replies)), (["timeout"] * 4, {"timeout", "busy"}))

        expect(reply(ask(port, b"1 3600000\n")), "ok")
        for line in (b"\n", b"1\n", b"-1 5\n", b"1 2 3\n", b"9" * 31):
            expect(reply(ask(port, line)), "bad")
        ask(port, b"1 ").close()

        split = ask(port, b"300 36")
        expect(reply(ask(port, b"?\n")), "bad")  # answered in turn, so the server has read the rest
        split.sendall(b"00000\n")
        endless = ask(port, b"3600000 600\n")
        with ask(port, b""):  # a silent client does not hold up the drain
            expect(reply(ask(port, b"?\n")), "bad")
            server.terminate()
            expect((reply(split), reply(endless)), ("ok", "timeout"))
            expect((server.communicate(), server.returncode), ((b"drained\n", b""), 0))


if __name__ == "__main__":
    if len(sys.argv) < 3 or f"check_{sys.argv[1]}" not in globals():
        sys.exit(__doc__)
    globals()[f"check_{sys.argv[1]}"](sys.argv[2:])
