//! The workloads that time streams of tasks, timers, latency and memory.
use crate::pools::{Pool, Tokio};
use crate::{churn, tally, Outcome, Trial, Workload};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread::sleep;
use std::time::{Duration, Instant};

#[repr(align(128))]
struct Steps(AtomicUsize);

static STEPS: Steps = Steps(AtomicUsize::new(0));

pub fn set_steps(steps: usize) {
    STEPS.0.store(steps, Relaxed);
}

pub fn numbered_task(number: usize) -> usize {
    churn(number as u64, STEPS.0.load(Relaxed));
    tally::add(number);
    number
}

pub fn find<P: Pool>(name: &str, trial: Trial) -> Option<Workload> {
    let run: fn(&P, Trial, usize) -> Outcome = match name {
        "lifetimes" => return Some(Box::new(move |size| lifetimes::<P>(trial, size))),
        "execute" => execute,
        "bursts" => bursts,
        "futures" => futures,
        "nested" => nested,
        "memory" => memory,
        "trickle" => trickle,
        "arrivals" => arrivals,
        _ => return None,
    };
    let pool = P::new(trial.workers);
    Some(Box::new(move |size| run(&pool, trial, size)))
}

pub fn find_timers(name: &str, trial: Trial) -> Option<Workload> {
    let run: fn(&Tokio, Trial, usize) -> Outcome = match name {
        "timers" => timers,
        "lateness" => lateness,
        _ => return None,
    };
    let pool = Tokio(Tokio::builder(trial.workers).enable_time().build().expect("a runtime"));
    Some(Box::new(move |size| run(&pool, trial, size)))
}

fn each_burst(trial: Trial, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..size).step_by(trial.burst).map(move |first| first..size.min(first + trial.burst))
}

fn execute_range(pool: &impl Pool, numbers: Range<usize>) {
    for number in numbers {
        pool.execute(move || {
            numbered_task(number);
        });
    }
}

fn execute<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    let ready = Barrier::new(trial.producers);
    let produce = &|share: usize| {
        ready.wait();
        execute_range(pool, size * share / trial.producers..size * (share + 1) / trial.producers);
    };
    let start = std::thread::scope(|scope| {
        for share in 1..trial.producers {
            scope.spawn(move || produce(share));
        }
        let start = Instant::now();
        produce(0);
        start
    });
    tally::finish_numbered(start, size)
}

fn bursts<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    let mut start = Instant::now();

    for numbers in each_burst(trial, size) {
        if !trial.gap.is_zero() {
            let rest_began = Instant::now();
            sleep(trial.gap);
            start += rest_began.elapsed();
        }
        execute_range(pool, numbers.clone());
        tally::wait_for(numbers.end);
    }
    tally::finish_numbered(start, size)
}

fn futures<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    let mut futures = Vec::with_capacity(trial.burst);
    let start = Instant::now();

    for mut numbers in each_burst(trial, size) {
        futures.extend(numbers.clone().map(|number| pool.submit(move || numbered_task(number))));
        pool.get_each(futures.drain(..), |result| assert_eq!(Some(result), numbers.next()));
    }
    tally::finish_numbered(start, size)
}

fn lifetimes<P: Pool>(trial: Trial, size: usize) -> Outcome {
    let start = Instant::now();

    for numbers in each_burst(trial, size) {
        let pool = P::new(trial.workers);
        execute_range(&pool, numbers.clone());
        tally::wait_for(numbers.end);
        pool.join();
    }
    tally::finish_numbered(start, size)
}

fn branch<P: Pool>(tasks: usize) {
    let below = tasks - 1;

    if below > 0 {
        P::spawn(move || branch::<P>(below - below / 2));
    }
    if below > 1 {
        P::spawn(move || branch::<P>(below / 2));
    }
    numbered_task(1);
}

fn nested<P: Pool>(pool: &P, _: Trial, size: usize) -> Outcome {
    let start = Instant::now();

    pool.execute(move || branch::<P>(size));
    tally::wait_for(size);
    let outcome = Outcome::since(start, size);
    tally::check(size, size);
    outcome
}

/// A timer that runs a task is, in Tokio, a task that sleeps first.
fn timers(pool: &Tokio, trial: Trial, size: usize) -> Outcome {
    let mut timers = Vec::with_capacity(trial.burst);
    let start = Instant::now();

    pool.0.block_on(async {
        for numbers in each_burst(trial, size) {
            timers.extend(numbers.map(|number| {
                let delay = Duration::from_millis(3_600_000 + number as u64 * 7919 % 1000);
                tokio::spawn(async move {
                    tokio::time::sleep(delay).await;
                    numbered_task(number)
                })
            }));
            timers.drain(..).for_each(|timer| timer.abort());
        }
    });
    let outcome = Outcome::since(start, size);
    tally::check(0, 0);
    outcome
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("/proc/self/status");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("VmRSS");
    1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().expect("a number")
}

fn memory<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    let gate = Arc::new(Barrier::new(trial.workers + 1));
    let (arrive, arrived) = std::sync::mpsc::channel::<()>();

    for _ in 0..trial.workers {
        let (gate, arrive) = (gate.clone(), arrive.clone());
        pool.execute(move || {
            arrive.send(()).expect("a receiver");
            gate.wait();
        });
        arrived.recv().expect("a worker");
    }
    let before = resident_bytes();
    let mut queued = 0;
    for numbers in each_burst(Trial { burst: 1 << 16, ..trial }, size) {
        if resident_bytes() - before < 1e6 + 24.0 * size as f64 {
            queued = numbers.end;
            execute_range(pool, numbers);
        }
    }
    let figure = (resident_bytes() - before) / queued as f64;
    tally::check(0, 0);
    gate.wait();
    Outcome { figure, ..tally::finish_numbered(Instant::now(), queued) }
}

/// Where a task records how late it started.
#[derive(Clone, Copy)]
struct Sample {
    number: usize,
    lateness: &'static AtomicU64,
}

impl Sample {
    fn record(self, due: Instant) {
        let lateness = Instant::now().checked_duration_since(due).expect("a task started early");
        self.lateness.store(lateness.as_nanos() as u64, Relaxed);
        numbered_task(self.number);
    }
}

fn sample(size: usize, mut launch: impl FnMut(Sample)) -> Outcome {
    let samples: &[AtomicU64] = Vec::leak((0..size).map(|_| AtomicU64::new(u64::MAX)).collect());

    samples.iter().enumerate().for_each(|(number, lateness)| launch(Sample { number, lateness }));
    tally::finish_numbered(Instant::now(), size);
    let mut sorted: Vec<u64> = samples.iter().map(|sample| sample.load(Relaxed)).collect();
    sorted.sort_unstable();
    let at = |fraction: f64| -> u64 { sorted[(fraction * size as f64).ceil() as usize - 1] };
    Outcome { operations: size, figure: at(0.5) as f64, p99: at(0.99), p999: at(0.999) }
}

fn trickle<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    sample(size, |sample| {
        let due = Instant::now();
        pool.execute(move || sample.record(due));
        sleep(trial.gap);
    })
}

fn arrivals<P: Pool>(pool: &P, trial: Trial, size: usize) -> Outcome {
    let mut origin = None;

    sample(size, |sample| {
        let due = *origin.get_or_insert_with(Instant::now) + trial.gap * (sample.number as u32 + 1);
        while Instant::now() < due {}
        pool.execute(move || sample.record(due));
    })
}

fn lateness(pool: &Tokio, trial: Trial, size: usize) -> Outcome {
    sample(size, |sample| {
        let due = Instant::now() + trial.gap;
        let timer = pool.0.spawn(async move {
            tokio::time::sleep_until(due.into()).await;
            sample.record(due);
        });
        pool.0.block_on(timer).expect("a timer");
    })
}
