//! `antumbra render`.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use image::{DynamicImage, ImageFormat};

use super::{
    options::{CameraOptions, SceneOptions, SequenceOptions},
    output,
};
use crate::{
    app::still::{Show, Still},
    bench::mode::Mode,
    failure::{Failure, Result},
    frame::render_frame::RenderFrame,
    io::{
        film::Film,
        new_file::NewFile,
        scene_file::values::{Stops, parse},
    },
    render::{gpu::Gpu, post::Exposure, renderer::Renderer},
    scene::shot::Shot,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Aov {
    /// The share of starlight that reaches each pixel's surface
    Light,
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
    /// Frames per second of an animation
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// A .png, .jpg or .exr, with %04d in it for a sequence; an animated .gif or .apng; or - for Y4M on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

type Render = dyn FnMut(&Shot, Exposure) -> Result<DynamicImage>;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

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
    // Ctrl+C ends the run between frames, so that no part of a file is left.
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))
        .map_err(|cause| Failure::other("Ctrl+C", cause))?;

    let (gpu, progress) = (Gpu::headless()?, output::progress());
    let stops = options.exposure.map(|stops| stops.0).or(view.exposure);
    let mut render: Box<Render> = match options.show {
        Some(show) => {
            let mut still = Still::new(gpu, scene, &view, options.shadows, show)?;
            Box::new(move |shot, exposure| still.picture(shot, exposure))
        }
        None => {
            let (mut lighting, mut renderer) = (options.shadows.lighting(&gpu, scene.settings)?, Renderer::new(gpu));
            let mut frame = RenderFrame::default();
            Box::new(move |shot, exposure| {
                scene.shoot(shot, &mut frame);
                match sink {
                    Sink::Stills(ImageFormat::OpenExr) => renderer.linear_picture(&frame, &mut lighting, stops),
                    _ => renderer.picture(&frame, &mut lighting, exposure),
                }
            })
        }
    };
    let frames = (0..sequence.frames).map(|frame| -> Result<DynamicImage> {
        let exposure = Exposure { stops, adaptation: if frame == 0 { 1.0 } else { 0.25 } };
        let picture = render(&sequence.shot(frame.into()), exposure)?;
        if INTERRUPTED.load(Ordering::Relaxed) {
            return Err(Failure::Other(format!("interrupted at frame {frame}; every file that was written is whole")));
        }
        if sequence.frames > 1 {
            progress(f64::from(frame + 1) / f64::from(sequence.frames));
        }
        Ok(picture)
    });

    let film = Film { size: sequence.first.size, frames: sequence.frames, fps: options.fps };
    match sink {
        Sink::Gif => film.gif(NewFile::create(&options.output)?, frames),
        Sink::Apng => film.apng(NewFile::create(&options.output)?, frames),
        Sink::Y4m => film.y4m(frames),
        Sink::Stills(format) => (0..sequence.frames)
            .map(|frame| NewFile::create(&options.path(frame)))
            .zip(frames)
            .try_for_each(|(file, picture)| {
                let (file, picture) = (file?, picture?);
                let picture: DynamicImage = match (format, options.aov) {
                    (ImageFormat::OpenExr, _) => picture.into_rgb32f().into(),
                    (_, None) => picture.into_rgb8().into(),
                    (_, Some(Aov::Light)) => {
                        let light = picture.into_rgba32f();
                        let green = |x: u32, y: u32| image::Luma([(light[(x, y)][1] * 65535.0).round() as u16]);
                        image::ImageBuffer::from_fn(light.width(), light.height(), green).into()
                    }
                };
                file.write_image(&picture, format)
            }),
    }
}
