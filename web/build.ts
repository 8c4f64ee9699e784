// Bundles the console, and writes the C++ file that holds it: node build.ts OUTPUT.cpp NODE_MODULES

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, extname, join, resolve } from "node:path";
import type * as Esbuild from "esbuild";

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".woff2": "font/woff2",
};

const [output, modules] = process.argv.slice(2);
if (output === undefined || modules === undefined) {
  throw new Error("Usage: node build.ts OUTPUT.cpp NODE_MODULES");
}
const root = import.meta.dirname;

/** One of the parser's lists of words, so that the editor knows the same ones. */
function parserWords(list: string): string {
  const source = readFileSync(join(root, "../src/sql/name.cpp"), "utf8");
  const words = new RegExp(`${list} = [^{]*\\{([^}]*)`).exec(source)?.[1]?.match(/\w+/g);
  if (!words) {
    throw new Error(`src/sql/name.cpp has no list ${list}`);
  }
  return JSON.stringify(words.join(" ").toLowerCase());
}

/** The licence of each package that the bundle took something from. */
function licences(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const file = readdirSync(resolve(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (file === undefined) {
      throw new Error(`${folder} has no licence`);
    }
    return `== ${folder.replace(/.*node_modules\//, "")} ==\n\n${readFileSync(resolve(root, folder, file), "utf8")}`;
  });
  return texts.join("\n\n");
}

function cppEntry(name: string, content: Uint8Array): string {
  const type = CONTENT_TYPES[extname(name)];
  if (type === undefined) {
    throw new Error(`No content type is known for ${name}`);
  }
  const literal = Buffer.from(content)
    .toString("latin1")
    .replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `    {"${name}", "${type}", {"${literal}", ${content.length}}},`;
}

const esbuild = createRequire(import.meta.url)(resolve(modules, "esbuild")) as typeof Esbuild;
const bundle = await esbuild.build({
  absWorkingDir: root,
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  nodePaths: [modules],
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  define: { RESERVED_WORDS: parserWords("kReserved"), UNRESERVED_WORDS: parserWords("kUnreserved") },
  assetNames: "[name]",
  outdir: "console",
  target: "es2023",
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
});

// Packages take a copy from beside the output.
const notices = licences(Object.keys(bundle.metafile.inputs));
writeFileSync(join(dirname(output), "console_licences.txt"), notices);

const entries = [
  ...bundle.outputFiles.map((file) => cppEntry(basename(file.path), file.contents)),
  cppEntry("licences.txt", Buffer.from(notices)),
];
writeFileSync(
  output,
  `#include "server/console.h"

std::span<const varve::server::ConsoleFile> varve::server::ConsoleFiles() {
  static constexpr ConsoleFile kFiles[] = {
${entries.join("\n")}
  };
  return kFiles;
}
`,
);
