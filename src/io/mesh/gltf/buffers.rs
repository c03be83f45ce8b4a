//! The bytes and numbers that a glTF document points at.

use std::{borrow::Cow, collections::HashMap, rc::Rc};

use base64::Engine;

use super::{
    document::{Accessor, Document, item},
    meshopt,
};
use crate::io::{asset::Asset, loader::Loader, mesh::triangles::MOST_TRIANGLES};

pub const FLOAT: u32 = 5126;

/// An accessor's elements, each `width` numbers.
#[derive(Default)]
pub struct Rows {
    pub numbers: Vec<f64>,
    pub width: usize,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.numbers.len() / self.width.max(1)
    }

    /// The first numbers of an element.
    pub fn get<const N: usize>(&self, index: usize) -> Option<[f64; N]> {
        self.numbers.chunks(self.width.max(1)).nth(index)?.first_chunk().copied()
    }
}

type Component = (usize, f64, fn(&[u8]) -> f64);

/// Its size, its largest value, and how to read it.
fn component(kind: u32) -> Result<Component, String> {
    use bytemuck::pod_read_unaligned as read;
    Ok(match kind {
        5120 => (1, 127.0, |bytes| read::<i8>(bytes).into()),
        5121 => (1, 255.0, |bytes| read::<u8>(bytes).into()),
        5122 => (2, 32_767.0, |bytes| read::<i16>(bytes).into()),
        5123 => (2, 65_535.0, |bytes| read::<u16>(bytes).into()),
        5125 => (4, 4_294_967_295.0, |bytes| read::<u32>(bytes).into()),
        FLOAT => (4, 1.0, |bytes| read::<f32>(bytes).into()),
        other => return Err(format!("there is no componentType {other}")),
    })
}

impl Accessor {
    pub fn width(&self) -> Result<usize, String> {
        let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let found = widths.iter().find(|width| width.0 == self.r#type);
        found.map(|width| width.1).ok_or_else(|| format!("the type {:?} has no use in a mesh", self.r#type))
    }

    /// From numbers as they are stored.
    pub fn rows(&self, mut numbers: Vec<f64>) -> Result<Rows, String> {
        if self.normalized && self.component_type != FLOAT {
            let largest = component(self.component_type)?.1;
            numbers.iter_mut().for_each(|number| *number = (*number / largest).max(-1.0));
        }
        Ok(Rows { numbers, width: self.width()? })
    }
}

pub struct Buffers<'a> {
    pub document: &'a Document,
    pub asset: &'a Asset,
    pub loader: &'a mut Loader,
    /// The binary chunk of a GLB.
    chunk: Option<&'a [u8]>,
    buffers: HashMap<usize, Cow<'a, [u8]>>,
    views: HashMap<usize, Rc<[u8]>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, chunk: Option<&'a [u8]>, asset: &'a Asset, loader: &'a mut Loader) -> Self {
        Self { document, asset, loader, chunk, buffers: HashMap::new(), views: HashMap::new() }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Cow<'static, [u8]>, String> {
        match uri.strip_prefix("data:").map(|data| data.split_once(";base64,")) {
            Some(Some((_, data))) => base64::prelude::BASE64_STANDARD_NO_PAD
                .decode(data.trim_end_matches('='))
                .map(Cow::Owned)
                .map_err(|cause| format!("a data URI is not whole base64 ({cause})")),
            Some(None) => Err("a data URI is not in base64".into()),
            None => {
                self.loader.read(&self.asset.beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
            }
        }
    }

    pub fn view(&mut self, index: usize) -> Result<Rc<[u8]>, String> {
        if let Some(bytes) = self.views.get(&index) {
            return Ok(bytes.clone());
        }
        let (document, view) = (self.document, item(&self.document.buffer_views, index, "buffer view")?);
        let stored = view.extensions.meshopt.as_deref().unwrap_or(view);
        if !self.buffers.contains_key(&stored.buffer) {
            let bytes = match &item(&document.buffers, stored.buffer, "buffer")?.uri {
                Some(uri) => self.fetch(uri).map_err(|cause| format!("buffer {}: {cause}", stored.buffer))?,
                None => self.chunk.ok_or_else(|| format!("buffer {} has no uri", stored.buffer))?.into(),
            };
            self.buffers.insert(stored.buffer, bytes);
        }
        let bytes =
            self.buffers[&stored.buffer].get(stored.byte_offset..).and_then(|rest| rest.get(..stored.byte_length));
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))?;
        let bytes: Rc<[u8]> = match view.extensions.meshopt {
            Some(_) => meshopt::decode(stored, bytes).map_err(|cause| format!("buffer view {index}: {cause}"))?.into(),
            None => bytes.into(),
        };
        Ok(self.views.entry(index).or_insert(bytes).clone())
    }

    /// `count` elements of `width` components of a kind, from where `place` says. Without a view they are zero.
    fn numbers(&mut self, place: &Accessor, kind: u32, count: usize, width: usize) -> Result<Vec<f64>, String> {
        if !(1..=3 * MOST_TRIANGLES).contains(&count) {
            return Err(format!("its count must be from 1 to {}", 3 * MOST_TRIANGLES));
        }
        let Some(view) = place.buffer_view else { return Ok(vec![0.0; count * width]) };
        let (bytes, (size, _, read)) = (self.view(view)?, component(kind)?);
        let stride = self.document.buffer_views[view].byte_stride.unwrap_or(0).max(size * width);
        let elements = bytes.get(place.byte_offset..).unwrap_or_default().chunks(stride).take(count);
        let numbers: Vec<f64> = elements.flat_map(|element| element.chunks_exact(size).take(width).map(read)).collect();
        (numbers.len() == count * width).then_some(numbers).ok_or("it reaches past the end of its buffer view".into())
    }

    pub fn rows(&mut self, index: usize) -> Result<Rows, String> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let mut read = || -> Result<Rows, String> {
            let (width, kind) = (accessor.width()?, accessor.component_type);
            let mut numbers = self.numbers(accessor, kind, accessor.count, width)?;
            if let Some(sparse) = &accessor.sparse {
                let places = self.numbers(&sparse.indices, sparse.indices.component_type, sparse.count, 1)?;
                for (place, value) in
                    places.iter().zip(self.numbers(&sparse.values, kind, sparse.count, width)?.chunks(width))
                {
                    let element = numbers.chunks_mut(width).nth(*place as usize);
                    element.ok_or("a sparse index is past its count")?.copy_from_slice(value);
                }
            }
            accessor.rows(numbers)
        };
        read().map_err(|cause| format!("accessor {index}: {cause}"))
    }
}
