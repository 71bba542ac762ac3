import { defineConfig } from "vite";

// The server carries exactly these files, so their names are fixed.
export default defineConfig({
  base: "./",
  build: {
    chunkSizeWarningLimit: 1024,
    modulePreload: false,
    rolldownOptions: {
      output: {
        entryFileNames: "viewer.js",
        assetFileNames: "viewer.[ext]",
        comments: { legal: true },
      },
    },
  },
});
