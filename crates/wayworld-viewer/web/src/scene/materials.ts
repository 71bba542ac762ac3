import {
  Color,
  DoubleSide,
  type Material,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";

export const HAZE = new Color(0xcfe0ee);
export const NO_CUT = 1e9;

/** Shared by every material. `reach` is the middle `x, z` of the land that is shown, and its radius. */
export const uniforms = {
  reach: { value: new Vector3(0, 0, 1) },
  cut: { value: NO_CUT },
  hidesCeilings: { value: false },
  /** The distance between the faint lines that give a level its scale, or 0 for none. */
  gridStep: { value: 0 },
  haze: { value: HAZE.clone().convertLinearToSRGB() },
};

/** Gives each voxel a shade of its own, darkens the foot of walls, and hatches what the cut passes through. */
const VOXELS = /* glsl */ `
  vec3 voxel = floor(vPlace - vFacing * 0.5);
  vec3 seed = fract(voxel * 0.1031);
  seed += dot(seed, seed.zyx + 31.32);
  float detail = 1.0 - smoothstep(0.25, 0.9, length(fwidth(vPlace)));
  diffuseColor.rgb *= 1.0 + (fract((seed.x + seed.y) * seed.z) - 0.5) * 0.11 * detail;
  if (abs(vFacing.y) < 0.5) diffuseColor.rgb *= 1.0 - 0.14 * detail * (1.0 - fract(vPlace.y));
  if (vFacing.y > 0.5 && vPlace.y > cut - 0.01) {
    float stripe = smoothstep(0.3, 0.36, abs(fract((vPlace.x + vPlace.z) * 0.5) - 0.5));
    diffuseColor.rgb = mix(diffuseColor.rgb, vec3(0.05, 0.055, 0.07), 0.86) * (1.0 + 0.45 * stripe * detail);
  }`;

/** The back of a triangle whose normal points down by more than this is the top of a ceiling. */
export const CEILING_SLANT = 0.25;

/** Sees through ceilings from above, shades walls, and rules floors. */
const TRIANGLES = /* glsl */ `
  vec3 facing = normalize(cross(dFdx(vPlace), dFdy(vPlace)));
  vec2 ruled = vPlace.xz / max(gridStep, 1e-3), blur = fwidth(ruled);
  if (hidesCeilings && !gl_FrontFacing && facing.y > ${CEILING_SLANT}) discard;
  vec2 line = 1.0 - smoothstep(vec2(0.0), 1.2 * blur, abs(fract(ruled + 0.5) - 0.5));
  float shown = step(1e-3, gridStep) * step(0.5, facing.y) * (1.0 - smoothstep(0.08, 0.3, max(blur.x, blur.y)));
  diffuseColor.rgb *= 1.0 - 0.22 * shown * max(line.x, line.y);
  diffuseColor.rgb *= mix(vec3(0.72, 0.7, 0.74), vec3(0.86), smoothstep(0.3, 0.8, abs(facing.y)));`;

/** Tints steep ground, and draws its contours. */
const HILLS = /* glsl */ `
  float level = vPlace.y / 8.0, blur = fwidth(level);
  float line = 1.0 - smoothstep(0.0, 1.2 * blur + 1e-6, abs(fract(level + 0.5) - 0.5));
  diffuseColor.rgb *= 1.0 - 0.2 * line * step(1e-4, blur) * (1.0 - smoothstep(0.15, 0.4, blur));
  diffuseColor.rgb *= mix(vec3(0.55, 0.46, 0.42), vec3(0.72, 0.8, 0.62), smoothstep(0.55, 0.95, vFacing.y));`;

/** Lets a tile's own colour show through the clear parts of its picture. */
const PICTURES = /* glsl */ `
  vec4 picture = texture2D(map, vMapUv);
  diffuseColor = vec4(0.8 * mix(vColor.rgb, picture.rgb, picture.a), 1.0);`;

/** Makes a material fade out at the edge of the land, and vanish more than `headroom` above the cut. */
export function inWorld<M extends Material>(material: M, headroom: number, surface = ""): M {
  material.customProgramCacheKey = () => `${headroom}${surface}`;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    const varyings = "varying vec3 vPlace, vFacing;\n";
    shader.vertexShader =
      varyings +
      shader.vertexShader.replace(
        "#include <project_vertex>",
        `$& \n vPlace = (mvPosition.xyz - viewMatrix[3].xyz) * mat3(viewMatrix);
       vFacing = ${surface ? "normal" : "vec3(0.0)"};`,
      );
    shader.fragmentShader =
      `${varyings} uniform vec3 reach, haze; uniform float cut, gridStep; uniform bool hidesCeilings;\n` +
      shader.fragmentShader
        .replace(
          "#include <color_fragment>",
          `$& \n if (vPlace.y > cut + ${headroom.toFixed(2)}) discard; ${surface}`,
        )
        .replace(
          "#include <fog_fragment>",
          "gl_FragColor.rgb = mix(gl_FragColor.rgb, haze, smoothstep(0.72, 1.0, distance(vPlace.xz, reach.xy) / reach.z));",
        );
  };
  return material;
}

const FADED = "diffuseColor.rgb = mix(diffuseColor.rgb, vec3(0.2, 0.17, 0.3), 0.88);";

export const ground = inWorld(new MeshLambertMaterial({ vertexColors: true }), 0.05, VOXELS);
export const culledGround = inWorld(new MeshLambertMaterial({ vertexColors: true }), 0.05, FADED);
export const glass = inWorld(
  new MeshLambertMaterial({ vertexColors: true, transparent: true, opacity: 0.8 }),
  0.05,
);

const twoSided = { vertexColors: true, side: DoubleSide };
const flat = { ...twoSided, flatShading: true };
/** By the names in `src/level/block.rs`. */
export const blockMaterials = {
  solid: inWorld(new MeshLambertMaterial(flat), 0.05, TRIANGLES),
  water: inWorld(new MeshLambertMaterial({ ...flat, transparent: true, opacity: 0.8 }), 0.05),
  pictured: inWorld(new MeshLambertMaterial(flat), 0.05, PICTURES),
  ground: inWorld(new MeshLambertMaterial(twoSided), 0.05, HILLS),
};

/** Paint on the ground, which is pulled towards the camera so that it doesn't flicker. */
export const paint = (opacity: number, headroom = 0.02) =>
  inWorld(
    new MeshBasicMaterial({
      transparent: true,
      opacity,
      depthWrite: false,
      polygonOffset: true,
      polygonOffsetFactor: -2,
      polygonOffsetUnits: -2,
    }),
    headroom,
  );

/** From an sRGB byte to a linear 16-bit channel. */
export const LINEAR = Uint16Array.from({ length: 256 }, (_, v) => new Color(v).b * 65535);

export const foliage = inWorld(
  new MeshLambertMaterial({ vertexColors: true, flatShading: true }),
  1000,
);
