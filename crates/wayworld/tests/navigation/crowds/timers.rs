//! A crowd's timers last as long at any tick rate.

use wayworld::crowd::{Agent, CrowdSettings, Order, Status};

use super::Scene;
use crate::scenarios::Stage;

const RATES: [u32; 3] = [10, 20, 100];

/// The seconds until a scene is done.
fn seconds_until(scene: &mut Scene, rate: u32, is_done: impl Fn(&Scene) -> bool) -> f64 {
    scene.run_until(60 * rate as usize, is_done) as f64 / f64::from(rate)
}

#[test]
fn an_agent_says_that_it_is_stuck_after_the_same_time() {
    let (stage, default) = (Stage::nth(false, 0), CrowdSettings::default());
    for (settings, expected) in [(default.clone(), 20.0), (default.with_stuck_seconds(3.0), 3.0)] {
        for rate in RATES {
            let settings = settings.clone().with_ticks_per_second(rate);
            let mut scene = Scene::new(stage.tiles(&["....."]).world, settings);
            // Its one step takes 100 seconds, and ends just in front of the walker.
            let snail = scene.spawn(Agent::at(stage.tile(2, 0)).with_speed(0.01));
            scene.order(snail, Order::Go(stage.tile(1, 0).into()));
            scene.tick();
            let walker = scene.send(stage.tile(0, 0), stage.tile(4, 0));
            let is_stuck = |scene: &Scene| matches!(scene.status(walker), Status::Stuck(_));
            let seconds = seconds_until(&mut scene, rate, is_stuck);
            assert!((seconds - expected).abs() < 0.25, "{seconds} s at {rate} ticks a second");
        }
    }
}

#[test]
fn an_agent_that_has_stepped_aside_goes_back_after_the_same_time() {
    for rate in RATES {
        let (stage, settings) = (Stage::nth(false, 0), CrowdSettings::default());
        let world = stage.tiles(&[".........", "####.####"]).world;
        let mut scene = Scene::new(world, settings.with_ticks_per_second(rate));
        let home = stage.tile(4, 0);
        let resident = scene.send(home, home);
        scene.send(stage.tile(0, 0), stage.tile(8, 0));
        seconds_until(&mut scene, rate, |scene| scene.place(resident) != home);
        let seconds = seconds_until(&mut scene, rate, |scene| scene.place(resident) == home);
        assert!((seconds - 1.0).abs() < 0.15, "{seconds} s at {rate} ticks a second");
    }
}
