//! A slice whose bodies stand still is left alone, and wakes for anything that could show.

use antumbra::{Body, Controller, Frame, LimbDarkening, Part, Plan, Settings, Shape, Sheet, Star};
use glam::{DQuat, DVec3};

use crate::world::*;

/// A sheet that shades a ship 1 km behind it, and the camera's place.
struct Pair {
    bodies: Vec<Body>,
    eye: DVec3,
}

impl Pair {
    fn new() -> Self {
        let sheet = Sheet::trace(2, &[true, false, true, true], 0.0).unwrap();
        let mut caster = Body::new(2, [1.0, 0.02, 0.0], Shape::sheet(&sheet, 0.02));
        (caster.orientation, caster.receives_shadow) = (DQuat::from_rotation_y(1.3).into(), false);
        Self {
            bodies: vec![sun(), Body::new(1, [0.0; 3], Shape::receiver(0.05)), caster],
            eye: DVec3::new(0.3, 0.2, 0.1),
        }
    }

    fn shift(&mut self, body: usize, step: DVec3) {
        self.bodies[body].position = (DVec3::from(self.bodies[body].position) + step).into();
    }

    /// A mask that changes in every frame keeps a slice awake, and changes nothing else.
    fn plan<'a>(&self, controller: &'a mut Controller, frame: u32, awake: bool) -> &'a Plan {
        let mut bodies = self.bodies.clone();
        bodies[1].caster_mask = if awake { frame } else { 0 };
        controller.update(&Frame::new(frame.into(), &bodies, &[camera(self.eye.into(), [0.0; 3], 0.5)])).unwrap()
    }
}

#[test]
fn sleep_changes_no_redraw_whatever_creeps_or_jumps() {
    type Change = fn(&mut Pair, u32);
    let changes: [(&str, Change); 9] = [
        ("the caster creeps", |pair, _| pair.shift(2, DVec3::Y * 2e-7)),
        ("the star creeps", |pair, _| pair.shift(0, DVec3::Z * 30.0)),
        ("the caster turns", |pair, frame| {
            pair.bodies[2].orientation = DQuat::from_rotation_y(1.3 + 4e-6 * f64::from(frame)).into();
        }),
        ("the camera nears", |pair, _| pair.eye *= 0.9995),
        ("the caster jumps", |pair, frame| pair.shift(2, DVec3::X * 0.5 * f64::from(frame == 50))),
        ("the caster is swapped", |pair, frame| {
            if frame == 50 {
                pair.bodies[2].shape = Shape::sphere(0.02);
            }
        }),
        ("the star darkens otherwise", |pair, frame| {
            if frame == 50 {
                pair.bodies[0].star = Some(Star::new(LimbDarkening::Linear(0.2)));
            }
        }),
        ("a caster joins", |pair, frame| pair.bodies.extend((frame == 50).then(|| ball(3, [2.0, 0.0, 0.0], 0.01)))),
        ("the caster pauses", |pair, frame| pair.bodies[2].casts_shadow = frame != 50),
    ];
    for (name, change) in changes {
        let [mut sleepy, mut awake] = [(); 2].map(|()| Controller::new(Settings::default()).unwrap());
        let (mut pair, mut redraws) = (Pair::new(), 0);
        for frame in 0..2000 {
            change(&mut pair, frame);
            let [one, other] = [pair.plan(&mut sleepy, frame, false), pair.plan(&mut awake, frame, true)];
            assert_eq!(
                (&one.pairs, one.stats.slices_drawn),
                (&other.pairs, other.stats.slices_drawn),
                "{name}, {frame}"
            );
            let [ours, theirs] = [one, other].map(|plan| plan.rectangles(0, 1, Part::Solid).unwrap().concat());
            assert!(ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(b) <= 1), "{name}");
            redraws += one.slices.iter().filter(|slice| slice.redrawn).count();
        }
        assert!(redraws > 1, "{name}");
    }
}
