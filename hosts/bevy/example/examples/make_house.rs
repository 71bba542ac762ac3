//! Writes `assets/house.glb`: a house of two floors in a garden, all of it instances of one cube.

use serde_json::{Value, json};

/// A material's name and linear colour.
type Paint = (&'static str, [f32; 3]);

const GRASS: Paint = ("Grass", [0.16, 0.32, 0.08]);
const LEAVES: Paint = ("Leaves", [0.05, 0.2, 0.06]);
const PLASTER: Paint = ("Plaster", [0.8, 0.72, 0.58]);
const BOARDS: Paint = ("Boards", [0.45, 0.26, 0.12]);
const TIMBER: Paint = ("Timber", [0.16, 0.08, 0.04]);
const STONE: Paint = ("Stone", [0.4, 0.4, 0.38]);
const TEAL: Paint = ("Teal", [0.02, 0.22, 0.26]);
const CLOTH: Paint = ("Cloth", [0.5, 0.06, 0.05]);
const PAINTS: [Paint; 8] = [GRASS, LEAVES, PLASTER, BOARDS, TIMBER, STONE, TEAL, CLOTH];

const FLOOR: f32 = 0.1;
const LOFT: f32 = 2.8;
const EAVES: f32 = 5.2;
const STEPS: u8 = 14;

#[derive(Default)]
struct House {
    nodes: Vec<Value>,
    roots: Vec<usize>,
}

impl House {
    fn add(&mut self, node: Value) {
        self.roots.push(self.nodes.len());
        self.nodes.push(node);
    }

    fn block(&mut self, name: &str, paint: Paint, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        self.add(cube(name, paint, [x, y, z]));
    }

    /// A door is an empty node on the sill, turned by `degrees`, that holds a hinge with a leaf.
    fn door(&mut self, name: &str, sill: [f32; 3], degrees: f32) {
        let leaf = self.nodes.len();
        self.nodes.push(cube("Leaf", TEAL, [[0.0, 1.2], [0.0, 2.1], [-0.03, 0.03]]));
        self.nodes.push(json!({"name": "Hinge", "translation": [-0.6, 0, 0], "children": [leaf]}));
        let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
        self.add(json!({"name": name, "translation": sill, "rotation": [0, sin, 0, cos], "children": [leaf + 1]}));
    }
}

fn cube(name: &str, paint: Paint, ranges: [[f32; 2]; 3]) -> Value {
    json!({
        "name": name,
        "mesh": PAINTS.iter().position(|&it| it == paint),
        "translation": ranges.map(|[min, max]| min.midpoint(max)),
        "scale": ranges.map(|[min, max]| max - min),
    })
}

/// The front wall is low and there is no roof, as in a doll's house, so that a camera sees in.
fn build() -> House {
    let mut house = House::default();
    house.block("Lawn", GRASS, [-12.0, 12.0], [-0.3, 0.0], [-9.0, 12.0]);
    house.block("Path", STONE, [-2.7, -1.3], [0.0, 0.03], [4.0, 12.0]);
    for (x, z) in [(-8.5, 2.0), (8.0, -3.0), (7.5, 7.0)] {
        house.block("Trunk", TIMBER, [x - 0.2, x + 0.2], [0.0, 2.2], [z - 0.2, z + 0.2]);
        house.block("Crown", LEAVES, [x - 1.1, x + 1.1], [2.2, 4.2], [z - 1.1, z + 1.1]);
    }

    house.block("Floor", BOARDS, [-5.0, 5.0], [0.0, FLOOR], [-4.0, 4.0]);
    house.block("Wall", PLASTER, [-5.2, 5.2], [0.0, EAVES], [-4.2, -4.0]);
    for x in [[-5.2, -5.0], [5.0, 5.2]] {
        house.block("Wall", PLASTER, x, [0.0, LOFT], [-4.0, 4.0]);
        house.block("Wall", PLASTER, x, [LOFT, EAVES], [-4.0, -1.0]);
    }
    for x in [[-5.2, -2.6], [-1.4, 5.2]] {
        house.block("Wall", PLASTER, x, [0.0, 1.0], [4.0, 4.2]);
    }
    for x in [[-2.75, -2.6], [-1.4, -1.25]] {
        house.block("Post", TIMBER, x, [0.0, 2.2], [3.95, 4.25]);
    }
    house.block("Lintel", TIMBER, [-2.75, -1.25], [2.2, 2.35], [3.95, 4.25]);
    house.door("Door_Front", [-2.0, FLOOR, 4.1], 0.0);

    for z in [[-4.0, 1.0], [2.2, 4.0]] {
        house.block("Wall", PLASTER, [1.4, 1.6], [FLOOR, 2.6], z);
    }
    house.block("Wall", PLASTER, [1.4, 1.6], [2.2, 2.6], [1.0, 2.2]);
    house.door("Door_Kitchen", [1.5, FLOOR, 1.6], 90.0);
    house.block("Counter", STONE, [4.3, 5.0], [FLOOR, 1.0], [-1.0, 3.0]);
    house.block("Table", TIMBER, [-1.4, 0.2], [FLOOR, 0.85], [0.2, 1.2]);

    for step in (0..STEPS).map(f32::from) {
        let top = FLOOR + (LOFT - FLOOR) * (step + 1.0) / f32::from(STEPS);
        let front = 2.5 - 0.25 * step;
        house.block("Step", BOARDS, [-5.0, -3.7], [FLOOR, top], [front - 0.25, front]);
    }
    house.block("Loft", BOARDS, [-5.0, 5.0], [2.6, LOFT], [-4.0, -1.0]);
    house.block("Rail", TIMBER, [-3.7, 5.0], [3.6, 3.7], [-1.1, -1.0]);
    for x in (0..9).map(|post| -3.7 + 1.075 * post as f32) {
        house.block("Baluster", TIMBER, [x, x + 0.1], [LOFT, 3.6], [-1.1, -1.0]);
    }
    house.block("Bed", CLOTH, [2.9, 5.0], [LOFT, 3.4], [-4.0, -2.8]);
    house
}

/// A unit cube's 36 positions, and then their normals.
fn cube_vertices() -> Vec<u8> {
    let (mut positions, mut normals) = (Vec::new(), Vec::new());
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0_f32), (axis, -1.0)]) {
        for [u, v] in [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
        {
            let (mut position, mut normal) = ([0.5 * sign, u * sign, v], [sign, 0.0, 0.0]);
            position.rotate_right(axis);
            normal.rotate_right(axis);
            positions.extend(position);
            normals.extend(normal);
        }
    }
    positions.into_iter().chain(normals).flat_map(f32::to_le_bytes).collect()
}

fn main() -> std::io::Result<()> {
    let (house, vertices) = (build(), cube_vertices());
    let materials = PAINTS.map(|(name, [red, green, blue])| {
        json!({"name": name, "pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0}})
    });
    let meshes = Vec::from_iter((0..PAINTS.len()).map(|material| {
        json!({"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "material": material}]})
    }));
    let (length, float, array_buffer) = (vertices.len(), 5126, 34962);
    let mut text = json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": house.roots}],
        "nodes": house.nodes,
        "meshes": meshes,
        "materials": materials,
        "buffers": [{"byteLength": length}],
        "bufferViews": [{"buffer": 0, "byteLength": length, "byteStride": 12, "target": array_buffer}],
        "accessors": [
            {"bufferView": 0, "componentType": float, "count": 36, "type": "VEC3", "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]},
            {"bufferView": 0, "componentType": float, "count": 36, "type": "VEC3", "byteOffset": length / 2},
        ],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let chunk =
        |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let body = [chunk(b"JSON", &text), chunk(b"BIN\0", &vertices)].concat();
    let header = [*b"glTF", 2_u32.to_le_bytes(), (12 + body.len() as u32).to_le_bytes()];
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/house.glb");
    std::fs::write(path, [header.as_flattened(), &body].concat())
}
