//! `demo`. Each run bakes and loads a whole world, so most are left to `--ignored`.

use crate::Desk;

#[test]
#[ignore = "slow"]
fn the_hash_follows_the_seed_and_not_the_threads() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("scratch")).unwrap();
    let play = |flags: &str| {
        let mut command = desk.command(&format!("demo --ticks 500 --agents 2000 --json {flags}"));
        let output = command.env("TMPDIR", desk.path("scratch")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!([&report["ticks"], &report["agents"]], [500, 2000]);
        assert!(report["unloads"].as_u64().unwrap() > 0);
        assert!(report["arrivals"].as_u64().unwrap() > 40 && report["loads"].as_u64().unwrap() > 1);
        [report["hash"].clone(), report["arrivals"].clone()]
    };
    let first = play("--threads 1");
    assert_eq!(play("--threads 8 --seed 1"), first);
    assert_ne!(play("--seed 2")[0], first[0]);
    assert_eq!(desk.path("scratch").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "slow"]
fn its_recording_replays_at_any_number_of_threads_whenever_its_loads_arrived() {
    let desk = Desk::new();
    let report = desk.json("demo --ticks 500 --no-lockstep --record demo.wrec", 0);
    for threads in [1, 2, 8] {
        assert_eq!(
            desk.json(&format!("replay demo.wrec --threads {threads}"), 0)["hash"],
            report["hash"]
        );
    }
}

#[test]
fn it_reports_and_draws() {
    let desk = Desk::new();
    let [report, _] =
        desk.run("demo --ticks 3 --agents 20 --png demo.png --house-png house.png", 0);
    assert!(report.contains("3 ticks with 20 agents") && !report.contains("NaN"), "{report}");
    assert!(desk.picture_size("demo.png").0 >= 1024 && desk.picture_size("house.png").0 >= 1024);
    desk.assert_refused("demo --agents 100001", "--agents");
    desk.assert_refused("demo --png same.png --house-png same.png", "--house-png");
}

#[test]
fn its_house_is_the_sample() {
    let copy = include_bytes!("../../src/commands/demo/house.glb");
    assert!(copy == include_bytes!("../../../../samples/house.glb"), "copy the sample over it");
}
