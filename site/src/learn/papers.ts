// Figures that the two papers report. Ours are in docs/results.

// Stevens and Su (2023): GPT-2 unless named, and messages of 100 tokens.

/** The values of d that the paper tries. */
export const dims = [1000, 3000, 10_000, 30_000, 100_000];

/** Mean steps at each of dims, read from the charts of the authors' blog post. Null is where a chart has no point. */
export const steps = {
  domain: {
    news: [78, 35, 20, 17, 19],
    "random bytes": [940, 71, 37, 34, 40],
    "medical abstracts": [93, 37, 26, 25, 18],
    "random words": [137, 40, 27, 23, 29],
  },
  length: {
    "100 tokens": [80, 34, 20, 18, 19],
    "300 tokens": [6400, 54, 22, 26, 26],
    "1,000 tokens": [null, null, 58, 45, 45],
    "3,000 tokens": [null, null, 1680, 570, 185],
  },
  model: {
    "GPT-2": [79, 36, 21, 18, 15],
    "GPT-2, untrained": [null, 7100, 1100, 35, 30],
    "Cerebras-GPT-111M": [3400, 27, 13, 19, 33],
  },
};

export interface Spread {
  mean: number;
  deviation: number;
  range?: [number, number];
}

/** The L2 norms of 400 ciphertexts of news, and 400 of random bytes, from the data behind the post's histograms. */
export const norms: Partial<Record<string, [Spread, Spread]>> = {
  original: [
    { mean: 1.582e-5, deviation: 3.3e-7, range: [1.314e-5, 1.668e-5] },
    { mean: 1.786e-5, deviation: 3.1e-7, range: [1.709e-5, 2.071e-5] },
  ],
  l2: [
    { mean: 2.008e-5, deviation: 1.3e-7, range: [1.959e-5, 2.036e-5] },
    { mean: 1.986e-5, deviation: 1.2e-7, range: [1.964e-5, 2.019e-5] },
  ],
  dist: [
    { mean: 3.9993e-5, deviation: 6.3e-9 },
    { mean: 3.9993e-5, deviation: 6.1e-9 },
  ],
};

/** The least accuracy, to two places, that is 113 right of 200 or more. */
export const winningAccuracy = 0.57;

/** The post's two tables: five classifiers on the six features, then the same five on all of θ. */
export const game = [
  { variant: "original", against: "other news", accuracy: [0.77, 0.76, 0.77, 0.75, 0.77, 0.5, 0.44, 0.78, 0.52, 0.48] },
  { variant: "original", against: "PubMed", accuracy: [0.59, 0.84, 0.87, 0.82, 0.86, 0.5, 0.49, 0.81, 0.54, 0.57] },
  { variant: "original", against: "random words", accuracy: [0.69, 0.85, 0.86, 0.82, 0.83, 0.5, 0.54, 0.73, 0.45, 0.5] },
  { variant: "original", against: "random bytes", accuracy: [1, 1, 1, 1, 1, 0.5, 0.58, 1, 0.7, 1] },
  { variant: "l2", against: "other news", accuracy: [0.49, 0.6, 0.59, 0.58, 0.61, 0.54, 0.48, 0.54, 0.53, 0.51] },
  { variant: "l2", against: "PubMed", accuracy: [0.41, 0.55, 0.48, 0.47, 0.52, 0.48, 0.58, 0.5, 0.49, 0.49] },
  { variant: "l2", against: "random words", accuracy: [0.79, 0.85, 0.84, 0.83, 0.75, 0.5, 0.48, 0.65, 0.55, 0.51] },
  { variant: "l2", against: "random bytes", accuracy: [0.92, 0.99, 0.99, 0.99, 0.87, 0.49, 0.55, 0.79, 0.48, 0.51] },
  { variant: "dist", against: "other news", accuracy: [0.46, 0.49, 0.52, 0.51, 0.46, 0.47, 0.49, 0.48, 0.46, 0.48] },
  { variant: "dist", against: "PubMed", accuracy: [0.5, 0.49, 0.49, 0.47, 0.41, 0.55, 0.49, 0.54, 0.54, 0.54] },
  { variant: "dist", against: "random words", accuracy: [0.48, 0.47, 0.49, 0.45, 0.47, 0.47, 0.55, 0.49, 0.45, 0.47] },
  { variant: "dist", against: "random bytes", accuracy: [0.47, 0.45, 0.47, 0.58, 0.55, 0.5, 0.52, 0.5, 0.48, 0.49] },
];

// Ravi and Knight (2008), at orders 1, 2 and 3.

/** The chances of the paper's two example texts. */
export const exampleChances = { "the fox": [1.83e-9, 1.18e-7, 1.04e-6], "het oxf": [1.83e-9, 3.26e-11, 1.89e-13] };
export const bitsPerLetter = [4.19, 3.51, 2.93];
/** Unicity distances, in letters. */
export const unicity = [173, 74, 50];
/** The mean time that the CPLEX solver took on a cipher of timedLength characters. */
export const secondsToSolve = [0.01, 50, 450];
export const timedLength = 32;
