//! Writes that stop halfway. Past a limit on the size of files, the system kills the process or,
//! if it ignores that signal, fails the write as on a full disk.
#![cfg(unix)]

use std::process::{Command, Output};

use crate::Desk;

fn with_small_files(desk: &Desk, line: &str, is_killed: bool) -> Output {
    let (wayworld, trap) = (desk.command(line), if is_killed { "" } else { "trap '' XFSZ;" });
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$@\""), "sh"]);
    let output = shell
        .arg(wayworld.get_program())
        .args(wayworld.get_args())
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), (!is_killed).then_some(2), "{line}");
    output
}

#[test]
fn the_old_save_recording_and_pack_outlast_a_killed_or_failed_write() {
    let desk = Desk::new();
    desk.write(
        "walk.toml",
        "world = 'yard.txt'\nticks = 40\nagents = [{ from = [0, 0], to = [5, 0] }]",
    );
    desk.run("run walk.toml --ticks 5 --save old.wsav --record old.wrec", 0);
    let (whole, baked) = (desk.json("run walk.toml", 0), desk.json("bake yard.txt -o world", 0));
    for is_killed in [false, true] {
        for (line, file) in [
            ("run walk.toml --ticks 9 --save old.wsav", "old.wsav"),
            ("run walk.toml --ticks 9 --record old.wrec", "old.wrec"),
            ("bake generated:64 -o world", "world"),
        ] {
            let said = String::from_utf8(with_small_files(&desk, line, is_killed).stderr).unwrap();
            assert!(is_killed || said.contains(file), "{said}");
        }
        assert_eq!(desk.json("run walk.toml --resume old.wsav", 0)["hash"], whole["hash"]);
        assert_eq!(desk.json("replay old.wrec", 0)["ticks"], 5);
        desk.run("check world", 0);
        assert_eq!(desk.json("info world", 0)["nodes"], baked["nodes"]);
        let has_leftovers = desk.files("").keys().any(|name| name.ends_with(".partial"));
        assert_eq!(has_leftovers, is_killed);
    }
}
