import "../style/site.css";
import "./page.css";
import "./figure.css";
import "./demos.css";
import { preload } from "../core/core";
import { byId } from "../ui/dom";
import { startPage } from "../ui/page";
import { caesarDemo } from "./caesar";
import { coinDemo } from "./coin";
import { compactDemo } from "./compact";
import { followReading } from "./contents";
import { equivocationDemo, errorsDemo } from "./curves";
import { gameDemo } from "./game";
import { samplesDemo, scoreDemo } from "./letters";
import { gpt2Table, memoriseDemo } from "./memorise";
import { normsDemo } from "./norms";
import { oddsDemo } from "./odds";
import { overviewDemo } from "./overview";
import { tablesDemo } from "./tables";
import { toyDemo } from "./toy";

/** Each fills the element of page.html that has its id. */
const demos = {
  caesar: caesarDemo,
  odds: oddsDemo,
  overview: overviewDemo,
  toy: toyDemo,
  memorise: memoriseDemo,
  gpt2: gpt2Table,
  game: gameDemo,
  coin: coinDemo,
  norms: normsDemo,
  tables: tablesDemo,
  sizes: compactDemo,
  samples: samplesDemo,
  score: scoreDemo,
  errors: errorsDemo,
  equivocation: equivocationDemo,
};

startPage(preload());
for (const [id, start] of Object.entries(demos)) start(byId(id, HTMLElement));
followReading(byId("contents", HTMLElement));
