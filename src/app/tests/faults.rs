//! What a desktop does to a window.

use wgpu::CurrentSurfaceTexture;

use super::*;
use crate::app::{
    screen::{DeviceRequests, Recovery, best_format, drawable, sort_out},
    state::{Side, Tab},
};

fn settled(app: &mut App) -> image::RgbImage {
    let last = (0..60).map(|_| app.shoot([480, 300], 1.0, Vec::new())).find(|(_, wants_more)| !wants_more);
    last.expect("paused and still, it stops redrawing").0
}

#[test]
fn a_lost_device_is_rebuilt_with_the_scene_camera_and_time_kept() {
    let mut app = app("bench/jupiter-moving.toml").suspend().resume(Gpu::headless().unwrap(), FORMAT).unwrap();
    (app.state.clock.time, app.state.flight.rig, app.state.exposure) =
        (500.0, app.state.flight.rig.flown(10.0), Some(0.0));
    let before = settled(&mut app);
    app.state.inspector = Some(Tab::Pins);
    let gpu = app.graphics.renderer.gpu.clone();
    let target = gpu::view(&gpu.target("picture", [480, 300], FORMAT, 1));
    gpu.device.destroy();
    gpu.device.poll(wgpu::PollType::Poll).ok();
    assert!(gpu.is_lost());
    // A device can go in the middle of a frame.
    app.frame(Default::default(), [480, 300], &target);
    app.state.inspector = None;
    let mut app = app.suspend().resume(Gpu::headless().unwrap(), FORMAT).unwrap();
    assert!(settled(&mut app) == before && app.graphics.lighting.last_plan().slices.len() == 1);
}

#[test]
fn a_surface_that_gives_no_texture_gets_its_remedy_and_a_minimised_window_no_frame() {
    assert_eq!(sort_out(CurrentSurfaceTexture::Lost).1, Some(Recovery::Recreate));
    assert_eq!(sort_out(CurrentSurfaceTexture::Outdated).1, Some(Recovery::Configure));
    assert_eq!(sort_out(CurrentSurfaceTexture::Timeout).1, Some(Recovery::Wait));
    assert_eq!([[0, 600], [9000, 600]].map(|size| drawable(size, 8192)), [None, Some([8192, 600])]);
}

#[test]
fn a_device_that_keeps_failing_is_given_up_and_one_that_fails_now_and_then_is_not() {
    let (mut tries, start) = (DeviceRequests::default(), web_time::Instant::now());
    let mut at = |second: u64| {
        let wait = tries
            .another(start + std::time::Duration::from_secs(second), crate::failure::Failure::Other("lost".into()));
        wait.map(|wait| wait.as_secs()).ok()
    };
    assert_eq!([0, 100, 200, 300, 400, 500].map(&mut at), [Some(0); 6]);
    assert_eq!([501, 502, 505, 509, 514].map(at), [Some(1), Some(2), Some(3), Some(4), None]);
}

#[test]
fn a_surface_with_only_srgb_formats_or_none_shows_the_same_picture() {
    use wgpu::TextureFormat::*;
    assert_eq!(best_format(&[Rgba16Float, Bgra8UnormSrgb, Bgra8Unorm]), Some(Bgra8Unorm));
    assert_eq!(best_format(&[Rgba16Float, Rgb10a2Unorm]), Some(Rgb10a2Unorm));
    assert_eq!(best_format(&[Rgba16Float, Rgba8UnormSrgb]), Some(Rgba8UnormSrgb));
    let mut app = app("basic/total.toml");
    app.state.exposure = Some(0.0);
    let (plain, gpu) = (settled(&mut app), app.graphics.renderer.gpu.clone());
    let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 480, height: 300, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[FORMAT],
    });
    let view = target.create_view(&wgpu::TextureViewDescriptor { format: Some(FORMAT), ..Default::default() });
    app.frame(Default::default(), [480, 300], &view);
    assert!(gpu.read_back(gpu.encoder("tools"), &target).unwrap().into_rgb8() == plain);
}

#[test]
fn any_size_and_change_of_scale_draws_with_every_panel_open() {
    let mut app = app("basic/total.toml");
    for (side, tab, map) in
        [(Side::Profiler, Tab::Atlas, false), (Side::Bodies, Tab::Pins, false), (Side::Finder, Tab::Pair, true)]
    {
        (app.state.side, app.state.inspector, app.state.map, app.state.help) = (Some(side), Some(tab), map, true);
        for (size, scale) in [
            ([640, 360], 1.0),
            ([1280, 720], 2.0),
            ([1, 1], 2.0),
            ([301, 203], 1.25),
            ([40, 900], 3.0),
            ([640, 360], 0.5),
        ] {
            (0..2).for_each(|_| drop(app.shoot(size, scale, Vec::new())));
            assert_eq!(app.state.error, None);
        }
    }
}

#[test]
fn flight_slows_near_a_surface_and_never_enters_it() {
    let mut state = state(Some(fixture("basic/total.toml")));
    let height = |state: &State| state.flight.nearest(&state.scene).1;
    for _ in 0..200 {
        let before = height(&state);
        state.flight.fly(&state.scene, -0.1 * glam::DVec3::Z);
        assert!(before < 0.01 || (height(&state) / before - 0.9).abs() < 0.001);
    }
    assert!((height(&state) - 0.002).abs() < 1e-6);
}
