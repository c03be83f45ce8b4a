//! Files that say where a craft is: satellites' elements, and tracks.

pub mod catalogue;
mod oem;
mod omm;
mod record;
mod rows;
mod tle;
mod track_table;
pub mod tracks;
