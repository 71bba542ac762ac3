import { Bar, box, button, input, setText } from "../dom";
import { ACTIONS, type AskWhy, type Hero, type Send } from "../protocol";
import type { Slots } from "../slots";

const OWNERS = ["run by the AI", "run by you", "run by a script"];
const SEVERITIES = ["Low", "Medium", "High", "Critical"];
const ALERTS = [
  "idle",
  "low health",
  "critical health",
  "long fight",
  "boss fight",
  "out of stamina or mana",
];
const REASONS = [
  "Ready",
  "Cooling down",
  "Too little stamina",
  "Too little mana",
  "Can't attack now",
];

/** The controlled character. Its vitals are the bridge's slots, and it acts only by commands. */
export class CharacterPanel {
  private readonly bars = [
    ["Health", "#4fc48a", "player_health_current", "player_health_max"],
    ["Stamina", "#f0cf4a", "stamina_current", "stamina_max"],
    ["Mana", "#5cb3ff", "mana_current", "mana_max"],
    ["Cooldown", "#c79bff", "cooldown_ticks_remaining", "cooldown_ticks_total"],
    ["Target", "#e5685c", "enemy_health_current", "enemy_health_max"],
  ].map(([label, color, value, max]) => ({ bar: new Bar(box("bars"), label, color), value, max }));

  private hero: Hero | null = null;

  constructor(send: Send, askWhy: AskWhy) {
    button("hero-why").onclick = () => {
      if (this.hero?.unreached) askWhy(this.hero.unreached, this.hero.agent);
    };
    button("attack").onclick = () => send({ type: "command", command: { action: ACTIONS.attack } });
    input("automation").onclick = (event) => {
      // The switch moves when the slot does.
      event.preventDefault();
      send({ type: "command", command: { action: ACTIONS.automation } });
    };
  }

  setHero(hero: Hero | null) {
    this.hero = hero;
    setText(box("hero-status"), hero?.status ?? "");
    button("hero-why").hidden = !hero?.unreached;
  }

  show(slots: Slots) {
    // The game may give it a target when it is told to attack.
    const lacksTarget = this.hero?.lacksTarget ?? false;
    const slot = (name: string) => slots.get(`character.control.${name}`);
    box("character").hidden = !slot("visible");
    for (const { bar, value, max } of this.bars) bar.set(slot(value), slot(max));
    setText(box("owner"), OWNERS[slot("controller_owner")]);
    setText(box("readiness"), lacksTarget ? "Not fighting" : REASONS[slot("block_reason_code")]);
    input("automation").checked = !!slot("automation_enabled");
    button("attack").disabled = !slot("can_manual_attack") && !lacksTarget;

    const alerts = ALERTS.filter((_, bit) => (slot("escalation_flags") >> bit) & 1);
    const [banner, severity] = [box("banner"), slot("escalation_severity")];
    banner.hidden = alerts.length === 0;
    banner.dataset.severity = String(severity);
    setText(banner, `${SEVERITIES[severity]} alert: ${alerts.join(", ")}`);
  }
}
