//! The command's subcommands and flags, from its help.

use std::path::Path;
use std::process::Command;

use crate::system::{Result, output_of};

pub(crate) fn listing(program: &Path) -> Result<Vec<String>> {
    let help = |name: Option<&str>| output_of(Command::new(program).args(name).arg("-h"));
    let (overview, mut lines) = (help(None)?, Vec::new());
    let commands = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    for name in commands.map_while(|line| line.split_whitespace().next()) {
        if name == "help" {
            continue;
        }
        lines.push(name.to_owned());
        for line in help(Some(name))?.lines() {
            let flags = line.split_whitespace().take_while(|word| word.starts_with('-'));
            let aliases = line.split("[alias").skip(1).flat_map(|rest| rest.split([' ', ']']));
            let flags = flags.chain(aliases.filter(|word| word.starts_with('-')));
            lines.extend(flags.map(|flag| format!("{name} {}", flag.trim_end_matches(','))));
        }
    }
    Ok(lines)
}
