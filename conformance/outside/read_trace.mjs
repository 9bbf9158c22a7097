// Reads a trace with the engine of Chrome's DevTools, and prints each thread's name with the names of its spans.
import console from "node:console";
import { readFileSync } from "node:fs";
import { argv } from "node:process";

import { polyfillDOMRect } from "@paulirish/trace_engine/analyze-trace.mjs";
import { Handlers, TraceModel } from "@paulirish/trace_engine/models/trace/trace.js";

polyfillDOMRect();
const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(argv[2], "utf8")).traceEvents);
for (const thread of Handlers.Threads.threadsInTrace(model.parsedTrace().data)) {
  const names = [...thread.tree.roots].map((node) => node.entry.name);
  console.log(`${thread.name}: ${[...new Set(names)].sort().join(", ")}`);
}
