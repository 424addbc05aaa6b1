import { createRequire } from "node:module";
import type * as Core from "@tensorflow/tfjs-core";

// `import` would first scan each CommonJS bundle for its export names.
const require = createRequire(import.meta.url);

export const tf = require("@tensorflow/tfjs-core") as typeof Core;

// The core's Node bundle has no gradients. Loading the layers package registers them.
require("@tensorflow/tfjs-layers");
