use crate::{failure::Result, render::*, scene::*};
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Show {
    Slices,
}
pub struct Still;
impl Still {
    pub fn new(_: &Gpu, _: Show, _: &View) -> Self {
        Self
    }
    pub fn picture(
        &mut self,
        r: &mut Renderer,
        s: &mut Scene,
        l: &mut Lighting,
        shot: &Shot,
        e: Exposure,
    ) -> Result<image::DynamicImage> {
        r.picture(s, l, shot, e)
    }
}
pub fn run(_: Scene, _: Option<std::path::PathBuf>, _: &View) -> Result<()> {
    Ok(())
}
