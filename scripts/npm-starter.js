#!/usr/bin/env node
// The npm package's `stopguard` command: runs the binary in this platform's package.
"use strict";

const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`stopguard: ${message}`);
  // Not 2, which from a hook would block.
  process.exit(1);
}

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`@stopguard/${platform}/stopguard${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package @stopguard/${platform} is missing. Install again without --omit=optional; if there is no such package, build from a checkout.`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
// The binary cleans up before it ends. On Windows the console tells it, and `kill` would cut it short.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]));
