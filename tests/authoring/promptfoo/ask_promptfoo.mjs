// Fills in the verdicts of verdicts.json from promptfoo itself: + where the test passes, - where it fails.
// From a folder where promptfoo is installed:  node --input-type=module - PATH/verdicts.json < ask_promptfoo.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { assertions } from "promptfoo";

const file = process.argv[2];
const { outputs, vars, cases } = JSON.parse(readFileSync(file, "utf8"));
for (const item of cases) {
  const test = { vars, ...item.test };
  item.verdicts = "";
  for (const output of outputs) {
    const result = await assertions.runAssertions({ test, providerResponse: { output } });
    item.verdicts += result.pass ? "+" : "-";
  }
}
const rows = (items) => items.map((item) => `  ${JSON.stringify(item)}`).join(",\n");
writeFileSync(file, `{"vars": ${JSON.stringify(vars)},\n"outputs": [\n${rows(outputs)}\n],\n"cases": [\n${rows(cases)}\n]}\n`);
