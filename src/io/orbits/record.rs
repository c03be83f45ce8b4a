//! One set of a satellite's elements, from any format.

use crate::sky::satellite::Elements;

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Option<String>,
    pub number: Option<u64>,
    pub elements: Elements,
    pub line: usize,
}
