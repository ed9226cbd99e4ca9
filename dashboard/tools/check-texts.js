// Fails if a text lacks a translation, or a translation is unused, repeated or has other placeholders.
import { readFileSync } from "node:fs";
import ts from "typescript";
import { catalogs, sources } from "./catalogs.js";

/** @type {Map<string, string>} */
const used = new Map();
/** @type {string[]} */
const faults = [];

for (const file of sources(/(?<!\.d|language)\.tsx?$/)) {
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && ["t", "plural"].includes(node.expression.text)) {
      const text = node.arguments[node.expression.text === "t" ? 0 : 2];
      if (text && ts.isStringLiteralLike(text)) used.set(text.text, file);
      else faults.push(`${file}: a text to translate must be a literal`);
    } else if (ts.isJsxText(node) && /[a-z]{2}/i.test(node.text.replace("Jaunt", ""))) {
      faults.push(`${file}: ${JSON.stringify(node.text.trim())} does not go through t()`);
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest));
}

/** @param {string} text */
const placeholders = (text) => [...new Set(text.match(/\{\w+\}/g))].sort().join();

/** @type {Map<string, string>} */
const translated = new Map();
for (const { file, entries } of catalogs()) {
  for (const [text, translations] of entries) {
    const where = `${file}: ${JSON.stringify(text)}`;
    if (!used.has(text)) faults.push(`${where} is not used`);
    if (translated.has(text)) faults.push(`${where} is also in ${translated.get(text)}`);
    if (translations.length !== 2 || translations.some((one) => !one || placeholders(one) !== placeholders(text))) {
      faults.push(`${where} needs two translations with its placeholders`);
    }
    translated.set(text, file);
  }
}
for (const [text, file] of used) {
  if (!translated.has(text)) faults.push(`${file}: ${JSON.stringify(text)} is not translated`);
}

if (faults.length > 0) {
  console.error(faults.join("\n"));
  process.exit(1);
}
