//! `slots`.

use serde_json::json;
use wayworld::bridge::Schema;

use crate::Desk;

#[test]
fn both_namespaces_are_listed_in_text_and_in_json() {
    let desk = Desk::new();
    let slots = desk.json("slots", 0)["slots"].take();
    let attack =
        json!({ "id": 272, "path": "character.control.can_manual_attack", "type": "bool" });
    assert_eq!(slots[16], attack);
    assert_eq!(slots[19], json!({ "id": 512, "path": "world.tick", "type": "int" }));

    let schema: Schema = serde_json::from_value(slots).unwrap();
    assert!(schema.slots().iter().map(|slot| slot.id()).eq((256..=274).chain(512..=526)));
    let [text, _] = desk.run("slots", 0);
    assert_eq!(text.lines().count(), schema.slots().len());
    assert!(text.contains("260  int   character.control.player_health_current\n"), "{text}");
    assert!(desk.run("slots --help", 0)[0].contains("Examples:\n  wayworld slots"));
}
