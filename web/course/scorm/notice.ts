/** A line above the page that tells the student what the platform has. A problem stays in sight. */
export class Notice {
  readonly #line = Object.assign(document.createElement("p"), { id: "normlab-scorm-notice", role: "status" });
  #status = "";
  #problem = "";

  set status(text: string) {
    this.#status = text;
    this.#show();
  }

  set problem(text: string) {
    this.#problem = text;
    this.#show();
  }

  #show(): void {
    const line = this.#line;
    line.textContent = this.#problem || this.#status;
    line.style.cssText = `margin: 0; padding: 8px 16px; text-align: center; font: 14px/1.4 system-ui, sans-serif;
      color: CanvasText; background: color-mix(in srgb, ${this.#problem ? "orange 30%" : "CanvasText 7%"}, Canvas);
      ${this.#problem ? "position: sticky; top: 0; z-index: 10;" : ""}`;
    if (!line.textContent) line.remove();
    else if (!line.isConnected) document.body.prepend(line);
  }
}
