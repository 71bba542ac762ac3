//! `wayworld completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::console::Report;

const EXAMPLES: &str = "\
Examples:
  wayworld completions bash > ~/.local/share/bash-completion/completions/wayworld
  wayworld completions zsh > ~/.zfunc/_wayworld
  wayworld completions fish > ~/.config/fish/completions/wayworld.fish
  wayworld completions powershell >> $PROFILE";

/// Print a script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompletionsCommand {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsCommand {
    pub(crate) fn run(&self, mut command: Command) -> Report {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "wayworld", &mut script);
        let script = String::from_utf8_lossy(&script);
        Report::default().verbatim(&script).key("script", script)
    }
}
