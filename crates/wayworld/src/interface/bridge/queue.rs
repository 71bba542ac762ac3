//! Commands from any thread, put in one order.

use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Mutex, PoisonError};

use super::{Command, Source, Stamped};
use crate::{Error, Result};

const DEFAULT_CAPACITY: usize = 256;
const MAX_CAPACITY: usize = 1 << 16;
/// The limit on a restored sequence number, so that counting on can't overflow.
const MAX_SEQUENCE: u64 = 1 << 63;

/// Holds commands until the next tick. Each [`Source`] has room of its own, for 256 by default, so
/// none can crowd out another.
///
/// The queue doesn't know who may command what. Check a remote player's commands before sending
/// them.
#[derive(Debug)]
pub struct CommandQueue {
    senders: [CommandSender; Source::ALL.len()],
    /// One for each source too. The mutex is never locked: it is there to make the queue `Sync`.
    receivers: Mutex<Vec<Receiver<Command>>>,
    next_sequence: u64,
}

/// Sends commands to a [`CommandQueue`] from any thread.
#[derive(Clone, Debug)]
pub struct CommandSender {
    sender: SyncSender<Command>,
    capacity: usize,
}

impl Default for CommandQueue {
    /// A queue with room for 256 commands from each source.
    fn default() -> Self {
        Self::with_capacity(DEFAULT_CAPACITY)
    }
}

impl CommandQueue {
    /// A queue with room for `capacity` commands from each source: from 1 to 65,536.
    pub fn new(capacity: usize) -> Result<Self> {
        if !(1..=MAX_CAPACITY).contains(&capacity) {
            let message = format!("a queue holds 1 to {MAX_CAPACITY} commands, not {capacity}");
            return Err(Error::limit(message));
        }
        Ok(Self::with_capacity(capacity))
    }

    fn with_capacity(capacity: usize) -> Self {
        let mut receivers = Vec::new();
        let senders = Source::ALL.map(|_| {
            let (sender, receiver) = sync_channel(capacity);
            receivers.push(receiver);
            CommandSender { sender, capacity }
        });
        Self { senders, receivers: Mutex::new(receivers), next_sequence: 0 }
    }

    /// A sender whose commands are marked as coming from `source`.
    pub fn sender(&self, source: Source) -> CommandSender {
        self.senders[source as usize].clone()
    }

    /// Stamps the waiting commands and appends them to `out`: by source, then as they were sent.
    ///
    /// Each gets the tick, and a sequence number that never resets. Log the stamped commands for a
    /// replay.
    pub fn drain(&mut self, tick: u64, out: &mut Vec<Stamped>) {
        let receivers = self.receivers.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (source, receiver) in Source::ALL.into_iter().zip(receivers) {
            // The limit stops a busy sender from keeping this loop running for ever.
            for command in receiver.try_iter().take(self.senders[source as usize].capacity) {
                out.push(Stamped { tick, sequence: self.next_sequence, source, command });
                self.next_sequence += 1;
            }
        }
    }

    /// The sequence number that the next command will get. A save should hold it.
    pub fn next_sequence(&self) -> u64 {
        self.next_sequence
    }

    /// Restores [`next_sequence`](Self::next_sequence), which may be up to 2⁶³.
    pub fn set_next_sequence(&mut self, sequence: u64) -> Result<()> {
        if sequence > MAX_SEQUENCE {
            return Err(Error::limit(format!("sequence number {sequence} is above 2^63")));
        }
        self.next_sequence = sequence;
        Ok(())
    }
}

impl CommandSender {
    /// Queues a command without waiting. A full queue is a [`Limit`](crate::ErrorKind::Limit), and
    /// one that has been dropped is [`Stale`](crate::ErrorKind::Stale).
    ///
    /// A float in the payload must be within 10¹⁵ of 0.
    pub fn send(&self, command: Command) -> Result<()> {
        command.check()?;
        self.sender.try_send(command).map_err(|error| match error {
            TrySendError::Full(_) => {
                Error::limit(format!("the command queue is full: {} are waiting", self.capacity))
            }
            TrySendError::Disconnected(_) => Error::stale("the command queue has been dropped"),
        })
    }
}
