// Times long calls on one core and on all, in Node. Run it on an idle machine, after ./build.sh npm:
//   node wasm/npm/test/bench.js [ROUNDS [PATTERN]]
// Each figure is the median of the rounds. The first worker is warm; helpers start cold, as they always do.
import assert from "node:assert/strict";
import fs from "node:fs";
import { availableParallelism } from "node:os";
import { decrypt, encrypt, keygen, puzzle, solve } from "../build/package/node.js";

const [rounds = 3, pattern = ""] = process.argv.slice(2);
const prose = fs.readFileSync(new URL("../../../docs/security.md", import.meta.url), "utf8");
const message = (kib) => Buffer.alloc(kib << 10, prose);
const letters = prose.replace(/[^a-z ]+/gi, " ");
const key = await keygen();

const encrypting = (text, compact) => async () => (threads) => encrypt(text, { key, compact, threads }).then(() => undefined);
const decrypting = (text) => async () => {
  const sealed = await encrypt(text, { key });
  return (threads) => decrypt(sealed, { key, threads });
};
const solving = (length, recipe, options) => async () => {
  const { ciphertext } = await puzzle(letters.slice(0, length), { seed: 1, ...recipe });
  return (threads) => solve(ciphertext, { threads, ...options });
};

const jobs = {
  "encrypt 100 bytes": encrypting(prose.slice(0, 100)),
  "encrypt 128 KiB": encrypting(message(128)),
  "encrypt 64 KiB, compact": encrypting(message(64), true),
  "decrypt 128 KiB": decrypting(message(128)),
  "solve a substitution of 200 characters": solving(200, {}),
  "solve a Playfair of 300, with no keyword": solving(300, { cipher: "playfair", keyword: "qzvkxwbgmfpuyhdcl", groups: true }),
  "solve a homophonic cipher of 400": solving(400, { cipher: "homophonic", groups: true }),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function time(run, threads) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await run(threads);
  const { user, system } = process.cpuUsage(cpu);
  return { result, wall: (performance.now() - start) / 1e3, cpu: (user + system) / 1e6 };
}

const cores = availableParallelism();
console.log(`| Work | 1 core, s | ${cores} cores, s | Gain | CPU s, 1 core | CPU s, ${cores} cores |\n|---|---|---|---|---|---|`);
await solve("Gur pbssrr vf va gur oyhr gva.");
await encrypt(message(4), { key });
for (const [name, prepare] of Object.entries(jobs).filter(([name]) => name.match(pattern))) {
  const run = await prepare();
  const [one, all] = [[], []];
  for (let round = 0; round < rounds; round++) {
    one.push(await time(run, 1));
    all.push(await time(run, cores));
    assert.deepEqual(all[round].result, one[round].result);
  }
  const [wallOne, wallAll, cpuOne, cpuAll] = ["wall", "cpu"].flatMap((what) => [one, all].map((runs) => median(runs.map((r) => r[what]))));
  const cells = [wallOne.toFixed(2), wallAll.toFixed(2), `${(wallOne / wallAll).toFixed(1)}×`, cpuOne.toFixed(2), cpuAll.toFixed(2)];
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
console.log(`\nThe most memory in use was ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB.`);
