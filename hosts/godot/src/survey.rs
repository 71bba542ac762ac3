//! What the editor draws of a pack: its surface, its islands and its narrow gaps.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use wayworld::bake::BodyId;
use wayworld::graph::Volume;
use wayworld::pack::Pack;
use wayworld::search::{Profile, Walker};
use wayworld::store::MemoryStore;
use wayworld::{Navigator, NavigatorSettings, Result};

use crate::convert::{message_of, store_of};
use crate::job::Job;
use crate::space::{Point, vector_of};

struct Findings {
    triangles: Vec<[Point; 3]>,
    /// For each triangle, its island's rank by area.
    islands: Vec<i32>,
    island_count: u32,
    narrow_gaps: Vec<Point>,
}

/// Measures a pack on a thread, for a world to draw. A game has no need to call it.
#[derive(GodotClass)]
#[class(tool, init)]
struct WayworldSurveyor {
    job: Job<Findings>,
}

#[godot_api]
impl WayworldSurveyor {
    /// Starts on a pack's files and one of its bodies, and gives an error's message or nothing.
    #[func]
    fn start(&mut self, files: AnyDictionary, body: u8) -> GString {
        let start = |store| self.job = Job::start(move || survey(store, BodyId::from_index(body)));
        message_of(store_of(&files).map(start))
    }

    /// Whether [method finish] would return at once.
    #[func]
    fn is_done(&self) -> bool {
        self.job.is_done()
    }

    /// Waits, and gives `triangles`, `islands`, `island_count` and `narrow_gaps`, or an `error`.
    #[func]
    fn finish(&mut self) -> VarDictionary {
        let vectors =
            |points: &[Point]| PackedVector3Array::from_iter(points.iter().copied().map(vector_of));
        match self.job.finish() {
            Ok(found) => vdict! {
                "triangles" => &vectors(found.triangles.as_flattened()),
                "islands" => &PackedInt32Array::from(found.islands),
                "island_count" => found.island_count,
                "narrow_gaps" => &vectors(&found.narrow_gaps),
            },
            Err(error) => vdict! { "error" => error.to_string() },
        }
    }
}

fn survey(store: MemoryStore, body: BodyId) -> Result<Findings> {
    let pack = Pack::open(store)?;
    let narrow_gaps = pack.narrow_gaps(body)?.iter().map(|gap| gap.position).collect();
    let settings = NavigatorSettings::default().with_profile(Profile::new(body));
    let mut navigator = Navigator::open(pack, &settings)?;
    navigator.load_all()?;
    let (walker, mut triangles, mut nodes) = (Walker::default(), Vec::new(), Vec::new());
    navigator.surface(walker, &mut triangles)?;

    let (mut labels, mut areas) = (Vec::new(), FxHashMap::<u32, f32>::default());
    for triangle in &triangles {
        let middle = [0, 1, 2].map(|axis| triangle.iter().map(|it| it[axis]).sum::<f64>() / 3.0);
        nodes.clear();
        if let Some(place) = navigator.snap_within(walker, middle, 2.0 * navigator.grid().cell())? {
            navigator.inspect_nodes(walker, Volume::from(place), &mut nodes)?;
        }
        let label = nodes.first().and_then(|node| node.island);
        if let Some(label) = label {
            let [a, b, c] = triangle.map(vector_of);
            *areas.entry(label).or_default() += (b - a).cross(c - a).length();
        }
        labels.push(label);
    }
    let mut by_area = Vec::from_iter(areas);
    by_area.sort_by(|(a, a_area), (b, b_area)| b_area.total_cmp(a_area).then(a.cmp(b)));
    let ranks = FxHashMap::from_iter(by_area.iter().map(|&(label, _)| label).zip(0..));
    let islands = labels.iter().map(|label| label.map_or(0, |label| ranks[&label])).collect();
    Ok(Findings { triangles, islands, island_count: ranks.len() as u32, narrow_gaps })
}
