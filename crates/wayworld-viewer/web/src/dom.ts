/** The page's element with this id. */
export function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

export const box = (id: string) => element(id, HTMLElement);
export const button = (id: string) => element(id, HTMLButtonElement);
export const input = (id: string) => element(id, HTMLInputElement);

/** A new element. Strings become text, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  ...children: (Node | string)[]
) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function setText(target: HTMLElement, text: string) {
  if (target.textContent !== text) target.textContent = text;
}

export const isPressed = (id: string) => button(id).ariaPressed === "true";

export function setPressed(id: string, pressed: boolean) {
  button(id).ariaPressed = String(pressed);
}

/** A number field's value, as a whole number within its limits. */
export function wholeValue(id: string) {
  const field = input(id);
  return Math.min(Math.max(Math.round(field.valueAsNumber) || 0, +field.min), +field.max);
}

/** Calls `act` for keys that are not being typed into a field, or part of a shortcut. */
export function onKey(act: (event: KeyboardEvent) => void) {
  addEventListener("keydown", (event) => {
    if (!typedField() && !event.ctrlKey && !event.metaKey && !event.altKey) act(event);
  });
}

const typedField = () => document.querySelector<HTMLElement>("[type=number]:focus, select:focus");

/** Gives the keys back to the scene as soon as the user is done with a field. */
export function releaseFields(scene: HTMLElement) {
  const release = () => typedField()?.blur();
  scene.addEventListener("pointermove", release);
  scene.addEventListener("pointerdown", release);
  const endsTyping = /^(Enter|Escape|[a-z.])$/i;
  const check = (event: KeyboardEvent) => {
    if (!typedField() || !endsTyping.test(event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    release();
  };
  addEventListener("keydown", check, { capture: true });
}

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Calls `act` at once, and then at most once in `millis`, always with the latest value. */
export function throttled<T>(millis: number, act: (value: T) => void) {
  let [isResting, waiting] = [false, [] as T[]];
  const call = (value: T) => {
    if (isResting) {
      waiting = [value];
      return;
    }
    isResting = true;
    act(value);
    setTimeout(() => {
      isResting = false;
      waiting.splice(0).forEach(call);
    }, millis);
  };
  return call;
}

/** Shows a message for a few seconds. */
export function notify(text: string) {
  const list = box("notices");
  const note = make("p", sentence(text));
  if (list.lastChild?.textContent === note.textContent) return;
  if (list.childElementCount > 3) list.firstChild?.remove();
  list.append(note);
  setTimeout(() => note.remove(), 5000);
}

/** A labelled bar with a figure beside it. */
export class Bar {
  private readonly fill = make("i");
  private readonly meter = make("div", this.fill);
  private readonly figure = make("output");
  private readonly row = make("div");

  constructor(parent: HTMLElement, label: string, color = "") {
    const { row } = this;
    row.append(make("span", label), this.meter, this.figure);
    row.className = "bar";
    this.meter.role = "meter";
    this.meter.ariaLabel = label;
    this.fill.style.background = color;
    parent.append(row);
  }

  set(value: number, max: number, text = `${value}/${max}`) {
    this.row.hidden = max === 0;
    this.meter.ariaValueNow = String(value);
    this.meter.ariaValueMax = String(max);
    this.fill.style.width = `${max > 0 ? (100 * value) / max : 0}%`;
    setText(this.figure, text);
  }
}
