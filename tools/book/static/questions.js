// Remember the reader's answers and their progress on the short course, in this browser only.
// A browser that forbids storage throws. The questions still work there.
function stored(method, name, value, page = location) {
  try {
    return localStorage[method](`prederr:${page.pathname}#${name}`, value);
  } catch {
    return null;
  }
}
const solved = (forms) => forms.filter((form) => form.solved).length;

// A page of the short course is done when the reader goes on from it, or has every answer right.
// Its progress is stored, under no name, as the words to show: "✓ Reading: 3 of 3 right".
// A reader who went on with some answers still to give gets an arrow in place of the tick.
const isDone = (page) => /[✓→]/.test(stored("getItem", "", "", page));
function noteProgress(answered) {
  const names = all(".book-route").flatMap((note) => note.dataset.questions.split(" "));
  const forms = all(".pe-form").filter((form) => names.includes(form.dataset.name));
  if (answered && !forms.includes(answered)) return;
  const needsPython = all("[id^=route-] ~ * .book-in-notebook").length;
  const allRight = solved(forms) === forms.length && !needsPython;
  const done = !answered || allRight || isDone(location);
  const sign = solved(forms) === forms.length ? "✓ " : "→ ";
  const kind = all("[id^=route-]").length ? "Exercises" : "Reading";
  const score = forms.length ? `: ${solved(forms)} of ${forms.length} right` : "";
  stored("setItem", "", `${done ? sign : ""}${kind}${score}`);
}

// On the first page, mark each step and offer the furthest page that is not done, or else one
// that was skipped.
// The Back button fires this event too.
addEventListener("pageshow", () => {
  const links = all(".book-resume > *");
  let next = 0;
  for (const mark of all(".book-progress")) mark.remove();
  links.forEach((link, i) => {
    const progress = stored("getItem", "", "", link);
    if (!progress) return;
    const row = document.querySelector(`tr:has([href$="/${link.href.split("/").pop()}"])`);
    row.cells[1].append(element("small", { className: "book-progress" }, progress));
    next = i + isDone(link);
  });
  if (next === links.length - 1) next = links.findIndex((link) => !isDone(link));
  links.forEach((link, i) => (link.hidden = i !== next));
});

addEventListener("DOMContentLoaded", () => {
  for (const link of all(".book-last a, #end-of-the-core > p > .reference:not([href*=index])")) {
    link.onclick = () => noteProgress();
  }
  const forms = all(".pe-form");
  const forget = () => {
    stored("removeItem", "");
    for (const form of forms) stored("removeItem", form.dataset.name);
    location.reload();
  };
  const button = element("button", { onclick: forget }, "Forget my answers");
  const tally = element("p", { className: "book-tally", hidden: true }, "", button);
  forms[0]?.closest("article").append(tally);

  for (const form of forms) {
    // A right answer stays remembered, whatever the reader tries afterwards.
    form.addEventListener("pe-answered", (event) => {
      const right = form.dataset.state === "right";
      if (right || !form.solved) stored("setItem", form.dataset.name, event.detail);
      form.solved ||= right;
      noteProgress(form);
      tally.firstChild.data = `${solved(forms)} of ${forms.length} right on this page. `;
      tally.hidden = false;
    });
    // What was typed is marked afresh, so a new edition never shows an old verdict.
    const typed = stored("getItem", form.dataset.name);
    if (typed) {
      for (const box of form.querySelectorAll("input")) box.value = typed;
      peAnswer(form, typed);
    }
  }
});

addEventListener("beforeprint", () => {
  for (const proof of all(".book-proof:not([open])")) {
    proof.open = true;
    addEventListener("afterprint", () => (proof.open = false), { once: true });
  }
});
