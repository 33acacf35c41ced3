//! Counts finished tasks, and sums a value from each, in one padded slot per thread.
use crate::Outcome;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Mutex;
use std::time::{Duration, Instant};

#[derive(Default)]
#[repr(align(128))]
struct Slot {
    count: AtomicUsize,
    sum: AtomicUsize,
}

static SLOTS: Mutex<Vec<&Slot>> = Mutex::new(Vec::new());

thread_local! {
    static OWN_SLOT: &'static Slot = {
        let slot: &Slot = Box::leak(Box::default());
        SLOTS.lock().unwrap().push(slot);
        slot
    };
}

pub fn add(value: usize) {
    OWN_SLOT.with(|slot| {
        slot.sum.store(slot.sum.load(Ordering::Relaxed) + value, Ordering::Relaxed);
        slot.count.store(slot.count.load(Ordering::Relaxed) + 1, Ordering::Release);
    });
}

/// The count and the sum.
fn totals() -> (usize, usize) {
    SLOTS.lock().unwrap().iter().fold((0, 0), |(count, sum), slot| {
        (count + slot.count.load(Ordering::Acquire), sum + slot.sum.load(Ordering::Relaxed))
    })
}

/// Only between rounds, when no task runs.
pub fn reset() {
    for slot in SLOTS.lock().unwrap().iter() {
        slot.count.store(0, Ordering::Relaxed);
        slot.sum.store(0, Ordering::Relaxed);
    }
}

pub fn wait_for(count: usize) {
    let start = Instant::now();

    while totals().0 < count {
        if start.elapsed() < Duration::from_micros(100) {
            std::thread::yield_now();
        } else {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

pub fn check(count: usize, sum: usize) {
    assert_eq!(totals(), (count, sum), "the wrong tasks ran");
}

/// Ends a round that began at start, and whose tasks tally 0 to count - 1.
pub fn finish_numbered(start: Instant, count: usize) -> Outcome {
    wait_for(count);
    let outcome = Outcome::since(start, count);
    check(count, count * (count - 1) / 2);
    outcome
}
