//! What all commands share.

use std::process::Stdio;

use crate::Desk;

#[test]
fn every_command_has_help_with_examples() {
    let desk = Desk::new();
    let [overview, _] = desk.run("--help", 0);
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()));
    assert_eq!(commands.len(), 16);
    for command in commands.into_iter().map(|name| if name == "help" { "" } else { name }) {
        let [help, _] = desk.run(&format!("{command} --help"), 0);
        assert!(
            help.split("Examples:").nth(1).unwrap().contains(&format!("wayworld {command}")),
            "{help}"
        );
    }
}

#[test]
fn each_shell_gets_completions_for_commands_and_flags() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let [script, _] = desk.run(&format!("completions {shell}"), 0);
        assert!(script.contains("scatter") && script.contains("chunk-height"), "{shell}");
        assert_eq!(desk.json(&format!("completions {shell}"), 0)["script"], script);
    }
    desk.assert_refused("completions dos", "bash");
}

#[test]
fn global_flags_go_anywhere() {
    let desk = Desk::new();
    let expected = desk.run("info yard.txt --json --threads 1", 0);
    assert!(expected[0].starts_with('{'));
    assert_eq!(desk.run("--json --threads 3 info yard.txt", 0), expected);
    assert_eq!(desk.run("--threads=2 info --json yard.txt", 0), expected);
}

#[test]
fn bad_arguments_are_refused_in_text_and_in_json() {
    let desk = Desk::new();
    desk.write("bad.txt", "...\n.?.\n");
    desk.assert_refused("", "Usage");
    for (line, words) in [
        ("fly", "fly"),
        ("info", "<WORLD>"),
        ("info yard.txt --threads 0", "--threads"),
        ("info nowhere.map", "nowhere.map: "),
        ("info bad.txt", "bad.txt: line 2, column 2"),
        ("info .", "manifest.json: no such file"),
        ("info ftp://127.0.0.1/world", "http://"),
        ("info generated:0", "generated:SIZE"),
        ("info generated:64:-1", "generated:SIZE"),
        ("info generated:60000", "too large to bake in memory"),
        ("info generated:1024 --cell 0.02", "too large to bake in memory"),
    ] {
        desk.assert_refused(line, words);
        assert!(desk.json(line, 2)["error"].as_str().unwrap().contains(words), "{line}");
    }
}

#[test]
fn a_closed_pipe_leaves_the_exit_code_as_it_is() {
    let desk = Desk::new();
    for (line, exit_code) in [
        ("--help", 0),
        ("info yard.txt", 0),
        ("route yard.txt --from 0,0 --to 7,0 --json", 1),
        ("info nowhere", 2),
    ] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let status = desk.command(line).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(status.code(), Some(exit_code), "{line}");
    }
}
