//! Settings for the formats that leave something unsaid.

/// How level files are read.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportOptions {
    vertical_scale: f64,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { vertical_scale: 255.0 }
    }
}

impl ImportOptions {
    /// Sets the height of full white in a heightmap, in world units: above 0 and at most
    /// 1,000,000. The default, 255, makes one 8-bit grey level one unit.
    #[must_use]
    pub fn with_vertical_scale(mut self, vertical_scale: f64) -> Self {
        self.vertical_scale = vertical_scale;
        self
    }

    /// The height of full white in a heightmap, in world units.
    pub fn vertical_scale(&self) -> f64 {
        self.vertical_scale
    }
}
