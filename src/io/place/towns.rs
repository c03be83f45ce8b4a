//! The built-in towns. `tools/make_tables.py` describes their tables.

use std::sync::LazyLock;

use glam::DVec3;

use crate::sky::{local::Site, shadow::place};

/// A town that only has a name as one of its others needs this many times the people of one whose own name it is.
const OTHER_NAME: f32 = 30.0;
const EARTH_KM: f64 = 6371.0;

#[derive(Debug)]
pub struct Town {
    /// Its own first, between bars.
    names: &'static str,
    country: &'static str,
    /// In Australia, Canada, the United Kingdom and the United States.
    state: &'static str,
    degrees: [f32; 2],
    pub thousands: f32,
    zone: usize,
}

static TOWNS: LazyLock<Vec<Town>> = LazyLock::new(|| {
    let town = |line: &'static str| -> Option<Town> {
        let mut fields = line.split('\t');
        let (names, country, state) = (fields.next()?, fields.next()?, fields.next()?);
        let mut number = || -> Option<f32> { fields.next()?.parse().ok() };
        Some(Town {
            names,
            country,
            state,
            degrees: [number()?, number()?],
            thousands: number()?,
            zone: number()? as usize,
        })
    };
    include_str!("../../../assets/towns.tsv").lines().filter_map(town).collect()
});

/// The largest first.
pub fn all() -> &'static [Town] {
    &TOWNS
}

/// The name, and the other names between bars, of a country, or of a state such as `US-TX`.
fn region(code: &str) -> Option<(&'static str, &'static str)> {
    include_str!("../../../assets/regions.tsv")
        .lines()
        .find_map(|line| line.strip_prefix(code)?.strip_prefix('\t')?.split_once('\t'))
}

/// Without case, accents, spaces and marks, and with saints and mounts written short.
fn folded(name: &str) -> String {
    let plain = deunicode::deunicode(name).to_lowercase();
    let short = |word: &'_ str| -> String {
        [("saint", "st"), ("sankt", "st"), ("mount", "mt"), ("fort", "ft"), ("the", "")]
            .iter()
            .find(|pair| pair.0 == word)
            .map_or(word, |pair| pair.1)
            .into()
    };
    plain.split(|c: char| !c.is_ascii_alphanumeric()).map(short).collect()
}

impl Town {
    pub fn name(&self) -> &'static str {
        self.names.split('|').next().unwrap_or_default()
    }

    /// `Paris, France` or `Paris, Texas`.
    pub fn title(&self) -> String {
        let region = region(&format!("{}-{}", self.country, self.state)).or(region(self.country));
        format!("{}, {}", self.name(), region.map_or(self.country, |region| region.0))
    }

    pub fn site(&self) -> Site {
        let [latitude, longitude] = self.degrees.map(|degrees| (f64::from(degrees) * 1e3).round() / 1e3);
        Site { latitude, longitude, height: 0.0 }
    }

    pub fn zone(&self) -> &'static str {
        static ZONES: LazyLock<Vec<&str>> =
            LazyLock::new(|| include_str!("../../../assets/zones.txt").lines().collect());
        ZONES[self.zone]
    }

    /// Whether a folded word names its country or its state.
    fn lies_in(&self, word: &str) -> bool {
        let regions = [region(self.country), region(&format!("{}-{}", self.country, self.state))];
        regions
            .into_iter()
            .flatten()
            .flat_map(|(name, others)| others.split('|').chain([name]))
            .any(|name| folded(name) == word)
    }
}

/// The towns with a folded name, the likeliest first, each with whether it is its own.
fn named(name: &str) -> Vec<(&'static Town, bool)> {
    let matching = |town: &'static Town| -> Option<(&'static Town, bool)> {
        Some((town, town.names.split('|').position(|own| folded(own) == name)? == 0))
    };
    let mut found: Vec<(&Town, bool)> = all().iter().filter_map(matching).collect();
    if let Some(own) = found.iter().position(|(_, own)| *own)
        && found[0].0.thousands < OTHER_NAME * found[own].0.thousands
    {
        found[..=own].rotate_right(1);
    }
    found
}

/// The town that a text names, and the next that has the same name.
pub fn find(text: &str) -> Result<(&'static Town, Option<&'static Town>), String> {
    let parts: Vec<&str> = text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    let (&whole, regions) =
        parts.split_first().ok_or("name a town, or give latitude and longitude like 32.78,-96.80")?;
    // Without a comma, the last words may be the region.
    let splits = whole.rmatch_indices(' ').take(3).map(|(at, _)| (&whole[..at], Some(&whole[at..])));
    let mut elsewhere: Vec<&Town> = Vec::new();
    for (name, last) in [(whole, None)].into_iter().chain(splits) {
        let (towns, regions): (_, Vec<String>) =
            (named(&folded(name)), regions.iter().copied().chain(last).map(folded).collect());
        let mut within = towns.iter().filter(|(town, _)| regions.iter().all(|region| town.lies_in(region)));
        if let Some(&(town, _)) = within.next() {
            return Ok((town, within.find(|(other, own)| *own && other.title() != town.title()).map(|rival| rival.0)));
        }
        elsewhere.extend(towns.into_iter().filter(|_| last.is_none()).map(|(town, _)| town));
    }
    // The best guesses lie where the text says.
    let regions: Vec<String> = regions.iter().copied().map(folded).collect();
    let (near, far): (Vec<&Town>, _) =
        alike(&folded(whole)).into_iter().partition(|town| regions.iter().all(|region| town.lies_in(region)));
    let elsewhere = [near, elsewhere, far].into_iter().find(|towns| !towns.is_empty()).unwrap_or_default();
    let names: Vec<String> = elsewhere.iter().take(3).map(|town| format!("{:?}", town.title())).collect();
    let advice = if names.is_empty() { String::new() } else { format!(" Did you mean {}?", names.join(" or ")) };
    Err(format!("no town is known as {:?}.{advice} Any place can be given by latitude and longitude", text.trim()))
}

/// The towns whose names start with a folded one or are a few slips from it, the nearest and then the largest first.
fn alike(name: &str) -> Vec<&'static Town> {
    let slips = |town: &'static Town| -> Option<(usize, &'static Town)> {
        let near = town.names.split('|').map(folded).filter(|own| own.len().abs_diff(name.len()) <= 2);
        let each = near.enumerate().map(|(place, own)| 2 * strsim::osa_distance(&own, name) + usize::from(place > 0));
        let longer = (name.len() > 3 && folded(town.name()).starts_with(name)).then_some(2);
        Some((each.chain(longer).min()?, town)).filter(|(slips, _)| slips / 2 <= 1 + name.len() / 6)
    };
    let mut found: Vec<(usize, &Town)> = all().iter().filter_map(slips).collect();
    found.sort_by_key(|(slips, _)| *slips);
    found.into_iter().map(|(_, town)| town).collect()
}

/// The nearest town, if it is within so many km.
pub fn nearest(site: Site, reach: f64) -> Option<&'static Town> {
    let point = |site: Site| -> DVec3 { place(DVec3::splat(EARTH_KM), site.latitude, site.longitude, 0.0).0 };
    let here = point(site);
    let distances = all().iter().map(|town| (point(town.site()).distance(here), town));
    distances.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(distance, _)| *distance < reach).map(|(_, town)| town)
}
