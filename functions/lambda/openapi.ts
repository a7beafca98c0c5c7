// The build puts this in place of the code that makes the OpenAPI document, and the document beside it.
import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";

export function openApiDocument(): object {
  const packed = readFileSync(new URL("openapi.json.br", import.meta.url));
  return JSON.parse(brotliDecompressSync(packed).toString());
}
