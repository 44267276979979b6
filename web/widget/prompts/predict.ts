import { type TabSlot, tabSlot } from "../history/tab-storage.ts";
import type { NormLabPredictElement } from "../index.ts";
import { create, idOf, Prompt } from "./prompt.ts";

/** A question with a list of choices, whose verdict can stand after the figure that settles it. */
export class NormLabPredict extends Prompt implements NormLabPredictElement {
  #choice: number | null = null;
  #choices: { item: HTMLElement; radio: HTMLInputElement }[] = [];
  #verdict: HTMLElement | null = null;
  #reason = "";
  #slot: TabSlot | undefined;

  get choice(): number | null {
    return this.#choice;
  }

  set choice(index: number | null) {
    this.#choice = index;
    this.#slot?.store(index ?? undefined);
    this.#show();
  }

  protected build(): string | undefined {
    const list = [...this.querySelectorAll<HTMLElement>(":scope > :is(ul, ol)")].at(-1);
    const question = list?.previousElementSibling;
    if (!question || list.children.length < 2) return "needs a question, and then a list of two or more choices";
    const verdictId = this.getAttribute("verdict");
    // Only a verdict that stands here is read out at once: one that stands later must not give the answer away.
    this.#verdict = verdictId ? this.root.getElementById(verdictId) : this.appendChild(create("p", { role: "status" }));
    if (!this.#verdict) return `finds no element with the id "${verdictId}" for its verdict`;
    this.#verdict.classList.add("normlab-verdict");

    const reason = this.querySelector(":scope > [data-reason]");
    this.#reason = reason ? ` ${reason.textContent.trim().replace(/\s+/g, " ")}` : "";
    reason?.remove();

    list.role = "radiogroup";
    list.setAttribute("aria-labelledby", idOf(question));
    this.#choices = ([...list.children] as HTMLElement[]).map((item, index) => {
      const radio = create("input", { type: "radio", name: idOf(list), autocomplete: "off" });
      const [label, words] = [create("label"), create("span")];
      radio.addEventListener("change", () => this.#choose(index));
      words.append(...item.childNodes);
      label.append(radio, words);
      item.append(label);
      item.role = "none";
      return { item, radio };
    });
    this.#slot = tabSlot(this, question.textContent.trim());
    const { stored } = this.#slot;
    this.choice = this.#choice ?? (typeof stored === "number" ? stored : null);
  }

  #choose(choice: number): void {
    this.choice = choice;
    const detail = { choice, right: this.#outcome().right };
    this.dispatchEvent(new CustomEvent("normlab-predict", { detail, bubbles: true }));
  }

  #outcome() {
    const chosen = this.#choices.find((_, index) => index === this.#choice)?.item;
    const answers = this.#choices.map(({ item }) => item).filter((item) => item.hasAttribute("data-right"));
    return { chosen, answers, right: chosen && answers.length > 0 ? answers.includes(chosen) : null };
  }

  #show(): void {
    if (!this.#verdict) return;
    const { chosen, answers, right } = this.#outcome();
    for (const { item, radio } of this.#choices) radio.checked = item === chosen;
    const quote = (item: HTMLElement) => `“${item.textContent.trim()}”`;
    const judgement = right ? " That is right." : ` The answer is ${answers.map(quote).join(" or ")}.`;
    this.#verdict.textContent = chosen
      ? `You predicted ${quote(chosen)}.${right === null ? "" : judgement}${this.#reason}`
      : "";
  }
}
