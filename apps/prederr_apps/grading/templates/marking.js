// The marking page. Each answer is a form, whose `data-line` starts its line of the saved sheet.
const answers = [...document.forms];
const button = document.querySelector("button");

function countWhatIsLeft() {
  for (const { mark } of answers) {
    const value = Number(mark.value.replace(",", "."));
    mark.setCustomValidity(value >= 0 && value <= mark.max ? "" : `Give 0 to ${mark.max}.`);
  }
  document.querySelector("output").value = document.querySelectorAll("input:invalid").length;
}

// Only what was typed here is saved, so that an old page undoes nobody's later work.
// An apostrophe keeps a spreadsheet from reading the text as a formula.
function cell(box) {
  const typed = box.value === box.defaultValue ? "" : box.value;
  const text = typed.replace(/^(?=\s*[=+@-])|(?<=[;\t\n])(?=[\s"]*[=+@-])/g, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

button.onclick = () => {
  const wrong = answers.find(({ mark }) => mark.validity.customError);
  if (wrong) return wrong.reportValidity();
  const lines = answers.map(
    ({ dataset, mark, comment }) => `${dataset.line},${cell(mark)},,,${cell(comment)}`,
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", [button.value, ...lines].join("\r\n")]));
  link.download = button.name;
  link.click();
};

answers.forEach((answer, position) => {
  answer.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.form && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      (answers[position + 1]?.mark ?? button).focus();
      answers[position + 1]?.scrollIntoView();
    }
  };
  for (const box of answer.elements) {
    // An entry is dropped once the student's file, or the mark that was merged, is another.
    const key = [answer.dataset.line, answer.dataset.file, box.name, box.defaultValue].join();
    box.value = localStorage.getItem(key) ?? box.value;
    box.oninput = () => {
      countWhatIsLeft();
      localStorage.setItem(key, box.value);
    };
  }
});
countWhatIsLeft();
