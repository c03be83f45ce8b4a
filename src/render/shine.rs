//! Gives draws the light that globes and rings reflect onto them.

use antumbra::{Part, Shine};
use glam::Vec4;

use super::{draw::Draw, draw_builder::DrawBuilder};

impl DrawBuilder<'_> {
    /// The draw must have its stars. Their lobes vie for its two places, so that a pixel pays the same for any number.
    pub fn add_shine(&mut self, draw: &mut Draw, index: usize, part: Part) {
        let (block, stars) = (&mut draw.lighting, 0..self.frame.stars.len());
        let starlight = block.starlight.map(|light| light.truncate());
        let lobes = |star: usize| self.shines.on(index, star).lobes().map(|lobe| lobe.tinted(starlight[star].into()));
        block.shine = Shine::new(stars.clone().flat_map(lobes));
        draw.variant.ringed = self.frame.bodies[index].rings.is_some() && self.frame.looks[index].is_globe();
        for (star, map) in stars.filter_map(|star| Some((star, self.shines.map(index, part, star)?))) {
            let [pole, noon, colour] = map.header().map(Vec4::from);
            block.shine_maps[star] = [pole, noon, (colour.truncate() * starlight[star]).extend(0.0)];
            block.shine_cells[star] = self.list.data.len() as u32;
            self.list.data.extend(map.cells());
        }
    }
}
