import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = { target: "http://127.0.0.1:8000", ws: true };

export default defineConfig(({ command }) => ({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The API replaces this placeholder in every response (citewell_api/web.py).
  html: command === "build" ? { cspNonce: "CITEWELL_NONCE" } : {},
  build: {
    outDir: "../api/citewell_api/web_app",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1800, // Swagger UI, which only the API reference loads.
    license: { fileName: "licenses.md" },
  },
  server: { proxy: { "/api/": server, "/openapi.json": server, "/dagster": server } },
}));
