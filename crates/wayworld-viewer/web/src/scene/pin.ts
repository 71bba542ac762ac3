import { type Camera, ConeGeometry, Group, Mesh, MeshBasicMaterial, SphereGeometry } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

const NEEDLE = new ConeGeometry(0.5, 2, 12).rotateX(Math.PI).translate(0, 1, 0);
const SHAPES = {
  pin: mergeGeometries([NEEDLE, new SphereGeometry(0.7, 16, 10).translate(0, 2.3, 0)]),
  pointer: new ConeGeometry(0.8, 1.6, 4).rotateX(Math.PI).translate(0, 1.1, 0),
};

/** A marker that is drawn over everything, with a dark edge, and as large at any zoom. */
export class Pin extends Group {
  constructor(shape: keyof typeof SHAPES, color: number) {
    super();
    const [edge, fill] = [0x141b26, color].map((hex, order) => {
      const material = new MeshBasicMaterial({ color: hex, depthTest: false, transparent: true });
      return Object.assign(new Mesh(SHAPES[shape], material), { renderOrder: order });
    });
    edge.scale.set(1.25, 1.12, 1.25);
    edge.position.y = -0.18;
    this.add(edge, fill);
    Object.assign(this, { renderOrder: 20, visible: false });
  }

  update(camera: Camera) {
    this.scale.setScalar(0.009 * camera.position.distanceTo(this.position));
  }
}
