//! A library and the layers that place it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::layer::Placement;
use super::sockets::check_sockets;
use super::{BlueNoise, InstanceId, ScatterLayer};
use crate::base::space::hash::mix;
use crate::scenery::collection::{Library, content_hash};
use crate::{Error, Result};

const MAX_LAYERS: usize = 256;

/// The serde form, which is checked again when it is read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Source")]
struct StoredRecipe {
    library: Library,
    layers: Vec<ScatterLayer>,
}

/// Collections and the layers that place them: all that decides what grows where, except the level
/// and the seed. Clones share the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredRecipe", into = "StoredRecipe")]
pub struct Recipe {
    library: Library,
    layers: Arc<[ScatterLayer]>,
    hash: u64,
}

impl Recipe {
    /// Checks layers against a library.
    ///
    /// # Errors
    /// A layer has another's name, a number out of range or a wrong rule, or names an unknown or
    /// empty collection, an unknown category or socket, or a layer that is not before it; a layer
    /// fits an asset that has no bounds; or there are over 256.
    pub fn new(library: Library, layers: impl IntoIterator<Item = ScatterLayer>) -> Result<Self> {
        let layers = Vec::from_iter(layers.into_iter().take(MAX_LAYERS + 1));
        if layers.len() > MAX_LAYERS {
            return Err(Error::limit(format!("there are over {MAX_LAYERS} layers")));
        }
        for (index, layer) in layers.iter().enumerate() {
            check_layer(layer, &layers[..index], &library)
                .map_err(|error| error.within(layer.describe()))?;
        }
        let hash = mix(library.content_hash()) ^ content_hash(&layers);
        Ok(Self { library, layers: layers.into(), hash })
    }

    /// The collections.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The layers, in order.
    pub fn layers(&self) -> &[ScatterLayer] {
        &self.layers
    }

    /// A hash of the library and the layers.
    pub fn content_hash(&self) -> u64 {
        self.hash
    }
}

fn check_layer(layer: &ScatterLayer, earlier: &[ScatterLayer], library: &Library) -> Result<()> {
    layer.validate()?;
    let tag = InstanceId::tag_of(&layer.name);
    if let Some(other) = earlier.iter().find(|other| InstanceId::tag_of(&other.name) == tag) {
        let cause = format!("it needs another name, to differ from `{}`", other.name);
        return Err(Error::invalid(cause));
    }
    let is_earlier = |name: &str| earlier.iter().any(|other| other.name == name);
    if let Some((name, _)) = layer.keep_from.iter().find(|(name, _)| !is_earlier(name)) {
        return Err(Error::invalid(format!("there is no layer `{name}` before it to keep from")));
    }
    let is_on_sockets =
        |other: &&ScatterLayer| matches!(other.placement, Placement::Sockets { .. });
    let is_kept_from = |other: &&ScatterLayer| layer.keep_from.iter().any(|it| it.0 == other.name);
    if let Some(other) = earlier.iter().filter(is_on_sockets).find(is_kept_from) {
        let cause = format!("`{}` is on sockets; keep from the layer that has those", other.name);
        return Err(Error::invalid(cause));
    }
    let picker = library.picker(&layer.collection, &layer.pick_settings()?)?;
    if let Some(category) = &layer.category
        && !picker.has_category(category)
    {
        return Err(Error::invalid(format!("its collection has no category `{category}`")));
    }
    if let Some(fit) = &layer.fit {
        let assets = library.pickable_assets(&layer.collection, layer.category.as_deref())?;
        assets.iter().try_for_each(|asset| asset.fitted(fit)?.validate())?;
    }
    match &layer.placement {
        Placement::Sockets { layer: name, patterns } => {
            let missing =
                || Error::invalid(format!("there is no layer `{name}` before it to attach to"));
            let parent = earlier.iter().find(|other| other.name == *name).ok_or_else(missing)?;
            check_sockets(parent, patterns, library)
        }
        Placement::Spacing(spacing) => BlueNoise::new(0, *spacing).map(drop),
        Placement::Lines { rule, .. } | Placement::Border { rule } => {
            library.rule(&layer.collection, rule).map(drop)
        }
    }
}

impl TryFrom<StoredRecipe> for Recipe {
    type Error = Error;

    fn try_from(stored: StoredRecipe) -> Result<Self> {
        Self::new(stored.library, stored.layers)
    }
}

impl From<Recipe> for StoredRecipe {
    fn from(recipe: Recipe) -> Self {
        Self { library: recipe.library, layers: recipe.layers.to_vec() }
    }
}
