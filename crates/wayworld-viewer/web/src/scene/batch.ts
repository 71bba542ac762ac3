import {
  type BufferGeometry,
  Color,
  Group,
  InstancedMesh,
  type Material,
  type Matrix4,
} from "three";

const WHITE = new Color();

/** Instances of one shape, which are listed anew whenever they change. */
export class Batch extends Group {
  private mesh: InstancedMesh;

  constructor(
    private readonly shape: BufferGeometry,
    private readonly surface: Material,
    private readonly hasShadows = false,
  ) {
    super();
    this.mesh = this.allocate(64);
  }

  /** Empties it, and makes room for `count`. */
  begin(count: number) {
    if (count > this.mesh.instanceMatrix.count) {
      this.mesh.removeFromParent().dispose();
      this.mesh = this.allocate(2 * count);
    }
    Object.assign(this.mesh, { count: 0, visible: false, boundingSphere: null });
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }

  put(matrix: Matrix4, color = WHITE) {
    this.mesh.setMatrixAt(this.mesh.count, matrix);
    this.mesh.setColorAt(this.mesh.count++, color);
    this.mesh.visible = true;
  }

  release() {
    this.removeFromParent();
    this.mesh.dispose();
    this.shape.dispose();
  }

  private allocate(capacity: number) {
    const mesh = new InstancedMesh(this.shape, this.surface, capacity);
    mesh.castShadow = mesh.receiveShadow = this.hasShadows;
    Object.assign(mesh, { count: 0, visible: false, frustumCulled: false });
    this.add(mesh);
    return mesh;
  }
}
