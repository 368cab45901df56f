// questions.js and search.js use these two as well.
const all = (selector) => [...document.querySelectorAll(selector)];
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What scrolls sideways says so, and the keyboard can reach it: a wide formula, table or line.
function markScrollers() {
  const formulas = all("span.math > mjx-container");
  const tooWide = formulas.map((formula) => {
    const column = formula.closest("p, li, dd, dt, div, section");
    return !formula.closest("table") && formula.firstChild.offsetWidth > column.clientWidth - 24;
  });
  formulas.forEach((formula, i) => formula.classList.toggle("book-wide", tooWide[i]));

  const kinds = "pre, .pst-scrollable-table-container, .text_html, div.math mjx-container, .book-wide";
  const boxes = all(`.bd-article :is(${kinds}, .book-enlarged > :first-child)`);
  const scrolls = boxes.map((box) => box.clientWidth > 0 && box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, i) => {
    if (scrolls[i]) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
    box.classList.toggle("book-scrolls", scrolls[i]);
    box.onscroll = () =>
      box.classList.toggle("book-at-end", box.scrollLeft + box.clientWidth >= box.scrollWidth - 2);
  });
}

// Typesetting moves the text, so go to the passage again, unless the reader has moved on.
let moved = false;
for (const kind of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(kind, () => (moved = true), { passive: true });
}
window.bookReady = new Promise((loaded) => addEventListener("load", loaded)).then(async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  markScrollers();
  const fresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (fresh && !moved) document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
});
addEventListener("resize", markScrollers);
addEventListener("toggle", markScrollers, true);

// Without a known address the library's file is named alone. Here its address is known.
const withAddress = (text) =>
  text.replace(/(?<=")\.\/(prederr-[\w.-]+\.whl)/g, (_, wheel) =>
    new URL(`${document.documentElement.dataset.content_root}notebooks/${wheel}`, location.href).href,
  );

// Called by the script that holds a notebook: a page on disk may not download a file as it is.
function saveNotebook(name, base64) {
  const text = new TextDecoder().decode(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
  const file = new Blob([withAddress(text)], { type: "application/x-ipynb+json" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.matches(".book-actions [download]")) {
    event.preventDefault();
    document.head.append(element("script", { src: `${link.href}.js` }));
  }
  // A phone's drawer would stay over the section that was asked for.
  const drawer = link?.closest("dialog");
  if (drawer) {
    drawer.close();
    if (link.hash) drawer.addEventListener("close", () => location.assign(link.href), { once: true });
  }
});

addEventListener("DOMContentLoaded", () => {
  for (const command of all(".book-install pre")) {
    command.textContent = withAddress(command.textContent);
  }
  // On a phone a whole figure has small print. Offer it at full size, to be moved sideways.
  for (const figure of all(".bd-article figure:has(img)")) {
    const pictures = figure.querySelectorAll(":scope > :not(figcaption)");
    const frame = element("div", { className: "book-frame" }, ...pictures);
    const button = element("button", { className: "book-enlarge" }, "Enlarge");
    button.onclick = () => {
      button.textContent = figure.classList.toggle("book-enlarged") ? "Fit to the screen" : "Enlarge";
      markScrollers();
    };
    figure.prepend(frame, button);
  }
});
