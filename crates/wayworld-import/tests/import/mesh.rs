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
        ("o Path_Cost0.125", "", "cost0.125"),
        ("o Path_cost_0.125.001", "", "cost0.125"),
        ("o Path_cost10.002", "", "cost10"),
        ("o Mud", "mud = cost 3 # as in [1], where x = 3", "cost3"),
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
        ("o Piano_Collider", "", "ground"),
        ("o Rhino_Walk", "", "ground"),
        ("o No_Walkway", "", "ground"),
        ("o GRASS_NOCOLLIDE", "", ""),
        ("o InDoor", "", "ground"),
        ("o Door_Frames", "", "ground"),
        ("o Door_Room\ng Walls", "", "ground"),
        ("o Walls\ng Door", "", "Door false None"),
        ("o Wall\nusemtl Door", "", "ground"),
        ("o House\nusemtl Door_Trim_Sheet", "", "ground"),
        ("o Door\nusemtl Wall_Paint", "", "Door false None"),
        ("o Sketch_NoImp.002\ng part", "", ""),
        ("o Sketch-noimp", "sketch = solid", "ground"),
        ("o Shade$occonly", "", ""),
        ("o Shade-occ", "", "ground"),
        ("o Paths-navmesh", "", ""),
        ("o Door-colonly", "", "Door false None"),
        ("o UCX_Mud", "mud = cost 2", "cost2"),
    ] {
        assert_eq!(meaning(names, rules), expected, "{names}");
    }
}

#[test]
fn a_collider_stands_in_for_its_mesh_and_each_change_is_noted() {
    let notes = |names: [&str; 2], x: f64| {
        let obj = format!("o {}\n{}o {}\n{}", names[0], square(0.0, 2.0), names[1], square(x, 2.0));
        read(&obj, ImportOptions::default()).unwrap().info().notes().join("; ")
    };
    let replaced = |name| format!("`{name}`: left out for its collider");
    assert_eq!(notes(["Stairs", "UBX_Stairs_01"], 1.0), replaced("Stairs"));
    assert_eq!(notes(["Rock_01_LOD2", "USP_Rock_01"], 1.0), replaced("Rock_01_LOD2"));
    assert_eq!(notes(["Tree.001", "Tree-colonly.001"], 1.0), replaced("Tree.001"));
    for (names, x) in
        [(["Stairs", "UBX_Stairs"], 9.0), (["Wall", "Wall-col"], 1.0), (["A", "UBX_B"], 1.0)]
    {
        assert_eq!(notes(names, x), "");
    }
    assert_eq!(
        notes(["Ivy_Ladder\nusemtl Mud_cost3", "Sky_Ignore\nusemtl Blue"], 5.0),
        "`Sky_Ignore`: left out; `Ivy_Ladder`, material `Mud_cost3`: climbable, cost 3"
    );
}

#[test]
fn a_convex_collider_is_its_hull() {
    let columns = |name: &str| {
        let obj = format!("o {name}\n{}{}", square(0.0, 1.0), square(4.0, 1.0));
        let mut columns = std::collections::BTreeSet::new();
        each_span(&read(&obj, ImportOptions::default()).unwrap(), |at, _, _, _| {
            _ = columns.insert(at)
        });
        columns.len()
    };
    assert_eq!(["Ends-col", "Ends-convcol", "UCX_Ends", "Ends-navmesh"].map(columns), [2, 5, 5, 2]);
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
