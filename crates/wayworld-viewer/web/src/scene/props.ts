import { Color, Group, Matrix4, Quaternion, type Raycaster, Vector3 } from "three";
import type { PropKind } from "../protocol";
import { Batch } from "./batch";
import { foliage } from "./materials";
import { standIn } from "./standIns";
import type { Terrain } from "./terrain";

const ROW = 11;

/** The props of the terrain's chunks, in one instanced batch for each kind. */
export class Props extends Group {
  private kinds: { name: string; batch: Batch; ids: string[] }[] = [];
  private edition = -1;

  learn(kind: PropKind) {
    const batch = new Batch(standIn(kind), foliage, true);
    this.kinds.push({ name: kind.name, batch, ids: [] });
    this.add(batch);
  }

  reset() {
    for (const { batch } of this.kinds.splice(0)) batch.release();
  }

  update(terrain: Terrain) {
    if (this.edition === terrain.edition) return;
    this.edition = terrain.edition;
    const chunks = [...terrain.chunks.values()].filter((held) => !held.isCulled);
    for (const kind of this.kinds) kind.ids = [];
    for (const { props, ids } of chunks)
      ids.forEach((id, i) => this.kinds[props[i * ROW]].ids.push(id));
    for (const { batch, ids } of this.kinds) batch.begin(ids.length);
    const [matrix, position, rotation, scale] = [
      new Matrix4(),
      new Vector3(),
      new Quaternion(),
      new Vector3(),
    ];
    const shade = new Color();
    for (const { props } of chunks) {
      for (let at = 0; at < props.length; at += ROW) {
        matrix.compose(
          position.fromArray(props, at + 1),
          rotation.fromArray(props, at + 4),
          scale.fromArray(props, at + 8),
        );
        shade.setScalar(1 + 0.14 * Math.sin(position.x * 12.9 + position.z * 78.2));
        this.kinds[props[at]].batch.put(matrix, shade);
      }
    }
  }

  pick(ray: Raycaster) {
    const hit = ray.intersectObject(this).at(0);
    const kind = this.kinds.find(({ batch }) => batch === hit?.object.parent);
    return (
      hit && kind && { distance: hit.distance, name: kind.name, id: kind.ids[hit.instanceId ?? 0] }
    );
  }
}
