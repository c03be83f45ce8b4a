//! Tables by name, and the parents among them.

use std::collections::HashMap;

use super::inherit::Inherit;
use crate::{
    failure::{Failure, Result, suggest},
    io::scene_file::{
        source::Source,
        tables::{BodyEntry, Merge},
    },
};

const DEEPEST_PARENT: usize = 64;

/// The key that is at fault, and why.
pub type Checked<T> = std::result::Result<T, (&'static str, String)>;

pub fn refuse<T>(key: &'static str, message: &str) -> Checked<T> {
    Err((key, message.into()))
}

/// A table, and where it was last written.
pub struct Entry<'a, T> {
    pub table: T,
    pub source: &'a Source,
    pub start: usize,
}

impl<T> Entry<'_, T> {
    pub fn fail(&self, key: &str, message: impl std::fmt::Display) -> Failure {
        self.source.fail_at_key(self.start, key, message)
    }
}

/// Tables by name. One from a later file changes the one of the same name.
pub struct Named<'a, T> {
    pub entries: Vec<Entry<'a, T>>,
    pub names: Vec<String>,
    pub places: HashMap<String, usize>,
}

impl<'a, T: Merge + Inherit> Named<'a, T> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), names: Vec::new(), places: HashMap::new() }
    }

    /// Returns the table of that name as it is then.
    pub fn add(&mut self, name: Option<String>, entry: Entry<'a, T>) -> Result<&mut T> {
        let name =
            name.filter(|name| !name.trim().is_empty()).ok_or_else(|| entry.fail("name", "this table needs a name"))?;
        let place = *self.places.entry(name.trim().to_lowercase()).or_insert(self.entries.len());
        match self.entries.get_mut(place) {
            Some(old) if std::ptr::eq(old.source, entry.source) => {
                return Err(entry.fail("name", format!("the name {name:?} is used twice (letter case does not count)")));
            }
            Some(old) => {
                old.table.make_way(&name.trim().to_lowercase(), &entry.table);
                old.table.merge(entry.table);
                (old.source, old.start) = (entry.source, entry.start);
            }
            None => {
                self.entries.push(entry);
                self.names.push(name.trim().into());
            }
        }
        Ok(&mut self.entries[place].table)
    }

    /// The place of the table with a name, or a message.
    pub fn place(&self, name: &str) -> std::result::Result<usize, String> {
        let hint = || -> String { suggest(name, self.names.iter().map(String::as_str)) };
        let place = self.places.get(&name.trim().to_lowercase());
        place.copied().ok_or_else(|| format!("no body is named {name:?}; {}", hint()))
    }

    /// The same for a name that `key` of `entry` gives.
    pub fn find<U>(&self, entry: &Entry<U>, key: &str, name: &str) -> Result<usize> {
        self.place(name).map_err(|message| entry.fail(key, message))
    }
}

/// The place of each body's parent.
pub fn find_parents(bodies: &Named<BodyEntry>) -> Result<Vec<Option<usize>>> {
    let parent = |entry: &Entry<BodyEntry>| {
        entry.table.parent.as_ref().map(|name| bodies.find(entry, "parent", name)).transpose()
    };
    let parents = bodies.entries.iter().map(parent).collect::<Result<Vec<Option<usize>>>>()?;
    let ancestors =
        |index: usize| std::iter::successors(parents[index], |&above| parents[above]).take(DEEPEST_PARENT + 1);
    if let Some(deep) = (0..parents.len()).find(|&index| ancestors(index).count() > DEEPEST_PARENT) {
        let looped =
            ancestors(deep).find_map(|index| Some((index, ancestors(index).position(|above| above == index)?)));
        return Err(match looped {
            Some((index, length)) => {
                let names: Vec<&str> = [index]
                    .into_iter()
                    .chain(ancestors(index).take(length + 1))
                    .map(|index| &*bodies.names[index])
                    .collect();
                bodies.entries[index].fail("parent", format!("the parents form a cycle: {}", names.join(" → ")))
            }
            None => bodies.entries[deep].fail("parent", format!("parents may be nested at most {DEEPEST_PARENT} deep")),
        });
    }
    Ok(parents)
}
