//! The runner for Rayon and Tokio. It speaks the protocol of workloads/runner.c, and its workloads
//! are twins of the C ones of the same names.
mod parallel;
mod pools;
mod tally;
mod tasks;

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Trial {
    workers: usize,
    producers: usize,
    burst: usize,
    gap: Duration,
    steps: usize,
}

#[derive(Default)]
pub struct Outcome {
    operations: usize,
    figure: f64,
    p99: u64,
    p999: u64,
}

impl Outcome {
    fn since(start: Instant, operations: usize) -> Outcome {
        let figure = start.elapsed().as_nanos() as f64 / operations as f64;
        Outcome { operations, figure, ..Outcome::default() }
    }
}

pub type Workload = Box<dyn Fn(usize) -> Outcome>;

/// Hides a value from the optimizer, at no cost.
#[inline(always)]
pub fn opaque(mut value: u64) -> u64 {
    // SAFETY: the assembly is only a comment.
    unsafe { std::arch::asm!("/* {0} */", inout(reg) value, options(nomem, nostack)) };
    value
}

pub fn churn(value: u64, steps: usize) -> u64 {
    (0..steps).fold(value, |v, _| opaque((v ^ (v >> 29)).wrapping_mul(0x9e3779b97f4a7c15)))
}

fn find_workload(args: &[String]) -> Option<Workload> {
    let number = |index: usize| -> usize { args[index].parse().expect("a count") };
    let trial = Trial {
        workers: number(3),
        producers: number(4),
        burst: number(6),
        gap: Duration::from_nanos(number(7) as u64),
        steps: number(8),
    };
    let name = args[2].as_str();

    tasks::set_steps(trial.steps);
    match args[1].as_str() {
        _ if number(5) != 0 => None, // neither can bound its queue
        "rayon" => parallel::find(name, trial).or_else(|| tasks::find::<pools::Rayon>(name, trial)),
        _ => tasks::find_timers(name, trial).or_else(|| tasks::find::<pools::Tokio>(name, trial)),
    }
}

fn main() {
    let workload = find_workload(&std::env::args().collect::<Vec<String>>());

    for line in std::io::stdin().lines() {
        let size: usize = line.expect("a line").parse().expect("a size");
        tally::reset();
        match workload.as_ref().map(|run| run(size)) {
            // The standard library has no CPU clock, so -1 asks the driver to read it.
            Some(o) => println!("{} {:.4} -1 {} {}", o.operations, o.figure, o.p99, o.p999),
            None => println!("skip"),
        }
    }
}
