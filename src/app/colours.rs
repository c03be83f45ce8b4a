//! The colours that mean the same in every tool.

use egui::Color32;

pub const STAR: Color32 = Color32::from_rgb(255, 214, 110);
pub const CASTER: Color32 = Color32::from_rgb(255, 140, 110);
pub const RECEIVER: Color32 = Color32::from_rgb(110, 190, 255);
pub const SLICE: Color32 = Color32::from_rgb(110, 235, 190);
pub const UMBRA: Color32 = Color32::from_rgb(255, 60, 90);
pub const ANTUMBRA: Color32 = Color32::from_rgb(255, 190, 40);
pub const PENUMBRA: Color32 = Color32::from_rgb(130, 120, 255);
pub const TEXT: Color32 = Color32::from_gray(225);
pub const SPACE: Color32 = Color32::from_rgb(8, 10, 16);
/// Behind the white words of an error.
pub const ERROR: Color32 = Color32::from_rgb(130, 28, 40);
