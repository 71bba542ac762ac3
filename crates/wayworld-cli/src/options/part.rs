//! Another level file to put into a level, as `FILE[@X,Y,Z[,YAW[,SCALE]]]`.

use std::path::PathBuf;

use wayworld::Result;
use wayworld::space::Transform;
use wayworld::terrain::Scene;
use wayworld_import::ImportOptions;

use super::format::LevelFormat;
use crate::error::invalid;

#[derive(Clone)]
pub(crate) struct PartFile {
    pub(super) path: PathBuf,
    transform: Transform,
    scale: f64,
}

impl PartFile {
    pub(super) fn parse(text: &str) -> Result<Self> {
        // A file name may contain `@` too, so it starts a placement only if a comma follows.
        let placed = text.rsplit_once('@').filter(|(_, numbers)| numbers.contains(','));
        let (path, numbers) = placed.unwrap_or((text, "0,0,0"));
        let numbers = numbers.split(',').map(|number| number.trim().parse().ok());
        let [x, y, z, yaw, scale] = match numbers.collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[x, y, z]) => [x, y, z, 0.0, 1.0],
            Some(&[x, y, z, yaw]) => [x, y, z, yaw, 1.0],
            Some(&[x, y, z, yaw, scale]) if scale > 0.0 && yaw.is_finite() => [x, y, z, yaw, scale],
            _ => {
                let advice = "write FILE or FILE@X,Y,Z[,YAW[,SCALE]], with a scale above 0";
                return Err(invalid(format!("the part {text:?}: {advice}")));
            }
        };
        let transform = Transform::at([x, y, z]).with_degrees([0.0, yaw, 0.0]);
        Ok(Self { path: path.into(), transform, scale })
    }

    /// Reads the file into a scene, and returns its format.
    pub(crate) fn add_to(&self, scene: &mut Scene, options: &ImportOptions) -> Result<LevelFormat> {
        use LevelFormat::{Mesh, PictureHeightmap, RawHeightmap};
        let level = wayworld_import::open(&self.path, &options.clone().with_scale(self.scale))?;
        let format = LevelFormat::of_file(&self.path, level.info());
        let is_scaled = matches!(format, Mesh | PictureHeightmap | RawHeightmap);
        let transform = self.transform.with_scale([if is_scaled { 1.0 } else { self.scale }; 3]);
        scene.add_level(&level, transform).map_err(|error| error.within(self.path.display()))?;
        Ok(format)
    }
}
