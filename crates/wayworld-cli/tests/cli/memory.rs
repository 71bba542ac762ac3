//! Commands under a cap on their address space. They must work or be refused, and never abort.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::Desk;

/// The exit code and standard error.
fn capped(desk: &Desk, mib: u32, line: &str) -> (Option<i32>, String) {
    let wayworld = desk.command(&format!("{line} --threads 1"));
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -c 0; ulimit -v {}; exec \"$@\"", mib << 10), "sh"])
        .arg(wayworld.get_program())
        .args(wayworld.get_args())
        .current_dir(desk.path(""))
        // Otherwise each thread reserves a large part of so small a cap.
        .env("MALLOC_ARENA_MAX", "1")
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn what_does_not_fit_is_done_in_pieces_or_refused_with_its_size() {
    let desk = Desk::new();
    desk.write("road.txt", format!("{}\n", ".".repeat(30_000)).repeat(100));
    desk.write("road.scen", "version 1\n0 road 30000 100 0 0 1 0 1\n");
    desk.write("walk.toml", "world = 'road'\nticks = 1");
    desk.run("bake road.txt -o road", 0);
    for line in ["route road --from 0,0 --to 29999,99", "info road --glb road.glb"] {
        assert_eq!(capped(&desk, 160, line), (Some(0), String::new()), "{line}");
    }
    for line in [
        "route road --from 0,0 --to 29999,99 --exact",
        "route road --from 0,0 --to 1,0 --png road.png",
        "scen road road.scen",
        "run walk.toml",
    ] {
        let (code, said) = capped(&desk, 160, line);
        assert!(code == Some(2) && said.contains("MiB of memory"), "{line}: {code:?} {said}");
    }
}
