declare module "gltf-validator" {
  type Issue = { severity: number; code: string; message: string; pointer?: string };
  const validator: {
    validateBytes(bytes: Uint8Array, options: { maxIssues: number }): Promise<{ issues: { messages: Issue[] } }>;
  };
  export default validator;
}
