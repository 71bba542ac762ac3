//! The names of a bake's working files. A name counts as a bake's only if a bake would spell it
//! exactly so, which keeps a user's `notes.wjob` or `column01_2.wjob` from being removed.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WorkFile {
    /// Records a finished column of regions, so that an interrupted bake can resume.
    Checkpoint { x: i32, z: i32 },
    /// A finished shard's part of the manifest.
    Shard { index: u32, count: u32 },
    /// A manifest that has been replaced. `serial` tells apart those of the same second.
    RetiredManifest { unix_seconds: u64, serial: u32 },
}

impl WorkFile {
    pub(super) fn parse(name: &str) -> Option<Self> {
        let parts = |prefix: &str, separator: &str, suffix: &str| {
            name.strip_prefix(prefix)?.strip_suffix(suffix)?.split_once(separator)
        };
        let file = if let Some((x, z)) = parts("column", "_", ".wjob") {
            Self::Checkpoint { x: x.parse().ok()?, z: z.parse().ok()? }
        } else if let Some((index, count)) = parts("shard", "_of_", ".wjob") {
            Self::Shard { index: index.parse().ok()?, count: count.parse().ok()? }
        } else {
            let (time, serial) = parts("manifest.", "_", ".wold")?;
            Self::RetiredManifest { unix_seconds: time.parse().ok()?, serial: serial.parse().ok()? }
        };
        (file.to_string() == name).then_some(file)
    }
}

impl fmt::Display for WorkFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checkpoint { x, z } => write!(f, "column{x}_{z}.wjob"),
            Self::Shard { index, count } => write!(f, "shard{index}_of_{count}.wjob"),
            Self::RetiredManifest { unix_seconds, serial } => {
                write!(f, "manifest.{unix_seconds}_{serial}.wold")
            }
        }
    }
}
