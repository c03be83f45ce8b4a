//! A moment as the part of a web address after `#`: the view, the time, the place, and a small scene.

use std::io::Read;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use glam::DVec3;

use super::{file::SceneFile, state::State};
use crate::{
    failure::{Failure, Result, suggest},
    io::{
        place::Place,
        scene_file::values::{Number, Opening, parse},
    },
    scene::{
        view::{Aim, EYE_HEIGHT, View, Viewpoint},
        world::Scene,
    },
    sky::{local::Site, time},
};

const KEYS: [&str; 11] = ["view", "target", "time", "at", "height", "eye", "look_at", "aim", "up", "fov", "exposure"];
/// A view's caption is shown within this many seconds of its own time.
const CAPTION_LASTS: f64 = 3600.0;
/// In km, as far as one can fly.
const FARTHEST: f64 = 1e14;

/// In characters. Longer addresses are cut by chat programs and servers.
const LONGEST_SCENE: usize = 8000;
/// In bytes, for its text.
const LONGEST_TEXT: usize = 200_000;

/// The open scene's text, if it is not the built-in one and fits in an address.
pub fn packed_scene(state: &State) -> Option<String> {
    let text = &state.file.draft.as_ref().filter(|draft| draft.text.len() <= LONGEST_TEXT)?.text;
    let mut packed = Vec::new();
    flate2::read::DeflateEncoder::new(text.as_bytes(), flate2::Compression::fast()).read_to_end(&mut packed).ok()?;
    Some(BASE64_URL_SAFE_NO_PAD.encode(packed)).filter(|packed| packed.len() <= LONGEST_SCENE)
}

fn unpacked(packed: &str) -> Option<String> {
    let (bytes, mut text) = (BASE64_URL_SAFE_NO_PAD.decode(packed).ok()?, String::new());
    flate2::read::DeflateDecoder::new(&bytes[..]).take(LONGEST_TEXT as u64 + 1).read_to_string(&mut text).ok()?;
    Some(text).filter(|text| text.len() <= LONGEST_TEXT)
}

/// The tour's view if the camera is still there, and else the camera in full.
pub fn write(state: &State) -> String {
    let State { scene, flight, shown: (named, named_rig), exposure, clock, .. } = state;
    let rig = flight.rig;
    let vector = |vector: DVec3| -> String {
        (rig.scene_from_rig(scene) * vector).to_array().map(|part| part.to_string()).join(",")
    };
    let mut pairs = vec![("time", time::to_the_millisecond(clock.time))];
    match Some(named).filter(|named| !named.name.is_empty() && *named_rig == rig && named.exposure == *exposure) {
        // A shot or a flight is shared from its start.
        Some(named) if !named.keys.is_empty() || named.helm.is_some() => pairs = vec![("view", named.name.clone())],
        Some(named) => pairs.insert(0, ("view", named.name.clone())),
        None => {
            pairs.insert(0, ("target", scene.name(rig.target)));
            if rig.turning && scene.is_globe(rig.target) {
                let (latitude, longitude, height) = scene.over_ground(rig.target, rig.eye);
                pairs.extend([
                    ("at", format!("{latitude:.8},{longitude:.8}")),
                    ("height", format!("{:.6}", height.max(0.0))),
                ]);
            } else {
                pairs.push(("eye", vector(rig.eye)));
            }
            pairs.push(match rig.aim {
                Aim::Body(body) => ("look_at", scene.name(body)),
                Aim::Point(point) => ("aim", vector(point)),
            });
            pairs.extend([("up", vector(rig.up)), ("fov", (rig.fov.to_degrees() as f32).to_string())]);
            pairs.extend(exposure.map(|stops| ("exposure", stops.to_string())));
        }
    }
    pairs.extend(packed_scene(state).map(|packed| ("scene", packed)));
    // Both may stand in an address as they are, and read better so.
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace("%2C", ",").replace("%3A", ":")
}

fn vector(text: &str) -> std::result::Result<DVec3, String> {
    let parts: Vec<f64> =
        text.split(',').map(|part| Ok(parse::<Number>(part)?.0)).collect::<std::result::Result<_, String>>()?;
    let vector = <[f64; 3]>::try_from(parts).ok().map(DVec3::from).filter(|vector| vector.length() < FARTHEST);
    vector.ok_or(format!("write three numbers below {FARTHEST:e}, like 1,0,0"))
}

fn set(view: &mut View, scene: &Scene, key: &str, text: &str) -> std::result::Result<(), String> {
    let within = |range: std::ops::RangeInclusive<f64>| -> std::result::Result<f64, String> {
        Some(parse::<Number>(text)?.0).filter(|number| range.contains(number)).ok_or(format!(
            "it must be from {} to {}",
            range.start(),
            range.end()
        ))
    };
    let body =
        || -> std::result::Result<hecs::Entity, String> { scene.find(text).map_err(|failure| failure.to_string()) };
    match (key, &mut view.viewpoint) {
        ("view", _) => *view = scene.view(text).map_err(|failure| failure.to_string())?.clone(),
        ("target", _) => *view = View::of(body()?),
        ("time", _) => view.time = Some(text.parse()?),
        ("at", viewpoint) => {
            let Site { latitude, longitude, height } = scene.site_on(view.target, &text.parse::<Place>()?)?;
            *viewpoint = Viewpoint::Ground { latitude, longitude, height: height.max(0.0) + EYE_HEIGHT };
        }
        ("height", Viewpoint::Ground { height, .. }) => *height = within(0.0..=FARTHEST)?,
        ("height", _) => return Err("it needs `at`".into()),
        ("eye", viewpoint) => *viewpoint = Viewpoint::At(vector(text)?),
        ("look_at", _) => view.aim = Some(Aim::Body(body()?)),
        ("aim", _) => view.aim = Some(Aim::Point(vector(text)?)),
        ("up", _) => view.up = Some(vector(text)?.try_normalize().ok_or("it has no direction")?),
        ("fov", _) => view.fov_deg = Some(parse::<Opening>(text)?.0),
        _ => view.exposure = Some(within(-40.0..=40.0)?),
    }
    Ok(())
}

/// Goes to the moment, and pauses there if it has a time. After a failure the camera and the clock are as they were,
/// unless the address has brought a scene.
pub fn follow(state: &mut State, address: &str) -> Result<()> {
    let pairs: Vec<_> = form_urlencoded::parse(address.as_bytes()).collect();
    let value = |key: &str| -> Option<&str> { pairs.iter().rfind(|pair| pair.0 == key).map(|pair| &*pair.1) };
    if let Some((key, _)) = pairs.iter().find(|pair| !KEYS.contains(&&*pair.0) && pair.0 != "scene") {
        return Err(Failure::Input(format!("In the address, {key:?} means nothing; {}", suggest(key, KEYS))));
    }
    if let Some(packed) = value("scene") {
        let text =
            unpacked(packed).ok_or(Failure::Input("In the address, the scene is cut short or damaged".into()))?;
        if state.file.draft.as_ref().is_none_or(|draft| draft.text != text) {
            state.error = None;
            state.open_file(SceneFile::of_text(text));
            state.error.take().map_or(Ok(()), |cause| Err(Failure::Input(cause)))?;
        }
    }
    let scene = &state.scene;
    let on_earth = scene.find("Earth").ok().filter(|_| value("at").is_some());
    let mut view = on_earth.map_or_else(|| scene.opening_view(), View::of);
    for (key, text) in KEYS.into_iter().filter_map(|key| Some((key, value(key)?))) {
        set(&mut view, scene, key, text)
            .map_err(|cause| Failure::Input(format!("In the address, {key}={text:?}: {cause}")))?;
    }
    state.view = scene.views.iter().position(|named| named.name == view.name);
    // A view of the tour places its camera at its own time, and the clock then runs on to the address's.
    let own =
        state.view.map(|number| scene.views[number].time.unwrap_or(time::Moment::At(scene.usual_time(view.target))));
    let time = view.time.map_or(scene.usual_time(view.target), |time| time.resolve(scene.epoch));
    let as_named = pairs.iter().all(|pair| ["view", "time", "scene"].contains(&&*pair.0));
    view.time = own.filter(|_| as_named).or(Some(time::Moment::At(time)));
    view.caption.take_if(|_| own.is_some_and(|own| (own.resolve(scene.epoch) - time).abs() > CAPTION_LASTS));
    view.name.retain(|_| as_named);
    state.show(&view);
    state.playing.take_if(|_| value("time").is_some());
    state.scene.advance(time);
    (state.clock.time, state.clock.paused, state.error) = (time, value("time").is_some(), None);
    Ok(())
}
