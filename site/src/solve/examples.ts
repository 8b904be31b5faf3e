import type { Answer } from "./calls";

/** The first is on the page when it opens. */
export const examples = [
  {
    name: "From a puzzle page",
    text: "E GCNMCO BG QBXC E NEO: OZC ZEMACM KDS OMK OD XCCR BO BWADDMG, OZC QDWTCM BO GBOG BW OZC JBWADJ.",
    plaintext: "A secret is like a cat: the harder you try to keep it indoors, the longer it sits in the window.",
  },
  {
    name: "Without its spaces",
    text: "PDWRH EDPPK XHRYW GPMHP DFNPH PIJKH BWKXR JRFAF JLFRA FXKJR FPHOW JNRPH YHPXK KHBWJ FRPHS WGFKP DWGHK IPPHS WHRWY WBWRL WXKI",
    plaintext:
      "The night train left without its driver, and nobody on board noticed until it arrived on time for the first time in eleven years.",
  },
  {
    name: "With a keyword",
    text: "PUPNX HZK DQ VNJIS QJHPVBPNP, ZIM RBP CPQR EJTNIPXQ CPSDI ETQR VBPNP XJT ADIM RBP HDQRZFP.",
    plaintext: "Every map is wrong somewhere, and the best journeys begin just where you find the mistake.",
  },
  {
    name: "In Spanish",
    text: "ZW UMNYOU SYAWU ÑNY OU CUAWYFAWU YP NFU OOUTY CYÑNYGU ÑNY UMIY AUPW EQSUP OUP CNYIEUP SYO ZNFSQ.",
    plaintext: "Mi abuela decia que la paciencia es una llave pequeña que abre casi todas las puertas del mundo.",
  },
  {
    name: "In numbers",
    text: "1 23 10 / 1 8 10 3 15 17 8 10 / 19 15 / 17 16 13 10 8 / 1 23 10 / 14 4 22 22 8 / 11 17 1 / 15 22 / 19 15 / 1 23 10 / 16 10 19 26 23 11 22 17 8 / 12 23 22 / 14 22 17 16 13 / 19 1 / 14 19 8 15 1",
    plaintext: "The treasure is under the floor, but so is the neighbour who found it first.",
  },
  { name: "Too short to be sure", text: "ES XLDGT RBNTP RJTBZ BV HCXJ.", plaintext: "My uncle bakes bread at four." },
  {
    name: "Not a substitution",
    text: "UUFMF VSZRR MLVFE OEFAV OCOHZ LKGSE YBXKY PBBTX JVYTB MLVUL ROHYI NYDAH FFQJS YXTKH YTVEX YRHIA WLRQO RBITV Q",
    plaintext: undefined,
  },
  {
    name: "Garbled text from a PDF",
    text: "7KH␃FRPPLWWHH␃PHW␃RQ␃␔␗␃0DUFK␃␕␓␕␖␃DQG␃DSSURYHG␃D␃EXGJHW␃RI␃␇␗␛␏␘␓␓␃IRU␃WKH␃QHZ␃OLEUDU\\␑\n:RUN␃EHJLQV␃LQ␃-XQH␏␃LI␃WKH␃ZHDWKHU␃DOORZV␞␃'U␑␃4XLOO␃ZLOO␃UHSRUW␃RQ␃LWV␃SURJUHVV␃HDFK␃PRQWK␑",
    plaintext: undefined,
  },
] as const;

export const findExample = (text: string) => examples.find((example) => example.text === text.trim());

/** Returns the true answer of a text that is one of the examples, if that is a substitution. */
export function exampleAnswer(text: string): Pick<Answer, "plaintext" | "key"> | undefined {
  const plaintext = findExample(text)?.plaintext;
  if (plaintext === undefined) return undefined;
  const symbols = text.match(/\d+|\p{L}/gu) ?? [];
  const letters = plaintext.toLowerCase().match(/\p{L}/gu) ?? [];
  return { plaintext, key: Object.fromEntries(symbols.map((symbol, i) => [symbol, letters[i] ?? ""])) };
}
