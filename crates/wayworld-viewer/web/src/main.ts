import { App } from "./app";
import { report } from "./connection";
import "./style.css";

try {
  new App().animate(performance.now());
} catch (error) {
  report(`The viewer can't start. It needs WebGL 2. ${String(error)}`);
}
