//! Commands to characters and to the game.

use wayworld::bridge::{Command, CommandSender, Source, Value};
use wayworld::character::action;

use super::value::WwValue;
use crate::boundary::*;
use crate::world::WwWorld;

/// Switches the subject's automation over, or to a bool payload.
pub const WW_ACTION_TOGGLE_AUTOMATION: u32 = 12000;
/// Attacks the subject's target, or the character whose id's bits are an int payload.
pub const WW_ACTION_MANUAL_ATTACK: u32 = 12001;
/// Switches the pause of all characters and agents over, or to a bool payload.
pub const WW_ACTION_PAUSE: u32 = 12002;
/// Orders the subject to the position that is a vector payload.
pub const WW_ACTION_MOVE_TO: u32 = 12003;

const _: () = assert!(
    WW_ACTION_TOGGLE_AUTOMATION == action::TOGGLE_AUTOMATION
        && WW_ACTION_MANUAL_ATTACK == action::MANUAL_ATTACK
        && WW_ACTION_PAUSE == action::PAUSE
        && WW_ACTION_MOVE_TO == action::MOVE_TO
);

/// Sends commands to a world without waiting for its tick.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSender {
    pub handle: u64,
}
handle!(WwSender, (CommandSender, Stamp));

/// Where a command comes from. Within a tick, sources are heard in this order.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwSource {
    /// The local player.
    Ui,
    /// The game's own code.
    Script,
    /// Another machine.
    Network,
}
codes!(WwSource::Network);

/// An action, who should take it, and a value to go with it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCommand {
    pub size: u32,
    /// Numbers outside 12,000 to 12,999 are the game's own, and come back as events.
    pub action: u32,
    /// Who should act, or none for the controlled character.
    pub subject: WwCharacterId,
    /// None by default.
    pub payload: WwValue,
}
zero_by_default!(WwCommand);

/// Gives a `WwCommand` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_command_init(defaults: *mut WwCommand, size: usize) {
    init(defaults, size);
}

/// A sender whose commands are marked as coming from `source`.
/// Optional: `source`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_sender_new(
    world: WwWorld,
    source: MaybeUninit<WwSource>,
    sender: *mut WwSender,
) -> WwStatus {
    WwSender::create(sender, || {
        let source = match code(source)? {
            WwSource::Ui => Source::Ui,
            WwSource::Script => Source::Script,
            WwSource::Network => Source::Network,
        };
        world.object()?.read(|running| Ok((running.world.sender(source), running.stamp)))
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_sender_destroy(sender: WwSender) -> WwStatus {
    sender.destroy()
}

/// Queues a command for the next tick. Each source has room for 256.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_sender_send(sender: WwSender, command: *const WwCommand) -> WwStatus {
    sender.read(|(sender, stamp)| {
        let WwCommand { action, subject, payload, .. } = sized(command)?;
        let mut command = Command::new(action);
        if let Some(subject) = stamp.take_maybe(subject)? {
            command = command.with_subject(subject);
        }
        Ok(sender.send(match payload.take()? {
            Some(Value::Int(bits)) if action == action::MANUAL_ATTACK => {
                let target = stamp.take(WwCharacterId { bits: bits.cast_unsigned() })?;
                command.with_payload(u64::from(target).cast_signed())
            }
            Some(payload) => command.with_payload(payload),
            None => command,
        })?)
    })
}
