// Rank the book's passages for a query. A term of the glossary leads to its definition.
const SHOWN = 30;
const SNIPPET = 260; // characters
const FORMULA = /(\\\(.*?\\\))/;
const WORD = /(?:\b0\.|\.)?\d+\+?(?!\p{L})|[\p{L}\p{N}]+(?:['’]s?(?!\p{L}))?/giu;
const FILLER = new Set("a an and are define definition do does how in is of the to what".split(" "));

// One form for British and American spellings, accents, possessives, and .632 with or without a 0.
const spell = (word) =>
  word
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}|['’]s?$|^0?\./gu, "")
    .replace(/([iy])z/g, "$1s")
    .replace(/(?<=...)our/, "or");
const stem = (word) =>
  word
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=..[^s])s$/, "")
    .replace(/(?<=....)(ation|ing|ed|ate|e)$/, "")
    .replace(/(?<=..)(\p{L})\1$/u, "$1");
const words = (text) => (text.replace(/\\\(.*?\\\)|\bpe\./g, " ").match(WORD) ?? []).map(spell);
const meant = (text) => {
  const found = words(text);
  const kept = found.filter((word) => !FILLER.has(word));
  return kept.length ? kept : found;
};
// "Trade-off", "trade offs" and "tradeoff" share a key.
const keys = (text) => [stem(meant(text).join("")), meant(text).map(stem).join("")];
const same = (first, second) => first.some((key) => second.includes(key));

// A text's words, and each two or three neighbours joined up.
function forms(text) {
  const found = words(text);
  const runs = found.flatMap((_, i) => [1, 2, 3].map((n) => found.slice(i, i + n).join("")));
  return new Set(runs.map(stem));
}

const passages = PASSAGES.flatMap(({ page, title, passages }) =>
  passages.map(([anchor, heading, text, weight, terms]) => ({
    href: `${page}.html#${anchor}`,
    source: title,
    heading,
    text,
    weight: weight + (page.startsWith("chapters/") ? 2 : 0),
    // A paragraph only borrows its section's heading.
    titled: weight > 1,
    terms: terms.map(([at, names]) => ({ href: `${page}.html#${at}`, names })),
    inHeading: forms(heading),
    inText: forms(text),
  })),
);

// Every word must be there, alone or joined to its neighbour: "over fitting" finds "overfitting".
function holds(query, has) {
  const joined = (i) => i >= 0 && has(stem(query.slice(i, i + 2).join("")));
  return query.every((word, i) => has(stem(word)) || joined(i) || joined(i - 1));
}

function score(passage, text) {
  const query = meant(text);
  const titled = passage.titled && holds(query, (word) => passage.inHeading.has(word));
  const said = (word) => passage.inText.has(word);
  const mentioned = query.some((word) => said(stem(word))) || said(stem(query.join("")));
  if (!titled && !(mentioned && holds(query, (w) => said(w) || passage.inHeading.has(w)))) return 0;
  const name = passage.heading.replace(/^prederr\.(.*\.)?|^(\w+ )?[\d.]+ /, "");
  const exact = titled && same(keys(name), keys(text));
  const typedAsCode = /[_.A-Z]/.test(text) && name === text.trim().replace(/^\w+\.|\(\)$/g, "");
  const phrase = said(stem(query.join("")));
  return 1 + passage.weight + 4 * phrase + 6 * titled + 10 * exact + 30 * typedAsCode;
}

function search(text) {
  if (!words(text).length) return [];
  const asked = keys(text);
  const defines = (passage) =>
    passage.terms.filter(({ names }) => names.some((name) => same(keys(name), asked)));
  const partly = (passage) =>
    passage.terms.some(({ names }) =>
      names.some((name) => holds(meant(text), (word) => forms(name).has(word))),
    );
  const total = (passage) =>
    score(passage, text) + (defines(passage).length ? 1000 : partly(passage) ? 12 : 0);
  return passages
    .map((passage) => ({ passage, total: total(passage) }))
    .filter((hit) => hit.total)
    .sort((first, second) => second.total - first.total)
    .map(({ passage }) => ({ ...passage, href: (defines(passage)[0] ?? passage).href }));
}

// The text around the first match, never cut inside a formula.
function excerpt(text, query, limit) {
  const wanted = new Set([...meant(query).map(stem), ...keys(query)]);
  const pieces = text.split(FORMULA).flatMap((piece, i) => (i % 2 ? piece : piece.split(/(?<=\s)/)));
  const matches = (piece) => [...forms(piece)].some((word) => wanted.has(word));
  const first = pieces.findIndex(matches);
  const start = first > 25 ? first - 10 : 0;
  const shown = start ? ["… "] : [];
  for (const piece of pieces.slice(start)) {
    if (limit < 0) return [...shown, "…"];
    limit -= Math.min(piece.length, 30);
    if (FORMULA.test(piece)) shown.push(element("span", { className: "math" }, piece));
    else if (matches(piece)) shown.push(element("mark", {}, piece.trimEnd()), piece.match(/\s*$/)[0]);
    else shown.push(piece);
  }
  return shown;
}

async function show(query) {
  const hits = search(query);
  const list = document.querySelector(".book-search ol");
  list.replaceChildren(
    ...hits.slice(0, SHOWN).map(({ href, heading, source, text }) =>
      element(
        "li",
        {},
        element("a", { href }, ...excerpt(heading, "", Infinity)),
        element("small", {}, source),
        element("p", {}, ...excerpt(text, query, SNIPPET)),
      ),
    ),
  );
  const count = hits.length > SHOWN ? `The best ${SHOWN} of ${hits.length}` : hits.length || "No";
  document.querySelector(".book-search [role=status]").textContent = query.trim()
    ? `${count} passage${hits.length === 1 ? "" : "s"} for “${query}”.`
    : "";
  await MathJax.startup.promise;
  MathJax.typesetClear();
  MathJax.typeset([list]);
  markScrollers();
}

const box = document.querySelector(".book-search input");
box.value = new URLSearchParams(location.search).get("q") ?? "";
box.focus();
show(box.value);
