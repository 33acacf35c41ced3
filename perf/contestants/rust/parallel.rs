//! The fork-join, loop and group workloads, on Rayon.
use crate::pools::{Pool, Rayon};
use crate::{churn, opaque, tally, tasks, Outcome, Trial, Workload};
use rayon::prelude::*;
use std::time::Instant;

const INSERTION_LIMIT: usize = 16;
const SERIAL_LIMIT: usize = 2048;
const SMALL_LOOP: usize = 4096;
const LOOP_GRAIN: usize = 1024;

/// Each is called on one of the pool's workers, with the size and the steps of churn.
pub fn find(name: &str, trial: Trial) -> Option<Workload> {
    let run: fn(usize, usize) -> Outcome = match name {
        "fib" => |size, _| fib_forks(size),
        "tree" => |size, steps| time(size, size, || walk_tree(size, 1, steps)),
        "queens" => |size, _| queens(size),
        "sort" => |size, _| sort(size),
        "small-loop" => |size, _| small_loop(size),
        "even-loop" => |size, steps| long_loop(size, steps, 1),
        "skewed-loop" => |size, steps| long_loop(size, steps, 8),
        "group" => |size, _| group(size),
        _ => return None,
    };
    let rayon = Rayon::new(trial.workers);
    Some(Box::new(move |size| rayon.pool.install(|| run(size, trial.steps))))
}

fn time(operations: usize, expected: usize, work: impl FnOnce() -> usize) -> Outcome {
    let start = Instant::now();

    assert_eq!(work(), expected);
    Outcome::since(start, operations)
}

#[inline(never)]
fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (own, forked) = rayon::join(|| fib(n - 1), || fib(n - 2));
    opaque(own + forked)
}

fn fib_forks(size: usize) -> Outcome {
    let (mut n, mut value, mut next) = (1, 1, 1);

    while next - 1 < size {
        (n, value, next) = (n + 1, next, value + next);
    }
    time(next - 1, value, || fib(n) as usize)
}

fn walk_tree(nodes: usize, seed: u64, steps: usize) -> usize {
    let hash = churn(seed, steps);
    let on_left = (((hash >> 32) * nodes as u64) >> 32) as usize;
    let on_right = nodes - 1 - on_left;
    let left = || walk_tree(on_left, hash.wrapping_add(1), steps);
    let right = || walk_tree(on_right, hash.wrapping_add(2), steps);

    let (own, forked) = match (on_left, on_right) {
        (0, 0) => (0, 0),
        (_, 0) => (left(), 0),
        (0, _) => (right(), 0),
        _ => rayon::join(left, right),
    };
    1 + own + forked
}

#[derive(Clone, Copy)]
struct Board {
    all: u32,
    columns: u32,
    left: u32,
    right: u32,
    candidates: u32,
}

impl Board {
    const PARALLEL_ROWS: u32 = 4;

    /// The board with a queen on its first candidate, and the board without that candidate.
    fn split(self) -> (Board, Board) {
        let square = self.candidates & self.candidates.wrapping_neg();
        let columns = self.columns | square;
        let (left, right) = ((self.left | square) << 1, (self.right | square) >> 1);
        let candidates = self.all & !(columns | left | right);
        let without = Board { candidates: self.candidates - square, ..self };
        (Board { all: self.all, columns, left, right, candidates }, without)
    }

    fn count_serially(mut self) -> usize {
        let mut solutions = usize::from(self.columns == self.all);

        while self.candidates != 0 {
            let (with, without) = self.split();
            solutions += with.count_serially();
            self = without;
        }
        solutions
    }

    fn count(self) -> usize {
        if self.candidates == 0 || self.columns.count_ones() >= Board::PARALLEL_ROWS {
            return self.count_serially();
        }
        let (with, without) = self.split();
        let (own, forked) = rayon::join(|| with.count(), || without.count());
        own + forked
    }
}

fn queens(size: usize) -> Outcome {
    // OEIS A000170
    let solutions =
        [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512];
    let all = (1 << size) - 1;
    let empty = Board { all, columns: 0, left: 0, right: 0, candidates: all };

    time(solutions[size], solutions[size], || empty.count())
}

fn merge(a: &[u32], b: &[u32], out: &mut [u32]) {
    if a.len() > SERIAL_LIMIT {
        let i = a.len() / 2;
        let j = b.partition_point(|&value| value < a[i]);
        let (low, high) = out.split_at_mut(i + j);
        rayon::join(|| merge(&a[..i], &b[..j], low), || merge(&a[i..], &b[j..], high));
        return;
    }
    let (mut i, mut j) = (0, 0);
    while i < a.len() && j < b.len() {
        let from_a = a[i] <= b[j];
        out[i + j] = a[i].min(b[j]);
        i += usize::from(from_a);
        j += usize::from(!from_a);
    }
    out[i + j..].copy_from_slice(if i < a.len() { &a[i..] } else { &b[j..] });
}

/// Both slices start with the same values, which end up sorted in out.
fn merge_sort(spare: &mut [u32], out: &mut [u32]) {
    let count = out.len();

    if count <= INSERTION_LIMIT {
        return out.sort_unstable();
    }
    let (spare_low, spare_high) = spare.split_at_mut(count / 2);
    let (low, high) = out.split_at_mut(count / 2);
    if count <= SERIAL_LIMIT {
        merge_sort(low, spare_low);
        merge_sort(high, spare_high);
    } else {
        rayon::join(|| merge_sort(low, spare_low), || merge_sort(high, spare_high));
    }
    merge(spare_low, spare_high, out);
}

fn sort(size: usize) -> Outcome {
    let checksum = |values: &[u32]| -> u64 {
        values.iter().fold(0, |sum, &value| sum.wrapping_add(churn(value.into(), 2)))
    };
    let mut values: Vec<u32> = (0..size).map(|i| (churn(i as u64, 3) >> 33) as u32).collect();
    let (mut spare, expected) = (values.clone(), checksum(&values));
    let start = Instant::now();

    merge_sort(&mut spare, &mut values);
    let outcome = Outcome::since(start, size);
    assert!(values.windows(2).all(|pair| pair[0] <= pair[1]) && checksum(&values) == expected);
    outcome
}

fn small_loop(size: usize) -> Outcome {
    let addends: Vec<f32> = (0..SMALL_LOOP).map(|i| (1 << (i % 4)) as f32).collect();
    let mut sums = vec![0f32; SMALL_LOOP];
    let start = Instant::now();

    for _ in 0..size {
        let pieces = sums.par_chunks_mut(LOOP_GRAIN).zip(addends.par_chunks(LOOP_GRAIN));
        pieces.for_each(|(sums, addends)| sums.iter_mut().zip(addends).for_each(|(s, a)| *s += a));
    }
    let outcome = Outcome::since(start, size);
    assert!(sums.iter().zip(&addends).all(|(sum, addend)| *sum == addend * size as f32));
    outcome
}

fn long_loop(size: usize, steps: usize, skew: usize) -> Outcome {
    let heavy_end = size / skew;
    let mut visits = vec![1u8; size];
    let start = Instant::now();

    visits.par_chunks_mut(LOOP_GRAIN).enumerate().with_max_len(4).for_each(|(piece, counts)| {
        let mut chain = 1;
        for (i, count) in (piece * LOOP_GRAIN..).zip(counts) {
            chain = churn(chain, if i < heavy_end { steps * skew } else { 0 });
            *count += 1;
        }
    });
    let outcome = Outcome::since(start, size);
    assert!(visits.iter().all(|&count| count == 2));
    outcome
}

fn group(size: usize) -> Outcome {
    let start = Instant::now();

    rayon::scope(|scope| {
        for number in 0..size {
            scope.spawn(move |_| {
                tasks::numbered_task(number);
            });
        }
    });
    tally::finish_numbered(start, size)
}
