//! How a body looks. The scene holds the parts as components.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use super::{
    air::Air,
    model::Model,
    mosaic::{MapImage, Mosaic},
};
use crate::sky::AU_KM;

pub const LUMA: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// A made-up surface, or a real world's.
// In the order of `shaders/bake.wesl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    #[default]
    Plain,
    Craters,
    Bands,
    Ice,
    Dunes,
    Earth,
    Continents,
    Moon,
    Mercury,
    Mars,
    Jupiter,
    Io,
    Enceladus,
    Titan,
    Pluto,
}

impl Surface {
    pub fn mosaic(self) -> Option<&'static Mosaic> {
        Mosaic::named(&format!("{self:?}"))
    }

    /// Whether it has seas that glint, and so its own colours.
    pub fn has_seas(self) -> bool {
        matches!(self, Self::Earth | Self::Continents)
    }

    /// How far it scatters as dust does, which is as bright at the limb as in the middle when it is full.
    pub fn regolith(self) -> f32 {
        match self {
            Self::Plain | Self::Bands | Self::Jupiter | Self::Earth | Self::Continents => 0.0,
            Self::Dunes | Self::Ice | Self::Mars | Self::Titan | Self::Enceladus | Self::Io => 0.6,
            Self::Craters | Self::Moon | Self::Mercury | Self::Pluto => 1.0,
        }
    }
}

/// A globe's textures, before they are baked. Equal ones are baked once.
#[derive(Clone)]
pub struct Maps {
    pub surface: Surface,
    pub seed: u32,
    /// The second colour of a procedural surface, as a multiple of the first.
    pub accent: Vec3,
    /// The part of the body's colour that `colour` holds already.
    pub mean: Vec3,
    /// It takes the place of a made-up surface.
    pub colour: Option<MapImage>,
    /// The lights of the night side.
    pub night: Option<MapImage>,
    pub height: Option<Arc<image::DynamicImage>>,
    /// From the lowest ground to the highest, in km.
    pub relief: f64,
    pub cloud_height: Option<f64>,
}

impl Maps {
    /// Whether it has ground, and not just bands of cloud.
    pub fn is_solid(&self) -> bool {
        !matches!(self.surface, Surface::Bands | Surface::Jupiter | Surface::Plain) || self.height.is_some()
    }

    /// See `Surface::regolith`. Plain ground with heights is taken for rock.
    pub fn regolith(&self) -> f32 {
        if self.is_solid() && self.surface == Surface::Plain { 0.6 } else { self.surface.regolith() }
    }
}

/// A star's light.
#[derive(Clone, Copy)]
pub struct Glow {
    pub luminosity: f64,
    /// With a luma of 1. The Sun's is white.
    pub colour: Vec3,
}

impl Glow {
    pub fn new(luminosity: f64, temperature: f64) -> Self {
        // Planck's law at the three bands, in µm, as a multiple of the Sun's.
        let planck = |kelvin: f64| -> DVec3 {
            DVec3::new(0.611, 0.542, 0.457).map(|micron| 1.0 / (14_388.0 / (micron * kelvin)).exp_m1())
        };
        let colour = planck(temperature) / planck(5772.0);
        Self { luminosity, colour: (colour / colour.dot(LUMA.as_dvec3())).as_vec3() }
    }

    /// Its light at a distance, where the Sun's is 1 at 1 au.
    pub fn irradiance(self, distance: f64) -> f64 {
        self.luminosity * (AU_KM / distance).powi(2)
    }
}

pub struct Lamp {
    /// The light at half its range, as a multiple of the starlight that its body has outside any shadow.
    pub light: Vec3,
    pub range: f64,
    /// In the body's own axes.
    pub position: DVec3,
    pub direction: DVec3,
    /// The beam's whole width, in radians.
    pub angle: f64,
    pub shape: Arc<image::DynamicImage>,
}

/// Rings as `shaders/rings.wesl` reads them. Each step has its radius as a share of the outermost, its optical
/// depth, the integral of exp(-depth) up to it, and the bits of its sRGB colour. After the steps come as many
/// integrals of the linear colour.
#[derive(Clone)]
pub struct RingSteps(pub Arc<[[f32; 4]]>);

impl RingSteps {
    /// Weighted by the area that the particles cover.
    pub fn mean_colour(&self) -> Vec3 {
        let band = |pair: &[[f32; 4]]| -> Vec4 {
            let ([inner, depth, _, colour], outer) = (pair[0], pair[1][0]);
            let colour = Vec4::from((colour as u32).to_le_bytes().map(ecolor::linear_f32_from_gamma_u8));
            colour.with_w(1.0) * (outer * outer - inner * inner) * -(-depth).exp_m1()
        };
        let sum: Vec4 = self.0[..self.0.len() / 2].windows(2).map(band).sum();
        sum.truncate() / sum.w.max(f32::MIN_POSITIVE)
    }
}

/// All that is drawn of one body, beside what the shadow library is told.
pub struct Look {
    /// Of its ellipsoid, or of the sphere that holds it.
    pub radii: DVec3,
    pub reflectance: Vec3,
    pub model: Option<Model>,
    pub maps: Option<Arc<Maps>>,
    pub air: Option<Arc<Air>>,
    pub rings: Option<RingSteps>,
    pub glow: Option<Glow>,
    pub lamps: Option<Arc<[Lamp]>>,
}

impl Look {
    /// Whether it is drawn as an ellipsoid.
    pub fn is_globe(&self) -> bool {
        self.radii.x > 0.0 && self.model.is_none()
    }
}
