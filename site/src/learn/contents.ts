/** Marks the link of the section that is being read. */
export function followReading(contents: Element) {
  const links = [...contents.querySelectorAll("a")];
  const observer = new IntersectionObserver(
    (entries) => {
      const current = entries.find((entry) => entry.isIntersecting)?.target.id;
      if (current) for (const link of links) link.ariaCurrent = link.hash === `#${current}` ? "location" : null;
    },
    // The section being read is the one that crosses a thin band 30% of the way down the window.
    { rootMargin: "-30% 0px -69% 0px" },
  );
  for (const section of document.querySelectorAll("section[id]")) observer.observe(section);
}
