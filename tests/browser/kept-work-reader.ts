/** For `before`. It puts a `reader` in the page, who uses its figure's controls without a round trip for each event. */
export function installReader(): void {
  // Quick changes are undone together, so a second passes before each action.
  const realNow = performance.now.bind(performance);
  let skipped = 0;
  performance.now = () => realNow() + skipped;

  const figure = () => document.querySelector("norm-lab");
  const all = (selector: string, widget = figure()) => [...widget.shadowRoot.querySelectorAll(selector)];
  const drawn = () => new Promise((resolve) => setTimeout(resolve));
  const buttonFor = (labels: string[]) => all("button").find((each) => labels.includes(each.textContent.trim()));

  async function settle(widget) {
    await widget.settled();
    await drawn();
    all('.more[aria-expanded="false"]', widget)[0]?.click();
    const inner = all("norm-lab:not([hidden])", widget)[0];
    await inner?.settled();
    await drawn();
    const isAtRest = [widget, inner ?? widget].every(({ state }) => state === "ready" || state === "error");
    return isAtRest ? inner : settle(widget);
  }

  async function look(widget = figure()) {
    const inner = await settle(widget);
    const resultOf = ({ result = null } = {}) => {
      const plain = (key, value) => {
        // A design may have been named since its race, and a study that runs again is timed again.
        if (/^placement$|seconds|^limits$/i.test(key)) return null;
        if (ArrayBuffer.isView(value)) return Array.from(value);
        // Keys come back from a file in another order.
        const isRecord = value?.constructor === Object;
        return isRecord ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
      };
      return result && { json: JSON.stringify(result, plain), isFinished: result.finished !== false };
    };
    return {
      notice: all(".notice p", widget)[0]?.textContent,
      settings: widget.settings,
      typed: Object.fromEntries(all('[aria-invalid="true"]', widget).map(({ id, value }) => [id, value])),
      results: [resultOf(widget), resultOf(inner)],
      hasWeights: all('[aria-label^="Save run"]:enabled', widget).length > 0,
    };
  }

  async function menuItem(label: string) {
    all(".menu-button")[0].click();
    await drawn();
    return all("[role=menuitem]").find((item) => item.textContent.trim() === label);
  }

  async function press(...labels: string[]) {
    skipped += 1000;
    const button = buttonFor(labels);
    const label = button?.textContent.trim();
    button?.click();
    await drawn();
    return label;
  }

  async function closeMenu() {
    all('.menu-button[aria-expanded="true"]')[0]?.click();
    await drawn();
  }

  window.reader = {
    look,
    press,
    toast: () => drawn().then(() => all(".toast")[0].textContent),
    type(id: string, text: string) {
      skipped += 1000;
      const [box] = all(id === "design-name" ? "input.name" : `#${id}`);
      box.value = text;
      for (const type of ["input", "change", "blur"]) box.dispatchEvent(new Event(type));
    },
    async can(label: string) {
      const can = (await menuItem(label)).ariaDisabled === "false";
      await closeMenu();
      return can;
    },
    /** Resolves with whether the item could be chosen. */
    async choose(label: string) {
      skipped += 1000;
      const item = await menuItem(label);
      const can = item.ariaDisabled === "false";
      item.click();
      await drawn();
      await closeMenu();
      return can;
    },
    /** The same button starts the work and stops it. */
    interrupt() {
      const button = buttonFor(["Play", "Replay", "Start", "Continue", "Run again"]);
      const label = button?.textContent.trim();
      button?.click();
      button?.click();
      return label;
    },
    /** At the figure of the offline file, which is put on this page so that its script need not start again. */
    async lookAtFile() {
      const { createObjectURL } = URL;
      const saved = new Promise<Blob>((resolve) => {
        URL.createObjectURL = (blob) => {
          URL.createObjectURL = createObjectURL;
          resolve(blob);
          return "#";
        };
      });
      HTMLAnchorElement.prototype.click = () => {};
      await window.reader.choose("One HTML file (offline)");
      const [markup] = (await (await saved).text()).match(/<norm-lab view=.*?<\/norm-lab>/s);
      const box = document.body.appendChild(Object.assign(document.createElement("div"), { innerHTML: markup }));
      return look(box.firstElementChild).finally(() => box.remove());
    },
  };
}
