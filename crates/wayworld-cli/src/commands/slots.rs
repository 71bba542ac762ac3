//! `wayworld slots`.

use clap::Args;
use serde_json::json;
use wayworld::Result;
use wayworld::bridge::{Schema, WorldSlots};
use wayworld::character::CharacterSlots;

use crate::console::{Console, Report};

const EXAMPLES: &str = "\
Examples:
  wayworld slots
  wayworld slots --json";

/// List the slots that a UI can read
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SlotsCommand {}

impl SlotsCommand {
    pub(crate) fn run(&self, _: Console) -> Result<Report> {
        let schema = Schema::build([CharacterSlots::provider(), WorldSlots::provider()])?;
        let (mut report, mut slots) = (Report::default(), Vec::new());
        for slot in schema.slots() {
            let (id, path, slot_type) = (slot.id(), slot.path(), slot.slot_type());
            report = report.row("Slot", format_args!("{id}  {slot_type:4}  {path}"));
            slots.push(json!({ "id": id, "path": path, "type": slot_type }));
        }
        Ok(report.key("slots", slots))
    }
}
