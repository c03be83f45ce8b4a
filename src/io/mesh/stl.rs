//! The triangles of an STL file, text or binary.

use glam::{DVec3, Vec3};

use super::{
    statements::each_statement,
    triangles::{Corner, Triangles, check_count},
};

const HEADER: usize = 84;
const RECORD: usize = 50;

pub fn read(bytes: &[u8]) -> Result<Triangles, String> {
    // Binary files often start with "solid" too. Their count is the test: in text it would be over 150 million.
    let count =
        bytes.first_chunk::<HEADER>().and_then(|header| header.last_chunk()).map(|&count| u32::from_le_bytes(count));
    match count.filter(|&count| count < 1 << 27 && encoding_rs::Encoding::for_bom(bytes).is_none()) {
        Some(count) => binary(&bytes[HEADER..], count as usize),
        None => text(bytes),
    }
}

fn binary(bytes: &[u8], count: usize) -> Result<Triangles, String> {
    let (records, mut triangles) = (bytes.as_chunks::<RECORD>().0, Triangles::default());
    let cut = || -> String { format!("it announces {count} triangles, and ends after {}", records.len()) };
    let records = records.get(..count).ok_or_else(cut)?;
    check_count(count)?;
    for record in records {
        let numbers: [[f32; 3]; 3] = bytemuck::pod_read_unaligned(&record[12..48]);
        triangles.add(&numbers.map(|position| Corner::at(Vec3::from(position).as_dvec3())), None)?;
    }
    Ok(triangles)
}

fn text(bytes: &[u8]) -> Result<Triangles, String> {
    check_count(bytes.windows(7).filter(|word| word.eq_ignore_ascii_case(b"endloop")).count())?;
    let (mut triangles, mut corners) = (Triangles::default(), Vec::new());
    each_statement(bytes, |statement, _| {
        if statement.keyword.eq_ignore_ascii_case("vertex") {
            corners.push(Corner::at(DVec3::from_slice(&statement.numbers(3)?)));
        } else if statement.keyword.eq_ignore_ascii_case("endloop") {
            triangles.add(&std::mem::take(&mut corners), None)?;
        }
        Ok(())
    })?;
    if corners.is_empty() { Ok(triangles) } else { Err("it ends inside a facet".into()) }
}
