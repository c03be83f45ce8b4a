//! Places as people type them: a town, or coordinates.

mod coordinates;
pub mod towns;

use std::str::FromStr;

use self::towns::Town;
use crate::sky::{local::Site, zone::Zone};

/// Farther than this from any town, in km, a place keeps the time of its longitude, as ships do.
const ZONE_REACH: f64 = 500.0;
/// In thousands of people. A smaller town may only share its name with what was meant, such as a country.
const WELL_KNOWN: f32 = 100.0;

#[derive(Clone, Debug)]
pub struct Place {
    pub site: Site,
    pub town: Option<&'static Town>,
    /// Which town was taken, if another may be meant.
    pub note: Option<String>,
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(site) = coordinates::read(text) {
            return Ok(Self { site: site?, town: None, note: None });
        }
        let (town, rival) = towns::find(text)?;
        let other = rival.map(|rival| format!(". For another, add its country or state: {:?}", rival.title()));
        let other = other.or((town.thousands < WELL_KNOWN).then(String::new));
        let note = other.map(|other| format!("{:?} is taken as {}{other}", text.trim(), town.title()));
        Ok(Self { site: town.site(), town: Some(town), note })
    }
}

impl Place {
    /// Its time zone on Earth: its town's, or the nearest town's.
    pub fn zone(&self) -> Zone {
        let town = self.town.or_else(|| towns::nearest(self.site, ZONE_REACH));
        let at_sea =
            Zone::fixed(60 * (((self.site.longitude + 180.0).rem_euclid(360.0) - 180.0) / 15.0).round() as i32);
        town.and_then(|town| town.zone().parse().ok()).unwrap_or(at_sea)
    }

    /// `Cadiz, Spain (36.53°N 6.29°W)`.
    pub fn title(&self) -> String {
        self.town.map_or_else(|| degrees(self.site), |town| format!("{} ({})", town.title(), degrees(self.site)))
    }
}

/// `36.53°N 6.29°W`.
pub fn degrees(Site { latitude, longitude, .. }: Site) -> String {
    let longitude = (longitude + 180.0).rem_euclid(360.0) - 180.0;
    let [north, east] = [if latitude < 0.0 { 'S' } else { 'N' }, if longitude < 0.0 { 'W' } else { 'E' }];
    format!("{:.2}°{north} {:.2}°{east}", latitude.abs(), longitude.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_read_as_people_type_them() {
        for text in [
            "40.7125,-74.005",
            " 40.7125 , −74.005 ",
            "(40.7125, -74.005)",
            "+40.7125 -74.005",
            "40.7125;285.995",
            "40.7125N,74.005W",
            "40.7125° n 74.005° w",
            "N40.7125 W74.005",
            "74.005 West, 40.7125 North",
            "40°42'45\"N 74°00'18\"W",
            "40° 42′ 45″ N, 74° 0′ 18″ W",
            "40º42’45’’N74º00’18’’W",
            "40°42.75N,74°00.3W",
            "N 40° 42.750' W 074° 00.300'",
            "40 42 45 N 74 0 18 W",
            "40:42:45 -74:00:18",
            "40°42'45\" -74°00'18\"",
            "40d42m45sN 74d0m18sW",
            "40 42.75, -74 0.3",
            "geo:40.7125,-74.005;u=35",
            "https://maps.example/place/A1/@40.7125,-74.005,15z/data=3",
            "40.7125°N 74.005°W / 40.7125; -74.005",
            "40,7125 -74,005",
            "40,7125; -74,005",
            "40,7125° N, 74,005° W",
            "40.7125,\u{a0}-74.005",
        ] {
            let site = text.parse::<Place>().unwrap_or_else(|cause| panic!("{text}: {cause}")).site;
            assert!(
                (site.latitude - 40.7125).abs() < 1e-9
                    && ((site.longitude + 74.005) % 360.0).abs() < 1e-9
                    && site.height == 0.0,
                "{text}: {site:?}"
            );
        }
        let site = |text: &str| text.parse::<Place>().unwrap().site;
        assert_eq!(
            [site("-0°30', 40"), site("0.5S 40E"), site("0 30 0 S 40 E")],
            [Site { latitude: -0.5, longitude: 40.0, height: 0.0 }; 3]
        );
        assert_eq!(
            [site("40,74,1500"), site("40 74 1500 m"), site("40N 74E 1500m")],
            [Site { latitude: 40.0, longitude: 74.0, height: 1.5 }; 3]
        );
    }

    #[test]
    fn doubtful_coordinates_name_their_fault() {
        for (text, cause) in [
            ("91,0", "latitude"),
            ("40.7,-7400", "longitude"),
            ("40.7", "two numbers"),
            ("40,7,-74,0", "decimal points"),
            ("40N 74N", "one latitude"),
            ("-40S 74E", "sign"),
            ("40°61'N 74W", "below 60"),
            ("40 74 1 2", "two numbers"),
            ("40 74 -20000", "height"),
            ("", "town"),
        ] {
            let message = text.parse::<Place>().unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn towns_are_found_by_any_spelling_and_told_apart_by_country_or_state() {
        for (text, title, zone) in [
            ("cádiz", "Cadiz, Spain", "Europe/Madrid"),
            ("PARIS", "Paris, France", "Europe/Paris"),
            ("Paris, US", "Paris, Texas", "America/Chicago"),
            ("paris tennessee", "Paris, Tennessee", "America/Chicago"),
            ("Portland, ME, USA", "Portland, Maine", "America/New_York"),
            ("London, Canada", "London, Ontario", "America/Toronto"),
            ("London,UK", "London, England", "Europe/London"),
            ("Bangor, Wales", "Bangor, Wales", "Europe/London"),
            ("Perth, WA", "Perth, Western Australia", "Australia/Perth"),
            ("León, España", "León, Spain", "Europe/Madrid"),
            ("Cologne", "Köln, Germany", "Europe/Berlin"),
            ("München", "Munich, Germany", "Europe/Berlin"),
            ("sao paulo", "São Paulo, Brazil", "America/Sao_Paulo"),
            ("Saint Louis, Missouri", "St. Louis, Missouri", "America/Chicago"),
            ("New York", "New York City, New York", "America/New_York"),
            ("Tromso", "Tromsø, Norway", "Europe/Oslo"),
        ] {
            let place: Place = text.parse().unwrap();
            assert_eq!((place.town.unwrap().title(), place.zone().name()), (title.into(), zone.into()));
        }
        assert!("Paris".parse::<Place>().unwrap().note.unwrap().contains("\"Paris, Texas\""));
        assert!("Richmond, CA".parse::<Place>().unwrap().note.unwrap().contains("California"));
        assert!("Australia".parse::<Place>().unwrap().note.unwrap().contains("Cuba"));
        assert!("Santiago, Spain".parse::<Place>().unwrap_err().contains("Compostela"));
        assert!("Luxor".parse::<Place>().unwrap().note.is_none());
        assert!("Albuquerqe".parse::<Place>().unwrap_err().contains("Albuquerque"));
        assert!("Luxor, Peru".parse::<Place>().unwrap_err().contains("Luxor, Egypt"));
        assert_eq!(
            ["36.8,10.18", "-40,-130"].map(|text| text.parse::<Place>().unwrap().zone().name()),
            ["Africa/Tunis", "UTC-09:00"]
        );
        assert!(towns::all().iter().all(|town| town.zone().parse::<Zone>().is_ok()));
    }
}
