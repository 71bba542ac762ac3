//! `wayworld slots`.

use clap::Args;
use wayworld::Result;

use crate::console::{Console, Report};

#[derive(Args)]
#[command(hide = true)]
pub(crate) struct Slots {}

impl Slots {
    pub(crate) fn run(&self, _: Console) -> Result<Report> {
        Err(crate::invalid("this command is not built yet"))
    }
}
