//! Alerts and their severity.

use wayworld::bridge::Command;
use wayworld::character::Alert::*;
use wayworld::character::CharacterChange::*;
use wayworld::character::*;

use crate::Dice;
use crate::game::{Game, with_health};

fn alerts(game: &Game) -> Escalation {
    game.characters.get(game.hero).unwrap().escalation()
}

#[test]
fn health_is_low_at_a_quarter_and_critical_at_a_tenth() {
    for (current, max, flags, severity) in [
        (26, 100, 0, None),
        (25, 100, 2, Some(Severity::High)),
        (11, 100, 2, Some(Severity::High)),
        (10, 100, 6, Some(Severity::Critical)),
        (0, 100, 6, Some(Severity::Critical)),
        (101, 1000, 2, Some(Severity::High)),
        (0, 0, 0, None),
        (u32::MAX, u32::MAX, 0, None),
        (u32::MAX / 10, u32::MAX, 6, Some(Severity::Critical)),
        (u32::MAX / 10 + 1, u32::MAX, 2, Some(Severity::High)),
    ] {
        let mut game = Game::new(with_health(current, max));
        game.tick();
        assert_eq!((alerts(&game).flags(), alerts(&game).severity()), (flags, severity));
        assert_eq!(game.shown("escalation_severity"), severity.map_or(0, |it| it as i64));
    }
}

#[test]
fn severity_is_the_highest_of_the_raised_alerts() {
    use Severity::{Critical, High, Low, Medium};
    let all = [Idle, LowHealth, CriticalHealth, LongCombat, Boss, ResourceDepleted];
    let random =
        Dice::seeds(8).map(|mut dice| Some(all.map(|_| dice.pick(&[Low, Medium, High, Critical]))));
    for (custom, wanted) in random.chain([None]).flat_map(|it| (0..64).map(move |bits| (it, bits)))
    {
        let wants = |alert: Alert| wanted & alert as u32 != 0;
        let mut settings = CharacterSettings::default()
            .with_idle_ticks(if wants(Idle) { 1 } else { 2 })
            .with_long_combat_ticks(if wants(LongCombat) { 0 } else { 1 })
            .with_low_health_percent(if wants(LowHealth) { 50 } else { 49 })
            .with_critical_health_percent(if wants(CriticalHealth) { 50 } else { 49 });
        for (alert, severity) in all.into_iter().zip(custom.into_iter().flatten()) {
            settings = settings.with_severity(alert, severity);
        }
        let pool = Pool::full(5).with_current((!wants(ResourceDepleted)).into());
        let vital = if wants(Idle) { Vital::Stamina } else { Vital::Mana };
        let mut game = Game::new(with_health(50, 100).with_vital(vital, pool));
        game.change(SetSettings(settings));
        game.change(SetBoss(game.foe, wants(Boss)));
        game.tick();

        let flags = wanted | if wants(CriticalHealth) { LowHealth as u32 } else { 0 };
        let severities = custom.unwrap_or([Low, High, Critical, Medium, High, Medium]);
        let highest = (0..6).filter(|bit| flags >> bit & 1 == 1).map(|bit| severities[bit]).max();
        assert_eq!(
            (game.shown("escalation_flags"), alerts(&game).severity()),
            (flags.into(), highest)
        );
    }
}

#[test]
fn idleness_starts_at_600_ticks_and_long_combat_after_3600() {
    let mut game = Game::new(Character::default());
    let flags_after = |game: &mut Game, ticks| {
        game.run(ticks);
        game.shown("escalation_flags")
    };
    assert_eq!([599, 1].map(|ticks| flags_after(&mut game, ticks)), [0, 1]);
    game.order(Command::new(action::MANUAL_ATTACK));
    assert_eq!([0, 599, 1, 2399, 1].map(|ticks| flags_after(&mut game, ticks)), [0, 0, 1, 1, 9]);
    game.change(NoteAction(game.hero));
    assert_eq!(flags_after(&mut game, 1), 8);
    game.change(Despawn(game.foe));
    assert_eq!(flags_after(&mut game, 1), 0);
}

#[test]
fn a_blow_escalates_any_character_in_the_tick_that_it_lands() {
    let mut game = Game::new(Character::default().with_attack(Attack::default().with_damage(65)));
    game.change(SetBoss(game.foe, true));
    game.order(Command::new(action::MANUAL_ATTACK));
    let escalated = |game: &Game| {
        Vec::from_iter(game.events.iter().filter_map(|event| match event {
            CharacterEvent::Escalated { character, escalation, .. } => {
                Some((*character, escalation.flags()))
            }
            _ => None,
        }))
    };
    assert_eq!(escalated(&game), [(game.foe, 6), (game.hero, 16)]);
    assert!(alerts(&game).has(Boss) && !alerts(&game).has(Idle));
    game.change(AddVital(game.foe, Vital::Health, i64::MIN));
    game.tick();
    assert_eq!(escalated(&game), [(game.hero, 0)]);
}
