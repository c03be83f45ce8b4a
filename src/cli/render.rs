//! `antumbra render`.

use std::{collections::HashSet, path::PathBuf};

use image::{DynamicImage, ImageFormat};

use super::{
    options::{CameraOptions, SceneOptions, SequenceOptions},
    output,
};
use crate::{
    app::{
        overlay_painter::OverlayPainter,
        state::State,
        still::{Show, Still},
    },
    bench::mode::Mode,
    failure::{Failure, Result},
    frame::{
        extras::{Extra, Extras},
        render_frame::RenderFrame,
    },
    io::{
        film::{FASTEST_GIF, Film},
        new_file::NewFile,
        scene_file::values::{Stops, parse},
    },
    render::{gpu::Gpu, post::Exposure, renderer::Renderer},
    scene::{shot::Shot, view::View, world::Scene},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Aov {
    /// The share of starlight that reaches each pixel's surface
    Light,
    /// The light that globes and rings reflect onto it, over the first star's
    Shine,
}

#[derive(clap::Args)]
pub struct RenderOptions {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    sequence: SequenceOptions,
    /// Stops over the exposure for a white surface in full light [default: the view's, or automatic]
    #[arg(long, value_name = "STOPS", allow_hyphen_values = true, value_parser = parse::<Stops>)]
    exposure: Option<Stops>,
    /// How shadows are found
    #[arg(long, value_name = "MODE", default_value = "atlas")]
    shadows: Mode,
    /// Write this in place of colour: a 16-bit grey .png of the green band, or a float .exr
    #[arg(long)]
    aov: Option<Aov>,
    /// Draw one of the window's tools over the picture
    #[arg(long, conflicts_with = "aov")]
    show: Option<Show>,
    /// Also draw these: labels, orbits, cones, outlines, caption, date, scale, craft
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = extra)]
    with: Vec<Extra>,
    /// Leave these out: clouds, or what the view adds
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = extra)]
    without: Vec<Extra>,
    /// A caption in place of the view's
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    caption: Option<String>,
    /// Frames per second of an animation
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// The resolution of Y4M's colour. Many players show only 420
    #[arg(long, default_value = "420", value_parser = ["420", "444"])]
    chroma: String,
    /// A .png, .jpg or .exr, with %04d in it for a sequence; an animated .gif or .apng; or - for Y4M on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn extra(name: &str) -> std::result::Result<Extra, String> {
    let name = serde::de::value::StringDeserializer::<serde::de::value::Error>::new(name.trim().to_lowercase());
    serde::Deserialize::deserialize(name)
        .map_err(|cause| cause.to_string().replace("variant", "name").replace('`', "\""))
}

type Render = dyn FnMut(&Shot, Exposure) -> Result<DynamicImage>;

/// Where the frames go.
#[derive(Clone, Copy)]
enum Sink {
    Stills(ImageFormat),
    Gif,
    Apng,
    Y4m,
}

impl RenderOptions {
    fn sink(&self) -> Result<Sink> {
        let (name, extension) =
            (self.output.to_string_lossy(), self.output.extension().unwrap_or_default().to_ascii_lowercase());
        let refuse = |cause: &str| -> Result<Sink> { Err(Failure::Input(format!("{name}: {cause}"))) };
        match extension.to_str().unwrap_or_default() {
            other if self.aov.is_some() && !["png", "exr"].contains(&other) => refuse("--aov writes .png or .exr"),
            _ if name == "-" => Ok(Sink::Y4m),
            "exr" if self.show.is_some() => refuse("--show draws no linear light; write a .png"),
            "gif" => Ok(Sink::Gif),
            "apng" => Ok(Sink::Apng),
            _ if self.sequence.frames.is_some_and(|frames| frames > 1) && !name.contains("%04d") => {
                refuse("with --frames, the name needs %04d in it, or must end in .gif or .apng")
            }
            "png" => Ok(Sink::Stills(ImageFormat::Png)),
            "jpg" | "jpeg" => Ok(Sink::Stills(ImageFormat::Jpeg)),
            "exr" => Ok(Sink::Stills(ImageFormat::OpenExr)),
            _ => refuse("the name must end in .png, .jpg, .exr, .gif or .apng"),
        }
    }

    /// The scene with the extras that the view and the flags ask for.
    fn state(&self, scene: Scene, view: &View, sink: Sink) -> Result<State> {
        let mut state = State::new(scene, None, view);
        let mut asked = Extras::default().changed(&self.with, &[]);
        asked.set(Extra::Caption, asked.has(Extra::Caption) || self.caption.is_some());
        if asked.marks() && (self.aov.is_some() || matches!(sink, Sink::Stills(ImageFormat::OpenExr))) {
            return Err(Failure::Input(
                "lines and words cannot be drawn into --aov or an .exr, which hold light".into(),
            ));
        }
        state.caption = self.caption.clone().or(state.caption);
        if asked.has(Extra::Caption) && state.caption.is_none() {
            return Err(Failure::Input("this picture has no caption of its own; give one with --caption".into()));
        }
        let extras = &mut state.scene.extras;
        *extras = Extras::USUAL;
        extras.set(Extra::Labels, self.show.is_some());
        extras.set(Extra::Caption, self.caption.is_some());
        *extras = extras.changed(&view.with, &view.without).changed(&self.with, &self.without);
        Ok(state)
    }

    /// Refuses now what would fail, or do harm, at any frame.
    fn check_outputs(&self, scene: &Scene, sink: Sink, frames: u32) -> Result<()> {
        let own: HashSet<PathBuf> = scene.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let mut paths: Box<dyn Iterator<Item = PathBuf>> = match sink {
            Sink::Y4m => return Ok(()),
            Sink::Stills(_) => Box::new((0..frames).map(|frame| self.path(frame))),
            Sink::Gif | Sink::Apng => Box::new([self.output.clone()].into_iter()),
        };
        paths.try_for_each(|path| match path.canonicalize() {
            Ok(real) if own.contains(&real) => {
                Err(Failure::Input(format!("cannot write {}: it is one of the scene's own files", path.display())))
            }
            _ => NewFile::check(&path),
        })
    }

    fn path(&self, frame: u32) -> PathBuf {
        match self.sequence.frames {
            Some(_) => self.output.to_string_lossy().replace("%04d", &format!("{frame:04}")).into(),
            None => self.output.clone(),
        }
    }
}

pub fn run(options: &RenderOptions) -> Result<()> {
    if options.shadows == Mode::Floor {
        return Err(Failure::Input("--shadows floor is for bench only".into()));
    }
    let (sink, mut scene) = (options.sink()?, options.scene.load()?);
    let view = options.camera.view(&mut scene, options.scene.time)?;
    let sequence = options.sequence.sequence(&scene, &view, options.aov.is_some(), 1)?;
    let mut state = options.state(scene, &view, sink)?;
    if matches!(sink, Sink::Gif) && options.fps > FASTEST_GIF {
        output::note(&format!(
            "note: a GIF shows at most {FASTEST_GIF} frames a second, so some are left out to keep the pace"
        ));
    }
    options.check_outputs(&state.scene, sink, sequence.frames)?;
    output::stop_at_signals()?;
    let mut first_picture = Some(output::note_if_slow(
        "note: compiling shaders and drawing the first picture. A first run waits longest, as the driver keeps them",
    ));

    let (gpu, progress) = (Gpu::headless()?, output::progress());
    state
        .scene
        .wide_maps(gpu.device.limits().max_texture_dimension_2d)
        .for_each(|warning| output::note(&format!("warning: {warning}")));
    let stops = options.exposure.map(|stops| stops.0).or(view.exposure);
    let mut render: Box<Render> = match options.show {
        Some(show) => {
            let mut still = Still::new(gpu, state, options.shadows, show)?;
            Box::new(move |shot, exposure| still.picture(shot, exposure))
        }
        None => {
            let mut stamp = state.scene.extras.marks().then(|| OverlayPainter::new(&gpu));
            let (mut lighting, mut renderer) =
                (options.shadows.lighting(&gpu, state.scene.settings)?, Renderer::new(gpu));
            let mut frame = RenderFrame { shine_only: options.aov == Some(Aov::Shine), ..RenderFrame::default() };
            Box::new(move |shot, exposure| {
                state.flight.rig = shot.rig;
                state.scene.shoot(shot, &mut frame);
                let mark = |encoder: &mut _, target: &_| {
                    stamp.iter_mut().for_each(|stamp| stamp.draw(&state, frame.eye, encoder, target))
                };
                match sink {
                    Sink::Stills(ImageFormat::OpenExr) => renderer.linear_picture(&frame, &mut lighting, stops),
                    _ => renderer.picture_later(&frame, &mut lighting, exposure, mark)?.now(),
                }
            })
        }
    };
    let frames = (0..sequence.frames).map(|frame| -> Result<DynamicImage> {
        let exposure = Exposure { stops, adaptation: if frame == 0 { 1.0 } else { 0.25 } };
        let picture = render(&sequence.shot(frame.into()), exposure)?;
        first_picture.take();
        if sequence.frames > 1 {
            progress(f64::from(frame + 1) / f64::from(sequence.frames));
        }
        Ok(picture)
    });

    let film = Film { size: sequence.first.size, frames: sequence.frames, fps: options.fps };
    match sink {
        Sink::Gif => film.gif(NewFile::create(&options.output)?, frames),
        Sink::Apng => film.apng(NewFile::create(&options.output)?, frames),
        Sink::Y4m => film.y4m(options.chroma == "420", frames),
        Sink::Stills(format) => (0..sequence.frames)
            .map(|frame| NewFile::create(&options.path(frame)))
            .zip(frames)
            .try_for_each(|(file, picture)| {
                let (file, picture) = (file?, picture?);
                let picture: DynamicImage = match (format, options.aov) {
                    (ImageFormat::OpenExr, _) => picture.into_rgb32f().into(),
                    (_, None) => picture.into_rgb8().into(),
                    (_, Some(_)) => {
                        let light = picture.into_rgba32f();
                        let green = |x: u32, y: u32| image::Luma([(light[(x, y)][1] * 65535.0).round() as u16]);
                        image::ImageBuffer::from_fn(light.width(), light.height(), green).into()
                    }
                };
                file.write_image(&picture, format)
            }),
    }
}
