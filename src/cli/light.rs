//! `antumbra light`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use hecs::Entity;

use super::{
    options::{check_times, load, note_dates, refuse_own_files},
    output,
};
use crate::{
    failure::{Failure, Result, printable},
    frame::model::Model,
    io::{
        new_file::NewFile,
        plot::{Curve, plot},
        scene_file::values::{Direction, Duration, Point, parse, parse_three},
    },
    scene::{
        motion::Trajectory,
        photometer::{Panel, Photometer, Reading},
        world::Scene,
    },
    sky::{
        time::{self, DAY, Moment},
        zone::Zone,
    },
};

const MOST_ROWS: f64 = 1e9;
/// In seconds. Times are written no finer.
const LEAST_STEP: f64 = 1e-3;

#[derive(clap::Args)]
pub struct LightOptions {
    /// A scene file [default: the solar system]
    scene: Option<PathBuf>,
    /// The body to follow
    #[arg(long, value_name = "BODY")]
    body: String,
    /// A point in km and in the body's own axes, which its own mesh may shade [default: its centre]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse_three::<Point>)]
    point: Option<Point>,
    /// The way that the panel faces, in the body's own axes [default: toward the star]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = parse_three::<Direction>)]
    facing: Option<Direction>,
    /// The first row's time [default: the start of the body's track, the epoch of its elements, or the scene's]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// The last row's time; a date alone is the start of that day [default: the end of its track, or a day on]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    to: Option<Moment>,
    /// Seconds between rows
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse::<Duration>)]
    step: Duration,
    /// Add the light that the planet, its moons and its rings reflect
    #[arg(long)]
    reflected: bool,
    /// A table, or a plot if it ends in .svg [default: the table on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Row {
    time: f64,
    direct: Reading,
    reflected: Option<f64>,
}

/// Sums over time, by the trapezoid rule.
#[derive(Default)]
struct Totals {
    last: Option<Row>,
    seconds: f64,
    lit: f64,
    /// In J/m².
    direct: f64,
    reflected: f64,
}

impl Totals {
    fn add(&mut self, row: Row) {
        let Some(last) = self.last.replace(row) else { return };
        let span = row.time - last.time;
        self.seconds += span;
        self.lit += span * row.direct.light.midpoint(last.direct.light);
        self.direct += span * row.direct.irradiance.midpoint(last.direct.irradiance);
        self.reflected += span * row.reflected.unwrap_or(0.0).midpoint(last.reflected.unwrap_or(0.0));
    }

    fn words(&self) -> Option<String> {
        let reflected =
            self.last?.reflected.map(|_| format!(" Reflected light adds {:.1} Wh/m².", self.reflected / 3600.0));
        (self.seconds > 0.0).then(|| {
            format!(
                "Sunlit {:.1}% of {}. Energy {:.1} Wh/m², or {:.1} W/m² on average.{}",
                100.0 * self.lit / self.seconds,
                time::span(self.seconds),
                self.direct / 3600.0,
                self.direct / self.seconds,
                reflected.unwrap_or_default()
            )
        })
    }
}

struct Run<'a> {
    scene: &'a Scene,
    /// The entity that moves as the body's table says.
    mover: Entity,
    photometer: Photometer,
    times: [f64; 2],
    step: f64,
    reflected: bool,
    totals: Totals,
}

impl Run<'_> {
    /// Gives each row to `take`, until that returns false.
    fn rows(&mut self, mut take: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let ([from, to], progress) = (self.times, output::progress());
        let steps = ((to - from - LEAST_STEP / 2.0) / self.step).ceil().max(0.0) as u64;
        for number in 0..=steps {
            let time = if number == steps { to } else { from + number as f64 * self.step };
            let reflected = self.reflected.then(|| self.photometer.reflected(self.scene, time)).transpose()?;
            let row = Row { time, direct: self.photometer.read(self.scene, time)?, reflected };
            self.totals.add(row);
            if !take(row)? {
                self.totals = Totals::default();
                break;
            }
            if number % 16 == 15 {
                progress(number as f64 / steps as f64);
            }
        }
        Ok(())
    }

    /// `fail` makes a failure of an error in writing.
    fn table(&mut self, writer: &mut impl Write, fail: impl Fn(io::Error) -> Failure) -> Result<()> {
        // A reader that has closed its pipe wanted no more.
        let goes_on = |written: io::Result<()>| -> Result<bool> {
            written.map(|()| true).or_else(|cause| {
                (cause.kind() == io::ErrorKind::BrokenPipe).then_some(false).ok_or_else(|| fail(cause))
            })
        };
        let last = if self.reflected { ",reflected_w_m2" } else { "" };
        goes_on(writeln!(writer, "time,light,irradiance_w_m2,x_km,y_km,z_km{last}"))?;
        let is_whole = [self.times[0], self.times[1], self.step].iter().all(|seconds| seconds.fract() == 0.0);
        let (scene, trajectory) = (self.scene, self.scene.get::<Trajectory>(self.mover));
        self.rows(|Row { time, direct: Reading { light, irradiance }, reflected }| {
            let place = trajectory.as_ref().map(|own| own.state(time, scene.epoch).position).unwrap_or_default();
            let stamp = if is_whole { format!("{}Z", time::civil(time)) } else { time::to_the_millisecond(time) };
            let (last, [x, y, z]) = (reflected.map(|power| format!(",{power:.3}")).unwrap_or_default(), place.into());
            goes_on(writeln!(writer, "{stamp},{light:.5},{irradiance:.3},{x:.6},{y:.6},{z:.6}{last}"))
        })?;
        goes_on(writer.flush()).map(drop)
    }

    fn plot(&mut self, name: &str) -> Result<String> {
        let mut curves = vec![Curve::new("Direct light on the panel, W/m²", "#c8690a", 260.0)];
        curves.push(Curve::new("Share of the starlight that arrives", "#1f62b4", 90.0));
        curves.extend(self.reflected.then(|| Curve::new("Reflected light on the panel, W/m²", "#2a8a4a", 120.0)));
        let [from, to] = self.times;
        self.rows(|Row { time, direct, reflected }| {
            let values = [direct.irradiance, direct.light, reflected.unwrap_or(0.0)];
            curves
                .iter_mut()
                .zip(values)
                .for_each(|(curve, value)| curve.add((time - from) / (to - from).max(LEAST_STEP), value));
            Ok(true)
        })?;
        let title = format!("{name}, from {} to {} UTC", time::readable(from), time::readable(to));
        plot(&title, &self.totals.words().unwrap_or_default(), self.times, &curves)
            .map_err(|cause| Failure::other("the plot", cause))
    }
}

impl LightOptions {
    fn times(&self, scene: &Scene, body: Entity) -> Result<[f64; 2]> {
        let own = scene.own_times(body);
        let from = self.from.map_or(own.map_or(scene.epoch, |own| own[0]), |from| from.resolve(scene.epoch));
        let usual = own.filter(|own| (own[0]..own[1]).contains(&from)).map_or(time::clamp(from + DAY), |own| own[1]);
        let to = self.to.map_or(usual, |to| to.resolve(scene.epoch));
        let refuse = |cause: String| -> Result<[f64; 2]> { Err(Failure::Input(cause)) };
        match self.step.0 {
            _ if to < from => {
                refuse(format!("--to ({} UTC) is before --from ({} UTC)", time::readable(to), time::readable(from)))
            }
            ..LEAST_STEP => refuse(format!("--step must be at least {LEAST_STEP} seconds")),
            step if (to - from) / step > MOST_ROWS => {
                refuse(format!("a table may have at most {MOST_ROWS:e} rows; take a longer --step"))
            }
            _ => Ok([from, to]),
        }
    }
}

fn write(run: &mut Run, name: &str, path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["png", "jpg", "jpeg", "pdf", "xlsx", "json"].iter().any(|other| extension == *other) {
        return Err(Failure::Input(format!("{}: write a table as .csv, or a plot as .svg", path.display())));
    }
    refuse_own_files(run.scene, [path.into()].into_iter())?;
    output::stop_at_signals()?;
    let file = NewFile::create(path)?;
    match extension == "svg" {
        true => file.write_bytes(run.plot(name)?.as_bytes()),
        false => file.write(|writer, file| run.table(writer, |cause| file.fail(cause))),
    }
}

pub fn run(options: &LightOptions) -> Result<()> {
    let scene = &load(options.scene.as_deref())?;
    let body = scene.find(&options.body)?;
    if scene.is_star(body) {
        return Err(Failure::Input(format!("{:?} is a star, and receives no light", scene.name(body))));
    }
    let times = options.times(scene, body)?;
    check_times(scene, &[body], times)?;
    note_dates(scene, &times, &Zone::UTC);
    // A mesh that lies far from its origin is a body of its own, mounted there.
    let offset = scene.get::<Model>(body).map(|model| model.geometry.origin * model.scale).unwrap_or_default();
    let mover = scene.parent(body).filter(|_| offset != glam::DVec3::ZERO).unwrap_or(body);
    let point = options.point.map(|point| point.0 - offset);
    if point.is_some_and(|point| scene.size(body) > 0.0 && point.length() > 10.0 * scene.size(body)) {
        output::note("warning: --point is in km, and lies far outside the body. For metres, write it like 1m,0,2.5m");
    }
    let photometer = Photometer::new(scene, Panel { body, point, facing: options.facing.map(|facing| facing.0) })?;
    let (step, reflected) = (options.step.0, options.reflected);
    let mut run = Run { scene, mover, photometer, times, step, reflected, totals: Totals::default() };
    match options.output.as_deref().filter(|path| *path != Path::new("-")) {
        Some(path) => write(&mut run, &printable(&scene.name(body)), path)?,
        None => {
            run.table(&mut io::BufWriter::new(io::stdout().lock()), |cause| Failure::other("standard output", cause))?
        }
    }
    run.totals.words().inspect(|words| output::note(words));
    Ok(())
}
