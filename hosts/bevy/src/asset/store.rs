//! A pack's folder in one of Bevy's asset sources.

use std::fmt::Display;

use bevy_asset::io::AssetReaderError;
use bevy_asset::{AssetPath, AssetServer, AssetServerMode, AsyncReadExt};
use bevy_tasks::block_on;
use wayworld::store::Store;
use wayworld::{Error, ErrorKind, Result};

pub(super) const MANIFEST: &str = "manifest.json";

pub(super) struct AssetStore {
    server: AssetServer,
    manifest_path: AssetPath<'static>,
    /// The version that Bevy has loaded. A bake may have replaced the file since.
    manifest: Vec<u8>,
}

impl AssetStore {
    pub(super) fn new(
        server: AssetServer,
        manifest_path: AssetPath<'static>,
        manifest: Vec<u8>,
    ) -> Result<Self> {
        if cfg!(target_family = "wasm") {
            return Err(io(
                "a pack can't be an asset on the web, where no thread may wait for a file",
            ));
        }
        Ok(Self { server, manifest_path, manifest })
    }

    /// At most `limit` bytes of a file.
    async fn fetch(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        // A name comes from the manifest, and must not lead out of the folder.
        if name.contains(['/', '\\', ':']) || name.ends_with('.') {
            return Err(Error::new(ErrorKind::Invalid, "that is not a file name"));
        }
        let source = self.server.get_source(self.manifest_path.source()).map_err(io)?;
        let files = match self.server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader().map_err(io)?,
        };
        let path = self.manifest_path.path().with_file_name(name);
        let file = files.read(&path).await.map_err(|error| match error {
            AssetReaderError::NotFound(_) => Error::new(ErrorKind::Missing, "no such file"),
            other => io(other),
        })?;
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes).await?;
        Ok(bytes)
    }
}

impl Store for AssetStore {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        let bytes = match name {
            MANIFEST => Ok(self.manifest.clone()),
            _ => block_on(self.fetch(name, max_len.saturating_add(1))),
        };
        let too_long = format!("the file is longer than the {max_len} bytes allowed");
        let bytes = bytes.and_then(|bytes| match bytes.len() as u64 > max_len {
            true => Err(Error::new(ErrorKind::Limit, too_long)),
            false => Ok(bytes),
        });
        bytes.map_err(|error| error.within(self.describe(name)))
    }

    fn describe(&self, name: &str) -> String {
        self.manifest_path.path().with_file_name(name).display().to_string()
    }
}

fn io(cause: impl Display) -> Error {
    Error::new(ErrorKind::Io, cause.to_string())
}
