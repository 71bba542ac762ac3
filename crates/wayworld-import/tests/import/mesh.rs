//! Meshes as levels. The readers themselves are tested beside their code.

use wayworld::terrain::{Mesh, MeshSettings, Terrain};
use wayworld::{ErrorKind, Result};
use wayworld_import::{ImportOptions, MaterialRules, UpAxis, mesh};

use crate::{assert_refused, each_span};

fn read(obj: &str, options: ImportOptions) -> Result<Mesh> {
    mesh::parse(obj.as_bytes(), "a.obj", &options.with_mesh(MeshSettings::default().with_cell(1.0)))
}

fn quad(corners: [[f64; 3]; 4]) -> String {
    corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -4 -3 -2 -1\n"
}

fn square(x: f64, side: f64) -> String {
    quad([[x, 0.0, 0.0], [x, 0.0, side], [x + side, 0.0, side], [x + side, 0.0, 0.0]])
}

/// What becomes of a square with these statements before it.
fn meaning(names: &str, rules: &str) -> String {
    let options = ImportOptions::default().with_rules(MaterialRules::parse(rules).unwrap());
    let level =
        read(&format!("{}{names}\n{}", square(1.0, 1.0), square(0.0, 1.0)), options).unwrap();
    let mut found = Vec::new();
    each_span(&level, |column, _, _, material| {
        let kind = level.info().palette().kind_name(material.kind()).unwrap();
        found.extend(
            (column == [0, 0])
                .then(|| if material.is_walkable() { kind } else { "blocked" }.into()),
        );
    });
    let doors = level.info().doors().iter();
    found
        .extend(doors.map(|door| format!("{} {} {:?}", door.name(), door.is_closed(), door.key())));
    found.join(", ")
}

#[test]
fn names_mark_areas_and_doors() {
    for (names, rules, expected) in [
        ("usemtl Stone", "", "ground"),
        ("usemtl Mud_Cost2.5", "", "cost2.5"),
        ("o swamp cost_4.001\ng reeds", "", "cost4"),
        ("o Roof_NoWalk", "", "blocked"),
        ("usemtl M_Water_01", "", "water"),
        ("o WaterTower", "", "ground"),
        ("o Costume", "", "ground"),
        ("o Leaves-NoCollision", "", ""),
        ("o FrontDoor.001\ng handle", "", "FrontDoor.001 false None"),
        ("o Door_key_Red", "", "Door_key_Red true Some(\"red\")"),
        ("usemtl door_closed", "", "door_closed true None"),
        ("o Wall_Door_02", "", "ground"),
        ("o Outdoor", "", "ground"),
        ("o DoorFrame", "", "ground"),
        ("o Lawn\nusemtl Grass_cost2", "lawn = cost 5 road", "road cost5"),
        ("o Lawn\nusemtl Grass", "* = blocked\nlawn = walkable", "ground"),
        ("o Door", "door = fixed", "ground"),
        ("o Gate 7", "gate* = door closed", "Gate 7 true None"),
        ("o Sky\ng dome", "sky = ignore", ""),
    ] {
        assert_eq!(meaning(names, rules), expected, "{names}");
    }
}

#[test]
fn the_up_axis_and_the_scale_place_the_level() {
    let spans = |corners: [[f64; 3]; 4], up| {
        let level =
            read(&quad(corners), ImportOptions::default().with_up(up).with_scale(0.01)).unwrap();
        let mut spans = Vec::new();
        each_span(&level, |column, _, top, _| {
            spans.push((column, f64::from(top) * level.info().height_step()))
        });
        spans
    };
    let y_up = [
        [100.0, 250.0, 300.0],
        [100.0, 250.0, 400.0],
        [300.0, 250.0, 400.0],
        [300.0, 250.0, 300.0],
    ];
    let expected = [([1, 3], 2.5), ([2, 3], 2.5)];
    assert_eq!(spans(y_up, UpAxis::Y), expected);
    assert_eq!(spans(y_up.map(|[x, y, z]| [x, -z, y]), UpAxis::Z), expected);
    assert_eq!(spans(y_up.map(|[x, y, z]| [y, -x, z]), UpAxis::X), expected);
}

#[test]
fn odd_levels_get_a_warning_or_an_error() {
    let usual = ImportOptions::default;
    let warnings = |obj: &str, options| read(obj, options).unwrap().info().warnings().join("; ");
    assert!(warnings(&square(0.0, 2000.0), usual()).contains("centimetres"));
    let upright = quad([[0.0; 3], [9.0, 0.0, 0.0], [9.0, 9.0, 0.0], [0.0, 9.0, 0.0]]);
    assert!(warnings(&upright, usual()).contains("up axis"));
    assert_eq!(
        warnings(&square(0.0, 2000.0), usual().with_scale(1.0))
            + &warnings(&square(0.0, 90.0), usual()),
        ""
    );

    assert_refused(read(&square(0.0, 1e6), usual()), ErrorKind::Limit, "voxel columns");
    assert_refused(read(&square(1e12, 1.0), usual()), ErrorKind::Limit, "is not within");
    assert_refused(read("v 0 0 0\nf 1 1 1", usual()), ErrorKind::Invalid, "no solid triangles");
    assert_refused(read("o cost999", usual()), ErrorKind::Invalid, "`cost999`: the cost");
    assert_refused(read(&upright, usual().with_scale(f64::NAN)), ErrorKind::Invalid, "the scale");
}
