import { createGoogleGenerativeAI, type GoogleGenerativeAIProviderSettings } from "@ai-sdk/google";
import { type LanguageModel, wrapLanguageModel } from "ai";

interface Body {
  tools?: { functionDeclarations: { name: string; parametersJsonSchema?: unknown }[] }[];
}

/**
 * Google's client turns a tool's schema into a subset of OpenAPI, in which a map is an object that
 * can have no fields. Gemini takes JSON Schema too, so each schema is carried past the client.
 */
export function openGemini(
  model: string,
  settings: GoogleGenerativeAIProviderSettings,
): LanguageModel {
  const schemas = new Map<string, unknown>();
  const withSchemas: typeof fetch = (url, init) => {
    const body: Body = JSON.parse(String(init?.body));
    for (const declaration of body.tools?.flatMap((one) => one.functionDeclarations) ?? [])
      declaration.parametersJsonSchema = schemas.get(declaration.name);
    return fetch(url, { ...init, body: JSON.stringify(body) });
  };
  return wrapLanguageModel({
    model: createGoogleGenerativeAI({ ...settings, fetch: withSchemas })(`models/${model}`),
    middleware: {
      specificationVersion: "v3",
      async transformParams({ params }) {
        const tools = params.tools?.map((tool) => {
          if (tool.type !== "function") return tool;
          schemas.set(tool.name, tool.inputSchema);
          return { ...tool, inputSchema: { type: "object" as const, properties: {} } };
        });
        return { ...params, tools };
      },
    },
  });
}
