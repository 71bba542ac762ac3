//! What a section of the benchmarks is.

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
/// A section's name, and the function that measures it and prints its table.
pub(crate) type Section = (&'static str, fn() -> Outcome);
