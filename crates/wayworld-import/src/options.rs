//! Settings for the formats that leave something unsaid.

use crate::MaterialRules;

/// How level files are read.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportOptions {
    vertical_scale: f64,
    rules: MaterialRules,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { vertical_scale: 255.0, rules: MaterialRules::default() }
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

    /// Sets what the level's blocks, materials, nodes, layers or colours are. These rules come
    /// after a format's own, and win over them.
    #[must_use]
    pub fn with_rules(self, rules: MaterialRules) -> Self {
        Self { rules, ..self }
    }

    pub(crate) fn rules(&self) -> &MaterialRules {
        &self.rules
    }

    /// The height of full white in a heightmap, in world units.
    pub fn vertical_scale(&self) -> f64 {
        self.vertical_scale
    }
}
