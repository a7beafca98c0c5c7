import { config } from "zod";

// Or zod would try `new Function`, which the page's policy forbids. It must come before any schema.
config({ jitless: true });
