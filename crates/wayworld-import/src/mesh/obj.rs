//! Wavefront OBJ. An object is a node, and a group is its child.
//!
//! The `tobj` crate is not used because it drops the names of materials when there is no `.mtl`
//! file, and can't tell a group from an object, and names are what mark areas and doors.

use std::borrow::Cow;
use std::rc::Rc;

use earcut::Earcut;
use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::scene::{Node, SMALL_ALLOCATION_BYTES, Scene, Shape, check_nodes, check_triangles};
use super::transform::Transform;
use crate::input::{check_memory, guarded, invalid, limit};
use crate::text;

const MAX_FACE_CORNERS: usize = 4096;
/// A longer keyword is truncated to this.
const MAX_KEYWORD_BYTES: usize = 128;

/// A quick scan that refuses a file past a limit without parsing it. It may undercount, as in
/// UTF-16, so the reader checks again.
pub(super) fn measure(bytes: &[u8]) -> Result<()> {
    let (mut triangles, mut nodes) = (0, 0);
    for line in bytes.split(|&byte| byte == b'\n') {
        match line {
            [b'o' | b'g', b' ', name, ..] if name.is_ascii_graphic() => nodes += 1,
            [b'f', corners @ ..] if corners.starts_with(b" ") => {
                let pairs = corners.array_windows().take_while(|[_, next]| !b"#\r".contains(next));
                let starts = pairs.filter(|&&[blank, next]| blank == b' ' && next.is_ascii_digit());
                triangles += starts.count().saturating_sub(2);
            }
            _ => {}
        }
    }
    check_triangles(triangles).and(check_nodes(nodes))
}

pub(super) fn parse(text: &str) -> Result<Scene> {
    // Faces may name vertices that come later, so those are read first.
    let (mut positions, mut scene) = (Vec::new(), Scene::default());
    each_statement(text, |keyword, rest| {
        if keyword == "v" {
            scene.memory.reserve(&mut positions, 1)?;
            positions.push(vertex(rest)?);
        }
        Ok(())
    })?;
    let mut reader = ObjReader { scene, positions: positions.into(), ..ObjReader::default() };
    each_statement(text, |keyword, rest| reader.read(keyword, rest))?;
    reader.end_node()?;
    Ok(reader.scene)
}

/// Calls `read` with each statement's keyword, in lower case, and the rest of its text. Lines that
/// end in a backslash are joined.
fn each_statement(text: &str, mut read: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    let mut lines = text::lines(text).filter(|(_, line)| !line.trim_start().starts_with('#'));
    let (mut keyword, mut memory) = (String::new(), MemoryGuard::default());
    while let Some((number, line)) = lines.next() {
        let mut line = Cow::from(line.trim_start());
        while line.ends_with('\\') {
            let next = lines.next().map_or("", |next| next.1);
            // The joined line may double as it grows.
            memory.claim(
                2 * next.len() + if let Cow::Borrowed(first) = line { first.len() } else { 0 },
            )?;
            line.to_mut().pop();
            line.to_mut().extend([" ", next]);
        }
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        first[..first.floor_char_boundary(MAX_KEYWORD_BYTES)].clone_into(&mut keyword);
        keyword.make_ascii_lowercase();
        read(&keyword, rest.trim()).map_err(|e| e.within(format_args!("line {number}")))?;
    }
    Ok(())
}

fn fields(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or_default().split_whitespace()
}

/// Reads a vertex's position, ignoring any weight or colour after it.
fn vertex(rest: &str) -> Result<[f64; 3]> {
    let mut fields = fields(rest);
    let mut next =
        || text::number(fields.next().ok_or_else(|| invalid("a vertex needs X, Y and Z"))?);
    Ok([next()?, next()?, next()?])
}

#[derive(Default)]
struct ObjReader {
    scene: Scene,
    positions: Rc<Vec<[f64; 3]>>,
    /// Negative indices count back from here.
    vertices_so_far: usize,
    triangles_so_far: usize,
    /// The node that is being read.
    name: String,
    is_group: bool,
    shapes: Vec<Shape>,
    object: Option<usize>,
    material: Rc<str>,
}

impl ObjReader {
    fn read(&mut self, keyword: &str, rest: &str) -> Result<()> {
        match keyword {
            "v" => self.vertices_so_far += 1,
            "f" | "fo" => self.face(rest)?,
            "usemtl" => {
                self.scene.memory.claim(rest.len() + SMALL_ALLOCATION_BYTES)?;
                self.material = rest.into();
            }
            "o" | "g" => {
                self.end_node()?;
                check_memory(rest.len())?;
                (self.name, self.is_group) = (rest.into(), keyword == "g");
            }
            "surf" => return Err(invalid("free-form surfaces can't be read; export polygons")),
            // Unknown statements are ignored, since exporters add their own. A mangled vertex or
            // face is an error.
            _ if keyword.starts_with(|c: char| !c.is_alphabetic())
                || keyword
                    .strip_prefix(['v', 'f'])
                    .is_some_and(|s| !s.starts_with(char::is_alphabetic)) =>
            {
                return Err(invalid(format!(
                    "{:?} is not an OBJ statement",
                    format!("{keyword:.24}")
                )));
            }
            _ => {}
        }
        Ok(())
    }

    fn end_node(&mut self) -> Result<()> {
        let (name, shapes) = (std::mem::take(&mut self.name), std::mem::take(&mut self.shapes));
        self.scene.memory.claim(size_of_val(&*shapes))?;
        let parent = self.object.filter(|_| self.is_group);
        let node = Node { name, parent, world: Transform::IDENTITY, shapes: shapes.into() };
        let is_nothing = node.name.is_empty() && node.shapes.is_empty();
        let added = if is_nothing { None } else { Some(self.scene.add(node)?) };
        if !self.is_group {
            self.object = added;
        }
        Ok(())
    }

    fn face(&mut self, rest: &str) -> Result<()> {
        let corners = fields(rest).take(MAX_FACE_CORNERS + 1).map(|corner| self.index(corner));
        let corners = corners.collect::<Result<Vec<_>>>()?;
        if corners.len() < 3 {
            return Err(invalid("a face needs three corners or more"));
        }
        if corners.len() > MAX_FACE_CORNERS {
            return Err(limit(format!("a face has at most {MAX_FACE_CORNERS} corners")));
        }
        self.triangles_so_far += corners.len() - 2;
        check_triangles(self.triangles_so_far)?;
        let triangles = triangulate(&corners, &self.positions)?;
        match self.shapes.last_mut().filter(|shape| Rc::ptr_eq(&shape.material, &self.material)) {
            Some(shape) => {
                self.scene.memory.reserve(&mut shape.triangles, triangles.len())?;
                shape.triangles.extend(triangles);
            }
            None => {
                self.scene.memory.reserve(&mut self.shapes, 1)?;
                self.scene.memory.claim(size_of_val(&*triangles) + SMALL_ALLOCATION_BYTES)?;
                let (material, positions) = (Rc::clone(&self.material), Rc::clone(&self.positions));
                self.shapes.push(Shape { material, positions, triangles });
            }
        }
        Ok(())
    }

    /// The vertex of a corner that is written as `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn index(&self, corner: &str) -> Result<u32> {
        let count = self.positions.len();
        let index = match corner.split('/').next().unwrap_or_default().parse::<i64>() {
            Ok(back @ ..0) => self.vertices_so_far as i64 + back,
            Ok(forward) => forward - 1,
            Err(_) => -1,
        };
        u32::try_from(index).ok().filter(|&index| (index as usize) < count).ok_or_else(|| {
            invalid(format!("`{corner:.24}` is not one of the file's {count} vertices"))
        })
    }
}

/// Cuts a convex face into a fan, and a concave one, such as a wall round a doorway, by ear
/// clipping.
fn triangulate(corners: &[u32], positions: &[[f64; 3]]) -> Result<Vec<[u32; 3]>> {
    let (mut flat, mut cut) = (Vec::new(), Vec::<u32>::new());
    if corners.len() > 3 {
        let points = Vec::from_iter(corners.iter().map(|&corner| positions[corner as usize]));
        if earcut::utils3d::project3d_to_2d(&points, points.len(), &mut flat) && !is_convex(&flat) {
            guarded(|| Earcut::new().earcut(flat, &[], &mut cut))?;
        }
    }
    Ok(match cut.as_chunks().0 {
        [] => corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]).collect(),
        cut => {
            cut.iter().map(|triangle: &[u32; 3]| triangle.map(|at| corners[at as usize])).collect()
        }
    })
}

fn is_convex(ring: &[[f64; 2]]) -> bool {
    let turn = |at: usize| {
        let [a, b, c] = [0, 1, 2].map(|step| ring[(at + step) % ring.len()]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
    };
    (0..ring.len()).all(|at| turn(at) > 0.0) || (0..ring.len()).all(|at| turn(at) < 0.0)
}
