//! Files for the readers that take a path.

use std::path::PathBuf;

/// Writes a file in a folder of this process's own.
pub fn file(name: &str, contents: &[u8]) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("wayworld-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), contents).unwrap();
    folder.join(name)
}

/// The files of a body that holds several, with form feeds between them.
pub fn parts<const N: usize>(body: &[u8]) -> [&[u8]; N] {
    let mut parts = body.splitn(N, |&byte| byte == b'\x0c');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
