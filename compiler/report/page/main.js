// Draws each figure from the data inside it, and then notes on the body how many milliseconds the page took.

const FIGURES = { map: drawMap, timeline: drawTimeline, topology: drawTopology };

async function draw(figure) {
  await FIGURES[figure.dataset.figure](figure, await unpack(figure.querySelector("script").textContent));
}

// In a frame that has its page as `srcdoc`, as in a notebook, a plain link to a section would load the outer page.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    goTo(document.querySelector(link.getAttribute("href")));
  };
}
linkViews();
document.querySelectorAll("table").forEach(enliven);
await Promise.all([...document.querySelectorAll("figure")].map(draw));
document.body.dataset.ready = Math.round(performance.now());
