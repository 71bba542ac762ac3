//! Timing, seeded choices and tables.

use std::time::Instant;

pub(crate) const MIB: f64 = (1 << 20) as f64;

/// Runs `work` with this many threads for everything parallel in it.
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(work)
}

/// What `work` gave, and the microseconds that it took.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (result, start.elapsed().as_secs_f64() * 1e6)
}

/// The microseconds of the quickest of `rounds` runs. Both sides of a ratio are timed this way.
pub(crate) fn quickest<T>(rounds: usize, mut work: impl FnMut() -> T) -> f64 {
    (0..rounds).map(|_| timed(&mut work).1).fold(f64::INFINITY, f64::min)
}

/// The microseconds of each query, as its median in five passes after one that warms the caches.
/// The peers that are programs of their own are timed in the same way.
pub(crate) fn times<T>(queries: &[T], mut run: impl FnMut(&T)) -> Vec<f64> {
    const PASSES: usize = 5;
    queries.iter().for_each(&mut run);
    let mut times = vec![[0.0; PASSES]; queries.len()];
    for pass in 0..PASSES {
        for (query, times) in queries.iter().zip(&mut times) {
            times[pass] = timed(|| run(query)).1;
        }
    }
    times.iter().map(|times| median(times)).collect()
}

/// A field of a process's status on Linux, in bytes.
pub(crate) fn memory_of(process: &str, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

pub(crate) fn worst(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

pub(crate) fn median(values: &[f64]) -> f64 {
    percentile(values, 50)
}

pub(crate) fn p99(values: &[f64]) -> f64 {
    percentile(values, 99)
}

fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() * percent / 100).copied().unwrap_or(f64::NAN)
}

/// The mean, the p99 and the worst, for a cell of a table.
pub(crate) fn spread(values: &[f64], digits: usize) -> String {
    [mean, p99, worst].map(|figure| format!("{:.digits$}", figure(values))).join(" / ")
}

/// The geometric mean of each column.
pub(crate) fn column_means<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|at| geometric_mean(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()))
}

pub(crate) fn geometric_mean(values: &[f64]) -> f64 {
    mean(&values.iter().map(|value| value.ln()).collect::<Vec<_>>()).exp()
}

pub(crate) fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Knuth's 64-bit linear congruential generator.
pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * count as u64) >> 32) as usize
    }

    /// From 0 up to, but not including, 1.
    pub(crate) fn fraction(&mut self) -> f64 {
        self.below(1 << 30) as f64 / f64::from(1 << 30)
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}
