//! `antumbra render`.

use std::path::PathBuf;

use image::{DynamicImage, ImageFormat};

use super::{
    options::{CameraOptions, SceneOptions, SequenceOptions, check_times, refuse_own_files},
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
    scene::{playback::Playback, shot::Shot, view::View, world::Scene},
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

/// A frame's shot and its exposure in stops, for which it may move the scene.
type Direct<'a> = &'a dyn Fn(&mut Scene) -> (Shot, Option<f64>);
/// Draws a frame, whose automatic exposure adapts by a share.
type Render = dyn FnMut(Direct, f32) -> Result<DynamicImage>;

const MOST_FRAMES: f64 = 1e6;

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
        match sink {
            Sink::Y4m => Ok(()),
            Sink::Stills(_) => refuse_own_files(scene, (0..frames).map(|frame| self.path(frame, frames))),
            Sink::Gif | Sink::Apng => refuse_own_files(scene, [self.output.clone()].into_iter()),
        }
    }

    /// The shot of a view with keys, its frames, and the seconds between them. One still is only its start.
    fn playback(&self, scene: &Scene, view: &View, sink: Sink) -> Result<Option<(Playback, u32, f64)>> {
        let is_film = !matches!(sink, Sink::Stills(_)) || self.output.to_string_lossy().contains("%04d");
        let Some(playback) = Playback::new(view, scene).filter(|_| is_film) else { return Ok(None) };
        if self.sequence.moves() {
            return Err(Failure::Input(
                "this view's keys move the camera and the time, so --step and --fly cannot".into(),
            ));
        }
        let at_fps = (playback.seconds * f64::from(self.fps) - 1e-6).ceil() + 1.0;
        let frames = self.sequence.frames.map_or(at_fps, f64::from);
        if frames > MOST_FRAMES {
            return Err(Failure::Input(format!("a shot may have at most {MOST_FRAMES} frames, and this has {frames}")));
        }
        let times = view.keys.iter().map(|key| playback.time(key.after));
        let times = times.fold([scene.time; 2], |[from, to], time| [from.min(time), to.max(time)]);
        check_times(scene, &scene.tracked(), times)?;
        let step =
            self.sequence.frames.map_or(f64::from(self.fps).recip(), |_| playback.seconds / (frames - 1.0).max(1.0));
        Ok(Some((playback, frames as u32, step)))
    }

    fn path(&self, frame: u32, frames: u32) -> PathBuf {
        match self.sequence.frames.is_some() || frames > 1 {
            true => self.output.to_string_lossy().replace("%04d", &format!("{frame:04}")).into(),
            false => self.output.clone(),
        }
    }
}

pub fn run(options: &RenderOptions) -> Result<()> {
    if options.shadows == Mode::Floor {
        return Err(Failure::Input("--shadows floor is for bench only".into()));
    }
    let (sink, mut scene) = (options.sink()?, options.scene.load()?);
    let view = options.camera.view(&mut scene, options.scene.time)?;
    let playback = options.playback(&scene, &view, sink)?;
    let mut sequence = options.sequence.sequence(&scene, &view, options.aov.is_some(), 1)?;
    sequence.frames = playback.as_ref().map_or(sequence.frames, |(_, frames, _)| *frames);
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
    let mut render: Box<Render> = match options.show {
        Some(show) => {
            let mut still = Still::new(gpu, state, options.shadows, show)?;
            Box::new(move |direct, adaptation| {
                let (shot, stops) = direct(still.scene());
                still.picture(&shot, Exposure { stops, adaptation })
            })
        }
        None => {
            let mut stamp = state.scene.extras.marks().then(|| OverlayPainter::new(&gpu));
            let (mut lighting, mut renderer) =
                (options.shadows.lighting(&gpu, state.scene.settings)?, Renderer::new(gpu));
            let mut frame = RenderFrame { shine_only: options.aov == Some(Aov::Shine), ..RenderFrame::default() };
            Box::new(move |direct, adaptation| {
                let (shot, stops) = direct(&mut state.scene);
                state.flight.rig = shot.rig;
                state.scene.shoot(&shot, &mut frame);
                let mark = |encoder: &mut _, target: &_| {
                    stamp.iter_mut().for_each(|stamp| stamp.draw(&state, frame.eye, encoder, target))
                };
                match sink {
                    Sink::Stills(ImageFormat::OpenExr) => renderer.linear_picture(&frame, &mut lighting, stops),
                    _ => renderer.picture_later(&frame, &mut lighting, Exposure { stops, adaptation }, mark)?.now(),
                }
            })
        }
    };
    let frames = (0..sequence.frames).map(|frame| -> Result<DynamicImage> {
        let direct = |scene: &mut Scene| -> (Shot, Option<f64>) {
            let (mut shot, mut stops) = (sequence.shot(frame.into()), view.exposure);
            if let Some((playback, _, step)) = &playback {
                let after = playback.seconds.min(f64::from(frame) * step);
                (shot.rig, shot.time) = (playback.rig(after, scene), playback.time(after));
                stops = playback.exposure(after).or(stops);
            }
            (shot, options.exposure.map(|stops| stops.0).or(stops))
        };
        let picture = render(&direct, if frame == 0 { 1.0 } else { 0.25 })?;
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
            .map(|frame| NewFile::create(&options.path(frame, sequence.frames)))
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
