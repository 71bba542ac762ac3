import { Group, Vector3 } from "three";
import { box, button, make, sentence, setText } from "../dom";
import type { AskWhy, SelectedAgent, Send } from "../protocol";
import type { Picked } from "../scene/agents";
import { Stroke } from "../scene/lines";
import { Pin } from "../scene/pin";

/** The agent or occupant that was last clicked: its order, what it waits for, and its path. */
export class Inspector extends Group {
  readonly pins = { feet: new Pin("pointer", 0x2fe6c4), goal: new Pin("pin", 0x2fe6c4) };
  private readonly path = new Stroke(0x00b894, 3, 0);
  /** The index of the agent that has been asked for. */
  private wanted: number | null = null;
  private agent: SelectedAgent | null = null;
  private height = 2;

  constructor(
    private readonly send: Send,
    askWhy: AskWhy,
  ) {
    super();
    this.add(this.path, ...Object.values(this.pins));
    button("agent-close").onclick = () => this.select(null);
    button("agent-why").onclick = () => {
      if (this.agent?.goal) askWhy([this.agent.path[0], this.agent.goal], this.agent.index);
    };
  }

  /** `height` is that of a body. Another world may have other agents. */
  greet(height: number, keepsAgents: boolean) {
    this.height = height;
    if (keepsAgents) this.send({ type: "select", agent: this.wanted });
    else this.select(null);
  }

  select(picked: Picked | null) {
    this.wanted = picked && "agent" in picked ? picked.agent : null;
    this.send({ type: "select", agent: this.wanted });
    if (this.wanted !== null) return;
    this.draw(null);
    if (picked && "occupant" in picked) {
      const kind = picked.occupant.isStatic ? "A fixed occupant" : "An occupant";
      this.describe(sentence(picked.occupant.name), { Is: `${kind} of the game's own` });
      this.mark(picked.feet);
    }
  }

  show(agent: SelectedAgent | null) {
    if (this.wanted !== null && (agent?.index ?? this.wanted) === this.wanted) this.draw(agent);
  }

  private draw(agent: SelectedAgent | null) {
    this.agent = agent;
    box("agent").hidden = !agent;
    button("agent-why").hidden = !agent?.isStuck || !agent.goal;
    this.path.set(agent?.path.flat() ?? []);
    this.pins.goal.visible = !!agent?.goal;
    this.pins.goal.position.fromArray(agent?.goal ?? [0, 0, 0]);
    this.mark(agent && new Vector3(...agent.path[0]));
    if (!agent) return;
    const { index, order, status, speed, position, body } = agent;
    const facts = { Order: order, Status: status, Speed: speed, At: position, Body: body };
    this.describe(`Agent ${index}`, facts);
  }

  private mark(feet: Vector3 | null) {
    this.pins.feet.visible = feet !== null;
    if (feet) this.pins.feet.position.copy(feet).y += this.height;
  }

  private describe(name: string, facts: Record<string, string>) {
    box("agent").hidden = false;
    setText(box("agent-name"), name);
    const rows = Object.entries(facts).flatMap(([term, it]) => [make("dt", term), make("dd", it)]);
    box("agent-facts").replaceChildren(...rows);
  }
}
