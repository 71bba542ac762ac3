//! Providers, their checks, and handles.

use serde_json::json;
use wayworld::ErrorKind::{Invalid, Limit, Stale};
use wayworld::bridge::SlotType::{Bool, Int};
use wayworld::bridge::*;
use wayworld::character::CharacterSlots;

use crate::{TYPES, assert_refused, schema_of};

fn quest() -> Provider {
    Provider::new("game.quest", FIRST_GAME_SLOT).with_slot(1024, "stage", Int)
}

#[test]
fn a_game_adds_its_slots_to_ours_in_any_order() {
    let mut providers = [quest(), WorldSlots::provider(), CharacterSlots::provider()];
    let schema = Schema::build(providers.clone()).unwrap();
    providers.reverse();
    assert_eq!(Schema::build(providers).unwrap(), schema);
    let stage = schema.find("game.quest.stage").unwrap();
    assert_eq!((stage.id(), stage.namespace(), stage.slot_type()), (1024, "game.quest", Int));
    assert_eq!(schema.slot::<i64>("game.quest.stage").unwrap().id(), 1024);
    assert_refused(schema.slot::<f64>("game.quest.stage"), Invalid, "has type int, not float");
    assert_refused(schema.slot::<i64>("game.quest"), Invalid, "no slot game.quest");
}

#[test]
fn building_names_what_is_wrong() {
    let other = |first| Provider::new("other", first);
    for (provider, kind, words) in [
        (other(1024), Invalid, "game.quest and other both claim block 1024"),
        (other(768).with_blocks(3), Invalid, "other and game.quest both claim block 1024"),
        (other(5), Invalid, "not a multiple of 256"),
        (other(65_536), Limit, "largest id"),
        (other(0).with_blocks(u32::MAX), Limit, "largest id"),
        (other(0).with_slot(256, "a", Int), Invalid, "other.a: id 256 is outside"),
        (other(0).with_slot(1, "a", Int).with_slot(1, "b", Int), Invalid, "both have id 1"),
        (other(0).with_slot(1, "a", Int).with_slot(2, "a", Bool), Invalid, "are both other.a"),
        (other(0).with_slot(1, "a.b", Int), Invalid, "dots"),
        (other(0).with_slot(1, "", Int), Invalid, "\"other.\" is not words"),
        (other(0).with_slot(1, "<b>", Int), Invalid, "is not words"),
        (other(0).with_slot(1, "a".repeat(250), Int), Limit, "longer than 255"),
        (CharacterSlots::provider_in("other", u32::MAX - 255), Limit, "largest id"),
    ] {
        assert_refused(Schema::build([quest(), provider]), kind, words);
    }
}

#[test]
fn a_stored_schema_may_only_be_added_to() {
    let stored = serde_json::to_value(Schema::build([quest()]).unwrap()).unwrap();
    assert_eq!(stored, json!([{ "id": 1024, "path": "game.quest.stage", "type": "int" }]));
    assert!(serde_json::from_value::<Schema>(json!([stored[0], stored[0]])).is_err());
    let earlier: Schema = serde_json::from_value(stored).unwrap();
    let check = |provider| Schema::build([provider]).unwrap().check_extends(&earlier);
    assert_eq!(check(quest().with_slot(1025, "done", Bool)), Ok(()));
    for (id, name, kind, words) in [
        (1025, "stage", Int, "is now gone"),
        (1024, "step", Int, "is now game.quest.step (int)"),
        (1024, "stage", Bool, "is now game.quest.stage (bool)"),
    ] {
        let provider = Provider::new("game.quest", 1024).with_slot(id, name, kind);
        assert_refused(check(provider), Invalid, words);
    }
}

#[test]
fn bad_writes_are_refused_and_change_nothing() {
    let schema = schema_of(5, &TYPES);
    let (float, vector) = (schema.slot("test.s2").unwrap(), schema.slot("test.s3").unwrap());
    let foreign = schema_of(5, &[Int]).slot::<i64>("test.s4").unwrap();
    let mut bridge = Bridge::new(schema);
    let mut reader = bridge.reader();
    reader.update();
    assert_refused(bridge.set(float, f64::NAN), Invalid, "test.s2: a number is not finite");
    assert_refused(bridge.set(vector, [1.0, 2.0, f64::INFINITY]), Invalid, "not finite");
    assert_refused(bridge.set(foreign, 1), Stale, "another schema");
    assert_refused(bridge.set_value(0, Value::Int(1)), Invalid, "has type bool, not int");
    assert_refused(bridge.set_value(5, Value::Int(1)), Invalid, "no slot 5");
    assert_refused(reader.get(foreign), Stale, "another schema");
    bridge.publish(1);
    assert!(reader.update() && reader.changes().next().is_none());
}

#[test]
fn a_long_text_is_refused_or_cut_between_characters() {
    assert_eq!(Text::new(&"x".repeat(31)).unwrap().as_str(), "x".repeat(31));
    assert_refused(Text::new(&"x".repeat(32)), Limit, "32 bytes");
    assert_eq!(Text::truncated(&"木".repeat(20)).as_str(), "木".repeat(10));
    assert!(serde_json::from_value::<Text>(json!("x".repeat(32))).is_err());
}

#[test]
fn the_smallest_and_largest_schemas_work() {
    for count in [0, 1, 65_536] {
        let mut bridge = Bridge::new(schema_of(count, &[Int]));
        let (mut reader, mut replica, mut bytes) = (bridge.reader(), Replica::default(), vec![]);
        (0..count).for_each(|id| bridge.set_value(id, Value::Int(id.into())).unwrap());
        bridge.publish(1);
        reader.update();
        assert_eq!(reader.write_delta(0, &mut bytes), count as usize);
        assert_eq!(replica.apply(&bytes), Ok(true));
        assert!((0..count).all(|id| replica.value(id) == Ok(Value::Int(id.into()))));
    }
}

#[test]
fn each_world_figure_has_the_slot_of_its_name() {
    let schema = Schema::build([WorldSlots::provider()]).unwrap();
    let (slots, mut bridge) = (WorldSlots::new(&schema).unwrap(), Bridge::new(schema));
    let mut figures = WorldFigures::default();
    (figures.tick, figures.agents_stuck, figures.props) = (7, 3, u64::MAX);
    slots.write(&figures, &mut bridge).unwrap();
    bridge.publish(7);
    let reader = bridge.reader();
    let written = reader.changes().filter(|(_, value)| *value != Value::Int(0));
    assert!(written.map(|(slot, value)| (slot.id(), slot.path(), value)).eq([
        (512, "world.tick", Value::Int(7)),
        (519, "world.agents_stuck", Value::Int(3)),
        (526, "world.props", Value::Int(i64::MAX)),
    ]));
}
