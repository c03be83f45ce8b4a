//! What a picture may be drawn with or without.

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Extra {
    Clouds,
    Craft,
    Labels,
    Orbits,
    Cones,
    Outlines,
    Caption,
    Date,
    Scale,
}

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extras(u16);

impl Extras {
    pub const USUAL: Self = Self(1 << Extra::Clouds as u16);

    pub fn has(self, extra: Extra) -> bool {
        self.0 >> extra as u16 & 1 == 1
    }

    pub fn set(&mut self, extra: Extra, on: bool) {
        self.0 = self.0 & !(1 << extra as u16) | u16::from(on) << extra as u16;
    }

    pub fn changed(mut self, with: &[Extra], without: &[Extra]) -> Self {
        with.iter().for_each(|&extra| self.set(extra, true));
        without.iter().for_each(|&extra| self.set(extra, false));
        self
    }

    /// Whether any is drawn over the picture.
    pub fn marks(self) -> bool {
        self.changed(&[], &[Extra::Clouds, Extra::Craft]).0 != 0
    }
}
