//! What the fuzz targets do with an input, and the inputs that they start from.
//!
//! An input is a byte that picks a variant of its target, and then a body. The body has no
//! checksums or compression: the target adds those, so that every change reaches the decoder.

pub mod cases;
mod envelope;
mod game;
mod level;
pub mod mutate;
mod packs;
pub mod scratch;

use std::path::PathBuf;

/// A variant and a body.
pub type Example = (u8, Vec<u8>);

/// Makes a program of the module of this name in [`cases`], or of two such functions.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        $crate::target!($crate::cases::$name::examples, $crate::cases::$name::run);
    };
    ($examples:path, $run:path) => {
        libfuzzer_sys::fuzz_target!(init: $crate::start($examples, $run), |input: &[u8]| {
            if let Some((&variant, body)) = input.split_first() {
                // A refusal is a right answer.
                _ = $run(variant, body);
            }
        });

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate::mutate($examples, data, size, most, seed)
        });
    };
}

/// With `WAYWORLD_CORPUS` set, the program writes its examples to that folder and ends. One that
/// is refused would leave its target shallow, so that is a failure.
pub fn start(examples: fn() -> Vec<Example>, run: fn(u8, &[u8]) -> wayworld::Result<()>) {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let Some(folder) = std::env::var_os("WAYWORLD_CORPUS").map(PathBuf::from) else { return };
    std::fs::create_dir_all(&folder).unwrap();
    for (number, (variant, body)) in examples().into_iter().enumerate() {
        let input = [&[variant], &body[..]].concat();
        std::fs::write(folder.join(format!("example-{number}")), input).unwrap();
        run(variant, &body).unwrap_or_else(|error| panic!("example {number}: {error}"));
    }
    std::process::exit(0);
}
