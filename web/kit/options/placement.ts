import { groups } from "d3-array";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type CatalogueEntry, limits, type Placement } from "normlab";
import { describePlacements, isProgram, placementLabel, presets, swatch } from "../charts/index.ts";
import { rejectText } from "../errors.ts";
import { field, group, inputOf } from "./fields.ts";
import type { ControlProps, Option, OptionBasics } from "./option.ts";
import { formatPlacement, PLACEMENT_FORM, parsePlacement } from "./placement-text.ts";
import { ProgramForm, programFormStyles } from "./program-form.ts";
import { splitList } from "./program-text.ts";

type Spec<Value> = Partial<OptionBasics<Value>> & { default: Value };

function groupedOptions(entries: readonly CatalogueEntry[], chosen?: string) {
  const option = ({ name, label, description }: CatalogueEntry) =>
    html`<option value=${name} title=${description} .selected=${live(name === chosen)}>${label}</option>`;
  return groups(entries, (entry) => entry.group).map(
    ([heading, members]) => html`<optgroup label=${heading}>${members.map(option)}</optgroup>`,
  );
}

/** The catalogue by group, and then `placement` if it is no preset. `enter` gets a placement's text form. */
export function placementSelect(id: string, placement: Placement, enter: (text: string) => void) {
  const text = formatPlacement(placement);
  const isPreset = presets().some(({ name }) => name === text);
  return html`<select id=${id} @change=${(event: Event) => enter(inputOf(event).value)}>
    ${groupedOptions(presets(), text)}
    ${isPreset ? nothing : html`<option value=${text} .selected=${live(true)}>${placementLabel(placement)}</option>`}
  </select>`;
}

/** One placement: any preset, or a wiring or program from a link. */
export function placementOption(spec: Spec<Placement>): Option<Placement> {
  return {
    label: "Placement",
    help: "Where the norm goes.",
    ...spec,
    accepts: PLACEMENT_FORM,
    parse: parsePlacement,
    format: formatPlacement,
    control: (props) => field(props, placementSelect(props.id, props.value, props.enter)),
  };
}

/** On a closed list, an arrow key would choose the next entry, and so add it unseen. */
export function openOnArrow(event: KeyboardEvent): void {
  if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
  try {
    inputOf(event).showPicker();
    event.preventDefault();
  } catch {
    // A frame from another origin may not open it. Space still does.
  }
}

const [OWN_PROGRAM, EVERY_PRESET] = ["{}", "*"];

function placementChips(props: ControlProps<readonly Placement[]>, maxLength: number) {
  const { value, change } = props;
  const others = presets().filter(({ name }) => !value.includes(name));
  const remove = (event: Event, index: number) => {
    // The button is about to go, and focus must not go with it.
    inputOf(event).closest<HTMLElement>(".chips")?.focus();
    change(value.toSpliced(index, 1));
  };
  const form = props.keep((redraw) => new ProgramForm(redraw));
  const add = (event: Event) => {
    const chosen = inputOf(event).value;
    if (chosen === OWN_PROGRAM) form.open(inputOf(event));
    else change([...value, ...(chosen === EVERY_PRESET ? others.map(({ name }) => name) : [chosen])]);
  };
  const nameOf = (placement: Placement, label: string) =>
    isProgram(placement)
      ? html`<button type="button" class="edit" aria-label="Edit ${label}" title=${placement.program}
          @click=${(event: Event) => form.open(inputOf(event), placement)}>${label}</button>`
      : label;
  const offersAll = others.length > 1 && value.length + others.length <= maxLength;
  const chips = describePlacements(value).map(
    ({ label, style }, index) => html`<span class="chip">
      ${swatch(style)}${nameOf(value[index] as Placement, label)}
      <button type="button" aria-label="Remove ${label}" ?hidden=${value.length === 1}
        @click=${(event: Event) => remove(event, index)}>×</button>
    </span>`,
  );
  return group(
    props,
    html`<div class="chips" tabindex="-1">
      ${chips}
      <select class="add" aria-label="Add a placement" ?hidden=${value.length >= maxLength}
        .value=${live("")} @keydown=${openOnArrow} @change=${add}>
        <option value="">+ Add</option>
        ${groupedOptions(others)}
        ${offersAll ? html`<option value=${EVERY_PRESET}>Every preset</option>` : nothing}
        <option value=${OWN_PROGRAM}>Your own program…</option>
      </select>
    </div>${form.render(props)}`,
  );
}

/** Several placements to compare. Label and colour them with `describePlacements`. */
export function placementsOption(
  spec: Spec<readonly Placement[]> & { maxLength?: number },
): Option<readonly Placement[]> {
  const maxLength = spec.maxLength ?? limits.placements;
  return {
    label: "Placements",
    help: "The placements to compare.",
    ...spec,
    accepts: `1 to ${maxLength} placements separated by commas`,
    parse(text, name) {
      const parts = splitList(text, ",");
      if (parts.length > maxLength) rejectText(name, `at most ${maxLength} placements`, text);
      const placements = parts.map((part) => parsePlacement(part, name));
      return [...new Map(placements.map((placement) => [formatPlacement(placement), placement])).values()];
    },
    format: (placements) => placements.map(formatPlacement).join(","),
    control: (props) => placementChips(props, maxLength),
    styles: programFormStyles,
  };
}
