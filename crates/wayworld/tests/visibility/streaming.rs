use std::collections::BTreeSet;

use wayworld::ErrorKind;
use wayworld::terrain::{Generator, PatchKey, TerrainInfo, Voxels};
use wayworld::visibility::{Camera, ChunkEvent, ChunkOrder, SightSettings, Streamer, Subject};

use crate::dice::{Dice, for_seeds};
use crate::host::Host;
use crate::levels::{AIR, Level, ROCK, materials, target_from, warren};
use crate::rays::View;

/// Rock from -160 to 159 across and from -96 to -1 high.
pub(crate) fn plain() -> Voxels {
    let mut voxels = Voxels::new(materials().0);
    voxels.fill([-160, -96, -160], [159, -1, 159], ROCK).unwrap();
    voxels
}

fn fetched(host: &Host) -> Vec<Subject> {
    let subject = |order: &ChunkOrder| match order {
        ChunkOrder::Fetch(request) => Some(request.subject()),
        _ => None,
    };
    host.orders.iter().filter_map(subject).collect()
}

#[test]
fn once_settled_a_camera_can_turn_any_way_and_see_no_hole() {
    for_seeds(5, |seed| {
        let dice = &mut Dice(seed);
        let first = dice.pick(&[[-3, -2, -3], [-100_000_000, 70_000_000, 5]]);
        let voxels = warren(dice, first, [5, 4, 5]);
        let level = Level::of(&voxels, first, [5, 4, 5]);
        let settings = SightSettings::default().with_timeout_updates(9).with_near_shell(0);
        let mut host = Host::new(voxels, &settings.with_back_off_updates(1, 4));
        (host.delay, host.trouble) = (12, 10);
        let observer = host.streamer.add_observer(&Camera::all_round([0.0; 3])).unwrap();
        for round in 0..3 {
            let eye = level.open_point(dice);
            let view = View::new(eye, target_from(eye, dice), 70.0, 3);
            let view = View { is_parallel: round == 2, ..view };
            host.streamer.set_camera(observer, &view.camera()).unwrap();
            host.settle();
            for _ in 0..6 {
                let target = if view.is_parallel { view.target } else { target_from(eye, dice) };
                let view = View { target, ..view };
                host.streamer.set_camera(observer, &view.camera()).unwrap();
                host.frame();
                level.assert_whole(&view, 21, host.streamer.visible(observer).unwrap());
            }
        }
        assert!(host.streamer.stats().failed > 0);
    });
}

#[test]
fn standing_spinning_and_pacing_load_and_unload_nothing() {
    let mut host = Host::new(Generator::new(3), &SightSettings::default());
    host.delay = 9;
    let far = Camera::all_round([1e6, 120.0, -1e6]).with_radius(2);
    host.streamer.add_observer(&far).unwrap();
    let observer = host.streamer.find_ground([511, 40]).unwrap();
    host.settle();
    let ground = host.events.iter().find_map(|event| match event {
        ChunkEvent::GroundFound(_, position) => *position,
        _ => None,
    });
    let agent = host.streamer.hold([-5000, 0, 0], [-5000, 0, 0]).unwrap();
    let play = |host: &mut Host, frames: i32| {
        for frame in 0..frames {
            let (step, turn) = (frame / 3 % 2, f64::from(frame) * 0.3);
            let eye = [511.5 + f64::from(step), ground.unwrap()[1] + 3.0, 40.5];
            let target = [eye[0] + turn.cos(), eye[1], eye[2] + turn.sin()];
            let camera = Camera::perspective(eye, target, 70.0, 1.5).with_radius(4);
            host.streamer.set_camera(observer, &camera).unwrap();
            let feet = [-4993 + step, 0, 0];
            host.streamer.move_hold(agent, feet, feet).unwrap();
            host.frame();
        }
    };
    play(&mut host, 300);
    let (before, told) = (host.streamer.stats(), host.events.len());
    play(&mut host, 600);
    let is_drawing =
        |event: &ChunkEvent| matches!(event, ChunkEvent::Shown(..) | ChunkEvent::Hidden(..));
    assert!(host.events.len() > told && host.events[told..].iter().all(is_drawing));
    assert_eq!((host.streamer.stats().requested, before.missing), (before.requested, 0));

    let (standing, told) = (host.streamer.stats(), host.events.len());
    (0..600).for_each(|_| host.frame());
    assert_eq!((host.streamer.stats(), host.events.len()), (standing, told));
    assert!(host.streamer.map().get([-312, 0, 0].into()).is_some());
}

#[test]
fn requests_go_in_view_first_then_nearest_and_stay_under_the_cap() {
    let settings = SightSettings::default().with_chunks_in_flight(58).with_tiles_in_flight(0);
    let mut host = Host::new(plain(), &settings);
    let camera = Camera::perspective([8.0; 3], [99.0, 8.0, 8.0], 1.0, 1.0).with_radius(36);
    host.streamer.add_observer(&camera).unwrap();
    host.delay = 1000;
    (0..2).for_each(|_| host.frame());
    let key =
        |subject| if let Subject::Chunk(key) = subject { [key.x, key.y, key.z] } else { panic!() };
    let keys = Vec::from_iter(fetched(&host).into_iter().map(key));
    assert_eq!(keys.len(), 58);
    assert!(keys[..37].iter().copied().eq((0..37).map(|x| [x, 0, 0])));
    let distances =
        Vec::from_iter(keys[37..].iter().map(|key| key.iter().map(|v| v * v).sum::<i32>()));
    assert!(distances.is_sorted() && distances[20] == 3, "{distances:?}");
}

#[test]
fn rock_that_arrives_cancels_what_it_hides() {
    let mut voxels = plain();
    voxels.fill([4, -44, 4], [11, -40, 11], AIR).unwrap();
    let mut host = Host::new(voxels, &SightSettings::default().with_tiles_in_flight(0));
    host.delay = 30;
    host.streamer.add_observer(&Camera::all_round([8.0, -42.0, 8.0])).unwrap();
    host.settle();
    let counts = host.streamer.stats();
    assert!(counts.cancelled > 0 && counts.requested < 150 && counts.drawn == 1, "{counts:?}");
    assert!(host.streamer.map().get([1, -2, -1].into()).is_some(), "the near shell is loaded");
}

#[test]
fn chunks_are_shared_cached_and_unloaded_past_the_buffer() {
    let mut host = Host::new(plain(), &SightSettings::default());
    let at = |x: f64| Camera::all_round([x * 16.0 + 8.0, 2.0, 8.0]).with_radius(3);
    let [first, second] = [(); 2].map(|()| host.streamer.add_observer(&at(0.0)).unwrap());
    host.settle();
    assert_eq!(BTreeSet::from_iter(fetched(&host)).len(), fetched(&host).len());
    let has = |host: &Host| {
        [
            host.streamer.map().get([0, -1, 0].into()).is_some(),
            host.streamer.tile(PatchKey { x: 0, z: 0 }).is_some(),
        ]
    };
    for (observer, x, is_kept) in [(first, 900.0, true), (second, 5.0, true), (second, 6.0, false)]
    {
        host.streamer.set_camera(observer, &at(x)).unwrap();
        host.settle();
        assert_eq!(has(&host), [is_kept; 2], "{x}");
    }
    let hold = host.streamer.hold([0, -90, 0], [16, -90, 0]).unwrap();
    [first, second]
        .into_iter()
        .for_each(|observer| host.streamer.remove_observer(observer).unwrap());
    host.settle();
    assert_eq!(host.streamer.map().keys(), [[0, -6, 0], [1, -6, 0]].map(Into::into));
    host.streamer.release(hold).unwrap();
    host.settle();
    assert!(host.streamer.map().is_empty() && host.streamer.tile_keys().is_empty());
    let errors = [host.streamer.release(hold), host.streamer.set_camera(first, &at(0.0))];
    assert_eq!(errors.map(|error| error.unwrap_err().kind()), [ErrorKind::Stale; 2]);
}

#[test]
fn a_spawn_finds_the_ground_and_tiles_cover_the_radius_seen_or_not() {
    let (mut voxels, water) = (plain(), materials().1[1]);
    voxels.fill([-7, 0, -3], [-7, 20, -3], ROCK).unwrap();
    voxels.fill([-7, 21, -3], [-7, 22, -3], water).unwrap();
    let mut host = Host::new(voxels, &SightSettings::default());
    let [on_pole, in_void] = [[-7, -3], [999, 0]].map(|at| host.streamer.find_ground(at).unwrap());
    host.settle();
    assert_eq!(fetched(&host), [-1, 62].map(|x| Subject::Column(PatchKey { x, z: x.min(0) })));
    assert!(host.events.contains(&ChunkEvent::GroundFound(on_pole, Some([-6.5, 21.0, -2.5]))));
    assert!(host.events.contains(&ChunkEvent::GroundFound(in_void, None)));
    assert_eq!(host.streamer.map().keys(), [[-1, -1, -1], [-1, 1, -1]].map(Into::into));

    host.streamer
        .set_camera(on_pole, &Camera::all_round([0.0, -60.0, 0.0]).with_radius(2))
        .unwrap();
    host.settle();
    assert_eq!(host.streamer.tile_keys().len(), 25);
    let tile = host.streamer.tile(PatchKey { x: -1, z: -1 }).unwrap();
    assert_eq!((tile.height(-7, -3), tile.color(-7, -3)), (Some(23.0), Some([9, 9, 200])));
    assert_eq!((tile.height(-6, -3), tile.material(-6, -3)), (Some(0.0), Some(ROCK)));
}

#[test]
fn failures_are_reported_and_tried_again_ever_more_slowly() {
    let settings = SightSettings::default().with_back_off_updates(2, 16).with_timeout_updates(1);
    let mut host = Host::new(plain(), &settings);
    host.streamer.hold([0, -1, 0], [0, -1, 0]).unwrap();
    host.trouble = 100;
    (0..100).for_each(|_| host.frame());
    assert!((7..=9).contains(&fetched(&host).len()), "{:?}", host.orders);
    for words in
        ["chunk (0, -1, 0): the line is down", "chunk (0, -1, 0): no reply came in 1 updates"]
    {
        assert!(
            host.events
                .iter()
                .any(|e| matches!(e, ChunkEvent::Failed(_, e) if e.to_string() == words))
        );
    }
    host.trouble = 0;
    host.settle();
    assert_eq!(host.streamer.map().voxel([0, -1, 0]), Some(ROCK));
}

#[test]
fn bad_settings_and_places_are_refused() {
    let (info, good) = (TerrainInfo::default(), SightSettings::default());
    let read = |json| serde_json::from_str::<SightSettings>(json).unwrap();
    assert_eq!(read(r#"{"unload_buffer": 3}"#), good.clone().with_unload_buffer(3));
    for bad in [read(r#"{"near_shell": 9}"#), good.clone().with_chunks_in_flight(0)] {
        assert_eq!(Streamer::new(&info, &bad).unwrap_err().kind(), ErrorKind::Invalid);
    }
    let mut streamer = Streamer::new(&info, &good).unwrap();
    let errors = [
        streamer.find_ground([i32::MAX, 0]).err(),
        streamer.hold([0; 3], [i32::MIN; 3]).err(),
        streamer.hold([-2_000_000_000; 3], [2_000_000_000; 3]).err(),
        streamer.edit([0; 3], [i32::MAX; 3], &plain()).err(),
    ];
    assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::Limit; 4]);
}
