//! A small game that runs the phases in order.

use wayworld::bridge::*;
use wayworld::character::*;

pub(crate) struct Game {
    pub characters: Characters,
    pub hero: CharacterId,
    pub foe: CharacterId,
    pub bridge: Bridge,
    pub hud: Reader,
    pub queue: CommandQueue,
    /// Those of the last tick.
    pub events: Vec<CharacterEvent>,
    figures: WorldFigures,
    slots: (CharacterSlots, WorldSlots),
    commands: Vec<Stamped>,
}

pub(crate) fn with_health(current: u32, max: u32) -> Character {
    Character::default().with_vital(Vital::Health, Pool::full(max).with_current(current))
}

impl Game {
    /// The hero is controlled, and its target is a foe with 70 of 80 health.
    pub(crate) fn new(hero: Character) -> Self {
        let mut characters = Characters::default();
        let foe = characters.spawn(with_health(70, 80)).unwrap();
        let hero = characters.spawn(hero.with_target(foe)).unwrap();
        characters.apply(&CharacterChange::SetControlled(Some(hero))).unwrap();
        let schema = Schema::build([CharacterSlots::provider(), WorldSlots::provider()]).unwrap();
        let slots = (CharacterSlots::new(&schema).unwrap(), WorldSlots::new(&schema).unwrap());
        let mut bridge = Bridge::new(schema);
        let (hud, queue, figures) = (bridge.reader(), Default::default(), Default::default());
        let (events, commands) = (Vec::new(), Vec::new());
        Self { characters, hero, foe, bridge, hud, queue, events, figures, slots, commands }
    }

    pub(crate) fn tick(&mut self) {
        let Self { characters, bridge, events, commands, figures, .. } = self;
        figures.tick += 1;
        events.clear();
        self.queue.drain(figures.tick, commands);
        commands.drain(..).for_each(|command| characters.obey(&command, events));
        characters.act(events);
        characters.escalate(events);
        self.slots.0.write(characters, characters.controlled(), bridge).unwrap();
        self.slots.1.write(figures, bridge).unwrap();
        bridge.publish(figures.tick);
        self.hud.update();
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());
    }

    pub(crate) fn change(&mut self, change: CharacterChange) {
        self.characters.apply(&change).unwrap();
    }

    /// Sends a command and runs a tick. Gives the reason if it was refused.
    pub(crate) fn order_from(&mut self, source: Source, command: Command) -> Option<Refusal> {
        self.queue.sender(source).send(command).unwrap();
        self.tick();
        match self.events[0] {
            CharacterEvent::Refused { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub(crate) fn order(&mut self, command: Command) -> Option<Refusal> {
        self.order_from(Source::Ui, command)
    }

    /// The published value of a character slot, with true as 1.
    pub(crate) fn shown(&self, name: &str) -> i64 {
        let slot = self.hud.schema().find(&format!("character.control.{name}")).unwrap();
        match self.hud.value(slot.id()).unwrap() {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value,
            other => panic!("{name} is {other:?}"),
        }
    }
}
