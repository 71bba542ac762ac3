import { Color, type Material, MeshLambertMaterial, Vector3 } from "three";

export const HAZE = new Color(0xcfe0ee);
export const NO_CUT = 1e9;

/** Shared by every material. `reach` is the middle `x, z` of the land that is shown, and its radius. */
export const uniforms = {
  reach: { value: new Vector3(0, 0, 1) },
  cut: { value: NO_CUT },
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
      `${varyings} uniform vec3 reach, haze; uniform float cut;\n` +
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
export const foliage = inWorld(
  new MeshLambertMaterial({ vertexColors: true, flatShading: true }),
  1000,
);
