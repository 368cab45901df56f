// Read an answer and look it up among the replies in its form. The rule itself is Python's.
(() => {
  const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
  const WRITTEN = new RegExp(`^(${NUMBER})(?:(%)|/(${NUMBER}))?$`);

  class Unread extends Error {}

  // 1,600 may be either of two numbers, so it is read as the one nearer in size to the answer.
  function number(typed, answer) {
    let text = typed.toLowerCase().replace(/[−–]/g, "-").replace(" in ", "/");
    text = text.trim().replace(/\s*([/%])\s*/g, "$1").replace(/(\d)\s(?=\d{3}(?!\d))/g, "$1");
    const thousands = /(?<![\d,.])[1-9]\d{0,2}(,\d{3})+(?![\d,])/g;
    const [, lone, cent] = /^[+-]?(\d{1,3}),\d{3}(%?)$/.exec(text) ?? [];
    const decimal = lone && (cent || Math.abs(answer) < 30 * lone);
    if (!decimal) text = text.replace(thousands, (digits) => digits.replaceAll(",", ""));
    const [, top, percent, bottom] = WRITTEN.exec(text.replaceAll(",", ".")) ?? [];
    // Dividing 32.7 by 100 does not give the same double as reading 0.327.
    const value = Number((Number(top) / (percent ? 100 : Number(bottom ?? 1))).toPrecision(15));
    if (!Number.isFinite(value)) throw new Unread("Type a number, such as 0.25, 25% or 1/4.");
    return value;
  }

  const word = (typed) =>
    typed.toLowerCase().replace(/\s+/g, " ").replace(/^[\s().'"‘’“”]+|[\s().'"‘’“”]+$/g, "");
  const items = (typed, gap) => typed.replace(/[[\]{}()]/g, " ").trim().split(gap).filter(Boolean);
  // As in "bdef", where the choices are letters.
  const runTogether = (item, matches) =>
    /^[a-l]{2,}$/.test(item) && matches.flat().every((choice) => /^[a-z]$/.test(choice));

  // Each reads what was typed, and gives a test of whether a row of the key fits it.
  const READERS = {
    numbers(typed, [right]) {
      const { length } = right;
      const gap = /;|,\s/.test(typed) ? /\s*(?:;|,\s)\s*/ : /[\s,]+/;
      const values = (length === 1 ? [typed] : items(typed, gap))
        .map((text, i) => number(text, right[i]?.[0]));
      if (values.length !== length) throw new Unread(`Type ${length} numbers, with commas between.`);
      return (match) =>
        match.length === length &&
        match.every(([low, high], i) => low <= values[i] && values[i] <= high);
    },
    word(typed, matches) {
      if (runTogether(word(typed), matches)) throw new Unread("Choose one letter only.");
      return (match) => match[0] === word(typed);
    },
    words(typed, matches) {
      const gap = matches.flat().some((item) => item.includes(" ")) ? /[,;]/ : /[\s,;]+/;
      const chosen = new Set(items(typed, gap).map(word).filter((item) => item !== "and"));
      const joined = [...chosen].find((item) => runTogether(item, matches));
      if (joined) throw new Unread(`Put commas between the letters: ${[...joined].join(", ")}.`);
      return (match) => match.length === chosen.size && match.every((item) => chosen.has(item));
    },
  };

  // The key's rows are [match, line]. The last two lines are for a wrong and an unread answer.
  function reply(form, typed) {
    const key = JSON.parse(form.dataset.key);
    const lines = [...form.querySelector(".pe-replies").children];
    try {
      if (!typed.trim()) throw new Unread("Type an answer first.");
      const fits = READERS[form.dataset.kind](typed, key.map(([match]) => match));
      return lines.at(key.find(([match]) => fits(match))?.[1] ?? -2);
    } catch (error) {
      if (!(error instanceof Unread)) throw error;
      lines.at(-1).textContent = error.message;
      return lines.at(-1);
    }
  }

  // A reply belongs to the answer that was checked, so it goes when the box changes.
  window.peEdit = (box) => {
    const form = box.closest(".pe-form");
    for (const line of form.querySelector(".pe-replies").children) line.hidden = true;
    delete form.dataset.state;
  };

  window.peAnswer = (control, typed) => {
    const form = control.closest(".pe-form");
    const shown = reply(form, typed);
    for (const line of form.querySelector(".pe-replies").children) line.hidden = line !== shown;
    for (const choice of form.querySelectorAll("[aria-pressed]")) {
      choice.setAttribute("aria-pressed", choice.value === typed);
    }
    form.dataset.state = shown.dataset.outcome;
    if (control !== form) shown.scrollIntoView({ block: "nearest" }); // not for a remembered answer
    if (form.dataset.state === "right") form.querySelector("details")?.setAttribute("open", "");
    form.dispatchEvent(new CustomEvent("pe-answered", { bubbles: true, detail: typed }));
  };
})();
