// Random expressions of the wiring language, for random-programs.ts.

/** `width` is Python's text for the channels, such as "2 * d". */
export interface Shape {
  perToken: boolean;
  width: string;
}

export const STREAM: Shape = { perToken: true, width: "d" };
const WIDTHS = ["d", "1", "3", "4", "9", "2 * d"];

/** The widths that `cat` joins to make each width. */
const PIECES: Record<string, string[]> = { 3: ["1", "1", "1"], 4: ["1", "3"], 9: ["4", "1", "4"], "2 * d": ["d", "d"] };
/** A width that `split` divides into pieces of each width, and into how many. */
const WHOLES: Record<string, [string, number]> = { d: ["2 * d", 2], 1: ["4", 4], 3: ["9", 3] };

export interface ValueOptions {
  /** Leaves out detach and kinks, which finite differences cannot follow. */
  smooth?: boolean;
  /** The channels of attention's k and v, for a model whose heads are grouped. */
  kvWidth?: string;
}

/** A norm of fewer channels is nearly a step, which loses the gradients' digits. */
const isWide = ({ width }: Shape) => !["1", "3"].includes(width);

export class RandomValues {
  /** What the program has by now. Each entry of `shared` writes a call of that function. */
  readonly values = new Map<string, Shape>([["x", STREAM]]);
  readonly streamLists = new Set<string>();
  readonly shared: ((input: string) => string)[] = [];
  inBlock = false;
  inSublayer = false;

  constructor(
    readonly below: (bound: number) => number,
    readonly options: ValueOptions,
  ) {}

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  either<T>(...makers: (false | (() => T))[]): T {
    return this.pick(makers.filter((maker) => maker !== false))();
  }

  shape(): Shape {
    return { perToken: this.below(3) > 0, width: this.pick(WIDTHS) };
  }

  named(shape: Shape): string[] {
    const fits = ({ perToken, width }: Shape) => perToken === shape.perToken && width === shape.width;
    return [...this.values].filter(([, each]) => fits(each)).map(([name]) => name);
  }

  number(): string {
    return this.pick(["0.5", "-0.3", "1", "1.25", "7e-1", ".9"]);
  }

  constant(): string {
    const ofBlock = ["(1 / sqrt(l + 1))", "(-l // 2 % 3 - 0.5)", "log(2 + l)", "(0.5 if l else 1)", "(0.5 + (l > 0))"];
    const always = ["(2 * L) ** -0.25", "min(1, 4 / d)", "max([0.5, 1 / L])", "(len(range(0, d, 3)) / d)", "erf(1)"];
    return this.below(3) ? this.pick(this.inBlock ? [...always, ...ofBlock] : always) : this.number();
  }

  /** Each keyword with a chance of one in four. */
  keywords(...makers: (() => string)[]): string {
    return makers.map((maker) => (this.below(4) === 0 ? `, ${maker()}` : "")).join("");
  }

  /** The keywords that shape a part. A shared function needs the same at each call, so it takes plain numbers. */
  partKeywords(word: string, constant = () => this.constant()): string {
    const gain = () => `gain=${constant()}`;
    if (word === "linear") return this.keywords(gain);
    if (word === "norm") {
      const center = () => `center=${this.pick(["True", "False"])}`;
      return this.keywords(center, () => (this.below(2) ? gain() : "affine=False"));
    }
    const common = [gain, () => `out_gain=${this.below(3) ? constant() : 0}`, () => "inner_norm=True"];
    const own = [() => "qk_norm=True", () => "v_norm=L > 0", () => "sliding=False", () => `qk_gain=${constant()}`];
    return this.keywords(...common, ...(word === "attention" ? own : []));
  }

  value(shape: Shape, depth: number): string {
    if (depth === 0) return this.#leaf(shape);
    const inner = (of = shape) => this.value(of, depth - 1);
    const isStream = shape.perToken && shape.width === "d";
    const arithmetic = () => this.#arithmetic(shape, inner);
    return this.either(
      arithmetic,
      arithmetic,
      () => this.#curve(inner()),
      () => this.#channels(shape, inner),
      () => this.#channels(shape, inner),
      () => this.#mix(shape, inner),
      isWide(shape) && (() => `norm(${inner()}${this.partKeywords("norm")})`),
      isStream && (() => this.#sublayer(inner)),
      isStream && (() => this.#sublayer(inner)),
      isStream && this.shared.length > 0 && (() => this.pick(this.shared)(inner())),
      isStream && this.shared.length > 0 && (() => this.pick(this.shared)(inner())),
    );
  }

  #leaf(shape: Shape): string {
    const { perToken, width } = shape;
    const known = this.named(shape);
    if (perToken && width === "d") return this.pick([...known, ...[...this.streamLists].map((name) => `${name}[-1]`)]);
    if (known.length > 0 && this.below(2)) return this.pick(known);
    if (perToken) return `linear(${this.#leaf(STREAM)}, ${width})`;
    const numbers = `[${this.number()} - i / 4 for i in range(${width})]`;
    return this.pick([
      `learned(${this.number()}${width === "1" ? "" : `, ${width}`})`,
      `learned(${numbers})`,
      `vector(${numbers})`,
    ]);
  }

  /** Two shapes that broadcast to this one. */
  #operands(shape: Shape): Shape[] {
    const { perToken, width } = shape;
    const smaller = { perToken: perToken && this.below(2) > 0, width: this.pick([width, "1"]) };
    const pair =
      perToken && this.below(5) === 0
        ? [
            { perToken, width: "1" },
            { perToken: false, width },
          ]
        : [shape, smaller];
    return this.below(2) ? pair : pair.toReversed();
  }

  /** Between 0.5 and 2.5, where a quotient, a root and a logarithm are tame. */
  #positive(value: string): string {
    return this.pick([`(1.5 + tanh(${value}))`, `(0.5 + sigmoid(${value}))`]);
  }

  #arithmetic(shape: Shape, inner: (of?: Shape) => string): string {
    const [a, b] = this.#operands(shape);
    const binary = () => `(${inner(a)} ${this.pick(["+", "-", "*"])} ${inner(b)})`;
    return this.either(
      binary,
      binary,
      () => `(${inner(a)} / ${this.#positive(inner(b))})`,
      () =>
        this.either(
          () => `(${this.constant()} ${this.pick(["*", "-"])} ${inner()})`,
          () => `(${this.constant()} / ${this.#positive(inner())})`,
          () => `(-${inner()} / 2)`,
        ),
    );
  }

  #curve(value: string): string {
    const kinked = this.options.smooth ? [] : ["detach", "detach", "relu", "abs"];
    const plain = () => `${this.pick(["tanh", "sigmoid", "gelu", "silu", "erf", ...kinked])}(${value})`;
    return this.either(
      plain,
      plain,
      () => `${this.pick(["sqrt", "log"])}(${this.#positive(value)})`,
      () => this.pick([`exp(tanh(${value}))`, `abs(tanh(${value}) - 1.5)`]),
      () => this.pick([`(tanh(${value}) ** 2)`, `(tanh(${value}) ** 3)`, `(${this.#positive(value)} ** -0.5)`]),
    );
  }

  #channels(shape: Shape, inner: (of?: Shape) => string): string {
    const { perToken, width } = shape;
    const ofWidth = (other: string) => inner({ perToken, width: other });
    const piece = (other: string, index: number) => inner({ perToken: perToken && index !== 1, width: other });
    const [whole, parts] = WHOLES[width] ?? [];
    const sinkhorn = () => `sinkhorn(${inner()}, ${this.pick([1, 3, 20])})`;
    return this.either(
      () => `linear(${ofWidth(this.pick(WIDTHS))}${width === "d" ? "" : `, ${width}`}${this.partKeywords("linear")})`,
      () => (width === "1" ? `mean(${ofWidth(this.pick(WIDTHS))})` : `softmax(${inner()})`),
      width in PIECES && (() => `cat([${PIECES[width].map(piece).join(", ")}])`),
      width in WHOLES && (() => `split(${ofWidth(whole)}, ${parts})[${this.below(2 * parts) - parts}]`),
      ["4", "9"].includes(width) && sinkhorn,
      ["4", "9"].includes(width) && sinkhorn,
      width === "d" && (() => `cat(split(${inner()}, 2)[::-1])`),
    );
  }

  #mix(shape: Shape, inner: (of?: Shape) => string): string {
    const items = () => [...this.#operands(shape), shape].map((of) => this.#leaf(of)).join(", ");
    const weights = () => inner({ perToken: shape.perToken && this.below(2) > 0, width: "3" });
    return this.either(
      () => `blend(${weights()}, [${items()}])`,
      () => `sum(c * v for c, v in zip((${this.constant()}, ${this.number()}), [${inner()}, ${this.#leaf(shape)}]))`,
      this.inBlock && (() => `(${inner()} if l % 2 else ${this.#leaf(shape)})`),
    );
  }

  #sublayer(inner: (of?: Shape) => string): string {
    if (this.below(2)) return `${this.inSublayer ? "F" : "ffn"}(${inner()}${this.partKeywords("ffn")})`;
    const given = (name: string, width: string) => () =>
      `${name}=${this.#leaf({ perToken: this.below(4) > 0, width })}`;
    const { kvWidth = "d" } = this.options;
    const gate = () => `gate=sigmoid(${inner({ perToken: this.below(4) > 0, width: this.pick(["d", "1"]) })})`;
    const inputs = this.keywords(given("q", "d"), given("k", kvWidth), given("v", kvWidth), gate);
    return `attention(${inner()}${inputs}${this.partKeywords("attention")})`;
  }
}
