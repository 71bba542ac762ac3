//! An OBJ file. The variant picks how it is placed.

use wayworld::Result;
use wayworld::space::Lattice;
use wayworld::terrain::MeshSettings;
use wayworld_import::{ImportOptions, UpAxis, mesh};

use crate::{Example, level};

pub const HALL: &str = "# A hall
mtllib hall.mtl
o Floor
v 0 0 0
v 0 0 3
v 3 0.2 3 1
v 3 0 0
v 1.5 0 1
usemtl Mud_cost3
f 1/1 2//1 3/1/1 4 5
g Roof_NoWalk
v 0 2.5 0
v 0 2.5 2
v 2 2.5 \\
  0
usemtl Window_Glass
f -3 -2 -1
o Gate_01
usemtl M_Water_01
f 1 2 5
o Door_closed_key_red
v 1 0 1
v 1 2 1
v 1 2 2
v 1 0 2
f -4 -3 -2 -1
";

pub fn examples() -> Vec<Example> {
    (0..3).map(|variant| (variant, HALL.into())).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let options = match (ImportOptions::default(), variant % 3) {
        (options, 0) => options,
        (options, 1) => options.with_up(UpAxis::Z).with_scale(0.5),
        (options, _) => options.with_mesh(MeshSettings::default().with_lattice(Lattice::Hex)),
    };
    level::exercise(&mesh::parse(body, "level.obj", &options)?)
}
