//! The triangles of an OBJ file.
//!
//! The `tobj` crate (4.0) refuses what exporters write: continued lines, a comment after a face, a `vt` with one
//! number, and `-1.#IND` in a normal. Its errors name no line.

use std::{collections::HashMap, ops::Range};

use glam::{DVec3, Vec2, Vec3};

use super::{
    mask::Opacity,
    mtl::{self, MtlMaterial},
    statements::{Statement, each_statement},
    triangles::{Corner, Triangles, check_count, triangulate},
};
use crate::io::{asset::Asset, loader::Loader};

#[derive(Default)]
struct Obj {
    /// Positions, with their colours.
    points: Vec<(DVec3, Option<Vec3>)>,
    places: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Indices into those three.
    corners: Vec<[Option<usize>; 3]>,
    /// Each face's corners, its line, and how many of `used` came before it.
    faces: Vec<(Range<usize>, usize, usize)>,
    used: Vec<String>,
    libraries: Vec<String>,
}

impl Obj {
    fn take(&mut self, statement: Statement, line: usize) -> Result<(), String> {
        match statement.keyword {
            "v" => {
                let numbers = statement.numbers(3)?;
                let colour = numbers.get(3..6).map(|colour| DVec3::from_slice(colour).as_vec3());
                self.points.push((DVec3::from_slice(&numbers), colour));
            }
            "vt" => {
                let numbers = statement.numbers(1)?;
                self.places.push(Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or(0.0)));
            }
            // Exporters write `-1.#IND` for the normal of a face without area.
            "vn" => self.normals.push(statement.numbers(3).map_or(Vec3::ZERO, |numbers| Vec3::from_slice(&numbers))),
            "f" | "fo" => {
                let start = self.corners.len();
                for word in statement.words() {
                    self.corners
                        .push(self.corner(word).ok_or_else(|| format!("{word:?} is not a vertex of this file"))?);
                }
                self.faces.push((start..self.corners.len(), line, self.used.len()));
            }
            "usemtl" => self.used.push(statement.name().into()),
            "mtllib" => self.libraries.push(statement.name().into()),
            _ => {}
        }
        Ok(())
    }

    /// Indices count from 1, or back from the last so far.
    fn corner(&self, word: &str) -> Option<[Option<usize>; 3]> {
        let mut parts = word.split('/');
        let corner = [self.points.len(), self.places.len(), self.normals.len()].map(|count| {
            let index: isize = parts.next()?.parse().ok()?;
            if index < 0 { count.checked_add_signed(index) } else { (index as usize).checked_sub(1) }
        });
        corner[0].map(|_| corner)
    }
}

pub fn read(bytes: &[u8], asset: &Asset, loader: &mut Loader) -> Result<Triangles, String> {
    let words = |face: &[u8]| {
        face.split(u8::is_ascii_whitespace).filter(|word| word.last().is_some_and(u8::is_ascii_digit)).count()
    };
    let faces = bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.strip_prefix(b"f ")?.split(|&byte| byte == b'#').next());
    check_count(faces.map(|face| words(face).saturating_sub(2)).sum())?;

    let mut obj = Obj::default();
    each_statement(bytes, |statement, line| obj.take(statement, line))?;
    let mut mtl_materials: HashMap<String, MtlMaterial> = HashMap::new();
    for names in obj.libraries.iter().map(|names| names.trim_matches('"')).filter(|names| !names.is_empty()) {
        // One line may list several files, and one file's name may hold spaces.
        let several = names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        for name in if several { names.split_whitespace().collect() } else { vec![names] } {
            match mtl::read(&asset.beside(name), loader) {
                Ok(found) => mtl_materials.extend(found),
                Err(cause) => loader.warn(asset, format!("its materials are left out: {cause}")),
            }
        }
    }
    let (plain, mut triangles) = (MtlMaterial::default(), Triangles::default());
    let mtl_material = |name: &String| -> &MtlMaterial {
        mtl_materials.get(name).or_else(|| mtl_materials.get(name.split('#').next()?.trim())).unwrap_or(&plain)
    };
    let used: Vec<&MtlMaterial> = [&plain].into_iter().chain(obj.used.iter().map(mtl_material)).collect();
    let in_bytes = obj.points.iter().any(|point| point.1.is_some_and(|colour| colour.max_element() >= 2.0));
    let linear = |srgb: Vec3| -> Vec3 { (srgb / if in_bytes { 255.0 } else { 1.0 }).map(ecolor::linear_from_gamma) };
    // The faces of each material that is not solid.
    let mut see_through: Vec<(&MtlMaterial, Vec<[Corner; 3]>)> = Vec::new();
    for (corners, line, before) in obj.faces {
        let mtl_material = used[before];
        let corner = |&[point, place, normal]: &[Option<usize>; 3]| -> Option<Corner> {
            let &(position, colour) = obj.points.get(point?)?;
            let place = place.and_then(|place| obj.places.get(place).copied()).unwrap_or_default();
            let place = place * mtl_material.scale + mtl_material.offset;
            Some(Corner {
                position,
                normal: normal.and_then(|normal| obj.normals.get(normal).copied()).unwrap_or_default(),
                colour: colour.map_or(mtl_material.colour, linear),
                place: Vec2::new(place.x, 1.0 - place.y),
            })
        };
        let corners: Option<Vec<Corner>> = obj.corners[corners].iter().map(corner).collect();
        let corners = corners.ok_or_else(|| {
            format!("line {line}: a face uses a vertex that does not exist; there are {}", obj.points.len())
        })?;
        if matches!(mtl_material.opacity, Opacity::Solid) {
            triangles.add(&corners, mtl_material.material.as_ref()).map_err(|cause| format!("line {line}: {cause}"))?;
            continue;
        }
        let known = see_through.iter().position(|own| std::ptr::eq(own.0, mtl_material)).unwrap_or_else(|| {
            see_through.push((mtl_material, Vec::new()));
            see_through.len() - 1
        });
        see_through[known].1.extend(triangulate(&corners).into_iter().map(|three| three.map(|index| corners[index])));
    }
    for (own, faces) in see_through {
        own.opacity.add_to(&mut triangles, &faces, own.material.as_ref())?;
    }
    Ok(triangles)
}
