//! `demo`.

use crate::Desk;

#[test]
fn the_hash_follows_the_seed_and_not_the_threads() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("scratch")).unwrap();
    let play = |flags: &str| {
        let mut command = desk.command(&format!("demo --ticks 90 --agents 40 --json {flags}"));
        let output = command.env("TMPDIR", desk.path("scratch")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!([&report["ticks"], &report["agents"]], [90, 40]);
        assert!(report["arrivals"].as_u64().unwrap() > 40 && report["loads"].as_u64().unwrap() > 1);
        [report["hash"].clone(), report["arrivals"].clone()]
    };
    let first = play("--threads 1");
    assert_eq!(play("--threads 4 --seed 1"), first);
    assert_ne!(play("--seed 2")[0], first[0]);
    assert_eq!(desk.path("scratch").read_dir().unwrap().count(), 0);
}

#[test]
fn it_reports_and_draws_even_with_nothing_to_do() {
    let desk = Desk::new();
    let [report, _] = desk.run("demo --ticks 0 --agents 0 --png demo.png", 0);
    assert!(report.contains("0 routes") && !report.contains("NaN"), "{report}");
    assert!(desk.picture_size("demo.png").0 >= 1024);
    desk.assert_refused("demo --agents 100001", "--agents");
}
