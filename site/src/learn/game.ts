// The IND-CPA game, with the reader as Eve. The core encrypts and tosses Alice's coin.
import { reveal } from "../ui/banner";
import { fill, h } from "../ui/dom";
import { count } from "../ui/format";
import { Task } from "../ui/task";
import { ask, challenge, guessing, type Intercept, tuning } from "./calls";
import { button, choice, controls, defined, menu, randomBelow, textField } from "./controls";
import { percent, thetaBars, withCommas } from "./figure";
import { features, Notebook, type Note } from "./notebook";
import { QuickStatus } from "./quick";

/** The number of wins in a row that the page asks for. Luck gives it one time in 32, which is below the usual 5%. */
const targetStreak = 5;
const sides = ["A", "B"];
/** The default messages, for Caesar and for the variants. */
const words = ["attack", "defend"];
const sentences = ["the ship will sail in the spring", "q7#Zk!x9$Wp@2v&Jm^4Xr*8Lz%1Gt?5B"];

/** For each cipher, the feature that the notebook plots at first, and the advice to the reader. */
const opponents = {
  caesar: { feature: "", hint: "Alice picks a new key for each round. Ask her to encrypt a message and compare, or look for a pattern that no key can hide." },
  original: { feature: "L2", hint: "Now one message never gives the same ciphertext twice. Collect a few of each, and compare their lengths." },
  l2: { feature: "L1", hint: "This variant pulls θ towards one length. That works for text, but gibberish ends a little longer. Compare the sum of magnitudes too." },
  dist: { feature: "L2", hint: "This variant forces θ’s entries into one bell curve. None of our attackers could beat it, which is no proof that you cannot." },
  sealed: { feature: "mean", hint: "lmcipher’s default. Its θ is hidden by ChaCha20, so to beat it you would have to break that cipher." },
};
type Opponent = keyof typeof opponents;

function challengeView({ theta, dim, text }: Intercept, hasNotes: boolean) {
  if (!theta) return h("output", { class: "big mono is-cipher" }, text);
  const advice = hasNotes ? "Your notebook marks where it falls." : "Ask for ciphertexts of A and B, to have something to compare it with.";
  return [thetaBars(theta), h("p", { class: "note" }, `The first ${theta.length} of θ’s ${withCommas(dim)} entries. ${advice}`)];
}

const newShift = () => 1 + randomBelow(25);

export function gameDemo(host: HTMLElement) {
  let shift = newShift();
  let notes: Note[] = [];
  let score = { right: 0, played: 0, streak: 0 };
  /** The challenge that awaits a guess. */
  let pending: { intercept: Intercept; chosen: number } | undefined;

  const opponent = choice("Alice’s cipher", (Object.keys(opponents) as Opponent[]).map((name) => [name, name === "caesar" ? "Caesar" : name] as const), restart);
  const fields = sides.map((side) => textField(`Message ${side}`, "", messageEdited));
  const feature = menu("Measure", features, draw);
  const notebook = new Notebook();
  const hint = h("p", { class: "commentary" });
  const askForSeveral = controls(button("Ask for three of each", () => askFor([0, 1, 0, 1, 0, 1])));
  const challengeButton = button("Challenge me", requestChallenge, "primary");
  const guessButtons = sides.map((side, i) => button(`It was ${side}`, () => guess(i), "primary"));
  const challengeBox = h("div", { class: "challenge-box" });
  const streak = h("div", { class: "streak", role: "img" });
  const outcome = h("p", { class: "outcome", role: "status" });
  const tally = h("p", { class: "tally note" });
  // Each kind of work reports beside the buttons that start it.
  const [askStatus, challengeStatus] = [h("div", { class: "asking" }), h("div", { class: "challenging" })];
  const [asking, challenging] = [new Task(askStatus), new Task(challengeStatus)];
  const tallyStatus = new QuickStatus(host, "");

  const isCaesar = () => opponent.value === "caesar";
  const messages = () => fields.map((field) => field.input.value);
  const callOptions = (signal: AbortSignal) => ({ signal, core: isCaesar() ? undefined : tuning });

  function draw() {
    askForSeveral.hidden = feature.element.hidden = isCaesar();
    challengeButton.hidden = !!pending;
    for (const b of guessButtons) b.hidden = !pending;
    for (const field of fields) field.input.readOnly = !!pending;
    notebook.show(notes, isCaesar() ? undefined : feature.value, pending?.intercept);
    fill(challengeBox, pending && challengeView(pending.intercept, notes.length > 0));
    streak.setAttribute("aria-label", `${count(score.streak, "win")} in a row`);
    fill(streak, Array.from({ length: targetStreak }, (_, i) => h("i", { class: i < score.streak && "won" })));
  }

  function stopWork(reason: string) {
    asking.stop(reason);
    challenging.stop(reason);
  }

  function restart() {
    stopWork("Alice has changed her cipher");
    const texts = isCaesar() ? words : sentences;
    // Messages that the reader has typed are kept.
    if ([words, sentences, ["", ""]].some((usual) => usual.join() === messages().join())) fields.forEach((field, i) => (field.input.value = defined(texts[i])));
    [notes, score, pending, shift] = [[], { right: 0, played: 0, streak: 0 }, undefined, newShift()];
    if (!isCaesar()) feature.value = opponents[opponent.value].feature;
    fill(hint, opponents[opponent.value].hint);
    fill(outcome);
    tallyStatus.run(() => Promise.resolve(), () => fill(tally)); // replaces a tally that is on its way
    draw();
  }

  /** Drops the notes on a message that has changed, since the plot would show them under its new text. Caesar's notes quote their messages, so they stay. */
  function messageEdited() {
    stopWork("a message has changed");
    if (!isCaesar()) notes = notes.filter((note) => note.message === messages()[note.side]);
    draw();
  }

  /** Has Alice encrypt each of these messages in turn, where 0 is A and 1 is B. */
  function askFor(wanted: number[]) {
    const names = [...new Set(wanted)].map((side) => sides[side]).join(" and ");
    void asking.queue(`Alice is encrypting ${names}…`, async (signal) => {
      for (const [i, side] of wanted.entries()) {
        const message = defined(messages()[side]);
        const which = `Message ${defined(sides[side])}${wanted.length > 1 ? `, ciphertext ${i + 1} of ${wanted.length}` : ""}`;
        const onProgress = (step: number) => asking.progress(undefined, `${which}: step ${step}`);
        const intercept = await ask({ cipher: opponent.value, shift, message }, { ...callOptions(signal), onProgress });
        notes.push({ side, message, intercept });
        draw();
      }
      // Caesar answers at once. A variant takes long enough for the reader to have scrolled away.
      if (isCaesar()) reveal(notebook.element);
      else asking.say(`${count(wanted.length, "ciphertext")} added to your notebook.`);
    });
  }

  function requestChallenge() {
    if (challenging.running) return;
    void challenging.run("Alice tosses her coin…", async (signal) => {
      // A count of steps would hint at the message, and is no part of a ciphertext.
      pending = await challenge({ cipher: opponent.value, shift, messages: [defined(messages()[0]), defined(messages()[1])] }, callOptions(signal));
      fill(outcome, "Which message is this?");
      const focused = document.activeElement === challengeButton;
      draw();
      if (focused) guessButtons[0]?.focus();
    });
  }

  function guess(side: number) {
    const { chosen, intercept } = defined(pending);
    const right = side === chosen;
    score = { right: score.right + Number(right), played: score.played + 1, streak: right ? score.streak + 1 : 0 };
    const verdict = ["dist", "sealed"].includes(opponent.value) ? `Luck does that once in ${withCommas(2 ** score.streak)} tries, so see if you can keep it up.` : "You have beaten this cipher.";
    fill(
      outcome,
      h("b", { class: right ? "is-plain" : "is-cipher" }, right ? "Right." : "Wrong."),
      ` It was ${defined(sides[chosen])}${isCaesar() ? `, with key ${shift}` : ""}.`,
      score.streak >= targetStreak && h("b", {}, ` ${score.streak} in a row! ${verdict}`),
    );
    if (isCaesar()) {
      asking.stop("Alice has picked a new key");
      [notes, shift] = [[], newShift()];
    } else notes.push({ side: chosen, message: defined(messages()[chosen]), intercept });
    pending = undefined;
    const now = score;
    tallyStatus.run(() => guessing({ rounds: now.played, players: 0 }), (luck) => {
      fill(tally, `${now.right} right of ${now.played}. A coin’s chance of doing as well: ${percent(defined(luck.atLeast[now.right]))}.`);
    });
    draw();
    challengeButton.focus();
  }

  fill(
    host,
    controls(opponent.element),
    hint,
    h("div", { class: "pair" }, fields.map((field, i) => h("div", { class: `controls s${i}` }, field.element, button(`Ask for ${defined(sides[i])}`, () => askFor([i]))))),
    askForSeveral,
    askStatus,
    h(
      "div",
      { class: "pair table-top" },
      h("div", { class: "inset" }, h("p", { class: "eyebrow" }, "Your notebook"), notebook.element, controls(feature.element)),
      h("div", { class: "inset" }, h("div", { class: "row spread" }, h("p", { class: "eyebrow" }, "The challenge"), streak), challengeBox, outcome, h("div", { class: "row" }, challengeButton, guessButtons), challengeStatus, tally, tallyStatus.element),
    ),
  );
  restart();
}
