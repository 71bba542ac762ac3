//! What the programs share. They print what `../detour/query.h` prints, and time it the same way.

use std::alloc::System;
use std::time::Instant;

use cap::Cap;

const PASSES: usize = 5;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The numbers on each line of the file that a command-line argument names.
pub fn read_rows<T: std::str::FromStr<Err: std::error::Error + 'static>>(
    argument: usize,
) -> Outcome<Vec<Vec<T>>> {
    let path = std::env::args().nth(argument).ok_or("an argument is missing")?;
    let row = |line: &str| line.split_whitespace().map(|word| Ok(word.parse()?)).collect();
    std::fs::read_to_string(path)?.lines().map(row).collect()
}

/// Prints the microseconds that `build` takes, and the bytes that its result keeps.
pub fn prepare<T>(build: impl FnOnce() -> T) -> T {
    let (before, start) = (HEAP.allocated(), Instant::now());
    let built = build();
    let (time, bytes) = (start.elapsed(), HEAP.allocated() - before);
    println!("{} {bytes}", time.as_micros());
    built
}

/// Prints the number, the length and the median microseconds of each query that has an answer.
pub fn answer<T>(queries: &[T], mut length_of: impl FnMut(&T) -> Option<f64>) {
    let solve = |number: usize| Some((number, length_of(&queries[number])?, [0.0; PASSES]));
    let mut answers: Vec<_> = (0..queries.len()).filter_map(solve).collect();
    for pass in 0..PASSES {
        for (number, _, times) in &mut answers {
            let start = Instant::now();
            std::hint::black_box(length_of(&queries[*number]));
            times[pass] = start.elapsed().as_secs_f64() * 1e6;
        }
    }
    for (number, length, mut times) in answers {
        times.sort_by(f64::total_cmp);
        println!("{number} {length} {}", times[PASSES / 2]);
    }
}
