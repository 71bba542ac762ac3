//! The `wayworld` command.

mod picture;

fn main() {
    println!("wayworld {}", env!("CARGO_PKG_VERSION"));
}
