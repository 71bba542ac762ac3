//! Begins and ends the hero's fights.

use wayworld::bridge::{Command, Source};
use wayworld::character::{CharacterChange, CharacterEvent, CharacterId, CharacterSettings};
use wayworld::character::{Refusal, action};
use wayworld::world::Event;
use wayworld::{Result, World};

/// A fight ends this many ticks after the hero's last attack.
const FIGHT_TICKS: u32 = 80;

/// A character counts as fighting while it has a target. So the hero and its foe target each other
/// only from the hero's first attack until `FIGHT_TICKS` after its last.
pub(super) struct Fight {
    hero: CharacterId,
    foe: CharacterId,
    ticks_left: u32,
}

impl Fight {
    /// Starts with no fight in progress.
    pub(super) fn new(world: &mut World, hero: CharacterId, foe: CharacterId) -> Result<Self> {
        // Turn the idle alert off, since the hero stands still while the user looks at the level.
        let settings = CharacterSettings::default().with_idle_ticks(u32::MAX);
        world.change_characters(CharacterChange::SetSettings(settings))?;
        let fight = Self { hero, foe, ticks_left: 0 };
        fight.set_targets(world).map(|()| fight)
    }

    pub(super) fn prepare(&mut self, world: &mut World) -> Result<()> {
        let hero = world.characters().get(self.hero)?;
        let (mut has_struck, mut wants_to_strike) = (false, false);
        for event in world.events() {
            match event {
                Event::Character(CharacterEvent::Attacked { attacker, .. }) => {
                    has_struck |= *attacker == self.hero;
                }
                Event::Character(CharacterEvent::Refused { reason: Refusal::NoTarget, .. }) => {
                    wants_to_strike = true;
                }
                _ => {}
            }
        }
        self.ticks_left = match has_struck || wants_to_strike || hero.is_automated() {
            true => FIGHT_TICKS,
            false => self.ticks_left.saturating_sub(1),
        };
        if hero.target().is_some() != (self.ticks_left > 0) {
            self.set_targets(world)?;
            if wants_to_strike {
                world.sender(Source::Ui).send(Command::new(action::MANUAL_ATTACK))?;
            }
        }
        Ok(())
    }

    fn set_targets(&self, world: &mut World) -> Result<()> {
        for (fighter, target) in [(self.hero, self.foe), (self.foe, self.hero)] {
            let target = (self.ticks_left > 0).then_some(target);
            world.change_characters(CharacterChange::SetTarget(fighter, target))?;
        }
        Ok(())
    }
}
