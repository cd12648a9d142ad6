// A [data-switch] holds controls, each of which chooses a value for one key, and panels, which
// show while every key that they name has its chosen value.
for (const group of document.querySelectorAll("[data-switch]")) {
  const choose = (key, value) => {
    for (const button of group.querySelectorAll(`button[name="${key}"]`)) {
      button.setAttribute("aria-pressed", button.value === value);
    }
    for (const panel of group.querySelectorAll(`[data-${key}]`)) {
      panel.hidden = panel.dataset[key] !== value;
    }
  };
  for (const control of group.querySelectorAll("button[name], select[name]")) {
    const event = control.matches("select") ? "change" : "click";
    control.addEventListener(event, () => choose(control.name, control.value));
  }
}
