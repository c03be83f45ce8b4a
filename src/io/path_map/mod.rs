//! An eclipse's path as a map of Earth, with coasts, borders and towns.

mod canvas;
mod ground;
mod projection;

use glam::{DVec2, DVec3};

use self::{
    canvas::{Canvas, Rgba, TOWN_SIZE},
    ground::{Ground, LEVELS},
    projection::Projection,
};
use super::place::{Place, towns};
use crate::{
    failure::{Failure, Result},
    sky::{
        local::Site,
        path::{Lines, Obscurations, Swath},
        shadow::place,
        time,
    },
};

const TEXT: Rgba = [25, 28, 38, 255];
const CENTRE: Rgba = [200, 25, 45, 255];
const LIMIT: Rgba = [50, 35, 110, 255];
const DURATION: Rgba = [50, 35, 110, 120];
const TIME: Rgba = [160, 15, 35, 255];
/// In radians from top to bottom: the least of a whole path, and the close view of a place.
const HEIGHTS: [f64; 2] = [0.7, 0.11];

pub struct PathMap<'a> {
    pub title: String,
    /// What the band is called: `Totality` or `The ring`.
    pub core: &'a str,
    pub radii: DVec3,
    pub swath: &'a Swath,
    pub coverings: &'a Obscurations,
    pub greatest: DVec3,
    /// Points of the centre line with their times and durations, the most wanted first.
    pub marks: Vec<(DVec3, String)>,
    /// A place to look closely at.
    pub close: Option<&'a Place>,
    /// What that place sees.
    pub local: Option<String>,
}

fn zenith_of(site: Site) -> DVec3 {
    site.on(DVec3::ONE).1
}

impl PathMap<'_> {
    fn zenith(&self, point: DVec3) -> DVec3 {
        (point / (self.radii * self.radii)).normalize()
    }

    fn projection(&self, size: [u32; 2]) -> Projection {
        if let Some(place) = self.close {
            return Projection::around(&[zenith_of(place.site)], HEIGHTS[1], size);
        }
        let points = [&self.swath.centre, &self.swath.limits[0], &self.swath.limits[1]].into_iter().flatten().flatten();
        let mut zeniths: Vec<DVec3> = points.map(|&point| self.zenith(point)).collect();
        if zeniths.is_empty() {
            let grid = (0..60 * 120)
                .map(|cell| place(self.radii, f64::from(cell / 120) * 3.0 - 88.5, f64::from(cell % 120) * 3.0, 0.0));
            zeniths.extend(
                grid.filter(|&(point, zenith)| self.coverings.at(point, zenith).0 > 0.0).map(|(_, zenith)| zenith),
            );
        }
        zeniths.push(self.zenith(self.greatest));
        Projection::around(&zeniths, HEIGHTS[0], size)
    }

    pub fn draw(&self, size: [u32; 2]) -> Result<image::DynamicImage> {
        let failed = || -> Failure { Failure::Other("the map could not be drawn at this size".into()) };
        let (projection, mut canvas) = (self.projection(size), Canvas::new(size).ok_or_else(failed)?);
        let ground = Ground::new(&projection, self.radii, self.coverings)?;
        ground.paint(canvas.picture.data_mut());
        draw_borders(&mut canvas, &projection);
        let mut draw = |lines: &Lines, width: f64, colour: Rgba| {
            lines.iter().for_each(|line| {
                canvas.line(line.iter().map(|&point| projection.pixel(self.zenith(point))), width, colour)
            });
        };
        self.swath.durations.iter().for_each(|(_, lines)| draw(lines, 0.7, DURATION));
        self.swath.limits.iter().for_each(|lines| draw(lines, 1.4, LIMIT));
        draw(&self.swath.centre, 1.4, CENTRE);
        self.legend(&mut canvas, &projection);
        self.labels(&mut canvas, &projection, &ground);
        Ok(image::RgbaImage::from_raw(size[0], size[1], canvas.picture.take())
            .map(image::DynamicImage::from)
            .ok_or_else(failed)?
            .into_rgb8()
            .into())
    }

    fn legend(&self, canvas: &mut Canvas, projection: &Projection) {
        let every = self.swath.durations.first().map(|(seconds, _)| format!(", in steps of {}", time::span(*seconds)));
        let band = match self.swath.centre.is_empty() {
            true => format!("{} is seen in the band, low over the horizon.", self.core),
            false => format!(
                "{} is seen in the band, and lasts longest on the red line. Thin lines join equal durations{}.",
                self.core,
                every.unwrap_or_default()
            ),
        };
        let notes = [
            self.local.clone().unwrap_or_default(),
            if self.swath.limits.iter().all(Vec::is_empty) { String::new() } else { band },
            "Shading: the most of the Sun that is covered while it is up. Coasts and borders: Natural Earth. Towns: GeoNames.".into(),
        ];
        let (unit, notes): (f64, Vec<String>) =
            (canvas.unit, notes.into_iter().filter(|note| !note.is_empty()).collect());
        let height = (50.0 + 19.0 * notes.len() as f64) * unit;
        let width =
            notes.iter().map(|note| canvas.extent(note, 15.0).x).fold(canvas.extent(&self.title, 26.0).x, f64::max);
        // It goes in the corner that hides least of the path.
        let (extent, margin) = (DVec2::new(width + 28.0 * unit, height), DVec2::splat(12.0 * unit));
        let hidden = |corner: &DVec2| -> usize {
            let pixels = self.swath.centre.iter().flatten().map(|&point| projection.pixel(self.zenith(point)) - corner);
            pixels.filter(|at| at.cmpgt(-2.0 * margin).all() && at.cmplt(extent + 2.0 * margin).all()).count()
        };
        let corners = [DVec2::ZERO, DVec2::Y, DVec2::X, DVec2::ONE]
            .map(|side| margin + side * (projection.size - extent - 2.0 * margin).max(DVec2::ZERO));
        let corner = corners.into_iter().min_by_key(hidden).unwrap_or(margin);
        canvas.panel([corner, corner + extent], [255, 255, 255, 235]);
        canvas.write(corner + DVec2::new(14.0, 9.0) * unit, &self.title, 26.0, TEXT);
        for (note, line) in notes.iter().zip(0..) {
            canvas.write(corner + DVec2::new(14.0, 42.0 + 19.0 * f64::from(line)) * unit, note, 15.0, TEXT);
        }
    }

    fn labels(&self, canvas: &mut Canvas, projection: &Projection, ground: &Ground) {
        if let Some(place) = self.close {
            let at = projection.pixel(zenith_of(place.site));
            canvas.label(at, 9.0, place.town.map_or("Here", towns::Town::name), 20.0, TEXT);
            [(6.0, TEXT), (4.5, [255, 214, 80, 255])]
                .into_iter()
                .for_each(|(radius, colour)| canvas.dot(at, radius, colour));
        }
        for (point, text) in &self.marks {
            let at = projection.pixel(self.zenith(*point));
            if canvas.label(at, 10.0, text, 15.0, TIME) {
                canvas.dot(at, 3.5, CENTRE);
            }
        }
        for (seconds, lines) in self.swath.durations.iter().filter(|_| self.close.is_some()) {
            for line in lines {
                line.iter().any(|&point| {
                    canvas.label(projection.pixel(self.zenith(point)), 0.0, &time::span(*seconds), 15.0, LIMIT)
                });
            }
        }
        for level in LEVELS {
            ground
                .contour(level)
                .into_iter()
                .any(|at| canvas.label(at, 0.0, &format!("{:.0}%", level * 100.0), 17.0, LIMIT));
        }
        // A town in the band counts for 20 of its size outside.
        let shown = |town: &'static towns::Town| -> Option<(f32, DVec2, &str)> {
            let at = Some(projection.pixel(zenith_of(town.site())))
                .filter(|at| at.cmpgt(DVec2::ZERO).all() && at.cmplt(projection.size).all())?;
            Some((town.thousands * if ground.is_in_core(at) { 20.0 } else { 1.0 }, at, town.name()))
        };
        let mut towns: Vec<(f32, DVec2, &str)> = towns::all().iter().filter_map(shown).collect();
        towns.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut written: Vec<DVec2> = Vec::new();
        for (_, at, name) in towns {
            let name = if name.chars().all(|c| c < 'ƀ') { name.into() } else { deunicode::deunicode(name) };
            if written.len() < 110
                && written.iter().all(|other| other.distance(at) > 45.0 * canvas.unit)
                && canvas.label(at, 5.0, &name, TOWN_SIZE, TEXT)
            {
                canvas.dot(at, 2.2, TEXT);
                written.push(at);
            }
        }
    }
}

fn draw_borders(canvas: &mut Canvas, projection: &Projection) {
    let steps: Vec<i16> =
        include_bytes!("../../../assets/borders.bin").as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
    for line in steps.as_chunks::<2>().0.split(|point| point[0] == i16::MIN) {
        let pixel = |point: &[i16; 2]| -> DVec2 {
            let [longitude, latitude] = point.map(|step| f64::from(step) * 180.0 / 32_767.0);
            projection.pixel(zenith_of(Site { latitude, longitude, height: 0.0 }))
        };
        canvas.line(line.iter().map(pixel), 0.8, [110, 100, 90, 170]);
    }
}
