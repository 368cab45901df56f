// Start reveal.js. The up and down arrows move the slider, if the slide has one.
function move(slider, position) {
  slider.value = position;
  slider.dispatchEvent(new Event("input"));
}

function nudge(by) {
  const slider = Reveal.getCurrentSlide().querySelector(".pe-slider input");
  if (slider) move(slider, slider.valueAsNumber + by);
  else if (by > 0) Reveal.prev();
  else Reveal.next();
}

for (const start of document.querySelectorAll(".picture > data")) {
  const frames = [...start.parentNode.querySelectorAll(".pe-frames img")];
  const position = frames.findIndex((frame) => frame.dataset.value === start.value);
  move(start.parentNode.querySelector("input"), position);
}

// A slider that kept the focus would take the keys that change the slide.
for (const kind of ["click", "pointerup"]) addEventListener(kind, () => document.activeElement.blur());

// The speaker's window shows the deck again. A slider moves in every copy at once.
const sliders = [...document.querySelectorAll(".pe-slider input")];
const copies = new BroadcastChannel(location.pathname);
addEventListener("input", ({ target }) => copies.postMessage([sliders.indexOf(target), target.value]), true);
copies.onmessage = ({ data: [which, position] }) => {
  sliders[which].value = position;
  sliders[which].oninput(); // with no event, which would send it back
};

const settings = {
  width: 1280,
  height: 720,
  margin: 0,
  center: false,
  hash: true,
  controls: false,
  slideNumber: "c",
  transition: "none",
  scrollActivationWidth: null,
  pdfMaxPagesPerSlide: 1,
  keyboard: { 38: () => nudge(1), 40: () => nudge(-1) },
  plugins: [RevealNotes],
};

// Printing copies the slides, so the maths must be set first.
MathJax.startup.promise.then(() => Reveal.initialize(settings));
