use wayworld::terrain::{Heightmap, MaterialId, TileMap, Voxels};

use super::marks::Projection;
use super::*;

const ROUTE_RED: [u8; 3] = [232, 56, 70];

fn color_at(pixmap: &Pixmap, [x, y]: [f32; 2]) -> [u8; 3] {
    let pixel = pixmap.pixel(x as u32, y as u32).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

fn route(nodes: &[[f64; 3]]) -> [RouteLine; 1] {
    [RouteLine { nodes: nodes.to_vec(), waypoints: vec![] }]
}

#[test]
fn tiles_are_drawn_where_their_nodes_are() {
    let map = TileMap::from_rows(&["#..#", ".#..", "..##"]).unwrap().with_origin([-2, -1]).unwrap();
    for (lattice, shift) in [(Lattice::Square, 0.0), (Lattice::Hex, 0.5)] {
        let picture = Picture::new(&map, map.area()).with_lattice(lattice, 2.5);
        let (pixmap, view) = (picture.draw().unwrap(), picture.top_down());
        for (column, row) in (-2..2).flat_map(|column| (-1..2).map(move |row| (column, row))) {
            for aside in [-0.35, 0.35] {
                let x = f64::from(column) + 0.5 + shift * f64::from(row & 1) + aside;
                let z = (f64::from(row) + 0.5) * lattice.row_spacing();
                let is_dark = color_at(&pixmap, view.project([x * 2.5, 0.0, z * 2.5]))[0] < 128;
                assert_eq!(is_dark, map.tile([column, row]) == MaterialId::WALL);
            }
        }
    }
}

#[test]
fn a_route_is_solid_in_the_open_and_not_under_a_roof() {
    let mut level = Voxels::default();
    level.fill([0, 0, 0], [63, 0, 31], MaterialId::GROUND).unwrap();
    level.fill([32, 4, 0], [63, 4, 31], MaterialId::WALL).unwrap();
    let routes = route(&[[2.0, 1.0, 16.0], [60.0, 1.0, 16.0]]);
    let check = |picture: &Picture, view: &dyn Projection| {
        let pixmap = picture.draw().unwrap();
        let is_solid = |x: i32| color_at(&pixmap, view.project([x.into(), 1.0, 16.0])) == ROUTE_RED;
        assert!((10..24).all(is_solid) && !(40..52).any(is_solid));
    };
    let framed = |width| Picture::new(&level, Area::new([0, 0], [width, 32]).unwrap());
    let (small, large) = (framed(64).with_routes(&routes), framed(500).with_routes(&routes));
    let scene = VoxelBox::read(&level, small.area).unwrap().unwrap();
    check(&small, &Isometric::new(&scene, &routes));
    check(&large, &large.top_down());
}

#[test]
fn slopes_that_face_the_sun_are_brighter() {
    let ridge = (0..64 * 4).map(|i| 16.0 - (f64::from(i % 64) - 31.5).abs() / 2.0);
    let level = Heightmap::new(64, ridge).unwrap();
    let pixmap = Picture::new(&level, Area::new([0, 0], [64, 4]).unwrap()).draw().unwrap();
    let [west, east] = [420.0, 1220.0].map(|x| color_at(&pixmap, [x, 50.0])[0]);
    assert!(west > east + 30, "{west} against {east}");
}

#[test]
fn any_area_and_any_route_give_a_picture_of_about_one_size() {
    let level = Heightmap::new(1, [5.0]).unwrap();
    let routes = route(&[[0.0; 3], [1e9, 0.0, -1e9], [1e30; 3], [f64::NAN; 3]]);
    for (min, size) in
        [(0, [1, 1]), (0, [900, 3]), (0, [2, 5000]), (-2_000_000_000, [4_000_000_000, 1])]
    {
        let picture = Picture::new(&level, Area::new([min, 0], size).unwrap());
        let pixmap = picture.with_routes(&routes).draw().unwrap();
        assert!((1000..=1640).contains(&pixmap.width().max(pixmap.height())), "{size:?}");
    }
}

#[test]
fn saving_replaces_the_file_or_names_it_in_the_error() {
    let folder = tempfile::tempdir().unwrap();
    let map = TileMap::from_rows(&[".#......"]).unwrap();
    let (picture, path) = (Picture::new(&map, map.area()), folder.path().join("map.png"));
    std::fs::write(&path, "old").unwrap();
    picture.save(&path).unwrap();
    let bytes = std::io::Cursor::new(std::fs::read(&path).unwrap());
    assert_eq!(png::Decoder::new(bytes).read_info().unwrap().info().size(), (1640, 240));

    let error = picture.save(&folder.path().join("missing/map.png")).unwrap_err();
    assert!(error.kind() == ErrorKind::Io && error.to_string().contains("map.png: "));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
