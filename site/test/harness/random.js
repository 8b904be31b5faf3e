/**
 * Makes the random numbers of a page or a worker follow from a positive seed, so that a test meets
 * the same keys on every run. It uses nothing outside itself, since its source is sent to workers.
 */
export function seedRandom(seed) {
  const modulus = 0x7fffffff;
  const next = () => (seed = (seed * 48271) % modulus);
  Math.random = () => next() / modulus;
  crypto.getRandomValues = (array) => {
    for (let i = 0; i < array.length; i++) array[i] = next();
    return array;
  };
}
